//! Coulomb's law. The cases with published answers are in the validation suite.

use tautcloth::{Contact, Gravity, Keys, Obstacle, Result, Simulation, Skin, Vec3};

use crate::common::*;
use crate::guarantee::INTEGRATORS;
use crate::scenes::sheet;

/// A particle of 1 kg at rest on the floor.
fn puck(friction: f64) -> Result<(Simulation, tautcloth::Handle<Gravity>)> {
    let mut sim = Simulation::new();
    sim.add_node([0.0, 0.0, 5e-4], 1.0)?;
    sim.set_contact(Contact::new().friction(friction))?;
    sim.add_obstacle(Obstacle::floor(0.0))?;
    let gravity = sim.add(Gravity::earth())?;
    run(&mut sim, 10, 0.1)?;
    Ok((sim, gravity))
}

#[test]
fn it_sticks_or_slides_half_a_degree_from_the_threshold_at_any_heading() -> Result<()> {
    for (friction, heading) in [(0.0, 1.0), (0.5, 0.0), (0.5, 0.7), (0.5, 4.0), (10.0, 2.0)] {
        for offset in [-0.5_f64, 0.5].into_iter().filter(|&offset| friction > 0.0 || offset > 0.0) {
            let slope = f64::atan(friction) + offset.to_radians();
            let downhill = Vec3::new(f64::cos(heading), f64::sin(heading), 0.0);
            let (mut sim, gravity) = puck(friction)?;
            *sim.term_mut(gravity)? = Gravity::new(-G * slope.cos() * Vec3::z());
            run(&mut sim, 10, 0.1)?;
            *sim.term_mut(gravity)? =
                Gravity::new(G * (slope.sin() * downhill - slope.cos() * Vec3::z()));
            run(&mut sim, 100, 0.01)?;
            let gained = G * (slope.sin() - friction * slope.cos()).max(0.0);
            assert_near(velocity(&sim, 0), gained * downhill, 1e-4 + 0.01 * gained);
        }
    }
    Ok(())
}

#[test]
fn with_no_slip_it_does_nothing() -> Result<()> {
    let (mut sim, _) = puck(10.0)?;
    run(&mut sim, 30, FRAME)?;
    assert_eq!(position(&sim, 0).xy().norm(), 0.0);
    assert_near(sim.contact_force_on("particles")?, [0.0, 0.0, G], 1e-3);
    Ok(())
}

#[test]
fn it_never_adds_energy() -> Result<()> {
    for (friction, dt) in [(0.0, 0.01), (0.3, 0.01), (0.3, 1.0), (10.0, 0.001), (10.0, 0.1)] {
        let (mut sim, _) = puck(friction)?;
        sim.nodes_mut().set_velocity(0, [0.6, -0.8, 0.0])?;
        for _ in 0..50 {
            let before = velocity(&sim, 0).x;
            run(&mut sim, 1, dt)?;
            assert_close(velocity(&sim, 0).x, (before - 0.6 * friction * G * dt).max(0.0), 1e-4);
            // As its load goes, a contact that has stopped gives back at under the speed of creep.
            assert!(velocity(&sim, 0).x.abs() <= before.abs().max(1e-4) + 1e-9);
        }
    }
    Ok(())
}

fn patch_on_slope(degrees: f64, contact: Contact) -> Result<Simulation> {
    let mut sim = Simulation::new();
    sim.add_cloth(sheet([5, 5], [0.2, 0.2], [0.0, 0.0, 5e-4])?)?;
    sim.set_contact(contact.friction(0.5))?;
    sim.add_obstacle(Obstacle::floor(0.0))?;
    let (sin, cos) = degrees.to_radians().sin_cos();
    sim.add(Gravity::new([G * sin, 0.0, -G * cos]))?;
    Ok(sim)
}

#[test]
fn a_patch_on_20_degrees_stays_for_a_minute() -> Result<()> {
    for creep in [1e-4, 1e-7] {
        let mut sim = patch_on_slope(20.0, Contact::new().creep(creep))?;
        run(&mut sim, 30, FRAME)?;
        let start = position(&sim, 12);
        run(&mut sim, 1800, FRAME)?;
        assert_close((position(&sim, 12) - start).x, 0.0, creep * FRAME);
    }
    Ok(())
}

#[test]
fn a_patch_on_30_degrees_accelerates_by_coulombs_law() -> Result<()> {
    for integrator in INTEGRATORS {
        let mut sim = patch_on_slope(30.0, Contact::new())?;
        sim.settings_mut().integrator = integrator;
        run(&mut sim, 15, FRAME)?;
        let start = velocity(&sim, 12).x;
        run(&mut sim, 30, FRAME)?;
        let expected = G * (0.5 - 0.5 * 0.75_f64.sqrt());
        assert_close(velocity(&sim, 12).x - start, expected, 0.01 * expected);
    }
    Ok(())
}

#[test]
fn in_statics_a_patch_holds_on_20_degrees_and_has_no_equilibrium_on_30() -> Result<()> {
    let mut sim = patch_on_slope(20.0, Contact::new())?;
    settle(&mut sim)?;
    assert_close(position(&sim, 12).x, 0.0, 1e-3);
    let (weight, slope) = (0.2 * 0.04 * G, 20_f64.to_radians());
    assert_near(
        sim.contact_force_on("floor")?,
        weight * Vec3::new(slope.sin(), 0.0, -slope.cos()),
        1e-4,
    );
    assert_refused(patch_on_slope(30.0, Contact::new())?.find_equilibrium(), &["no equilibrium"]);
    Ok(())
}

#[test]
fn each_pair_of_materials_has_its_own_coefficient() -> Result<()> {
    let mut sim = Simulation::new();
    let rules =
        Contact::new().friction_between("ice", "felt", 0.1).friction_between("rubber", "ice", 0.6);
    sim.set_contact(rules)?;
    sim.add_obstacle(Obstacle::floor(0.0).skin(Skin::new().material("ice")))?;
    for (row, name) in ["felt", "rubber", "other"].into_iter().enumerate() {
        let patch = sheet([2, 2], [0.1, 0.1], [0.0, row as f64, 5e-4])?;
        sim.add_cloth(patch.named(name).velocity([5.0, 0.0, 0.0]))?;
    }
    sim.add(Gravity::earth())?;
    run(&mut sim, 50, 0.01)?;
    for (patch, friction) in [0.1, 0.6, 0.3].into_iter().enumerate() {
        assert_close(velocity(&sim, 4 * patch).x, 5.0 - friction * G * 0.5, 0.01);
    }
    assert_eq!(sim.contact_warnings(), []);
    Ok(())
}

#[test]
fn a_belt_drags_cloth_up_to_its_speed() -> Result<()> {
    let steady = || Keys::new([(0.0, 0.0), (10.0, 10.0)]);
    for belt in [Obstacle::floor(0.0), Obstacle::cuboid([0.0, 0.0, -0.5], [9.0, 9.0, 1.0])] {
        for integrator in INTEGRATORS {
            let mut sim = under_gravity(sheet([3, 3], [0.2, 0.2], [0.0, 0.0, 5e-4])?)?;
            sim.settings_mut().integrator = integrator;
            sim.add_obstacle(belt.clone().slide([1.0, 0.0, 0.0], steady()?))?;
            run(&mut sim, 10, 0.01)?;
            let before = velocity(&sim, 4).x;
            run(&mut sim, 20, 0.01)?;
            assert_close(velocity(&sim, 4).x - before, 0.3 * G * 0.2, 0.01);
            run(&mut sim, 40, 0.01)?;
            assert_near(velocity(&sim, 4), [1.0, 0.0, 0.0], 2e-3);
        }
    }
    Ok(())
}

#[test]
fn a_turning_ball_takes_its_cloth_round() -> Result<()> {
    let mut sim = under_gravity(sheet([8, 8], [0.3, 0.3], [0.0, 0.0, 0.251])?)?;
    sim.set_contact(Contact::new().friction(1.0))?;
    let keys = Keys::new([(0.5, 0.0), (2.5, 1.0)])?.eased();
    sim.add_obstacle(Obstacle::sphere([0.0; 3], 0.25).turn([0.0; 3], [0.0, 0.0, 1.0], keys))?;
    let bearing = |sim: &Simulation| position(sim, 18).y.atan2(position(sim, 18).x);
    run(&mut sim, 15, FRAME)?;
    let start = bearing(&sim);
    run(&mut sim, 60, FRAME)?;
    assert_close(bearing(&sim) - start, 1.0, 0.03);
    Ok(())
}
