//! Viscosity resists strain, at the rate that it is given. It must not make any where a stiff sheet only turns.

use std::f64::consts::{PI, TAU};

use tautcloth::{Cloth, Fabric, Gravity, Result, Simulation, Spring, Springs, Stretch};

use crate::common::*;
use crate::{finish, scene};

/// The lowest wave along a metre between two supports has this angular `frequency`. A viscosity of a `time` times the stiffness
/// gives it the damping ratio `frequency · time / 2`.
#[track_caller]
fn assert_rings_down(mut sim: Simulation, frequency: f64, time: f64) -> Result<()> {
    let shape = Vec::from_iter(sim.nodes().positions().iter().map(|at| (PI * at.x).sin()));
    for (node, shape) in shape.iter().enumerate().filter(|(_, shape)| **shape > 0.01) {
        sim.nodes_mut().set_velocity(node, [0.01 * shape, 0.0, 0.0])?;
    }
    // A flat sheet with no load across it would take implicit steps.
    sim.add(Gravity::new([0.0, 0.0, -1e-4]))?;
    let (before, ratio) = (sim.nodes().momentum().x, 0.5 * frequency * time);
    let period = TAU / (frequency * (1.0 - ratio * ratio).sqrt());
    let report = sim.advance(period)?;
    assert_eq!(report.method(), "explicit");
    let decrement = (before / sim.nodes().momentum().x).ln();
    assert_close(decrement / (ratio * frequency * period), 1.0, 0.03);
    Ok(())
}

#[test]
fn a_viscous_strip_rings_down_at_its_damping_ratio_in_explicit_steps() -> Result<()> {
    let (mut sim, time) = (Simulation::new(), 1e-3);
    let fabric = Fabric::new(0.2, Stretch::isotropic(1e3, 0.0)?, 1e-7);
    let strip = Cloth::grid([33, 4], [0.998, 0.1]).fabric(fabric).stretch_damping(time);
    sim.add_cloth(strip.fixed((0..4).flat_map(|row| [33 * row, 33 * row + 32])))?;
    deform(sim.nodes_mut(), |at| at / 0.998)?;
    assert_rings_down(sim, PI * (1e3_f64 / 0.2).sqrt() / 0.998, time)
}

#[test]
fn a_chain_of_damped_springs_rings_down_at_its_damping_ratio_in_explicit_steps() -> Result<()> {
    let (mut sim, links, mass, stiffness, time) = (Simulation::new(), 64, 1e-3, 1e4, 1e-3);
    for node in 0..=links {
        sim.add_node([node as f64 / links as f64, 0.0, 0.0], mass)?;
    }
    [0, links].into_iter().try_for_each(|end| sim.nodes_mut().fix(end))?;
    let link = |at| Spring::new(at, at + 1, stiffness, 0.015).damped(time * stiffness);
    sim.add(Springs::new((0..links).map(link)))?;
    assert_rings_down(sim, 2.0 * (stiffness / mass).sqrt() * (0.5 * PI / links as f64).sin(), time)
}

#[test]
fn stiff_viscous_cloth_swings_without_strain_or_gain_of_energy() -> Result<()> {
    for integrator in ["auto", "bdf2", "tr-bdf2"] {
        for (stretch, damping) in [(3e6, 0.02), (4e6, 0.02), (1e7, 0.02), (1e7, 0.0)] {
            let text = format!(
                "[[cloth]]\nname = 'c'\ngrid = {{ nodes = [8, 8], size = [1, 1] }}\nmaterial = {{ stretch = {stretch:e} }}\n\
                 stretch_damping = {damping:e}\nfixed = [0]"
            );
            let mut scene = scene(&format!("frames = 30, integrator = '{integrator}'"), &text)?;
            while !scene.is_finished() {
                // The whole swing has about 1 J.
                let (energy, sim) = (scene.step()?.total_energy(), scene.simulation());
                let mut triangles =
                    sim.terms::<tautcloth::Membranes>().flat_map(|(_, term)| term.iter());
                let strain = triangles.try_fold(0.0, |most: f64, it| {
                    it.principal_extensions(sim.nodes()).map(|[major, _]| most.max(major))
                })?;
                // A strain within the accuracy of `auto` holds energy in proportion to the stiffness.
                let noise = if integrator == "auto" { 1e-9 * stretch } else { 1e-3 };
                assert!(
                    strain < 1e-3 && energy < noise,
                    "{integrator}, {stretch}, {damping}: {strain}, {energy} J"
                );
            }
        }
    }
    Ok(())
}

/// A box comes down at 22 m/s on a stiff viscous sheet over a ball.
#[test]
fn a_blow_on_viscous_cloth_makes_no_energy() -> Result<()> {
    let text = "contact = { thickness = 0.001, friction = 0 }
        obstacle = [{ floor = 0 }, { sphere = { centre = [0.115, -0.151, 0.199], radius = 0.199 } }]
        [[cloth]]
        name = 'sheet'
        grid = { nodes = [8, 16], size = [0.612, 0.871] }
        material = { area_density = 0.319, stretch = 2.09e7, bending = 2.47e-6 }
        stretch_damping = 0.00225
        bend_damping = 0.0013
        rotate = [0, 0, 0.211]
        translate = [-0.2934, -0.53, 0.4503]
        fixed = [0]
        velocity = [-1.24, -0.785, -7.67]
        [[body]]
        name = 'box'
        cuboid = [0.0332, 0.13, 0.151]
        rotate = [0.168, -0.229, 0.72]
        density = 190
        translate = [0.175, -0.0102, 0.67]
        velocity = [0, 0, -22.5]";
    let mut scene = scene("frames = 4, integrator = 'tr-bdf2'", text)?;
    let (nodes, reports) = (scene.simulation().nodes().clone(), finish(&mut scene)?);
    let start = nodes.kinetic_energy()
        + 9.81 * nodes.centre_of_mass().unwrap().z * nodes.masses().iter().sum::<f64>();
    assert!(reports.iter().all(|report| report.total_energy() < start), "{start} J");
    Ok(())
}
