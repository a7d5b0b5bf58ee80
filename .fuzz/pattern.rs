#![no_main]

use libfuzzer_sys::fuzz_target;
use tautcloth::SewingPattern;

fuzz_target!(|bytes: &[u8]| {
    if let Ok(pattern) = SewingPattern::parse(&String::from_utf8_lossy(bytes)) {
        drop(pattern.panels(0.1).map(|panels| (panels.stitched(), panels.flattened(1.0))));
    }
});
