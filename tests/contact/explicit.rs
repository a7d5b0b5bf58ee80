//! Contact in the explicit steps of `auto`.

use tautcloth::{
    Contact, Gravity, Keys, Obstacle, Result, Scene as SceneFile, StepReport, Vec3, with_threads,
};

use crate::common::*;
use crate::guarantee::heights;
use crate::scenes::{Scene, drape, sheet};

fn are_explicit(reports: &[StepReport]) -> bool {
    reports.iter().all(|report| report.method() == "explicit")
}

#[test]
fn a_drape_crosses_nothing_gains_no_energy_and_hardly_stretches() -> Result<()> {
    let mut scene = drape(28)?.auto();
    scene.steps = 16;
    let (rest, reports) = (scene.sim.nodes().positions().to_vec(), scene.run()?);
    assert!(
        are_explicit(&reports[..9]) && scene.stretch(&rest) < 0.01 && heights(&scene, 0)?[1] > 0.25
    );
    assert!(reports.windows(2).all(|pair| pair[1].total_energy() < pair[0].total_energy() + 1e-3));
    Ok(())
}

#[test]
fn the_bits_are_the_same_on_any_threads_and_across_a_checkpoint() -> Result<()> {
    let fall = |threads: usize, is_broken: bool| {
        with_threads(threads, || {
            let mut scene = drape(24)?.auto();
            (0..8).try_for_each(|_| scene.step().map(drop))?;
            if is_broken {
                let checkpoint = scene.sim.checkpoint();
                scene = drape(24)?.auto();
                scene.sim.restore(&checkpoint)?;
            }
            assert!(
                are_explicit(&[scene.step()?, scene.step()?]) && !scene.sim.contacts().is_empty()
            );
            Ok(bits(&scene.sim))
        })
    };
    let alone = fall(1, false)?;
    assert!(fall(2, false)? == alone && fall(8, true)? == alone);
    Ok(())
}

/// A sheet on a floor that is tilted by some `degrees`, with a friction of 0.3.
fn on_slope(degrees: f64, nodes: usize, frames: usize) -> Result<Scene> {
    let (sin, cos) = degrees.to_radians().sin_cos();
    let mut scene = Scene::new(frames, FRAME)?
        .cloth(sheet([nodes; 2], [0.4, 0.4], [0.0, 0.0, 5e-4])?)?
        .obstacle(Obstacle::floor(0.0))?;
    scene.sim.add(Gravity::new([G * sin, 0.0, -G * cos]))?;
    Ok(scene.auto())
}

#[test]
fn a_sheet_slides_down_a_slope_by_coulombs_law() -> Result<()> {
    let mut scene = on_slope(30.0, 10, 15)?;
    assert!(are_explicit(&scene.run()?));
    let (cosine, mass) = (0.75_f64.sqrt(), scene.sim.nodes().masses().iter().sum::<f64>());
    assert_close(
        scene.sim.nodes().centre_of_mass().unwrap().x,
        0.125 * G * (0.5 - 0.3 * cosine),
        1e-3,
    );
    assert_near(scene.sim.contact_force_on("floor")? / (mass * G * cosine), [0.3, 0.0, -1.0], 0.01);
    Ok(())
}

#[test]
fn what_friction_holds_does_not_creep_in_a_minute() -> Result<()> {
    for (nodes, is_auto) in [(3, true), (3, false), (10, true)] {
        let mut sim = on_slope(15.0, nodes, 0)?.sim;
        let start = position(&sim, 4).x;
        (0..1800).try_for_each(|_| {
            if is_auto { sim.advance(FRAME) } else { sim.step(FRAME) }.map(drop)
        })?;
        assert_close(position(&sim, 4).x, start, 1e-5);
    }
    Ok(())
}

/// The belt goes at 1 m/s, so the sheet slips on it for `1 / (μ g)`.
#[test]
fn a_moving_obstacle_drags_a_sheet_up_to_its_speed() -> Result<()> {
    let belt = Obstacle::cuboid([0.0, 0.0, -0.05], [2.0, 1.0, 0.1])
        .slide([1.0, 0.0, 0.0], Keys::new([(0.0, 0.0), (1.0, 1.0)])?);
    let mut scene = Scene::falling(15)?
        .cloth(sheet([10, 10], [0.4, 0.4], [0.0, 0.0, 5e-4])?)?
        .obstacle(belt)?
        .auto();
    assert!(are_explicit(&scene.run()?));
    assert_near(velocity(&scene.sim, 44), [1.0, 0.0, 0.0], 0.01);
    assert_close(scene.sim.nodes().centre_of_mass().unwrap().x, 0.5 - 0.5 / (0.3 * G), 0.01);
    Ok(())
}

#[test]
fn sheets_that_meet_keep_their_momentum() -> Result<()> {
    let thrown = sheet([9, 9], [0.3, 0.3], [0.02, 0.01, 0.05])?.velocity([0.5, 0.0, -4.0]);
    let mut scene =
        Scene::new(4, FRAME)?.cloth(sheet([12, 12], [0.5, 0.5], [0.0; 3])?)?.cloth(thrown)?.auto();
    scene.sim.set_contact(Contact::new())?;
    scene.sim.add(Gravity::new([0.0, 0.0, -1e-3]))?;
    let before: Vec3 = scene.sim.nodes().momentum();
    assert!(are_explicit(&scene.run()?[..1]));
    assert_near(scene.sim.nodes().momentum() / before.norm(), before.normalize(), 1e-3);
    assert!(heights(&scene, 0)?[0] < -0.1);
    Ok(())
}

#[test]
fn the_objects_of_a_scene_collide_unless_it_says_not() -> Result<()> {
    let text = "time.frames = 10\n[[cloth]]\nname = 'a'\ngrid = { nodes = [8, 8], size = [1, 1] }\nfixed = 'border'\n\
        [[cloth]]\nname = 'b'\ngrid = { nodes = [8, 8], size = [0.5, 0.5] }\ntranslate = [0.26, 0.25, 0.1]";
    for (more, lowest) in [("", -0.06..0.0), ("contact = false\n", -0.45..-0.44)] {
        let mut scene = SceneFile::parse(&format!("{more}{text}"), "")?;
        (0..10).try_for_each(|_| scene.step().map(drop))?;
        let height = scene.object("b")?.positions(scene.simulation())?[27].z;
        assert!(lowest.contains(&height), "{more}{height}");
    }
    Ok(())
}

#[test]
fn a_lone_cloth_that_does_not_meet_itself_has_the_bits_of_one_without_contact() -> Result<()> {
    let [without, with] = ["contact = false", "contact.self = false"].map(|rule| {
        let mut scene = SceneFile::parse(
            &format!("{rule}\n[[cloth]]\ngrid = {{ nodes = [9, 9], size = [1, 1] }}\nfixed = 0"),
            "",
        )?;
        scene.step().map(|report| (bits(scene.simulation()), report.energies))
    });
    assert!(without? == with?);
    Ok(())
}

#[test]
fn a_fine_mesh_has_a_quarter_of_its_cells_for_a_thickness() -> Result<()> {
    let mut scene = Scene::falling(10)?
        .cloth(sheet([4, 6], [0.3, 0.004], [0.0, 0.0, 1e-3])?)?
        .obstacle(Obstacle::floor(0.0))?;
    scene.run()?;
    // The cells are 0.8 mm wide, and a square whose half is as narrow has a side of √2 times that.
    assert_close(heights(&scene, 0)?[0], 0.5 * 0.25 * 0.8e-3 * 2_f64.sqrt(), 3e-5);
    assert_eq!(scene.sim.contact_warnings(), []);
    Ok(())
}
