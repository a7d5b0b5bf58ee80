//! Scenes that begin with things on or through each other.

use tautcloth::{
    Body, Cloth, Collider, Contact, ContactWarning, Error, Fabric, Mesh, Obstacle, Result, Seam,
    Vec3,
};

use crate::common::*;
use crate::guarantee::heights;
use crate::scenes::{Scene, sheet};

/// A strip bent into a U, with one corner of its top 1 mm through its bottom.
fn pierced() -> Result<Scene> {
    let mut mesh = Mesh::grid([10, 4], [0.45, 0.15])?.positions().to_vec();
    for at in mesh.iter_mut().filter(|at| at.x > 0.26) {
        *at = Vec3::new(0.54 - at.x, 0.02 + 0.8 * at.y, 0.02);
    }
    mesh[9].z = -1e-3;
    let mesh = Mesh::grid([10, 4], [0.45, 0.15])?.with_positions(&mesh)?;
    Scene::new(5, FRAME)?.cloth(Cloth::from_mesh(mesh).fabric(Fabric::COTTON).named("strip"))
}

#[test]
fn a_corner_through_its_own_sheet_is_mended_with_a_count() -> Result<()> {
    let mut scene = pierced()?;
    let count = scene.crossings()?.len();
    scene.run()?;
    assert!(
        matches!(scene.sim.contact_warnings(), &[ContactWarning::Mended { found, left: 0, .. }] if found == count)
    );
    Ok(())
}

#[test]
fn one_that_is_too_deep_is_refused_with_the_pairs_and_the_remedies() -> Result<()> {
    let mut scene = pierced()?;
    scene.sim.set_contact(Contact::new().thickness(1e-4).push_apart(1e-4))?;
    let before = bits(&scene.sim);
    assert_refused(
        scene.step(),
        &["triangle", "\"strip\"", "1.0e-3", "push_apart", "ignore_overlaps"],
    );
    let Err(Error::Overlapping(overlaps)) = scene.step() else { panic!("it overlaps") };
    assert_eq!(bits(&scene.sim), before);
    assert_eq!(overlaps.len(), scene.crossings()?.len());
    assert_eq!(overlaps.mesh()?.faces().len(), 2 * overlaps.len());
    assert!(
        overlaps.iter().all(|overlap| overlap.parts.iter().any(|part| part.vertices.contains(&9)))
    );
    Ok(())
}

#[test]
fn pushing_apart_clears_what_is_shallow_enough_and_launches_nothing() -> Result<()> {
    let mut scene = pierced()?;
    let before = scene.sim.nodes().positions().to_vec();
    assert!(scene.sim.push_apart(2e-3)?.is_empty() && scene.crossings()?.is_empty());
    assert!(
        before.iter().zip(scene.sim.nodes().positions()).all(|(a, b)| (a - b).norm() <= 3.001e-3)
    );
    assert_eq!(scene.sim.nodes().kinetic_energy(), 0.0);
    scene.run()?;
    assert!(scene.sim.nodes().velocities().iter().all(|velocity| velocity.norm() < 0.05));
    Ok(())
}

#[test]
fn an_ignored_overlap_collides_again_once_it_has_separated() -> Result<()> {
    let mut scene = pierced()?;
    assert!(scene.sim.ignore_overlaps().iter().all(|overlap| overlap.ignored));
    let top = (0..4).flat_map(|row| [row * 10 + 8, row * 10 + 9]);
    for (speed, dt) in [(0.5, 0.01), (-3.0, 0.02)] {
        top.clone()
            .try_for_each(|node| scene.sim.nodes_mut().set_velocity(node, [0.0, 0.0, speed]))?;
        (scene.dt, scene.steps) = (dt, 3);
        scene.run()?;
    }
    Ok(())
}

#[test]
fn a_deep_overlap_is_left_for_the_user_and_stays_an_error() -> Result<()> {
    let mut scene = Scene::falling(1)?
        .cloth(sheet([6, 6], [1.0, 1.0], [0.0; 3])?)?
        .obstacle(Obstacle::sphere([0.0; 3], 0.25).named("head"))?;
    let before = bits(&scene.sim);
    assert!(!scene.sim.push_apart(1e-3)?.is_empty());
    assert_eq!(bits(&scene.sim), before);
    assert_refused(scene.step(), &["\"head\"", "2.5e-1"]);
    Ok(())
}

#[test]
fn sheets_and_a_box_laid_exactly_on_the_floor_just_work() -> Result<()> {
    let flat = |name| sheet([5, 5], [0.3, 0.3], [0.0; 3]).map(|it| it.named(name));
    let mut scene = Scene::falling(10)?
        .cloth(flat("lower")?)?
        .cloth(flat("upper")?)?
        .body(Body::cuboid([0.1; 3]).named("box").translate([1.0, 0.0, 0.05]))?
        .obstacle(Obstacle::floor(0.0))?;
    scene.watch(|scene| {
        assert!(heights(scene, 0)?[1].max(heights(scene, 1)?[1]) < 3e-3);
        Ok(())
    })?;
    let names = ["box", "floor", "lower", "upper"].map(String::from).into();
    assert_eq!(scene.sim.contact_warnings(), [ContactWarning::Separated(names)]);
    Ok(())
}

#[test]
fn panels_with_coincident_borders_just_work_sewn_or_not() -> Result<()> {
    for sewn in [false, true] {
        let mut scene = Scene::falling(0)?
            .cloth(sheet([5, 5], [0.4, 0.4], [-0.2, 0.0, 0.0])?.fixed((0..5).map(|row| 5 * row)))?
            .cloth(sheet([5, 5], [0.4, 0.4], [0.2, 0.0, 0.0])?)?;
        if sewn {
            let stitches = (0..5).map(|row| [5 * row + 4, 25 + 5 * row]);
            scene.sim.add(Seam::between(scene.sim.nodes(), stitches, 1e4, [0.0, 0.0])?)?;
        }
        run(&mut scene.sim, 20, FRAME)?;
        assert_eq!(scene.sim.nodes().distance(4, 25)? < 1e-3, sewn);
        assert_eq!(scene.sim.contact_warnings().len(), usize::from(!sewn));
    }
    Ok(())
}

#[test]
fn a_start_within_the_thickness_launches_nothing() -> Result<()> {
    let mut scene = Scene::falling(20)?
        .cloth(sheet([4, 4], [0.3, 0.3], [0.0, 0.0, 1e-6])?)?
        .obstacle(Obstacle::floor(0.0))?;
    scene.dt = 1e-3;
    scene.watch(|scene| {
        assert!(heights(scene, 0)?[1] < 1e-3 && velocity(&scene.sim, 0).norm() < 0.05);
        Ok(())
    })?;
    Ok(())
}

#[test]
fn a_free_node_that_is_moved_through_something_is_caught() -> Result<()> {
    let mut scene = Scene::falling(2)?
        .cloth(sheet([4, 4], [0.3, 0.3], [0.0, 0.0, 0.01])?)?
        .obstacle(Obstacle::floor(0.0))?;
    scene.run()?;
    scene.sim.nodes_mut().set_position(5, [0.0, 0.0, -0.1])?;
    assert_refused(scene.step(), &["floor", "1.0e-1"]);
    Ok(())
}

#[test]
fn a_sheet_that_is_fixed_to_the_floor_stays_on_it() -> Result<()> {
    for ground in [Obstacle::floor(0.0), Obstacle::cuboid([0.0, 0.0, -0.5], [1.0; 3])] {
        for fixed in [&[0][..], &[0, 5], &[14]] {
            let mut sim =
                under_gravity(sheet([6, 6], [0.5, 0.5], [0.0; 3])?.fixed(fixed.iter().copied()))?;
            sim.add_obstacle(ground.clone())?;
            run(&mut sim, 10, FRAME)?;
            assert!(sim.nodes().positions().iter().all(|at| (0.0..1e-3).contains(&at.z)));
            assert!(matches!(sim.contact_warnings(), [ContactWarning::Ignored(_)]));
        }
    }
    Ok(())
}

#[test]
fn a_tablecloth_and_boxes_laid_exactly_on_a_table_just_work() -> Result<()> {
    let table = || Scene::falling(5)?.obstacle(Obstacle::cuboid([0.0, 0.0, -0.5], [1.0; 3]));
    let cube = |x: f64, z: f64| Body::cuboid([0.25; 3]).translate([x, 0.5 * x, z]);
    table()?.cloth(sheet([8, 8], [1.2, 1.2], [0.0; 3])?)?.run()?;
    let mut stack = table()?.body(cube(0.0, 0.125))?.body(cube(0.01, 0.375))?;
    stack.run()?;
    assert_near(stack.bodies[1].position(&stack.sim)?, [0.01, 0.005, 0.376], 1e-3);
    Ok(())
}

#[test]
fn a_thick_bead_on_the_end_of_a_rope_is_at_rest() -> Result<()> {
    let mut scene = Scene::new(0, FRAME)?;
    (0..8)
        .try_for_each(|at| scene.sim.add_node([0.02 * f64::from(at), 0.0, 0.0], 0.01).map(drop))?;
    scene.sim.add_collider(Collider::rope(0..8).radius(0.015))?;
    scene.sim.add_collider(Collider::beads([7], 0.03))?;
    run(&mut scene.sim, 3, FRAME)?;
    assert_eq!(scene.sim.nodes().kinetic_energy(), 0.0);
    Ok(())
}
