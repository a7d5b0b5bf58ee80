//! A Newton iteration on an unchanged pattern allocates nothing that grows with the mesh.

mod common;

use std::alloc::System;
use std::ops::ControlFlow;

use common::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use tautcloth::Result;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn an_iteration_allocates_less_than_a_byte_a_node() -> Result<()> {
    let mut sim = net(64, 1e6)?;
    run(&mut sim, 2, FRAME)?;
    let mut totals = Vec::with_capacity(500);
    sim.step_observed(FRAME, |_| {
        totals.push(ALLOCATOR.stats().bytes_allocated);
        ControlFlow::Continue(())
    })?;
    assert!(totals.len() > 3);
    assert!(totals.windows(2).all(|pair| pair[1] - pair[0] < 64 * 64), "{totals:?}");
    Ok(())
}
