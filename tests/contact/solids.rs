//! Bodies, ropes and particles, against cloth and each other.

use tautcloth::{
    Body, Collider, Contact, Gravity, Integrator, Obstacle, Result, Rod, Rods, Simulation, Spring,
    Springs, Vec3,
};

use crate::common::*;
use crate::guarantee::{INTEGRATORS, heights};
use crate::scenes::{self, Scene, sheet};

#[test]
fn a_free_sheet_and_a_body_keep_their_momentum() -> Result<()> {
    for body in [Body::sphere(0.05), Body::cuboid([0.1; 3]).rotate([0.3, 0.5, 0.0])] {
        let mut scene = Scene::new(15, 0.01)?
            .cloth(sheet([8, 8], [0.5, 0.5], [0.0; 3])?)?
            .body(body.mass(0.05).translate([0.01, 0.02, 0.15]).velocity([0.2, 0.0, -2.0]))?;
        scene.run()?;
        assert_near(scene.sim.nodes().momentum(), [0.01, 0.0, -0.1], 1e-5);
        assert!(scene.bodies[0].velocity(&scene.sim)?.z > -1.7);
    }
    Ok(())
}

#[test]
fn each_box_of_a_stack_bears_those_above() -> Result<()> {
    for is_static in [false, true] {
        let mut scene =
            Scene::falling(if is_static { 0 } else { 30 })?.obstacle(Obstacle::floor(0.0))?;
        for (level, mass) in [(0.0, 0.01), (1.0, 100.0), (2.0, 1.0)] {
            let body = Body::cuboid([0.2 - 0.02 * level, 0.2, 0.1])
                .mass(mass)
                .named(format!("box {level}"));
            scene = scene.body(body.translate([0.0, 0.0, 0.06 + 0.11 * level]))?;
        }
        scene.run()?;
        if is_static {
            settle(&mut scene.sim)?;
        }
        assert_near(scene.sim.contact_force_on("floor")?, [0.0, 0.0, -101.01 * G], 0.1);
        assert_near(scene.sim.contact_force_on("box 2")?, [0.0, 0.0, G], 0.01);
        assert_near(scene.bodies[2].position(&scene.sim)?, [0.0, 0.0, 0.2515], 5e-4);
    }
    Ok(())
}

#[test]
fn a_sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed() -> Result<()> {
    for integrator in INTEGRATORS {
        let ball =
            Body::sphere(0.1).mass(1.0).translate([0.0, 0.0, 0.1005]).velocity([0.7, 0.0, 0.0]);
        let mut scene = Scene::falling(100)?.body(ball)?.obstacle(Obstacle::floor(0.0))?;
        (scene.dt, scene.sim.settings_mut().integrator) = (0.001, integrator);
        scene.run()?;
        assert_near(scene.bodies[0].velocity(&scene.sim)?, [0.5, 0.0, 0.0], 3e-3);
        assert_near(scene.bodies[0].angular_velocity(&scene.sim)?, [0.0, 5.0, 0.0], 0.05);
    }
    Ok(())
}

#[test]
fn a_ball_bounces_on_a_trampoline_and_never_higher() -> Result<()> {
    let (mut scene, mut heights) = (scenes::bounce(8)?, Vec::new());
    scene.steps = 150;
    scene.watch(|scene| scene.bodies[0].position(&scene.sim).map(|at| heights.push(at.z)))?;
    let rebound = heights[80..].iter().copied().fold(0.0, f64::max);
    assert!((0.3..0.5).contains(&rebound), "{rebound}");
    Ok(())
}

#[test]
fn a_sheet_of_10_000_nodes_lies_on_one_body_and_the_forces_balance() -> Result<()> {
    let mut scene = Scene::falling(4)?
        .cloth(sheet([100, 100], [1.0, 1.0], [0.0, 0.0, 0.1011])?.named("sheet"))?
        .body(Body::cuboid([1.2, 1.2, 0.1]).mass(1.0).translate([0.0, 0.0, 0.0505]))?
        .obstacle(Obstacle::floor(0.0))?;
    scene.dt = 0.1;
    scene.run()?;
    assert!(scene.sim.contacts().len() >= 10_000);
    assert_near(scene.sim.contact_force_on("sheet")?, [0.0, 0.0, 0.2 * G], 1e-3);
    assert_near(scene.sim.contact_force_on("floor")?, [0.0, 0.0, -1.2 * G], 1e-2);
    let on_nodes: Vec3 = scene.sim.contact_forces()[..10_000].iter().sum();
    assert_near(on_nodes, [0.0, 0.0, 0.2 * G], 1e-3);
    Ok(())
}

/// A straight rope of 11 nodes and 0.11 kg, with a radius of 5 mm. It returns the first node.
fn rope(sim: &mut Simulation, name: &str, from: Vec3, to: Vec3) -> Result<usize> {
    let first = sim.nodes().len();
    (0..=10)
        .try_for_each(|at| sim.add_node(from.lerp(&to, f64::from(at) / 10.0), 0.01).map(drop))?;
    let springs = (first..first + 10).map(|node| Spring::at_rest(sim.nodes(), node, node + 1, 1e4));
    sim.add(Springs::new(springs.collect::<Result<Vec<_>, _>>()?))?;
    sim.add_collider(Collider::rope(first..=first + 10).radius(5e-3).named(name))?;
    Ok(first)
}

#[test]
fn a_rope_hangs_over_another_between_its_nodes() -> Result<()> {
    let mut sim = Simulation::new();
    rope(&mut sim, "line", Vec3::new(-0.55, 0.0, 0.0), Vec3::new(0.45, 0.0, 0.0))?;
    [0, 10].into_iter().try_for_each(|node| sim.nodes_mut().fix(node))?;
    rope(&mut sim, "washing", Vec3::new(0.0, -0.48, 0.1), Vec3::new(0.0, 0.52, 0.1))?;
    sim.set_contact(Contact::new().friction(1.0))?;
    sim.add(Gravity::earth())?;
    run(&mut sim, 40, 0.2)?;
    assert_close(sim.contact_force_on("washing")?.z, 0.11 * G, 0.01);
    Ok(())
}

#[test]
fn parallel_ropes_do_not_pass_through_each_other() -> Result<()> {
    let mut sim = Simulation::new();
    rope(&mut sim, "lower", Vec3::zeros(), Vec3::x())?;
    (0..=10).try_for_each(|node| sim.nodes_mut().fix(node))?;
    let upper = rope(&mut sim, "upper", Vec3::new(0.02, 0.0, 0.1), Vec3::new(0.98, 0.0, 0.1))?;
    sim.add(Gravity::earth())?;
    run(&mut sim, 15, FRAME)?;
    assert_close(position(&sim, upper + 5).z, 0.011, 3e-4);
    Ok(())
}

#[test]
fn a_framed_sheet_catches_a_rope_beads_and_bare_particles() -> Result<()> {
    let border = (0..36).filter(|node| node % 6 % 5 == 0 || node / 6 % 5 == 0);
    let mut scene = Scene::falling(30)?
        .cloth(sheet([6, 6], [1.0, 1.0], [0.0; 3])?.fixed(border).named("net"))?;
    rope(&mut scene.sim, "rope", Vec3::new(-0.3, 0.2, 0.1), Vec3::new(0.3, 0.25, 0.2))?;
    for at in 0..6 {
        scene.sim.add_node([0.05 * f64::from(at), -0.1, 0.3], 0.01)?;
    }
    scene.sim.add_collider(Collider::beads(47..50, 0.02))?;
    scene.run()?;
    assert_close(scene.sim.contact_force_on("net")?.z, -0.17 * G, 0.02);
    assert!(
        scene.sim.nodes().positions()[36..].iter().all(|at| at.z > heights(&scene, 0).unwrap()[0])
    );
    Ok(())
}

#[test]
fn equal_beads_swap_their_velocities_when_the_impact_is_resolved() -> Result<()> {
    let mut sim = Simulation::new();
    sim.add_node([0.0; 3], 1.0)?;
    sim.add_node([0.203, 0.0, 0.0], 1.0)?;
    sim.nodes_mut().set_velocity(0, [1.0, 0.0, 0.0])?;
    sim.add_collider(Collider::beads(0..2, 0.1))?;
    sim.settings_mut().integrator = Integrator::TrBdf2;
    run(&mut sim, 600, 1e-5)?;
    assert_near(velocity(&sim, 0), [0.0; 3], 0.02);
    assert_near(velocity(&sim, 1), [1.0, 0.0, 0.0], 0.02);
    Ok(())
}

#[test]
fn an_impact_that_a_step_does_not_resolve_is_left_to_backward_euler() -> Result<()> {
    for integrator in [Integrator::Bdf2, Integrator::TrBdf2] {
        let mut fallbacks = 0;
        for height in (0..10).map(|at| 0.3 + 0.01 * f64::from(at)) {
            let mut sim = Simulation::new();
            sim.add_node([0.0, 0.0, height], 1.0)?;
            sim.nodes_mut().set_velocity(0, [0.0, 0.0, -1.0])?;
            sim.add_obstacle(Obstacle::floor(0.0))?;
            sim.settings_mut().integrator = integrator;
            let (mut highest, start) = (0.0_f64, G * height + 0.5);
            for _ in 0..8 {
                fallbacks += run(&mut sim, 1, 0.1)?[0].fallbacks;
                highest = highest.max(G * position(&sim, 0).z + sim.nodes().kinetic_energy());
            }
            assert!(highest < 1.01 * start, "{integrator}: from {start} J to {highest} J");
        }
        assert!(fallbacks > 0);
    }
    Ok(())
}

#[test]
fn a_chain_of_rods_falls_on_a_rough_floor_and_keeps_its_length() -> Result<()> {
    let mut sim = Simulation::new();
    for at in (0..=10).map(f64::from) {
        sim.add_node([0.06 * at, 0.02 * (at % 2.0), 0.1 + 0.08 * at], 10_f64.powf(at % 3.0 - 1.0))?;
    }
    let length = 0.0104_f64.sqrt();
    sim.add(Rods::new((0..10).map(|node| Rod::new(node, node + 1, length))))?;
    sim.add_collider(Collider::rope(0..=10).radius(5e-3))?;
    sim.add_obstacle(Obstacle::floor(0.0))?;
    sim.add(Gravity::earth())?;
    run(&mut sim, 45, FRAME)?;
    for ends in sim.nodes().positions().windows(2) {
        assert_close((ends[1] - ends[0]).norm(), length, 1e-9);
    }
    assert_close(sim.contact_force_on("floor")?.z, -34.4 * G, 0.5);
    Ok(())
}

#[test]
fn statics_drapes_a_sheet_on_a_ball() -> Result<()> {
    let mut scene = Scene::falling(0)?
        .cloth(sheet([10, 10], [0.5, 0.5], [0.0, 0.0, 0.3])?)?
        .obstacle(Obstacle::sphere([0.0; 3], 0.25))?;
    scene.sim.set_contact(Contact::new().friction(0.8))?;
    settle(&mut scene.sim)?;
    assert!(scene.crossings()?.is_empty());
    assert_near(scene.sim.contact_force_on("sphere")?, [0.0, 0.0, -0.05 * G], 1e-3);
    Ok(())
}
