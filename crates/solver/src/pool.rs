//! Work that alternates between short serial and parallel parts.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rayon::Yield;

/// How long a thread with nothing to do stays awake. It bounds the waste, and the wait of a thread that
/// took up a watch for someone else's work.
const PATIENCE: Duration = Duration::from_micros(500);

/// Runs `work` on a thread of rayon's current pool, and keeps the others awake meanwhile. They would
/// sleep through each serial part, and waking one takes as long as many a parallel part.
pub(crate) fn with_threads_awake<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let done = &AtomicBool::new(false);
    rayon::scope(|scope| {
        let owner = rayon::current_thread_index();
        for _ in 1..rayon::current_num_threads() {
            scope.spawn(move |_| {
                if rayon::current_thread_index() != owner {
                    keep_watch(done);
                }
            });
        }
        let result = work();
        done.store(true, Ordering::Relaxed);
        result
    })
}

fn keep_watch(done: &AtomicBool) {
    let mut busy = Instant::now();
    while !done.load(Ordering::Relaxed) && busy.elapsed() < PATIENCE {
        match rayon::yield_now() {
            Some(Yield::Executed) => busy = Instant::now(),
            _ => std::thread::yield_now(),
        }
    }
}
