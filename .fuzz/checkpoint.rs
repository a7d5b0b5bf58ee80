#![no_main]

use libfuzzer_sys::fuzz_target;
use tautcloth::{Checkpoint, Scene};

fuzz_target!(|bytes: &[u8]| {
    drop(Checkpoint::from_bytes(bytes));
    // The length and the checksum are put right, so that the damage reaches the parts.
    let Some(parts) = bytes.get(20..bytes.len().saturating_sub(4)) else { return };
    let mut bytes = [&bytes[..12], &(parts.len() as u64).to_le_bytes(), parts].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    if let Ok(checkpoint) = Checkpoint::from_bytes(&bytes) {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/v1/scene.toml");
        drop(Scene::load(path).and_then(|mut scene| scene.restore(&checkpoint)));
    }
});
