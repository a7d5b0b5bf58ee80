//! The number of threads.

use crate::{BadValue, Error, Result};

/// Runs `work` with `count` threads, from 1 to 1024, for all that this library does inside it.
///
/// Otherwise it uses rayon's current pool: one thread a core, unless `RAYON_NUM_THREADS` is set.
/// Results have the same bits on any number of threads.
pub fn with_threads<T: Send>(count: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    BadValue::require((1..=1024).contains(&count), "count", count as f64, "from 1 to 1024")
        .map_err(|problem| problem.of("with_threads"))?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build();
    pool.map_err(|error| Error::Threads { count, reason: error.to_string() })?.install(work)
}
