//! Obstacles and pins that move, and what happens when they leave no room.

use std::ops::ControlFlow;

use tautcloth::{
    Body, Cloth, Contact, ContactWarning, Error, Fabric, Gravity, Keys, Mesh, Obstacle, Result,
    Simulation, Skin, StepError, Vec3,
};

use crate::common::*;
use crate::guarantee::{INTEGRATORS, heights};
use crate::scenes::{Scene, sheet};

fn ramp(seconds: f64) -> Result<Keys> {
    Ok(Keys::new([(0.0, 0.0), (seconds, 1.0)])?)
}

/// It hangs in the plane x = 0, from z = 0.5 to -0.5.
fn curtain(n: usize) -> Result<Cloth<tautcloth::Shell>> {
    let mesh =
        Mesh::grid([n, n], [1.0, 1.0])?.transformed(|at| Vec3::new(0.0, at.x - 0.5, 0.5 - at.y))?;
    Ok(Cloth::from_mesh(mesh).fabric(Fabric::COTTON).fixed(0..n).named("curtain"))
}

#[test]
fn a_capsule_at_two_diameters_a_frame_sweeps_a_curtain_along() -> Result<()> {
    for integrator in INTEGRATORS {
        let arm = Obstacle::capsule([-0.25, -0.2, 0.0], [-0.25, 0.2, 0.0], 0.05);
        let mut scene = Scene::falling(3)?
            .cloth(curtain(10)?)?
            .obstacle(arm.slide([0.6, 0.0, 0.0], ramp(3.0 * FRAME)?))?;
        scene.sim.settings_mut().integrator = integrator;
        scene.run()?;
        let front = |positions: &[Vec3]| positions.iter().map(|at| at.x).fold(f64::MIN, f64::max);
        assert_close(front(scene.obstacles[0].mesh(&scene.sim)?.positions()), 0.4, 1e-3);
        assert!(front(scene.cloths[0].positions(&scene.sim)?) > 0.35);
    }
    Ok(())
}

#[test]
fn a_deforming_mesh_lifts_cloth_by_keys_or_by_hand() -> Result<()> {
    let flat = Mesh::grid([5, 5], [2.0, 2.0])?.transformed(|at| at - Vec3::new(1.0, 1.0, 0.0))?;
    let hill =
        |height: f64| flat.transformed(|at| at + height * (2.0 - at.norm_squared()) * Vec3::z());
    let scene = |ground| {
        Scene::falling(10)?.cloth(sheet([5, 5], [0.4, 0.4], [0.0, 0.0, 1e-3])?)?.obstacle(ground)
    };

    let mut keyed =
        scene(Obstacle::mesh(flat.clone()).morph(hill(0.05)?.positions(), ramp(10.0 * FRAME)?))?;
    keyed.run()?;
    let mut by_hand = scene(Obstacle::mesh(flat.clone()))?;
    by_hand.steps = 1;
    for step in 1..=10 {
        by_hand.obstacles[0]
            .deform(&mut by_hand.sim, hill(0.005 * f64::from(step))?.positions())?;
        by_hand.run()?;
    }
    for scene in [keyed, by_hand] {
        assert_close(heights(&scene, 0)?[1], 0.1005, 1e-3);
    }
    Ok(())
}

#[test]
fn a_placed_obstacle_travels_and_a_removed_one_lets_go() -> Result<()> {
    let mut scene = Scene::falling(1)?
        .cloth(sheet([4, 4], [0.3, 0.3], [0.0, 0.0, 0.2])?)?
        .obstacle(Obstacle::cuboid([0.0; 3], [1.0, 1.0, 0.01]))?;
    scene.obstacles[0].place(&mut scene.sim, [0.0, 0.0, 1.0], [0.0, 0.0, 0.1])?;
    scene.run()?;
    assert_close(heights(&scene, 0)?[0], 1.0055, 3e-4);

    let table = scene.obstacles.remove(0);
    table.remove(&mut scene.sim)?;
    assert_refused(table.mesh(&scene.sim), &["obstacle"]);
    run(&mut scene.sim, 8, 1.0)?;
    assert!(heights(&scene, 0)?[1] < 0.0);
    Ok(())
}

#[test]
fn a_teleported_pin_travels_and_pushes_what_is_in_its_way() -> Result<()> {
    for integrator in INTEGRATORS {
        let mut scene = Scene::new(1, FRAME)?
            .cloth(sheet([2, 2], [1.0, 1.0], [0.0; 3])?.fixed(0..4))?
            .cloth(sheet([4, 4], [0.3, 0.3], [0.0, 0.0, 0.1])?)?;
        scene.sim.settings_mut().integrator = integrator;
        scene.run()?;
        for node in 0..4 {
            let goal = position(&scene.sim, node) + 2.0 * Vec3::z();
            scene.sim.nodes_mut().set_position(node, goal)?;
        }
        scene.run()?;
        assert_eq!(heights(&scene, 0)?, [2.0; 2]);
        assert!(heights(&scene, 1)?[0] > 2.0);
    }
    Ok(())
}

/// Steps until one fails as a squeeze, which must leave the scene as it was.
#[track_caller]
fn squeeze(scene: &mut Scene) -> Result<(Vec<String>, Vec3)> {
    for _ in 0..scene.steps {
        let (before, time, mut iterations) = (bits(&scene.sim), scene.sim.time(), 0);
        let outcome = scene.sim.step_observed(scene.dt, |_| {
            iterations += 1;
            ControlFlow::Continue(())
        });
        assert!(scene.crossings()?.is_empty() && iterations < 2000, "{iterations} iterations");
        match outcome {
            Ok(_) => {}
            Err(Error::Step(StepError::Squeezed { objects, position, .. })) => {
                assert_eq!((bits(&scene.sim), scene.sim.time()), (before, time));
                return Ok((objects, position));
            }
            Err(other) => return Err(other),
        }
    }
    panic!("nothing was squeezed")
}

#[test]
fn a_pin_sent_through_the_floor_is_refused() -> Result<()> {
    let mut scene = Scene::falling(1)?
        .cloth(sheet([4, 4], [0.3, 0.3], [0.0, 0.0, 0.1])?.fixed([0]).named("rag"))?
        .obstacle(Obstacle::floor(0.0))?;
    scene.run()?;
    scene.sim.nodes_mut().set_position(0, [-0.15, -0.15, -0.1])?;
    assert_refused(scene.step(), &["no room", "rag", "floor"]);
    scene.sim.nodes_mut().set_position(0, [-0.15, -0.15, 0.05])?;
    scene.run().map(drop)
}

#[test]
fn capsules_that_close_through_each_other_are_named_with_the_place() -> Result<()> {
    let left = Obstacle::capsule([-0.1, -0.2, 0.0], [-0.1, 0.2, 0.0], 0.05).named("left");
    let right = Obstacle::capsule([0.1, 0.0, -0.2], [0.1, 0.0, 0.2], 0.05).named("right");
    let mut scene = Scene::falling(10)?
        .cloth(curtain(8)?)?
        .obstacle(left.slide([0.2, 0.0, 0.0], ramp(0.3)?))?
        .obstacle(right.slide([-0.2, 0.0, 0.0], ramp(0.3)?))?;
    scene.sim.set_contact(Contact::new().stop_at_pinch(true))?;
    let (objects, place) = squeeze(&mut scene)?;
    assert_eq!(objects, ["curtain", "left", "right"]);
    // The edge that they pinch is 1/7 m long.
    assert_near(place, [0.0; 3], 0.08);
    scene.obstacles.remove(1).remove(&mut scene.sim)?;
    scene.run().map(drop)
}

/// A square of cotton in the shape that `fold` gives it, between plates that close from 64 to 4.1 mm.
fn press(n: usize, friction: f64, fold: impl Fn(Vec3) -> Vec3) -> Result<Scene> {
    let plate =
        Obstacle::plane([0.0, 0.0, 0.062], [0.0, 0.0, -1.0]).slide([0.0, 0.0, -0.0599], ramp(0.5)?);
    let mut scene = Scene::falling(20)?
        .cloth(Cloth::grid([n, n], [0.2, 0.2]).fabric(Fabric::COTTON))?
        .obstacle(Obstacle::floor(-2e-3))?
        .obstacle(plate)?;
    scene.sim.set_contact(Contact::new().friction(friction))?;
    deform(scene.sim.nodes_mut(), fold)?;
    Ok(scene)
}

#[test]
fn plates_press_a_twice_folded_sheet_to_just_above_four_thicknesses() -> Result<()> {
    // At the higher friction the crumple jams in one step, which is no squeeze.
    [0.3, 0.6].into_iter().try_for_each(press_twice_folded)
}

fn press_twice_folded(friction: f64) -> Result<()> {
    // One V lies inside another, and they are joined at one end.
    let mut scene = press(9, friction, |at| {
        let (u, v) = (at.x - 0.1, at.y - 0.1);
        Vec3::new(u.abs(), 0.95 * v.abs() + 0.15 * u, 0.03 + 0.3 * v)
    })?;
    scene.watch(|scene| {
        assert!(scene.sim.overlaps().is_empty());
        Ok(())
    })?;
    let [lowest, highest] = heights(&scene, 0)?;
    assert!(lowest > -2e-3 && highest < 2.1e-3 && highest - lowest > 2.5e-3);
    Ok(())
}

#[test]
fn friction_does_not_lock_a_crumple_between_plates() -> Result<()> {
    // The folds are square, so their walls crumple into wedges.
    let fold =
        |at: f64, z: f64, height: f64| if at <= 0.1 { (at, z) } else { (0.2 - at, height - z) };
    let mut scene = press(8, 1.0, |at| {
        let (x, z) = fold(at.x, 0.0, 0.02);
        let (y, z) = fold(at.y, z, 0.06);
        Vec3::new(x, y - 0.5 * z.min(0.06 - z), z)
    })?;
    scene.run()?;
    assert!(heights(&scene, 0)?[1] < 2.1e-3);
    Ok(())
}

#[test]
fn a_ball_in_a_sharp_wedge_comes_to_rest_and_is_not_launched() -> Result<()> {
    let (sin, cos) = 5_f64.to_radians().sin_cos();
    let mut scene = Scene::falling(40)?
        .body(Body::sphere(0.05).mass(1.0).translate([0.0, 0.0, 1.0]).velocity([0.0, 0.0, -5.0]))?
        .obstacle(Obstacle::plane([0.0; 3], [cos, 0.0, sin]).named("left"))?
        .obstacle(Obstacle::plane([0.0; 3], [-cos, 0.0, sin]))?;
    scene.sim.set_contact(Contact::new().friction(0.0))?;
    scene.watch(|scene| {
        assert!(scene.bodies[0].velocity(&scene.sim)?.z < 0.2);
        Ok(())
    })?;
    assert_close(scene.bodies[0].position(&scene.sim)?.z, 0.0505 / sin, 2e-4 / sin);
    assert_close(scene.sim.contact_force_on("left")?.norm(), 0.5 * G / sin, 0.1);
    Ok(())
}

#[test]
fn a_step_onto_half_a_million_triangles_reports_progress_and_can_be_cancelled() -> Result<()> {
    let ground = Mesh::grid([501, 501], [5.0, 5.0])?
        .transformed(|at| at + Vec3::new(-2.5, -2.5, 0.003 * (9.0 * (at.x - 2.5)).sin()))?;
    let mut sim = under_gravity(sheet([50, 50], [0.5, 0.5], [0.0, 0.0, 0.005])?)?;
    sim.add_obstacle(Obstacle::mesh(ground))?;
    let before = bits(&sim);
    let cancel = |iteration: &tautcloth::Iteration| match iteration.number {
        2.. => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    assert_refused(sim.step_observed(FRAME, cancel), &["cancelled"]);
    assert_eq!(bits(&sim), before);
    run(&mut sim, 1, FRAME)?;
    assert!(sim.nodes().positions().iter().all(|at| at.z > 0.003 * (9.0 * at.x).sin()));
    assert!(sim.contact_force_on("mesh")?.z < 0.0);
    Ok(())
}

#[test]
fn cloth_that_is_thicker_than_its_edges_warns_and_stays_flat() -> Result<()> {
    let mut sim = Simulation::new();
    sim.add_cloth(
        sheet([8, 8], [0.07, 0.07], [0.0; 3])?.named("felt").skin(Skin::new().thickness(0.03)),
    )?;
    sim.set_contact(Contact::new())?;
    let before = bits(&sim);
    run(&mut sim, 3, FRAME)?;
    assert_eq!(sim.contact_warnings(), [ContactWarning::ThickerThanEdges("felt".into())]);
    assert!(
        before
            .iter()
            .zip(bits(&sim))
            .all(|(&a, b)| (f64::from_bits(a) - f64::from_bits(b)).abs() < 1e-9)
    );
    Ok(())
}

#[test]
fn a_vertex_slides_a_micrometre_above_a_triangle_in_one_step() -> Result<()> {
    let mut sim = Simulation::new();
    sim.add_node([0.1, 0.1, 1e-6], 1.0)?;
    sim.nodes_mut().set_velocity(0, [10.0, 0.0, 0.0])?;
    sim.set_contact(Contact::new().thickness(2e-6).friction(0.0))?;
    sim.add_obstacle(Obstacle::mesh(Mesh::new(
        [[0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]],
        [[0, 1, 2]],
    )?))?;
    sim.add(Gravity::earth())?;
    assert!(run(&mut sim, 1, 0.1)?[0].iterations < 20);
    assert_near(position(&sim, 0), [1.1, 0.1, 1e-6], 5e-7);
    Ok(())
}

#[test]
fn groups_that_pass_fall_through_each_other() -> Result<()> {
    let ghost = sheet([3, 3], [0.2, 0.2], [-0.3, 0.0, 0.1])?.skin(Skin::new().group("ghosts"));
    let mut scene = Scene::falling(0)?
        .cloth(ghost)?
        .cloth(sheet([3, 3], [0.2, 0.2], [0.3, 0.0, 0.1])?)?
        .obstacle(Obstacle::cuboid([0.0; 3], [2.0, 2.0, 0.1]).named("table"))?
        .obstacle(Obstacle::floor(-0.3))?;
    scene.sim.set_contact(Contact::new().passing("table", "ghosts").passing("table", "gohsts"))?;
    run(&mut scene.sim, 20, FRAME)?;
    assert_close(heights(&scene, 0)?[0], -0.2995, 2e-4);
    assert_close(heights(&scene, 1)?[0], 0.0505, 2e-4);
    assert_eq!(scene.sim.contact_warnings(), [ContactWarning::UnknownName("gohsts".into())]);
    Ok(())
}

#[test]
fn a_crushed_box_is_a_squeeze_that_keeps_the_last_forces() -> Result<()> {
    let mut scene = Scene::falling(5)?
        .body(Body::cuboid([0.1; 3]).named("box").translate([0.0, 0.0, 0.0505]))?
        .obstacle(Obstacle::floor(0.0))?
        .obstacle(Obstacle::cuboid([0.0, 0.0, 0.2], [0.5, 0.5, 0.1]).named("slab"))?;
    scene.sim.set_contact(Contact::new().stop_at_pinch(true))?;
    scene.run()?;
    let forces = scene.sim.contacts();
    scene.obstacles[1].place(&mut scene.sim, [0.0, 0.0, -0.06], [0.0; 3])?;
    assert_refused(scene.step(), &["no room", "box", "floor", "slab"]);
    assert!(!forces.is_empty() && scene.sim.contacts() == forces);
    Ok(())
}

#[test]
fn a_keyed_obstacle_goes_on_while_contact_is_off() -> Result<()> {
    let mut scene = Scene::new(0, FRAME)?
        .obstacle(Obstacle::sphere([0.0; 3], 0.1).slide([3.0, 0.0, 0.0], ramp(3.0)?))?;
    scene.sim.add_node([1.0, 0.0, 0.0], 1.0)?;
    scene.sim.disable_contact();
    run(&mut scene.sim, 60, FRAME)?;
    scene.sim.set_contact(Contact::new())?;
    run(&mut scene.sim, 1, FRAME)?;
    assert_eq!(scene.sim.nodes().kinetic_energy(), 0.0);
    Ok(())
}
