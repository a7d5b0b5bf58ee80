//! Scenes and assertions that several suites and the benchmarks share.
#![allow(dead_code, reason = "each suite uses only some of these")]

use tautcloth::{
    Build, Cloth, Fabric, Gravity, Nodes, Result, Simulation, Spring, Springs, StepReport, Stretch,
    Vec3,
};

pub const G: f64 = 9.81;
pub const FRAME: f64 = 1.0 / 30.0;

/// A level metre square of `n` by `n` equal masses with structural springs of `stiffness`, shear
/// springs of 100 N/m and bend springs of 0.1 N/m.
pub fn sheet(n: usize, stiffness: f64) -> Cloth {
    let cloth = Cloth::grid([n, n], [1.0, 1.0]).area_density(0.2).equal_masses();
    cloth.stiffness(stiffness).shear_stiffness(100.0).bend_stiffness(0.1)
}

pub fn under_gravity(cloth: Cloth<impl Build>) -> Result<Simulation> {
    let mut sim = Simulation::new();
    sim.add_cloth(cloth)?;
    sim.add(Gravity::earth())?;
    Ok(sim)
}

/// The standard scene `net`: the sheet, held at the ends of its first row.
pub fn net(n: usize, stiffness: f64) -> Result<Simulation> {
    under_gravity(sheet(n, stiffness).fixed([0, n - 1]))
}

/// The standard scene `hang`: a metre square of fabric, held at the ends of its first row.
pub fn hang(n: usize, stiffness: f64) -> Result<Simulation> {
    let fabric = Fabric::new(0.2, Stretch::isotropic(stiffness, 0.3)?, 1e-5);
    under_gravity(Cloth::grid([n, n], [1.0, 1.0]).fabric(fabric).fixed([0, n - 1]))
}

/// A chain under gravity from node 0, fixed at the origin, with one link of `span` for each pair
/// of a mass and a stiffness. It starts unstretched.
pub fn chain(span: [f64; 3], links: &[(f64, f64)]) -> Result<Simulation> {
    let mut sim = Simulation::new();
    sim.add_node([0.0; 3], 0.0)?;
    sim.nodes_mut().fix(0)?;
    let mut springs = Springs::default();
    for &(mass, stiffness) in links {
        let node = sim.add_node(sim.nodes().len() as f64 * Vec3::from(span), mass)?;
        springs.push(Spring::at_rest(sim.nodes(), node - 1, node, stiffness)?);
    }
    sim.add(springs)?;
    sim.add(Gravity::earth())?;
    Ok(sim)
}

/// Takes steps that must each converge whole.
#[track_caller]
pub fn run(sim: &mut Simulation, steps: usize, dt: f64) -> Result<Vec<StepReport>> {
    let mut reports = Vec::new();
    for step in 0..steps {
        let report = sim.step(dt)?;
        assert!(report.converged() && report.halvings.is_empty(), "step {step}: {report}");
        reports.push(report);
    }
    Ok(reports)
}

pub fn mean_factorisations(reports: &[StepReport]) -> f64 {
    reports.iter().map(|report| report.factorisations as f64).sum::<f64>() / reports.len() as f64
}

pub fn position(sim: &Simulation, node: usize) -> Vec3 {
    sim.nodes().positions()[node]
}

pub fn velocity(sim: &Simulation, node: usize) -> Vec3 {
    sim.nodes().velocities()[node]
}

/// Every position and velocity, exactly.
pub fn bits(sim: &Simulation) -> Vec<u64> {
    let vectors = sim.nodes().positions().iter().chain(sim.nodes().velocities());
    vectors.flatten().map(|x| x.to_bits()).collect()
}

/// A vector with each coordinate from -1 to 1.
pub fn random_vector(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::from_fn(|_, _| 2.0 * random.f64() - 1.0)
}

/// Nodes of unit mass at these positions.
pub fn nodes_at(positions: impl IntoIterator<Item = impl Into<Vec3>>) -> Result<Nodes> {
    let mut nodes = Nodes::new();
    for position in positions {
        nodes.add(position.into(), 1.0)?;
    }
    Ok(nodes)
}

#[track_caller]
pub fn assert_close(measured: f64, expected: f64, tolerance: f64) {
    let error = (measured - expected).abs();
    assert!(error <= tolerance, "{measured:e} is {error:e} from {expected:e}, over {tolerance:e}");
}

/// Compares each coordinate.
#[track_caller]
pub fn assert_near(measured: Vec3, expected: impl Into<Vec3>, tolerance: f64) {
    let expected = expected.into();
    for axis in 0..3 {
        assert_close(measured[axis], expected[axis], tolerance);
    }
}

/// The outcome must be an error whose message has all of `words`.
#[track_caller]
pub fn assert_refused<T, E: std::fmt::Display>(outcome: Result<T, E>, words: &[&str]) {
    let Err(error) = outcome else { panic!("expected an error with {words:?}") };
    let message = error.to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks some of {words:?}");
}

/// Backward Euler for a rod: the free flight, taken back to the circle along its radius.
pub fn rigid_pendulum(length: f64, steps: usize, dt: f64) -> Vec3 {
    let (mut position, mut velocity) = (length * Vec3::x(), Vec3::zeros());
    for _ in 0..steps {
        let next = length * (position + dt * (velocity - dt * G * Vec3::z())).normalize();
        (position, velocity) = (next, (next - position) / dt);
    }
    position
}
