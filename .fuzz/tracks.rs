#![no_main]

use libfuzzer_sys::fuzz_target;
use tautcloth::{Observations, Scene};

fuzz_target!(|bytes: &[u8]| {
    let scene = Scene::parse("cloth.grid = { nodes = [2, 2], size = [1, 1] }", ".").unwrap();
    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&file, bytes).unwrap();
    drop(Observations::load(&file, &scene, None).map_err(|error| error.to_string()));
});
