//! Seeded damage to a file of each kind never brings a panic. `.fuzz` holds the same readers for cargo-fuzz.

use tautcloth::sparse::SymmetricMatrix;
use tautcloth::{Checkpoint, Cloth, CreasePattern, Fabric, Mesh, Result, Scene, Simulation};

use crate::common::*;
use crate::meshes::{PLY, STL, binary_ply, binary_stl};

const NUMBERS: [&str; 8] = ["0", "1", "-1", "7", "1e308", "-1e-320", "nan", "4294967296"];

/// Some of the mutants must be read, and some refused.
fn survives(sample: &[u8], count: usize, read: impl Fn(&[u8]) -> Result<()>) {
    let mut random = fastrand::Rng::with_seed(sample.len() as u64);
    let accepted = (0..count).filter(|_| read(&mutant(sample, &mut random)).is_ok()).count();
    assert!(read(sample).is_ok() && 0 < accepted && accepted < count, "{accepted} of {count}");
}

fn mutant(sample: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..random.usize(1..3) {
        let (at, other) = (random.usize(..bytes.len()), random.usize(..sample.len()));
        let digit = (at..bytes.len()).find(|&at| bytes[at].is_ascii_digit()).unwrap_or(at);
        match random.usize(..6) {
            0 => bytes[at] = random.u8(..),
            1 => bytes.truncate(at + 1),
            2 => drop(
                bytes.splice(at..=at, sample[other..].iter().take(random.usize(1..30)).copied()),
            ),
            _ => drop(bytes.splice(digit..=digit, NUMBERS[random.usize(..NUMBERS.len())].bytes())),
        }
    }
    bytes
}

fn make_cloth(mesh: &Mesh) -> Result<()> {
    Simulation::new()
        .add_cloth(Cloth::from_mesh(mesh.repaired(Some(1e-3))?.mesh).fabric(Fabric::COTTON))
        .map(drop)
}

#[test]
fn meshes() {
    for sample in [PLY.into(), binary_ply(true)] {
        survives(&sample, 3000, |bytes| make_cloth(&Mesh::parse_ply(bytes)?));
    }
    for sample in [STL.into(), binary_stl()] {
        survives(&sample, 3000, |bytes| make_cloth(&Mesh::parse_stl(bytes)?));
    }
    survives(include_bytes!("../fixtures/v1/panels.obj"), 3000, |bytes| {
        make_cloth(&Mesh::parse_obj(&String::from_utf8_lossy(bytes))?)
    });
}

#[test]
fn crease_patterns() {
    survives(crate::origami::CARD.replace("\"M\"", "\"C\"").as_bytes(), 5000, |bytes| {
        let pattern = CreasePattern::parse(&String::from_utf8_lossy(bytes))?;
        Simulation::new().add_cloth(Cloth::paper(&pattern, Fabric::PAPER, 1.0)).map(drop)
    });
}

#[test]
fn matrices() {
    let sample = b"%%MatrixMarket matrix coordinate real symmetric\n3 3 4\n1 1 2.0\n2 1 -1\n2 2 2\n3 3 1e1\n";
    survives(sample, 5000, |bytes| Ok(SymmetricMatrix::read_matrix_market(bytes).map(drop)?));
}

#[test]
fn scenes() {
    let sample = include_bytes!("../fixtures/v1/scene.toml");
    survives(sample, 1000, |bytes| {
        Scene::parse(&String::from_utf8_lossy(bytes), fixture("")).map(drop)
    });
}

/// The length and the checksum are put right, so that the damage reaches the parts.
#[test]
fn checkpoints() {
    let sample = include_bytes!("../fixtures/v1/shot.checkpoint");
    survives(&sample[20..sample.len() - 4], 300, |parts| {
        let mut bytes = [&sample[..12], &(parts.len() as u64).to_le_bytes(), parts].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        let checkpoint = Checkpoint::from_bytes(&bytes)?;
        Scene::load(fixture("scene.toml"))?.restore(&checkpoint)
    });
}
