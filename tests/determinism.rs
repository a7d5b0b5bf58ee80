//! The same bits on any number of threads.

mod common;

use std::collections::HashSet;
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
