//! What contact refuses.

use tautcloth::{
    Collider, Contact, Integrator, Keys, Mesh, Obstacle, Result, Simulation, Skin, Vec3,
};

use crate::common::*;
use crate::guarantee::INTEGRATORS;
use crate::scenes;

#[test]
fn other_integrators_refuse_by_name_until_contact_is_off() -> Result<()> {
    for &integrator in Integrator::ALL.iter().filter(|it| !INTEGRATORS.contains(it)) {
        let mut sim = scenes::drape(4)?.sim;
        sim.settings_mut().integrator = integrator;
        assert_refused(sim.step(1e-5), &[&integrator.to_string(), "contact", "BDF2"]);
        sim.disable_contact();
        sim.step(1e-5)?;
    }
    Ok(())
}

#[test]
fn bad_rules_name_the_value() {
    for (rules, words) in [
        (Contact::new().thickness(0.0), ["thickness", "0"]),
        (Contact::new().thickness(f64::INFINITY), ["thickness", "inf"]),
        (Contact::new().friction(-0.1), ["friction", "-0.1"]),
        (Contact::new().friction_between("a", "b", f64::NAN), ["friction", "NaN"]),
        (Contact::new().creep(0.0), ["creep", "0"]),
    ] {
        assert_refused(Simulation::new().set_contact(rules), &words);
    }
}

#[test]
fn bad_obstacles_and_colliders_are_named_and_leave_nothing_behind() -> Result<()> {
    let (mut sim, keys) = (Simulation::new(), Keys::new([(0.0, 1.0)])?);
    sim.add_node([0.0; 3], 1.0)?;
    let ball = || Obstacle::sphere([0.0; 3], 1.0);
    for (obstacle, word) in [
        (Obstacle::sphere([0.0; 3], -1.0), "radius"),
        (Obstacle::sphere([f64::NAN; 3], 1.0), "position"),
        (Obstacle::plane([0.0; 3], [0.0; 3]), "normal"),
        (Obstacle::floor(f64::INFINITY), "height"),
        (Obstacle::cuboid([0.0; 3], [1.0, 0.0, 1.0]), "side"),
        (ball().skin(Skin::new().thickness(-1.0)), "thickness"),
        (ball().turn([0.0; 3], [0.0; 3], keys.clone()), "axis"),
        (ball().morph(&[Vec3::zeros(); 2], keys.clone()), "number of positions"),
        (ball().slide([f64::NAN; 3], keys), "direction"),
    ] {
        assert_refused(sim.add_obstacle(obstacle.named("thing")), &["obstacle \"thing\"", word]);
    }
    assert_refused(sim.add_collider(Collider::rope([0, 7])), &["collider \"rope\"", "7"]);
    assert_refused(sim.add_collider(Collider::beads([0], -1.0)), &["collider \"beads\"", "radius"]);
    assert_refused(sim.push_apart(f64::NAN), &["depth"]);
    assert_refused(sim.contact_force_on("thing"), &["\"thing\"", "particles"]);
    assert_eq!(sim.nodes().places().len(), 0);
    Ok(())
}

#[test]
fn an_obstacle_may_not_turn_too_far_in_a_step() -> Result<()> {
    let mut sim = scenes::drape(4)?.sim;
    let fan = Obstacle::cuboid([3.0, 0.0, 0.0], [1.0; 3]).named("fan");
    sim.add_obstacle(fan.turn(
        [3.0, 0.0, 0.0],
        [0.0, 0.0, 1.0],
        Keys::new([(0.0, 0.0), (1.0, 60.0)])?,
    ))?;
    assert_refused(sim.step(FRAME), &["\"fan\"", "shorter steps"]);
    run(&mut sim, 1, 0.01).map(drop)
}

#[test]
fn empty_and_collapsed_things_do_no_harm() -> Result<()> {
    let mut sim = Simulation::new();
    sim.set_contact(Contact::new())?;
    run(&mut sim, 1, FRAME)?;
    let mut sim = under_gravity(scenes::sheet([4, 4], [0.3, 0.3], [0.0, 0.0, 0.05])?)?;
    let corners = [[-1.0, 0.0, 0.0], [0.0; 3], [1.0, 0.0, 0.0], [0.0; 3], [0.0; 3]];
    sim.add_obstacle(Obstacle::mesh(Mesh::new(corners, [[0, 1, 2], [1, 3, 4]])?))?;
    sim.add_obstacle(Obstacle::capsule([0.0, 0.0, -1.0], [0.0, 0.0, -1.0], 0.1))?;
    sim.add_collider(Collider::rope([]))?;
    run(&mut sim, 20, FRAME)?;
    assert!(position(&sim, 5).z > -0.1, "it hangs over the line that the triangles make");
    Ok(())
}

#[test]
fn sizes_beyond_any_scene_are_refused() -> Result<()> {
    let mut sim = Simulation::new();
    assert_refused(sim.set_contact(Contact::new().thickness(1e160)), &["thickness", "1e12"]);
    assert_refused(sim.add_obstacle(Obstacle::cuboid([0.0; 3], [1e160; 3])), &["side", "1e12"]);
    let floor = sim.add_obstacle(Obstacle::floor(0.0))?;
    assert_refused(floor.place(&mut sim, [0.0; 3], [1e160, 0.0, 0.0]), &["floor", "turn"]);
    Ok(())
}
