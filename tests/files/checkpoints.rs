//! A checkpoint continues bit for bit, or is refused with the reason.

use std::fs;

use tautcloth::{
    Checkpoint, Cloth, ClothHandle, Existing, Fabric, Gravity, Integrator, Mesh, Point, Recorder,
    Result, Scene, Shell, Simulation, Term, with_threads,
};

use crate::common::*;

fn everything() -> Result<Scene> {
    Scene::load(fixture("scene.toml"))
}

#[test]
fn a_scene_of_everything_resumes_at_each_frame_with_the_same_bits() -> Result<()> {
    let (mut unbroken, mut checkpoint) = (everything()?, everything()?.checkpoint());
    while !unbroken.is_finished() {
        let mut resumed = everything()?;
        resumed.restore(&Checkpoint::from_bytes(&checkpoint.to_bytes())?)?;
        with_threads(1 + unbroken.frame() % 3, || resumed.step())?;
        unbroken.step()?;
        checkpoint = resumed.checkpoint();
        assert_eq!(
            bits(resumed.simulation()),
            bits(unbroken.simulation()),
            "frame {}",
            unbroken.frame()
        );
        assert_eq!(checkpoint, unbroken.checkpoint());
    }
    assert!(!unbroken.simulation().contacts().is_empty());
    Ok(())
}

#[test]
fn every_integrator_resumes_with_the_same_bits() -> Result<()> {
    for &integrator in Integrator::ALL {
        let build = || {
            net(4, 100.0)
                .map(|mut sim: Simulation| (sim.settings_mut().integrator = integrator, sim).1)
        };
        let (mut unbroken, mut resumed) = (build()?, build()?);
        run(&mut unbroken, 5, 1e-3)?;
        resumed.restore(&unbroken.checkpoint())?;
        run(&mut unbroken, 5, 1e-3).and(run(&mut resumed, 5, 1e-3))?;
        assert_eq!(
            (bits(&resumed), resumed.time()),
            (bits(&unbroken), unbroken.time()),
            "{integrator}"
        );
    }
    Ok(())
}

#[test]
fn any_damage_is_refused() -> Result<()> {
    let bytes = net(2, 1.0)?.checkpoint().to_bytes();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        let reason =
            ["not a checkpoint", "not a checkpoint", "version", "should have", "should have"]
                .get(at / 4)
                .unwrap_or(&"checksum");
        assert_refused(Checkpoint::from_bytes(&flipped), &[reason]);
        assert_refused(
            Checkpoint::from_bytes(&bytes[..at]),
            &[if at < 8 { "not a checkpoint" } else { "damaged" }],
        );
    }
    Ok(())
}

#[test]
fn another_scenes_is_refused_and_nothing_changes() -> Result<()> {
    let mut sim = net(3, 1.0)?;
    let before = sim.checkpoint();
    assert_refused(
        sim.restore(&net(4, 1.0)?.checkpoint()),
        &["another scene", "16 nodes", "9 nodes"],
    );
    assert_eq!(sim.checkpoint(), before);

    let (text, checkpoint) =
        (fs::read_to_string(fixture("scene.toml")).unwrap(), everything()?.checkpoint());
    let restore =
        |from, to| Scene::parse(&text.replace(from, to), fixture(""))?.restore(&checkpoint);
    assert_refused(restore("stretch = 1e4", "stretch = 2e4"), &["another scene", "\"cloth\""]);
    assert_refused(restore("dt = 0.02", "dt = 0.01"), &["\"dt\""]);
    restore("frames = 12", "frames = 99 # longer")
        .and(restore("stretch = 1e4", "stretch=10000"))?;

    let folder = tempfile::tempdir().unwrap();
    fs::copy(fixture("card.fold"), folder.path().join("card.fold")).unwrap();
    fs::write(
        folder.path().join("panels.obj"),
        fs::read_to_string(fixture("panels.obj")).unwrap().replace("v 5 5 9", "v 5 5 8"),
    )
    .unwrap();
    assert_refused(Scene::parse(&text, folder.path())?.restore(&checkpoint), &["\"panels.obj\""]);
    Ok(())
}

#[test]
fn a_run_of_version_1_still_resumes() -> Result<()> {
    let (folder, mut scene, mut fresh) =
        (tempfile::tempdir().unwrap(), everything()?, everything()?);
    for name in ["shot.checkpoint", "steps.csv", "timings.csv"] {
        fs::copy(fixture(name), folder.path().join(name)).unwrap();
    }
    let mut recorder = Recorder::open(&folder, &[], Existing::Resume, &mut scene)?;
    assert_eq!(scene.frame(), 6);
    assert_near(
        scene.object("stone")?.positions(scene.simulation())?[0],
        [-0.5, 0.12, 1.0 - 0.5 * G * 0.12 * 0.12],
        1e-3,
    );
    while !scene.is_finished() {
        let report = scene.step()?;
        recorder.record(&scene, &report)?;
    }
    (0..12).try_for_each(|_| fresh.step().map(drop))?;
    for object in scene.objects() {
        // The first six frames were solved with hinges, which made the card too stiff, with no wrinkles, and with BDF2 right
        // through the rug's landing, which shifts the net on its ball.
        let tolerance = if ["card", "net"].contains(&object.name()) { 1e-2 } else { 5e-3 };
        let [resumed, fresh] =
            [&scene, &fresh].map(|it| it.object(object.name())?.positions(it.simulation()));
        resumed?
            .into_iter()
            .zip(fresh?)
            .for_each(|(resumed, fresh)| assert_near(resumed, fresh, tolerance));
    }
    Ok(())
}

/// Two cloths of plates, one of hinges that has been folded through itself, and anchors and blends after each.
fn sheets() -> Result<(Simulation, Vec<Point>, ClothHandle<Shell>)> {
    let (mut sim, mut anchors) = (Simulation::new(), Vec::new());
    let irregular =
        Cloth::from_mesh(cut_grid([4, 3], [0.4, 0.3], Cut::Irregular)?).fabric(Fabric::PAPER);
    let staircase = Cloth::grid([4, 4], [0.3, 0.3])
        .fabric(Fabric::PAPER)
        .fixed([0, 1, 2, 3, 4, 5, 6, 8, 9, 12]);
    for cloth in [irregular.plate(0.3).clamped([0, 5, 10, 15]), staircase.plate(0.3)] {
        anchors.extend(sim.add_cloth(cloth)?.clamp_anchors());
        anchors.push(sim.nodes_mut().add_anchor([anchors.len() as f64, 0.0, 0.0])?);
    }
    let wings = Mesh::new(
        [[0.0; 3], [0.1, 0.0, 0.0], [0.05, 0.1, 0.0], [0.05, -0.1, 0.0]],
        [[1, 0, 2], [0, 1, 3]],
    )?;
    let wings = sim.add_cloth(Cloth::from_mesh(wings).fabric(Fabric::PAPER).fixed(0..4))?;
    sim.add(Gravity::earth())?;
    Ok((sim, anchors, wings))
}

/// The stored run turned a wing by 4 rad, and lifted each anchor by 1 mm, in eight steps of 0.01 s.
#[test]
fn plates_and_wound_hinges_of_format_1_are_migrated() -> Result<()> {
    let ((mut sim, anchors, wings), (fresh, ..)) = (sheets()?, sheets()?);
    let stored = Checkpoint::load(fixture("sheets.checkpoint"))?;
    assert_eq!(stored.to_bytes(), fs::read(fixture("sheets.checkpoint")).unwrap());
    sim.restore(&stored)?;
    assert_close(sim.time(), 0.08, 1e-12);
    for anchor in anchors {
        assert_near(
            sim.nodes().position(anchor)? - fresh.nodes().position(anchor)?,
            [0.0, 0.0, 1e-3],
            1e-12,
        );
    }
    assert_close(sim.term(wings.plates())?.save()[0].abs(), 4.0, 1e-9);
    run(&mut sim, 1, 0.01)?;
    assert_refused(net(3, 1.0)?.restore(&stored), &["another scene"]);
    Ok(())
}

/// The stored run turned the paddle by 0.5 rad about z, and lifted it by 0.1 m.
#[test]
fn an_obstacle_that_anchors_carried_in_format_1_is_where_they_left_it() -> Result<()> {
    let mut scene = Scene::load(fixture("paddle.toml"))?;
    let paddle = |scene: &Scene| scene.object("paddle")?.positions(scene.simulation());
    let (rest, (sin, cos)) = (paddle(&scene)?, 0.5_f64.sin_cos());
    scene.restore(&Checkpoint::load(fixture("paddle.checkpoint"))?)?;
    for (now, at) in paddle(&scene)?.into_iter().zip(rest) {
        assert_near(now, [cos * at.x - sin * at.y, sin * at.x + cos * at.y, at.z + 0.1], 1e-12);
    }
    Ok(())
}

/// The stored sheet names no integrator, and falls freely in steps of 0.1 s.
#[test]
fn a_run_that_version_1_began_goes_on_under_backward_euler_with_its_columns() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files_in(&fixture("killed")) {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    for frames in [3, 5] {
        let mut scene = Scene::load_begun(folder.path().join("scene.toml"))?;
        scene.set_frames(frames)?;
        let mut recorder = Recorder::open(&folder, &[], Existing::Resume, &mut scene)?;
        while !scene.is_finished() {
            let report = scene.step()?;
            recorder.record(&scene, &report)?;
        }
        recorder.finish(&scene)?;
        assert_close(
            position(scene.simulation(), 0).z,
            -G * 0.01 * (frames * (frames + 1) / 2) as f64,
            1e-4,
        );
    }
    let steps = fs::read_to_string(folder.path().join("steps.csv")).unwrap();
    assert_eq!(Vec::from_iter(steps.lines().map(|line| line.split(',').count())), [14; 6]);
    Ok(())
}
