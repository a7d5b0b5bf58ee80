//! Masses that swing on springs and rods.

use tautcloth::{
    Gravity, Handle, Integrator, Method, Result, Rod, Rods, Simulation, Spring, Springs,
};

use crate::case::*;
use crate::common::*;

/// Masses in a level row from node 0, which is fixed at the origin.
fn masses_in_a_row(count: usize, mass: f64, spacing: f64) -> Result<Simulation> {
    let mut sim = Simulation::new();
    for node in 0..=count {
        sim.add_node([node as f64 * spacing, 0.0, 0.0], mass)?;
    }
    sim.nodes_mut().fix(0)?;
    sim.nodes_mut().set_mass(0, 0.0)?;
    sim.add(Gravity::earth())?;
    Ok(sim)
}

pub fn on_springs(case: &Case) -> Result<(Simulation, Handle<Springs>)> {
    let (links, length) = (case.given("links") as usize, case.given("rest_length"));
    let mut sim = masses_in_a_row(links, case.given("m"), length)?;
    let spring =
        |link| Spring::new(link, link + 1, case.given("ks"), length).damped(case.given("kd"));
    let springs = sim.add(Springs::new((0..links).map(spring)))?;
    Ok((sim, springs))
}

pub fn on_rods(links: usize) -> Result<(Simulation, Handle<Rods>)> {
    let mut sim = masses_in_a_row(links, 100.0, 0.5)?;
    let rods = sim.add(Rods::new((0..links).map(|link| Rod::new(link, link + 1, 0.5))))?;
    Ok((sim, rods))
}

fn spring_pendulum(name: &'static str) -> Result<()> {
    let case = Case::named(name);
    let swing = |integrator, method| {
        let (mut sim, _) = on_springs(&case)?;
        (sim.settings_mut().integrator, sim.settings_mut().method) = (integrator, method);
        sample(&mut sim, case.tolerance("dt"), &case.list("given/times"), |sim| Ok(xz(sim, 1)))
    };
    for (integrator, key) in SCHEMES {
        let (positions, tolerance) =
            (swing(integrator, Method::default())?, case.tolerance(&format!("abs/{key}")));
        case.absolute(
            &format!("positions, {integrator}"),
            &positions,
            &case.expected("positions_xz"),
            tolerance,
        );
    }
    for method in
        [Method::CarriedStress, Method::Textbook].into_iter().filter(|_| case.given("kd") == 0.0)
    {
        case.absolute(
            &format!("against another backward Euler, {method:?}"),
            &swing(Integrator::BackwardEuler, method)?,
            &case.expected("backward_euler_positions_xz"),
            case.tolerance("backward_euler_positions_abs"),
        );
    }
    Ok(())
}

macro_rules! spring_pendulums {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() -> Result<()> {
            spring_pendulum(stringify!($name))
        }
    )*};
}

spring_pendulums! {
    spring_pendulum_soft_undamped spring_pendulum_soft_damped
    spring_pendulum_stiff_undamped spring_pendulum_stiff_damped
    double_spring_pendulum_soft_undamped double_spring_pendulum_soft_damped
    double_spring_pendulum_stiff_undamped double_spring_pendulum_stiff_damped
}

#[test]
fn rigid_pendulum() -> Result<()> {
    let case = Case::named("rigid_pendulum");
    let ((mut sim, rods), dt) = (on_rods(1)?, case.tolerance("dt"));
    let mut sideways = vec![0.5];
    while position(&sim, 1).x > 0.0 {
        run(&mut sim, 1, dt)?;
        assert_close(position(&sim, 1).norm(), 0.5, 0.5e-9);
        sideways.push(position(&sim, 1).x);
    }
    let period = [4.0 * crossings(&sideways, dt)[0]];
    case.relative("period", &period, &case.expected("period"), case.tolerance("period_rel"));
    let (other, tolerance) =
        (case.expected("backward_euler_period"), case.tolerance("backward_euler_period_rel"));
    case.relative("against another backward Euler", &period, &other, tolerance);
    let forces = [sim.term(rods)?.get(0)?.tension(), sim.reaction(0)?.z];
    let tension = case.expected("tension_at_bottom").repeat(2);
    case.relative("tension and reaction", &forces, &tension, case.tolerance("tension_rel"));
    Ok(())
}

#[test]
fn rigid_double_pendulum() -> Result<()> {
    let case = Case::named("rigid_double_pendulum");
    let (times, (mut sim, _)) = (case.list("given/times"), on_rods(2)?);
    let positions = sample(&mut sim, case.tolerance("dt"), &times, |sim| Ok(xz(sim, 1)))?;
    for (row, tolerance) in case.list("tolerance/positions_abs_by_time").into_iter().enumerate() {
        let (what, expected) = (
            format!("positions at {} s", times[row]),
            case.expected(&format!("positions_xz/{row}")),
        );
        case.absolute(&what, &positions[4 * row..][..4], &expected, tolerance);
    }
    let (other, tolerance) = (
        case.expected("backward_euler_positions_xz"),
        case.tolerance("backward_euler_positions_abs"),
    );
    case.absolute("against another backward Euler", &positions, &other, tolerance);
    Ok(())
}
