//! Work that alternates between short serial and parallel parts.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, TryLockError};
use std::time::{Duration, Instant};

use rayon::Yield;

/// The fewest points that are worth a task of their own.
pub(crate) const GRAIN: usize = 1024;

/// How long an idle thread stays awake, which is about as long as a serial part of an iteration lasts.
const SPIN: Duration = Duration::from_micros(500);

/// Held by the one caller that threads are kept awake for. A thread on watch takes up any job of the
/// pool, such as a step of another simulation. If that set watches too, steps would pile up on one stack.
static WATCHED: Mutex<()> = Mutex::new(());

/// Runs `work`. If it `is_parallel`, this does so on a thread of rayon's current pool, and keeps the others awake meanwhile. They would
/// sleep through each serial part, and waking one takes as long as many a parallel part.
pub(crate) fn run<T: Send>(is_parallel: bool, work: impl FnOnce() -> T + Send) -> T {
    if !is_parallel {
        return work();
    }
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
    while !done.load(Ordering::Relaxed) && busy.elapsed() < SPIN {
        match rayon::yield_now() {
            Some(Yield::Executed) => busy = Instant::now(),
            _ => std::thread::yield_now(),
        }
    }
}
