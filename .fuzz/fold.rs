#![no_main]

use libfuzzer_sys::fuzz_target;
use tautcloth::{Cloth, CreasePattern, Fabric, Simulation};

fuzz_target!(|bytes: &[u8]| {
    if let Ok(pattern) = CreasePattern::parse(&String::from_utf8_lossy(bytes)) {
        let paper = Cloth::paper(&pattern, Fabric::PAPER, 1.0);
        drop((pattern.doubt(), Simulation::new().add_cloth(paper)));
    }
});
