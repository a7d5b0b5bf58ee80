//! Runs work with the GIL released, where Ctrl-C can stop it.
//!
//! Rayon's global pool does not survive a fork, and its size cannot change. So a forked process, one that has chosen a number of
//! threads, and a batch use a pool of this module's, while the calling thread waits and watches for signals.

use std::ops::ControlFlow;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::bad_input;

/// The time between two looks at the signals, each of which takes the GIL.
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();
static CHOICE: Mutex<Choice> = Mutex::new(Choice { count: 0, pool: None });

struct Choice {
    /// The number of threads, or zero for one a core.
    count: usize,
    /// With the process that started it.
    pool: Option<(u32, Arc<ThreadPool>)>,
}

/// What work asks whether it is to stop.
pub struct Watch {
    last_look: Mutex<Instant>,
    interruption: OnceLock<PyErr>,
}

impl Watch {
    /// Python handles signals on its main thread only, so a thread of a pool just reads what that has found.
    pub fn look(&self) -> ControlFlow<()> {
        if rayon::current_thread_index().is_none() {
            let mut last = self.last_look.lock().unwrap_or_else(PoisonError::into_inner);
            if last.elapsed() >= BETWEEN_LOOKS {
                *last = Instant::now();
                if let Err(error) = Python::attach(|py| py.check_signals()) {
                    self.interruption.get_or_init(|| error);
                }
            }
        }
        self.interruption.get().map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
    }
}

pub fn note_process() {
    FIRST_PROCESS.get_or_init(std::process::id);
}

#[pyfunction]
pub fn set_threads(count: usize) {
    let mut choice = CHOICE.lock().unwrap_or_else(PoisonError::into_inner);
    choice.retire_inherited_pool();
    *choice = Choice { count, pool: None };
}

impl Choice {
    /// The threads of a parent's pool do not exist here, so they must not be told to end.
    fn retire_inherited_pool(&mut self) {
        std::mem::forget(self.pool.take_if(|(process, _)| *process != std::process::id()));
    }

    /// The pool to use, or none for the global one, which is not used if its own `is_needed`.
    fn pool(&mut self, is_needed: bool) -> PyResult<Option<Arc<ThreadPool>>> {
        if !is_needed && self.count == 0 && FIRST_PROCESS.get() == Some(&std::process::id()) {
            return Ok(None);
        }
        self.retire_inherited_pool();
        if self.pool.is_none() {
            let pool = ThreadPoolBuilder::new().num_threads(self.count).build();
            let pool = pool.map_err(|error| {
                bad_input(format!("cannot start the threads: {error}; ask for fewer"))
            })?;
            self.pool = Some((std::process::id(), pool.into()));
        }
        Ok(self.pool.as_ref().map(|(_, pool)| Arc::clone(pool)))
    }
}

/// The result of some `work`, or the exception of a signal that its watch has seen.
pub fn run<T: Send>(py: Python, work: impl FnOnce(&Watch) -> T + Send) -> PyResult<T> {
    dispatch(py, false, work)
}

/// The same for work that asks its watch only from parallel parts.
pub fn run_in_pool<T: Send>(py: Python, work: impl FnOnce(&Watch) -> T + Send) -> PyResult<T> {
    dispatch(py, true, work)
}

fn dispatch<T: Send>(
    py: Python,
    needs_pool: bool,
    work: impl FnOnce(&Watch) -> T + Send,
) -> PyResult<T> {
    let pool = CHOICE.lock().unwrap_or_else(PoisonError::into_inner).pool(needs_pool)?;
    let watch = Watch { last_look: Instant::now().into(), interruption: OnceLock::new() };
    let result = py.detach(|| {
        let Some(pool) = pool else { return Some(work(&watch)) };
        let ((sender, receiver), watch) = (channel(), &watch);
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work(watch))));
            let outcomes =
                std::iter::repeat_with(|| (receiver.recv_timeout(BETWEEN_LOOKS), watch.look()).0);
            outcomes
                .filter(|it| !matches!(it, Err(RecvTimeoutError::Timeout)))
                .map(Result::ok)
                .next()?
        })
    });
    match watch.interruption.into_inner() {
        Some(interruption) => Err(interruption),
        None => result.ok_or_else(|| bad_input("the work was lost".into())),
    }
}
