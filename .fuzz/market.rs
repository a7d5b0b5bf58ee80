#![no_main]

use libfuzzer_sys::fuzz_target;
use tautcloth::sparse::SymmetricMatrix;

fuzz_target!(|bytes: &[u8]| drop(SymmetricMatrix::read_matrix_market(bytes)));
