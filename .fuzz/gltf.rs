#![no_main]

use libfuzzer_sys::fuzz_target;
use tautcloth::{Animation, Mesh};

fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::with_suffix(".glb").unwrap();
    std::fs::write(&file, bytes).unwrap();
    if let Ok(mesh) = Mesh::load(&file) {
        drop((mesh.triangles(), mesh.groups()));
        drop(Animation::load(&file).and_then(|it| it.positions_at(0.4 * it.duration())));
    }
});
