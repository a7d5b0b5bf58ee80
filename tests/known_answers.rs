//! Motions whose answers come from closed forms or from independent solvers.

mod common;

use common::*;
use tautcloth::{Gravity, Method, Result, Simulation, Spring, Springs, Vec3};

#[test]
fn a_planar_pendulum_moves_as_one_in_space() -> Result<()> {
    let mut sim = Simulation::planar();
    let pivot = sim.nodes_mut().add_anchor([0.0, 0.0])?;
    let bob = sim.add_node([0.5, 0.0], 100.0)?;
    sim.add(Springs::new([Spring::new(pivot, bob, 1e6, 0.5)]))?;
    sim.add(Gravity::at_angle(G, 0.0))?;
    sim.settings_mut().tolerance = 1e-9;
    assert_eq!(sim.step_matrix(1e-3)?.order(), 2);
    run(&mut sim, 500, 1e-3)?;
    assert_near(position(&sim, bob), [-0.232321425933, -0.445643296343, 0.0], 1e-7);
    Ok(())
}

/// The centres of mass are from an independent model, solved to 1e-5 m/s.
#[test]
fn the_net_takes_the_same_work_at_any_stiffness() -> Result<()> {
    for (stiffness, centre) in [
        (1e3, [0.5000, -0.3859, -0.3100]),
        (1e4, [0.5001, -0.3816, -0.3107]),
        (1e6, [0.5000, -0.3805, -0.3108]),
        (1e9, [0.5000, -0.3800, -0.3101]),
    ] {
        let mut sim = net(32, stiffness)?;
        let reports = run(&mut sim, 30, FRAME)?;
        let mean = mean_factorisations(&reports);
        println!("{stiffness:e} N/m: {mean:.1} factorisations a step");
        assert!(mean <= 13.0, "{mean} factorisations a step at {stiffness:e} N/m");
        assert_eq!(reports.iter().map(|report| report.analyses).sum::<usize>(), 1);
        let miss = sim.nodes().centre_of_mass().unwrap() - Vec3::from(centre);
        assert!(miss.norm() < 1e-3, "{miss} at {stiffness:e} N/m");
    }
    Ok(())
}

#[test]
fn the_textbook_method_gets_the_same_answer_with_more_work() -> Result<()> {
    let [mut carried, mut textbook] = [net(12, 1e7)?, net(12, 1e7)?];
    textbook.settings_mut().method = Method::Textbook;
    let carried_work = mean_factorisations(&run(&mut carried, 8, FRAME)?);
    let textbook_work = mean_factorisations(&run(&mut textbook, 8, FRAME)?);
    assert!(textbook_work > 3.0 * carried_work, "{textbook_work} against {carried_work}");
    let centre = |sim: &Simulation| sim.nodes().centre_of_mass().unwrap();
    assert_near(centre(&carried), centre(&textbook), 1e-3);
    Ok(())
}

#[test]
fn free_cloth_conserves_momentum() -> Result<()> {
    for stiffness in [1e2, 1e6, 1e9] {
        let mut random = fastrand::Rng::with_seed(1);
        let mut sim = Simulation::new();
        for node in sim.add_cloth(sheet(10, stiffness))?.nodes() {
            let spin = Vec3::new(1.0, 2.0, 3.0).cross(&position(&sim, node));
            sim.nodes_mut().set_velocity(node, spin + 0.3 * random_vector(&mut random))?;
        }
        let (momentum, centre) = (sim.nodes().momentum(), sim.nodes().centre_of_mass().unwrap());
        run(&mut sim, 15, FRAME)?;
        assert_near(sim.nodes().momentum(), momentum, 1e-8 * momentum.norm());
        assert_near(sim.nodes().centre_of_mass().unwrap(), centre + 0.5 * momentum / 0.2, 1e-8);
    }
    Ok(())
}

/// Each step multiplies `x + i v / ω` by `1 / (1 + i ω dt)`, so the energy falls by `1 + (ω dt)²`.
#[test]
fn an_oscillator_loses_energy_at_the_rate_of_backward_euler() -> Result<()> {
    let (mass, stiffness, dt) = (2.0, 200.0, 0.01);
    let mut sim = Simulation::new();
    let wall = sim.nodes_mut().add_anchor([0.0; 3])?;
    let node = sim.add_node([1.1, 0.0, 0.0], mass)?;
    sim.add(Springs::new([Spring::new(wall, node, stiffness, 1.0)]))?;
    let mut energy = 0.5 * stiffness * 0.1 * 0.1;
    for report in run(&mut sim, 100, dt)? {
        energy /= 1.0 + stiffness / mass * dt * dt;
        assert_close(report.total_energy(), energy, 1e-10);
    }
    Ok(())
}
