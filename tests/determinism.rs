//! The same bits on any number of threads.

mod common;

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::ThreadId;

use common::*;
use tautcloth::nalgebra::Vector3;
use tautcloth::{Elements, Formula, Point, Real, Result, with_threads};

/// A weak pull back to level, which notes each thread that evaluates it.
struct Witness(usize, Arc<Mutex<HashSet<ThreadId>>>);

impl Formula<1> for Witness {
    const NAME: &'static str = "witness";

    fn points(&self) -> [Point; 1] {
        [self.0.into()]
    }

    fn energy<T: Real>(&self, [x]: &[Vector3<T>; 1]) -> T {
        self.1.lock().unwrap().insert(std::thread::current().id());
        x.z * x.z * 1e-4
    }
}

#[test]
fn identical_bits_on_1_2_and_8_threads() -> Result<()> {
    let swing = |threads: usize| {
        with_threads(threads, || {
            let workers = Arc::new(Mutex::new(HashSet::new()));
            let mut sim = net(48, 1e6)?;
            sim.add(Elements::new((0..48 * 48).map(|node| Witness(node, Arc::clone(&workers)))))?;
            let reports = run(&mut sim, 6, FRAME)?;
            let workers = workers.lock().unwrap().len();
            assert!(workers >= threads.min(2), "{workers} of {threads} threads took part");
            let accounts =
                reports.into_iter().map(|step| (step.solves, step.residual, step.energies));
            Ok((bits(&sim), accounts.collect::<Vec<_>>()))
        })
    };
    let alone = swing(1)?;
    assert!(swing(2)? == alone && swing(8)? == alone);
    Ok(())
}

/// A thread that waits within one step may take up another. Those must not pile up on its stack.
#[test]
fn many_simulations_share_a_pool() -> Result<()> {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let (mut alone, deepest) = (hang(18, 1e3)?, AtomicUsize::new(0));
    alone.step(1e-3)?;
    let mut sims = (0..400).map(|_| hang(18, 1e3)).collect::<Result<Vec<_>>>()?;
    with_threads(4, || {
        rayon::scope(|scope| {
            for sim in &mut sims {
                scope.spawn(|_| {
                    DEPTH.set(DEPTH.get() + 1);
                    deepest.fetch_max(DEPTH.get(), Ordering::Relaxed);
                    sim.step(1e-3).unwrap();
                    DEPTH.set(DEPTH.get() - 1);
                });
            }
        });
        Ok(())
    })?;
    assert!(sims.iter().all(|sim| bits(sim) == bits(&alone)));
    assert!(deepest.load(Ordering::Relaxed) < 24, "{deepest:?}");
    Ok(())
}
