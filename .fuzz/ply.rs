#![no_main]

use libfuzzer_sys::fuzz_target;
use tautcloth::Mesh;

fuzz_target!(|bytes: &[u8]| {
    if let Ok(mesh) = Mesh::parse_ply(bytes) {
        drop((mesh.triangles(), mesh.groups(), mesh.repaired(Some(1e-3))));
    }
});
