//! The error of each integrator falls at the order that theory gives it.

use tautcloth::{Integrator, Plot, Result};

use crate::case::*;
use crate::common::rigid_integrators;
use crate::{bodies, folds, pendulums};

fn theory(integrator: Integrator) -> f64 {
    match integrator {
        Integrator::Rk4 => 4.0,
        Integrator::BackwardEuler
        | Integrator::Imex
        | Integrator::ExplicitEuler
        | Integrator::SymplecticEuler => 1.0,
        _ => 2.0,
    }
}

/// Asserts the order between the last two of `steps`, and returns the error at each.
fn converge(
    scene: &str,
    integrator: Integrator,
    steps: &[f64],
    expected: &[f64],
    simulate: impl Fn(f64) -> Result<Vec<f64>>,
) -> Result<Vec<[f64; 2]>> {
    let mut errors = Vec::new();
    for &dt in steps {
        let misses = simulate(dt)?
            .into_iter()
            .zip(expected)
            .map(|(measured, expected)| (measured - expected).abs());
        errors.push([dt, misses.fold(0.0, f64::max)]);
    }
    let [.., coarse, fine] = errors[..] else { unreachable!() };
    let order = (coarse[1] / fine[1]).ln() / (coarse[0] / fine[0]).ln();
    println!("order of {integrator} on {scene}: {order:.2}");
    assert!(
        (order - theory(integrator)).abs() < 0.15,
        "{integrator} has order {order}: {errors:?}"
    );
    Ok(errors)
}

fn on_springs(name: &'static str) -> Result<Plot> {
    let (case, mut plot) =
        (Case::named(name), Plot::new("Damped double pendulum", "step (s)", "error (m)"));
    for &integrator in Integrator::ALL {
        // The answers are good to 1e-8, which the fourth order soon reaches.
        let steps = [0.025, 0.0125, 0.005, 0.0025, 0.00125];
        let steps = &steps[..if integrator == Integrator::Rk4 { 3 } else { 5 }];
        let errors = converge(name, integrator, steps, &case.expected("positions_xz"), |dt| {
            let (mut sim, springs) = pendulums::on_springs(&case)?;
            sim.set_explicit(springs, true)?;
            sim.settings_mut().integrator = integrator;
            sample(&mut sim, dt, &case.list("given/times"), |sim| Ok(xz(sim, 1)))
        })?;
        plot = plot.curve(&integrator.to_string(), errors);
    }
    Ok(plot.log_x().log_y())
}

#[test]
fn every_integrator_has_its_order_without_damping() -> Result<()> {
    on_springs("double_spring_pendulum_soft_undamped").map(drop)
}

#[test]
fn every_integrator_has_its_order_with_damping() -> Result<()> {
    save(on_springs("double_spring_pendulum_soft_damped")?, "order")
}

#[test]
fn rods_bodies_and_damped_creases_keep_the_order() -> Result<()> {
    let [rods, body, crease] =
        ["rigid_double_pendulum", "tumbling_box", "hinge_oscillator"].map(Case::named);
    let steps = [1e-3, 5e-4];
    for integrator in rigid_integrators() {
        converge("rods", integrator, &steps, &rods.expected("positions_xz"), |dt| {
            let (mut sim, _) = pendulums::on_rods(2)?;
            sim.settings_mut().integrator = integrator;
            sample(&mut sim, dt, &[0.25, 0.5], |sim| Ok(xz(sim, 1)))
        })?;
        converge("a crease", integrator, &steps, &crease.expected("angle"), |dt| {
            folds::flap(&crease, integrator, dt)
        })?;
        // With no force, symplectic Euler moves a body just as Verlet would.
        let like = if integrator.is_explicit() { Integrator::Verlet } else { integrator };
        let scene = format!("a body under {integrator}");
        converge(&scene, like, &steps, &body.expected("rotation"), |dt| {
            bodies::tumble(&body, integrator, dt)
        })?;
    }
    Ok(())
}
