#![no_main]

use libfuzzer_sys::fuzz_target;
use tautcloth::Scene;

fuzz_target!(|bytes: &[u8]| {
    // A grid of millions of nodes is valid, and only slow. Paths stay among the fixtures.
    let text = String::from_utf8_lossy(bytes);
    let is_large = |word: &str| word.replace('_', "").parse().is_ok_and(|it: f64| it > 40.0);
    let is_digit = |letter: char| letter.is_ascii_digit() || "_.eE+".contains(letter);
    let mut grids = text.split("grid").skip(1).filter_map(|rest| rest.split('}').next());
    if !text.contains(['/', '\\']) && !grids.any(|it| it.split(|c| !is_digit(c)).any(is_large)) {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/v1");
        drop(Scene::parse(&text, folder).map_err(|error| error.to_string()));
    }
});
