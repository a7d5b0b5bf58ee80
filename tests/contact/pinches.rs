//! Obstacles yield where they leave no room.

use tautcloth::{Body, Cloth, Contact, ContactWarning, Fabric, Keys, Mesh, Obstacle, Result, Vec3};

use crate::common::*;
use crate::guarantee::heights;
use crate::scenes::{Scene, sheet};

/// A `finger` whose underside is at 20 mm goes 6 mm into a slab under some `layers` of cloth, and comes back.
fn pressed(finger: Obstacle, layers: usize) -> Result<Scene> {
    let mut scene = Scene::falling(24)?;
    for layer in 1..=layers {
        scene = scene.cloth(
            sheet([9 + layer, 9], [0.2, 0.2], [0.0, 0.0, 2e-3 * layer as f64])?
                .named(format!("layer {layer}")),
        )?;
    }
    let keys = Keys::new([(0.0, 0.0), (0.3, 1.0), (0.4, 1.0), (0.7, 0.0)])?;
    scene
        .obstacle(Obstacle::cuboid([0.0, 0.0, -0.05], [0.3, 0.3, 0.1]).named("slab"))?
        .obstacle(finger.named("finger").slide([0.0, 0.0, -0.026], keys))
}

#[test]
fn a_finger_that_sinks_into_a_slab_leaves_the_cloth_on_it() -> Result<()> {
    let ball = Mesh::sphere(0.01, 2)?.transformed(|at| at + Vec3::new(0.004, 0.003, 0.03))?;
    let fingers = [
        Obstacle::capsule([-0.03, 0.01, 0.03], [0.03, 0.0, 0.03], 0.01),
        Obstacle::mesh(ball),
        Obstacle::cuboid([0.0, 0.0, 0.03], [0.5, 0.5, 0.02]),
    ];
    for (finger, (layers, is_auto)) in
        fingers.into_iter().flat_map(|it| [(1, true), (2, false)].map(|case| (it.clone(), case)))
    {
        let mut scene =
            pressed(finger, layers).map(|scene| if is_auto { scene.auto() } else { scene })?;
        let (rest, start, mut deepest) =
            (scene.sim.nodes().positions().to_vec(), scene.obstacles[1].mesh(&scene.sim)?, 0.0_f64);
        for _ in 0..scene.steps {
            assert!(scene.step()?.halvings.is_empty() && scene.sim.overlaps().is_empty());
            assert!(scene.stretch(&rest) < 0.02 && heights(&scene, 0)?[0] > 0.0);
            deepest = scene.sim.pinches().iter().map(|pinch| pinch.depth).fold(deepest, f64::max);
        }
        // It stops above the slab by 0.7 of the thickness of the layers.
        assert_close(deepest, 6e-3 + 0.7e-3 * layers as f64, 4e-4);
        heights(&scene, 0)?.into_iter().for_each(|height| assert_close(height, 5e-4, 2e-4));
        assert_near(
            scene.obstacles[1].mesh(&scene.sim)?.positions()[0],
            start.positions()[0],
            1e-12,
        );
        let [ContactWarning::Pinched(first)] = scene.sim.contact_warnings() else {
            panic!("{:?}", scene.sim.contact_warnings())
        };
        assert!(
            first.objects[0] == "finger"
                && first.objects[2] == "slab"
                && (0.2..0.27).contains(&first.time)
                && first.position.z < 3e-3
        );
    }
    Ok(())
}

#[test]
fn a_pinch_stops_the_run_of_one_who_asks_for_that() -> Result<()> {
    let mut scene = pressed(Obstacle::sphere([0.0, 0.0, 0.03], 0.01), 1)?;
    scene.sim.set_contact(Contact::new().stop_at_pinch(true))?;
    assert_refused(scene.run(), &["no room", "finger", "slab"]);
    Ok(())
}

#[test]
fn a_pinch_goes_on_with_the_same_bits_after_a_checkpoint() -> Result<()> {
    let [mut whole, mut resumed] =
        [(); 2].map(|()| pressed(Obstacle::sphere([0.0, 0.0, 0.03], 0.01), 1).unwrap().auto());
    (0..9).try_for_each(|_| whole.step().map(drop))?;
    assert!(!whole.sim.pinches().is_empty());
    resumed.sim.restore(&whole.sim.checkpoint())?;
    (0..9).try_for_each(|_| whole.step().and(resumed.step()).map(drop))?;
    assert_eq!(bits(&whole.sim), bits(&resumed.sim));
    Ok(())
}

#[test]
fn a_press_stalls_on_a_body() -> Result<()> {
    let press = Obstacle::cuboid([0.0, 0.0, 0.16], [0.3, 0.3, 0.1])
        .slide([0.0, 0.0, -0.03], Keys::new([(0.0, 0.0), (0.1, 1.0)])?);
    let mut scene = Scene::falling(3)?
        .body(Body::sphere(0.05).translate([0.0, 0.0, 0.0505]))?
        .obstacle(Obstacle::floor(0.0))?
        .obstacle(press)?;
    scene.run()?;
    assert!(!scene.sim.pinches().is_empty());
    assert_close(scene.bodies[0].position(&scene.sim)?.z, 0.0505, 3e-4);
    Ok(())
}

/// The towel weighs 0.02 N.
#[test]
fn pads_at_a_fixed_gap_press_with_a_bounded_and_steady_force() -> Result<()> {
    for (friction, gap) in
        [(0.0, 0.7e-3), (0.3, 0.7e-3), (1.0, 0.8e-3), (1.0, 0.6e-3), (1.0, -1e-3)]
    {
        let towel = Cloth::grid([10, 10], [0.12, 0.12])
            .fabric(Fabric::COTTON)
            .translate([-0.06, -0.06, 5e-4]);
        let pad = Obstacle::cuboid([0.0, 0.031, 0.007], [0.03, 0.012, 0.01]).named("pad");
        let mut scene =
            Scene::falling(0)?.cloth(towel)?.obstacle(Obstacle::floor(0.0))?.obstacle(pad)?;
        scene.sim.set_contact(Contact::new().friction_between("pad", "cloth", friction))?;
        let (rest, mut forces) = (scene.sim.nodes().positions().to_vec(), Vec::new());
        for step in 0..20 {
            let slid = 2e-3 * f64::from(step - 3).clamp(0.0, 5.0);
            scene.obstacles[1].place(&mut scene.sim, [0.0, -slid, gap - 0.002], [0.0; 3])?;
            assert!(scene.step()?.converged() && scene.stretch(&rest) < 0.05);
            forces.push(scene.sim.contact_force_on("pad")?.z);
        }
        assert!(
            forces.iter().all(|force| (1e-4..100.0).contains(force)),
            "{friction}, {gap}: {forces:?}"
        );
        assert!((forces[19] / forces[15] - 1.0).abs() < 0.1, "{friction}, {gap}: {forces:?}");
    }
    Ok(())
}

#[test]
fn a_free_curtain_is_pushed_aside_and_is_no_pinch() -> Result<()> {
    for (speed, is_auto) in [(1.5, true), (3.0, true), (3.0, false), (6.0, false)] {
        let curtain = Cloth::grid([10, 10], [1.0, 1.0])
            .fabric(Fabric::COTTON)
            .rotate([std::f64::consts::FRAC_PI_2, 0.0, 0.0])
            .fixed(90..100);
        let arm = Obstacle::cuboid([0.5, -0.15, 0.4], [0.6, 0.1, 0.1])
            .slide([0.0, 0.4, 0.0], Keys::new([(0.0, 0.0), (0.4 / speed, 1.0)])?);
        let mut scene = Scene::falling(8)?
            .cloth(curtain)?
            .obstacle(arm)
            .map(|scene| if is_auto { scene.auto() } else { scene })?;
        scene.run()?;
        assert_eq!(scene.sim.contact_warnings(), []);
    }
    Ok(())
}

#[test]
fn pads_that_are_closed_too_far_turn_over_with_the_cloth_that_they_hold() -> Result<()> {
    let mut scene =
        Scene::falling(18)?.auto().cloth(sheet([9, 5], [0.16, 0.08], [0.06, 0.0, 0.0])?)?;
    let (closing, turning) =
        (Keys::new([(0.0, 0.0), (0.1, 1.0)])?, Keys::new([(0.1, 0.0), (0.6, 2.0)])?);
    for side in [-1.0, 1.0] {
        let pad = Obstacle::cuboid([0.0, 0.0, 0.004 * side], [0.05, 0.05, 0.006]);
        let pad = pad.slide([0.0, 0.0, -0.0015 * side], closing.clone());
        scene = scene.obstacle(pad.turn([0.0; 3], [0.0, -1.0, 0.0], turning.clone()))?;
    }
    scene.run()?;
    // The script takes each pad half a millimetre past the middle of the cloth, which it stays 0.35 mm short of.
    assert!(scene.sim.pinches().iter().all(|pinch| pinch.depth < 1.5e-3));
    let (sine, cosine) = 2_f64.sin_cos();
    assert_near(position(&scene.sim, 18), [-0.02 * cosine, 0.0, -0.02 * sine], 2e-3);
    Ok(())
}
