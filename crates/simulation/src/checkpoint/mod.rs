//! The file of a checkpoint: a signature, a version, a length, the parts, and a CRC-32 of all that.

mod migration;
mod state;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use tautcloth_core::Record;

use crate::files::{file_error, replace};
use crate::{Error, Result};

/// The first bytes of every checkpoint.
pub const SIGNATURE: &[u8; 8] = b"TAUTCKPT";
const VERSION: u32 = 2;

/// The bytes before the parts, and after them.
const HEAD: usize = 20;
const TAIL: usize = 4;

const MAX_BYTES: u64 = 1 << 34;

/// The state of a simulation at one moment, from [`Simulation::checkpoint`](crate::Simulation::checkpoint) or
/// `Scene::checkpoint`.
///
/// It holds no terms and no settings. Build the scene again, and restore it into that.
#[derive(Clone, PartialEq, Eq)]
pub struct Checkpoint {
    /// That of its format.
    version: u32,
    simulation: Vec<u8>,
    /// What a scene adds, and a recorder.
    #[doc(hidden)]
    pub scene: Option<Vec<u8>>,
    #[doc(hidden)]
    pub recorder: Option<Vec<u8>>,
}

impl Checkpoint {
    /// Writes it to a file. If that fails or is cut off, an earlier file of that name is still whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        replace(path.as_ref(), &self.to_bytes())
    }

    /// Reads a file of up to 16 GiB, and refuses one that is damaged.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let mut file = File::open(path).map_err(file_error("read", path))?;
        let length = file.metadata().map_err(file_error("read", path))?.len();
        let mut read = |count: u64, bytes: &mut Vec<u8>| {
            (&mut file).take(count).read_to_end(bytes).map_err(file_error("read", path))
        };
        let named = |reason| refusal(format!("{} {reason}", path.display()));
        read(HEAD as u64, &mut bytes)?;
        check_head(&bytes, length).map_err(named)?;
        read(MAX_BYTES, &mut bytes)?;
        Self::decode(&bytes).map_err(named)
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = SIGNATURE.to_vec();
        let mut parts = self.simulation.to_record();
        self.scene.write(&mut parts);
        self.recorder.write(&mut parts);
        (self.version, parts).write(&mut bytes);
        crc32fast::hash(&bytes).write(&mut bytes);
        bytes
    }

    /// Reads those; see [`load`](Self::load).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::decode(bytes).map_err(|reason| refusal(format!("it {reason}")))
    }

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let version = check_head(bytes, bytes.len() as u64)?;
        let (body, sum) = bytes.split_at(bytes.len() - TAIL);
        if u32::from_record(sum) != Some(crc32fast::hash(body)) {
            return Err("is damaged: its checksum is wrong".into());
        }
        let (simulation, (scene, recorder)) =
            Record::from_record(&body[HEAD..]).ok_or(MALFORMED)?;
        Ok(Self { version, simulation, scene, recorder })
    }
}

impl std::fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Checkpoint").field("bytes", &self.simulation.len()).finish_non_exhaustive()
    }
}

const MALFORMED: &str = "is damaged: its parts are malformed";

/// The error that refuses a checkpoint for a `problem`.
pub fn refusal(problem: String) -> Error {
    Error::Checkpoint { problem }
}

/// The error for a checkpoint whose parts cannot be read.
pub fn malformed() -> Error {
    refusal(format!("it {MALFORMED}"))
}

/// It returns the version.
fn check_head(bytes: &[u8], length: u64) -> Result<u32, String> {
    let mut rest = bytes.strip_prefix(SIGNATURE).ok_or("is not a checkpoint of tautcloth")?;
    let (version, parts) = <(u32, u64)>::read(&mut rest).ok_or("is damaged: it is cut short")?;
    let claimed = parts.saturating_add((HEAD + TAIL) as u64);
    if !(1..=VERSION).contains(&version) {
        Err(format!(
            "has version {version}, and this tautcloth reads 1 to {VERSION}; use a newer one"
        ))
    } else if claimed != length {
        Err(format!("is damaged: it has {length} bytes, and should have {claimed}"))
    } else if length > MAX_BYTES {
        Err(format!("has {length} bytes, which is more than the limit of {MAX_BYTES}"))
    } else {
        Ok(version)
    }
}
