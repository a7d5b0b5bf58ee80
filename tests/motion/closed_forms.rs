//! Motions with closed forms, at the default accuracy and at ten times that.

use std::f64::consts::TAU;

use tautcloth::{Cloth, Fabric, Integrator, Result, Scene, Simulation};

use crate::common::*;
use crate::{finish, motion_of, scene};

/// The relative `error` of a scene must be under 2%, and smaller at a tenth of the default accuracy of an object of so many
/// `nodes` and this `size`. A scheme of second order has some motions exactly, and then there is only rounding to compare.
#[track_caller]
fn assert_true_motion(
    frames: usize,
    text: &str,
    (nodes, size): (f64, f64),
    error: impl Fn(&Scene) -> Result<f64>,
) -> Result<()> {
    let run = |accuracy: String| {
        let mut scene = scene(&format!("frames = {frames}{accuracy}"), text)?;
        finish(&mut scene).and_then(|_| error(&scene)).map(f64::abs)
    };
    let (usual, fine) =
        (run(String::new())?, run(format!(", accuracy = {:e}", 1e-6 * nodes.sqrt() * size))?);
    println!("{usual:.1e} by default, and {fine:.1e} at ten times the accuracy");
    assert!(usual < 0.02 && (fine < usual || fine < 1e-6), "{usual:e}, {fine:e}");
    Ok(())
}

#[test]
fn a_sheet_falls_half_g_t_squared() -> Result<()> {
    for side in [4, 12] {
        let sheet =
            format!("[[cloth]]\nname = 'c'\ngrid = {{ nodes = [{side}, {side}], size = [1, 1] }}");
        assert_true_motion(4, &sheet, (f64::from(side * side), 1.4), |scene| {
            Ok(position(scene.simulation(), 5).z / (-0.5 * G * (4.0 * FRAME).powi(2)) - 1.0)
        })?;
    }
    Ok(())
}

/// A rod of 0.25 m, let go at 20°.
const PENDULUM: &str = "[[network]]\nname = 'p'\nnodes = [[0, 0, 0], [0.08550503583141718, 0, -0.2349231551964771]]\n\
    masses = 1\nrods = [[0, 1]]\nfixed = [0]\n";

/// The angle to which the pendulum's energy would take it, over that of its start, less one.
fn error_of_swing(scene: &Scene) -> Result<f64> {
    let sim = scene.simulation();
    let top = position(sim, 1).z + 0.5 * velocity(sim, 1).norm_squared() / G;
    Ok((-top / 0.25).acos().to_degrees() / 20.0 - 1.0)
}

#[test]
fn a_pendulum_keeps_its_swing_and_its_time_for_six_seconds() -> Result<()> {
    assert_true_motion(180, PENDULUM, (2.0, 0.25), error_of_swing)?;
    // The angle from the pendulum's own equation, by Verlet's method in far shorter steps.
    let (mut angle, mut rate, dt) = (20_f64.to_radians(), 0.0, 1e-5);
    for _ in 0..600_000 {
        angle += 0.5 * dt * rate;
        rate -= dt * G / 0.25 * angle.sin();
        angle += 0.5 * dt * rate;
    }
    assert_true_motion(180, PENDULUM, (2.0, 0.25), |scene| {
        Ok((position(scene.simulation(), 1).x / 0.25).asin() / angle - 1.0)
    })
}

#[test]
fn a_heavy_and_distant_object_does_not_hide_the_error_of_a_light_one() -> Result<()> {
    let boulder =
        "[[body]]\nname = 'boulder'\ncuboid = [30, 30, 30]\nmass = 1e8\ntranslate = [1000, 0, 0]";
    let [alone, beside] = ["", boulder].map(|other| {
        let mut scene = scene("frames = 60", &format!("{PENDULUM}{other}"))?;
        finish(&mut scene).map(|_| position(scene.simulation(), 1))
    });
    assert_near(beside?, alone?, 1e-5);
    Ok(())
}

#[test]
fn a_ball_rolls_on_at_its_speed() -> Result<()> {
    let ball = "[[body]]\nname = 'b'\nsphere = 0.11\ntranslate = [0, 0, 0.1105]\nvelocity = [2, 0, 0]\n\
        angular_velocity = [0, 18.181818181818183, 0]\n[[obstacle]]\nfloor = 0";
    assert_true_motion(60, ball, (4.0, 0.14), |scene| Ok(motion_of(scene, "b")?.0.x / 4.0 - 1.0))
}

#[test]
fn a_free_box_keeps_its_spin() -> Result<()> {
    let text = "gravity = [0, 0, 0]\n[[body]]\nname = 'b'\ncuboid = [0.3, 0.2, 0.1]\nangular_velocity = [0, 0, 6.3]";
    assert_true_motion(60, text, (4.0, 0.2), |scene| {
        Ok(scene.object("b")?.body().unwrap().angular_velocity(scene.simulation())?.z / 6.3 - 1.0)
    })
}

#[test]
fn a_pulse_of_ten_milliseconds_gives_its_impulse() -> Result<()> {
    let text = "gravity = [0, 0, 0]\n[[network]]\nname = 'p'\nnodes = [[0, 0, 0]]\nmasses = 1\n\
        [[force]]\nforce = [200, 0, 0]\nkeys = [[0.11, 0], [0.115, 1], [0.12, 0]]";
    assert_true_motion(7, text, (1.0, 1.0), |scene| Ok(velocity(scene.simulation(), 0).x - 1.0))
}

/// Springs of either stiffness are rods to the eye. The stiffer have more rounding in their matrix than the sheet has inertia.
#[test]
fn springs_near_the_limit_of_double_precision_swing_as_softer_ones_do() -> Result<()> {
    let [soft, stiff] = [1e12, 1e20].map(|stiffness| {
        let sheet = format!("[[cloth]]\ngrid = {{ nodes = [5, 5], size = [1, 1] }}\nfixed = 0\nsprings.stiffness = {stiffness:e}");
        finish(&mut scene("frames = 10", &sheet)?).map(|reports| reports[9].kinetic_energy)
    });
    assert_close(stiff? / soft?, 1.0, 0.02);
    Ok(())
}

#[test]
fn the_length_of_a_frame_only_says_when_to_look() -> Result<()> {
    let [fine, coarse] = ["dt = 0.004, frames = 250", "dt = 1, frames = 1"].map(|time| {
        let mut scene = scene(time, PENDULUM)?;
        finish(&mut scene).map(|_| position(scene.simulation(), 1))
    });
    assert_near(coarse?, fine?, 1e-3);
    Ok(())
}

#[test]
fn advance_is_auto_and_step_is_backward_euler() -> Result<()> {
    let mut file = scene("frames = 1", PENDULUM)?;
    let (mut advanced, mut stepped) = (file.simulation().clone(), file.simulation().clone());
    for sim in [&mut advanced, &mut stepped] {
        *sim.settings_mut() = Simulation::new().settings().clone();
    }
    let (auto, named) = (advanced.advance(FRAME)?, stepped.step(FRAME)?);
    assert_eq!(
        (file.step()?.integrator, bits(file.simulation())),
        (Integrator::Auto, bits(&advanced))
    );
    assert_eq!((named.method(), named.steps, named.estimated_error), ("backward-euler", 1, 0.0));
    assert!(auto.method() == "implicit" && auto.steps > 1 && auto.estimated_error > 0.0);

    advanced.settings_mut().accuracy = Some(0.0);
    assert_refused(advanced.advance(FRAME), &["accuracy"]);
    assert_refused(stepped.advance(f64::NAN), &["NaN"]);
    Ok(())
}

#[test]
fn a_wall_of_paper_that_is_too_tall_topples() -> Result<()> {
    let wall = Cloth::grid([9, 9], [0.4, 0.4]).fabric(Fabric::PAPER).rotate([0.25 * TAU, 0.0, 0.0]);
    let (mut sim, mut lean) = (under_gravity(wall.plate(0.3).clamped(0..9))?, 0.0_f64);
    for _ in 0..30 {
        sim.advance(0.1)?;
        lean = lean.max(position(&sim, 80).y.abs());
    }
    assert!(lean > 0.2, "{lean}");
    Ok(())
}
