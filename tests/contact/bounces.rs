//! Restitution.

use tautcloth::{Body, Collider, Contact, Obstacle, Result, Simulation};

use crate::common::*;
use crate::scenes::Scene;

#[test]
fn a_ball_rebounds_to_the_square_of_its_restitution_five_times_running() -> Result<()> {
    let mut scene = Scene::falling(100)?
        .body(Body::sphere(0.1).translate([0.0, 0.0, 1.1]))?
        .obstacle(Obstacle::floor(0.0))?
        .auto();
    scene.sim.set_contact(Contact::new().restitution(0.8))?;
    let (mut peaks, mut was_rising) = (vec![1.0], false);
    scene.watch(|scene| {
        let (at, speed) =
            (scene.bodies[0].position(&scene.sim)?.z, scene.bodies[0].velocity(&scene.sim)?.z);
        peaks.extend((was_rising && speed <= 0.0).then_some(at - 0.1 + 0.5 * speed * speed / G));
        was_rising = speed > 0.0;
        Ok(())
    })?;
    (0..5).for_each(|bounce| assert_close(peaks[bounce + 1] / peaks[bounce], 0.64, 0.02 * 0.64));
    // All its bounces take 9 times the first fall, which is 4.1 s.
    scene.sim.advance(1.5)?;
    assert_near(scene.bodies[0].velocity(&scene.sim)?, [0.0; 3], 1e-3);
    Ok(())
}

/// Masses of 1 and 3 kg that meet at 2 m/s part at `2 e`, and keep their momentum.
#[test]
fn each_pair_of_materials_has_its_own_under_any_integrator() -> Result<()> {
    for (restitution, is_auto) in [(0.5, true), (1.0, true), (0.5, false)] {
        let mut sim = Simulation::new();
        for (name, x, mass) in [("a", 0.0, 1.0), ("b", 0.3, 3.0)] {
            let node = sim.add_node([x, 0.0, 0.0], mass)?;
            sim.add_collider(Collider::beads([node], 0.05).named(name))?;
        }
        sim.nodes_mut().set_velocity(0, [2.0, 0.0, 0.0])?;
        sim.set_contact(Contact::new().restitution(0.1).restitution_between(
            "b",
            "a",
            restitution,
        ))?;
        if is_auto { sim.advance(0.3) } else { sim.step(0.3) }?;
        assert_near(velocity(&sim, 0), [0.5 - 1.5 * restitution, 0.0, 0.0], 1e-3);
        assert_near(velocity(&sim, 1), [0.5 + 0.5 * restitution, 0.0, 0.0], 1e-3);
    }
    assert_refused(
        Simulation::new().set_contact(Contact::new().restitution(1.5)),
        &["restitution", "1.5", "from 0 to 1"],
    );
    Ok(())
}

/// Friction stops the slip of a ball within the blow, which leaves it 5/7 of its speed along the floor.
#[test]
fn a_ball_that_bounces_aslant_leaves_with_a_spin() -> Result<()> {
    let ball = Body::sphere(0.1).translate([0.0, 0.0, 0.2]).velocity([1.0, 0.0, -3.0]);
    let mut scene = Scene::new(3, FRAME)?.body(ball)?.obstacle(Obstacle::floor(0.0))?.auto();
    scene.sim.set_contact(Contact::new().restitution(0.5))?;
    scene.run()?;
    assert_near(scene.bodies[0].velocity(&scene.sim)?, [5.0 / 7.0, 0.0, 1.5], 0.01);
    Ok(())
}

#[test]
fn a_tumbling_box_gains_no_energy_from_perfect_bounces() -> Result<()> {
    let body =
        Body::cuboid([0.3, 0.2, 0.1]).mass(1.0).rotate([0.4, 0.3, 0.0]).translate([0.0, 0.0, 0.5]);
    let mut scene = Scene::falling(45)?.body(body)?.obstacle(Obstacle::floor(0.0))?.auto();
    scene.sim.set_contact(Contact::new().restitution(1.0).friction(0.0))?;
    let energies =
        Vec::from_iter(scene.run()?.iter().map(|report| report.total_energy() / (0.5 * G)));
    assert!(energies.iter().all(|energy| (0.9..1.01).contains(energy)), "{energies:?}");
    Ok(())
}
