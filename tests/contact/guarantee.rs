//! No frame has an intersection, whatever the speed, the stiffness or the step.

use std::f64::consts::PI;

use tautcloth::nalgebra::Rotation3;
use tautcloth::nalgebra::Vector2;
use tautcloth::{
    Body, Cloth, Contact, Fabric, Integrator, Mesh, Obstacle, Result, Stretch, Vec3, with_threads,
};

use crate::common::*;
use crate::scenes::{self, Scene, sheet};

pub const INTEGRATORS: [Integrator; 3] =
    [Integrator::BackwardEuler, Integrator::Bdf2, Integrator::TrBdf2];

/// The lowest and the highest node of a cloth.
pub fn heights(scene: &Scene, cloth: usize) -> Result<[f64; 2]> {
    let heights = || scene.cloths[cloth].positions(&scene.sim).map(|all| all.iter().map(|at| at.z));
    Ok([heights()?.fold(f64::MAX, f64::min), heights()?.fold(f64::MIN, f64::max)])
}

fn drape(n: usize, integrator: Integrator) -> Result<f64> {
    let mut scene = scenes::drape(n)?;
    scene.sim.settings_mut().integrator = integrator;
    let reports = scene.run()?;
    let [lowest, highest] = heights(&scene, 0)?;
    assert!(lowest < -0.1 && highest > 0.24, "it hangs from {highest} to {lowest}");
    Ok(mean_factorisations(&reports))
}

fn twist(n: usize) -> Result<()> {
    let mut scene = scenes::twist(n)?;
    scene.run()?;
    // A strip that had passed through itself would have come undone. A wrung one is far thinner than its 0.125 m.
    let middle = scene.sim.nodes().positions().iter().filter(|at| at.x.abs() < 0.05);
    let axis =
        middle.clone().map(|at| at.yz()).sum::<Vector2<f64>>() / middle.clone().count() as f64;
    assert_close(middle.map(|at| (at.yz() - axis).norm()).fold(0.0, f64::max), 0.0, 0.04);
    assert!(scene.sim.contacts().len() > n);
    Ok(())
}

fn pile(n: usize) -> Result<()> {
    let mut scene = scenes::pile(n)?;
    scene.run()?;
    let weight = G * scene.sim.nodes().masses().iter().sum::<f64>();
    let borne = scene.sim.contact_force_on("floor")? + scene.sim.contact_force_on("sphere")?;
    assert_close(-borne.z, weight, 0.05 * weight);
    Ok(())
}

fn shot(n: usize) -> Result<()> {
    let mut scene = scenes::shot(n)?;
    let start = scene.sim.nodes().kinetic_energy();
    scene.watch(|scene| {
        assert!(scene.sim.nodes().kinetic_energy() <= start * (1.0 + 1e-9));
        Ok(())
    })?;
    assert!(scene.bodies[0].velocity(&scene.sim)?.z > 0.0, "it comes back");
    Ok(())
}

fn fold(n: usize) -> Result<()> {
    let (mut scene, mut most) = (scenes::fold(n)?, 0.0_f64);
    let angle = |scene: &Scene| -> Result<f64> {
        Ok(scene.sim.term(scene.cloths[0].creases()[0])?.get(n / 2)?.angle(scene.sim.nodes())?)
    };
    scene.watch(|scene| angle(scene).map(|angle| most = most.max(angle)))?;
    assert!((0.95 * PI..PI).contains(&most), "it folds to {most}");
    assert_close(angle(&scene)?, 0.0, 0.05);
    Ok(())
}

#[test]
fn a_sheet_drapes_over_a_sphere_under_each_integrator() -> Result<()> {
    INTEGRATORS.into_iter().try_for_each(|integrator| drape(12, integrator).map(drop))
}

#[test]
fn a_strip_is_twisted_by_three_turns() -> Result<()> {
    twist(6)
}

#[test]
fn five_sheets_fall_in_a_pile() -> Result<()> {
    pile(8)
}

#[test]
fn a_ball_at_100_metres_a_second_is_thrown_back() -> Result<()> {
    shot(12)
}

#[test]
fn paper_folds_flat_and_opens() -> Result<()> {
    fold(9)
}

#[test]
#[ignore = "takes minutes"]
fn full_size_drape() -> Result<()> {
    drape(64, Integrator::BackwardEuler).map(drop)
}

#[test]
#[ignore = "takes minutes"]
fn full_size_twist() -> Result<()> {
    twist(16)
}

#[test]
#[ignore = "takes minutes"]
fn full_size_pile() -> Result<()> {
    pile(24)
}

#[test]
#[ignore = "takes minutes"]
fn full_size_shot_and_fold() -> Result<()> {
    shot(48).and(fold(17))
}

/// Sheets and a body at any attitude, speed and stiffness, over an obstacle and a floor.
fn random_drop(seed: u64) -> Result<Scene> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut scene =
        Scene::falling(12)?.obstacle(Obstacle::floor(-0.1))?.obstacle(match seed % 4 {
            0 => Obstacle::sphere([0.0; 3], 0.1),
            1 => Obstacle::capsule([-0.2, 0.0, 0.0], [0.2, 0.1, 0.05], 0.02),
            2 => Obstacle::cuboid([0.0; 3], [0.2, 0.1, 0.15]),
            _ => Obstacle::mesh(Mesh::sphere(0.1, 0)?),
        })?;
    scene.dt = [0.01, FRAME, 0.1][random.usize(..3)];
    scene.sim.settings_mut().integrator = INTEGRATORS[random.usize(..3)];
    scene.sim.set_contact(Contact::new().friction(random.f64()))?;
    for height in [0.35, 0.8] {
        let fabric =
            Fabric::new(0.2, Stretch::isotropic(10_f64.powi(random.i32(2..7)), 0.3)?, 1e-5);
        let turn = Rotation3::new(2.0 * random_vector(&mut random));
        let place = |at: Vec3| turn * (at - Vec3::new(0.15, 0.15, 0.0)) + height * Vec3::z();
        let mesh =
            Mesh::grid([random.usize(3..7), random.usize(3..7)], [0.3, 0.3])?.transformed(place)?;
        let velocity = 0.2 * random_vector(&mut random) - 10.0 * height * random.f64() * Vec3::z();
        scene = scene.cloth(Cloth::from_mesh(mesh).fabric(fabric).velocity(velocity))?;
    }
    let body = if random.bool() { Body::sphere(0.04) } else { Body::cuboid([0.1, 0.06, 0.04]) };
    let body = body.mass(0.1).rotate(random_vector(&mut random)).translate([0.01, 0.02, 1.1]);
    scene.body(body.velocity([0.0, 0.0, -10.0 * random.f64()]))
}

#[test]
fn random_drops_never_cross_and_gain_no_energy() -> Result<()> {
    let (mut lagged, mut steps) = (0, 0);
    for seed in 0..16 {
        let reports = random_drop(seed)?.run()?;
        lagged +=
            reports.iter().filter(|report| report.to_string().contains("lagged friction")).count();
        steps += reports.len();
        let first = reports[0].total_energy();
        let most = reports.iter().map(|report| report.total_energy()).fold(first, f64::max);
        assert!(most <= first + 0.1 * first.abs(), "seed {seed}: from {first} J to {most} J");
    }
    assert!(5 * lagged < steps, "friction lags in {lagged} of {steps} steps");
    Ok(())
}

#[test]
fn a_mesh_obstacle_holds_with_self_contact_and_without() -> Result<()> {
    for self_contact in [true, false] {
        let mut scene = Scene::falling(15)?
            .cloth(sheet([12, 12], [0.5, 0.5], [0.0, 0.0, 0.25])?)?
            .obstacle(Obstacle::mesh(Mesh::sphere(0.2, 1)?))?;
        scene.sim.set_contact(Contact::new().self_contact(self_contact))?;
        scene.run()?;
        assert!(heights(&scene, 0)?[1] > 0.18);
    }
    Ok(())
}

#[test]
fn a_step_of_100_times_the_scene_ends_on_the_other_sheet() -> Result<()> {
    let mut scene = Scene::new(1, 1.0)?
        .cloth(sheet([12, 12], [1.0, 1.0], [0.0; 3])?.fixed(0..144))?
        .cloth(sheet([12, 12], [0.7, 0.7], [0.01, 0.02, 0.5])?.velocity([0.0, 0.0, -100.0]))?;
    scene.run()?;
    let [lowest, highest] = heights(&scene, 1)?;
    // The impact comes early in the step, and the barrier lets the sheet go at a few millimetres a second.
    assert!(lowest > 5e-4 && highest < 5e-3, "{lowest} to {highest}");
    Ok(())
}

#[test]
fn a_crumpling_drape_has_the_same_bits_on_1_and_8_threads() -> Result<()> {
    let simulate = |threads| {
        with_threads(threads, || {
            let mut scene = scenes::drape(30)?.obstacle(Obstacle::floor(0.1))?;
            (0..11).try_for_each(|_| scene.step().map(drop))?;
            Ok((bits(&scene.sim), scene.sim.contacts()))
        })
    };
    let (alone, together) = (simulate(1)?, simulate(8)?);
    assert!(alone == together);
    assert!(alone.1.len() > 256, "{} are too few to share out", alone.1.len());
    Ok(())
}

#[test]
fn the_pattern_grows_without_an_analysis_at_each_iteration() -> Result<()> {
    let reports = scenes::pile(8)?.run()?;
    let analyses: usize = reports.iter().map(|report| report.analyses).sum();
    assert!(5 * analyses < reports.iter().map(|report| report.iterations).sum(), "{analyses}");
    Ok(())
}
