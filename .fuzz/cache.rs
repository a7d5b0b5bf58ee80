#![no_main]

use libfuzzer_sys::fuzz_target;
use tautcloth::Animation;

fuzz_target!(|bytes: &[u8]| {
    for suffix in [".pc2", ".mdd"] {
        let file = tempfile::NamedTempFile::with_suffix(suffix).unwrap();
        std::fs::write(&file, bytes).unwrap();
        drop(Animation::load(&file).and_then(|it| it.positions_at(0.4 * it.duration())));
    }
});
