//! What a step promises: a report, halving, cancelling, rollback, and the life cycle of terms.

mod common;

use std::ops::{ControlFlow, Range};

use common::*;
use tautcloth::{
    Cloth, Error, Fabric, Gravity, Mat3, Nodes, Output, Point, Pose, Refresh, Result, Simulation,
    Stage, StepError, Stop, Term, Vec3, Want,
};

/// Linear drag on node 0, which has no potential: a force that is held still while minimising
/// and refreshed afterwards. It can also refuse long steps, or all steps past a deadline, and
/// keep its node above a floor.
#[derive(Debug, PartialEq)]
struct Drag {
    coefficient: f64,
    force: Vec3,
    accepted: f64,
    longest_step: f64,
    deadline: f64,
    floor: f64,
}

const IDLE: Drag = Drag {
    coefficient: 0.0,
    force: Vec3::new(0.0, 0.0, 0.0),
    accepted: 0.0,
    longest_step: f64::MAX,
    deadline: f64::MAX,
    floor: f64::MIN,
};

impl Term for Drag {
    fn name(&self) -> &str {
        "drag"
    }

    fn arity(&self) -> usize {
        1
    }

    fn element_count(&self, _: &Nodes) -> usize {
        1
    }

    fn stencil(&self, _: usize, points: &mut [Point]) {
        points[0] = 0.into();
    }

    fn evaluate(&self, pose: &Pose, _: Range<usize>, mut output: Output) {
        assert!(pose.position(0.into()).z > self.floor || self.coefficient == 0.0);
        let value = || -self.force.dot(&pose.displacement(0.into()));
        output.write(0, value, || [-self.force], || [[Mat3::zeros()]]);
    }

    fn step_limit(&self, from: &Pose, to: &Pose) -> f64 {
        let [from, to] = [from, to].map(|pose| pose.position(0.into()).z);
        let lowest = self.floor + 1e-9;
        if to > lowest { 1.0 } else { 0.9 * (from - lowest) / (from - to) }
    }

    fn refresh(&mut self, stage: &Stage, pose: &Pose) -> Refresh {
        let force = -self.coefficient * pose.displacement(0.into()) / stage.dt;
        let change = (std::mem::replace(&mut self.force, force) - force).norm();
        let content = stage.dt <= self.longest_step && stage.time <= self.deadline;
        if change < 1e-12 && content { Refresh::Settled } else { Refresh::Changed }
    }

    fn accept(&mut self, _: &Stage, _: &Pose) {
        self.accepted += 1.0;
    }

    fn save(&self) -> Vec<f64> {
        self.force.iter().copied().chain([self.accepted]).collect()
    }

    fn restore(&mut self, state: &[f64]) {
        (self.force, self.accepted) = (Vec3::from_row_slice(&state[..3]), state[3]);
    }
}

fn falling_mass() -> Result<Simulation> {
    let mut sim = Simulation::new();
    sim.add_node([0.0; 3], 1.0)?;
    sim.add(Gravity::earth())?;
    Ok(sim)
}

#[test]
fn the_report_accounts_for_the_step() -> Result<()> {
    let mut sim = net(8, 1e4)?;
    run(&mut sim, 5, FRAME)?;
    let (before, mut seen) = (sim.nodes().clone(), Vec::new());
    let report = sim.step_observed(FRAME, |iteration| {
        seen.push(*iteration);
        ControlFlow::Continue(())
    })?;
    assert!(seen.iter().map(|iteration| iteration.number).eq(1..=report.iterations));
    assert_eq!((report.rounds, report.factorisations), (1, report.iterations));
    assert!(report.correction < 1e-3 && seen[0].correction > 0.1);

    let potential = sim.evaluate(Want::ALL)?;
    let names: Vec<&str> = report.energies.iter().map(|term| term.name.as_str()).collect();
    assert_eq!(names, ["cloth structural", "cloth shear", "cloth bend", "gravity"]);
    assert_close(
        report.energies[3].energy,
        0.2 * G * sim.nodes().centre_of_mass().unwrap().z,
        1e-14,
    );
    assert_close(
        report.total_energy(),
        potential.value.unwrap() + sim.nodes().kinetic_energy(),
        1e-14,
    );

    // The residual is that of m (v - v₀) / dt = f.
    let gradient = potential.gradient.unwrap();
    let unbalanced = (0..64).filter(|node| ![0, 7].contains(node)).map(|node| {
        let inertia =
            before.masses()[node] * (velocity(&sim, node) - before.velocities()[node]) / FRAME;
        (inertia + gradient.fixed_rows::<3>(3 * node)).amax()
    });
    assert_close(report.residual, unbalanced.fold(0.0, f64::max), 1e-10);

    let time = report.timings;
    let phases = [time.assembly, time.factorisation, time.solve, time.search];
    assert!(phases.iter().sum::<std::time::Duration>() <= time.total);
    Ok(())
}

#[test]
fn the_outer_loop_converges_a_force_with_no_potential() -> Result<()> {
    let mut sim = falling_mass()?;
    let drag = sim.add(Drag { coefficient: 3.0, ..IDLE })?;
    let report = &run(&mut sim, 1, 0.1)?[0];
    assert_close(velocity(&sim, 0).z, -G * 0.1 / (1.0 + 3.0 * 0.1), 1e-12);
    assert!(report.rounds > 10);
    assert_eq!(sim.term(drag)?.accepted, 1.0);
    Ok(())
}

#[test]
fn a_step_that_fails_is_halved_and_says_so() -> Result<()> {
    let mut sim = falling_mass()?;
    sim.add(Drag { longest_step: 0.3, ..IDLE })?;
    let report = sim.step(1.0)?;
    assert!(report.converged());
    assert_eq!(report.halvings, [Stop::RoundLimit; 3]);
    assert!(report.to_string().contains("in 4 parts"), "{report}");
    assert_eq!(sim.time(), 1.0);
    assert_close(position(&sim, 0).z, -G * (1.0 + 2.0 + 3.0 + 4.0) / 16.0, 1e-12);
    Ok(())
}

#[test]
fn running_out_of_iterations_halves_the_step() -> Result<()> {
    let mut sim = net(8, 1e6)?;
    sim.settings_mut().max_iterations = 6;
    let report = sim.step(0.4)?;
    assert!(report.converged() && report.halvings.contains(&Stop::IterationLimit), "{report}");
    assert_close(sim.time(), 0.4, 1e-15);
    Ok(())
}

#[test]
fn a_failed_or_cancelled_step_leaves_no_trace() -> Result<()> {
    let scene = || -> Result<_> {
        let mut sim = under_gravity(sheet(8, 1e6).fixed([56, 63]))?;
        let drag = sim.add(Drag { coefficient: 1e-3, ..IDLE })?;
        run(&mut sim, 5, FRAME)?;
        Ok((sim, drag))
    };
    let ((mut sim, drag), (mut twin, twin_drag)) = (scene()?, scene()?);

    // The first half of this step succeeds, and must be undone with the rest.
    sim.term_mut(drag)?.deadline = 5.6 * FRAME;
    sim.settings_mut().max_halvings = 2;
    match sim.step(FRAME) {
        Err(Error::Step(StepError::NotConverged { time, dt, report, .. })) => {
            assert_close(time, 5.5 * FRAME, 1e-15);
            assert_eq!((dt, report.stop), (FRAME / 4.0, Stop::RoundLimit));
        }
        other => panic!("{other:?}"),
    }
    sim.term_mut(drag)?.deadline = f64::MAX;

    let cancelled = sim.step_observed(FRAME, |iteration| match iteration.number {
        3 => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    assert!(matches!(cancelled, Err(Error::Step(StepError::Cancelled))));

    assert_eq!((bits(&sim), sim.time()), (bits(&twin), twin.time()));
    assert_eq!(sim.term(drag)?, twin.term(twin_drag)?);
    // Later bits agree too, so the carried stress was put back.
    run(&mut sim, 3, FRAME)?;
    run(&mut twin, 3, FRAME)?;
    assert_eq!(bits(&sim), bits(&twin));
    Ok(())
}

#[test]
fn no_move_passes_a_terms_step_limit() -> Result<()> {
    let mut sim = falling_mass()?;
    // The term's `evaluate` asserts that it is never even asked about a point below its floor.
    sim.add(Drag { coefficient: 1e-9, floor: -0.5, ..IDLE })?;
    run(&mut sim, 2, 0.1)?;
    assert!(sim.step(0.2).is_err());
    assert_close(position(&sim, 0).z, -0.03 * G, 1e-6);
    Ok(())
}

#[test]
fn a_failed_step_puts_back_what_elements_remember() -> Result<()> {
    let mut sim = falling_mass()?;
    let cloth = Cloth::grid([4, 4], [1.0, 1.0]).fabric(Fabric::COTTON).fixed([0, 3]);
    let creases = sim.add_cloth(cloth.crease(4..8, 1e-3))?.creases()[0];
    let drag = sim.add(Drag { deadline: 0.06, ..IDLE })?;
    let flat = sim.term(creases)?.save();
    // The first half is accepted before the second fails.
    assert!(sim.step(0.1).is_err());
    assert_eq!(sim.term(creases)?.save(), flat);
    sim.remove(drag)?;
    sim.step(0.05)?;
    assert_ne!(sim.term(creases)?.save(), flat);
    Ok(())
}
