//! Work that alternates between short serial and parallel parts.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, TryLockError};
use std::time::{Duration, Instant};

use rayon::Yield;

/// How long a thread with nothing to do stays awake.
const PATIENCE: Duration = Duration::from_micros(500);

/// Held by the one caller that threads are kept awake for. A thread on watch takes up any job of the
/// pool, such as a step of another simulation. If that set watches too, steps would pile up on one stack.
static WATCHED: Mutex<()> = Mutex::new(());

/// Runs `work` on a thread of rayon's current pool, and keeps the others awake meanwhile. They would
/// sleep through each serial part, and waking one takes as long as many a parallel part.
pub(crate) fn with_threads_awake<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let (turn, done) = (WATCHED.try_lock(), &AtomicBool::new(false));
    let watched = !matches!(turn, Err(TryLockError::WouldBlock));
    rayon::scope(|scope| {
        let owner = rayon::current_thread_index();
        for _ in (1..rayon::current_num_threads()).filter(|_| watched) {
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
