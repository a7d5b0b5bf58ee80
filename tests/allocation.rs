//! What is allocated does not grow where it should not. The counts are of the whole process, so one test runs all.

mod common;

use std::alloc::System;
use std::ops::ControlFlow;

use common::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use tautcloth::sparse::SymmetricMatrix;
use tautcloth::{Existing, Format, Mesh, Recorder, Result, Scene, Simulation, Wind};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn memory_stays_bounded() -> Result<()> {
    an_iteration_allocates_less_than_a_byte_a_node()?;
    a_header_that_claims_a_billion_costs_nothing();
    a_recorder_keeps_nothing_of_its_frames()
}

fn a_header_that_claims_a_billion_costs_nothing() {
    let before = ALLOCATOR.stats().bytes_allocated;
    let ply = |vertices| {
        format!(
            "ply\nformat ascii 1.0\nelement vertex {vertices}\nproperty float x\nproperty float y\nproperty float z\nend_header\n"
        )
    };
    assert_refused(Mesh::parse_ply(ply(1_000_000_000).as_bytes()), &["line 3", "limit"]);
    assert_refused(Mesh::parse_ply(ply(16_000_000).as_bytes()), &["cut short"]);
    assert_refused(
        Mesh::parse_stl(&[&[0; 80][..], &1_000_000_000_u32.to_le_bytes()].concat()),
        &["claims 1000000000"],
    );
    for (size, word) in [
        ("1000000000 1000000000 1", "limit"),
        ("9 9 1000000000", "limit"),
        ("60000000 60000000 500000000", "short"),
    ] {
        let text = format!("%%MatrixMarket matrix coordinate real general\n{size}\n");
        assert_refused(SymmetricMatrix::read_matrix_market(text.as_bytes()), &[word]);
    }
    assert!(ALLOCATOR.stats().bytes_allocated - before < 100_000);
}

fn a_recorder_keeps_nothing_of_its_frames() -> Result<()> {
    let (folder, mut scene) = (tempfile::tempdir().unwrap(), Scene::new(net(16, 1e3)?, 1e-3, 100)?);
    let mut recorder = Recorder::open(&folder, Format::ALL, Existing::Refuse, &mut scene)?;
    let mut held_after = |frames: usize| -> Result<usize> {
        (0..frames)
            .try_for_each(|_| scene.step().and_then(|report| recorder.record(&scene, &report)))?;
        Ok(ALLOCATOR.stats().bytes_allocated - ALLOCATOR.stats().bytes_deallocated)
    };
    let (early, late) = (held_after(20)?, held_after(80)?);
    assert!(late < early + 80 * 16 * 16, "from {early} to {late}: over a byte a node and frame");
    Ok(())
}

fn an_iteration_allocates_less_than_a_byte_a_node() -> Result<()> {
    let mut windy = Simulation::new();
    let cloth = windy.add_cloth(sheet(48, 1e6).fixed(0..48))?;
    windy.add(Wind::on(cloth.triangles(), [0.0, 1.0, 3.0]))?;
    [net(48, 1e6)?, windy].into_iter().try_for_each(allocates_little)
}

fn allocates_little(mut sim: Simulation) -> Result<()> {
    run(&mut sim, 2, FRAME)?;
    let mut totals = Vec::with_capacity(500);
    sim.step_observed(FRAME, |_| {
        totals.push(ALLOCATOR.stats().bytes_allocated);
        ControlFlow::Continue(())
    })?;
    assert!(totals.len() > 3);
    assert!(totals.windows(2).all(|pair| pair[1] - pair[0] < 48 * 48), "{totals:?}");
    Ok(())
}
