//! What a recorder does with its folder. `.ci/readback` has the formats' own tools read the files.

use std::fs;
use std::path::Path;

use tautcloth::{Body, Existing, Format, Mesh, Obstacle, Recorder, Result, Scene};

use crate::common::*;

pub fn falling(name: &str, frames: usize) -> Result<Scene> {
    let sheet = format!("[[cloth]]\nname = '{name}'\ngrid = {{ nodes = [3, 2], size = [1, 1] }}");
    Scene::parse(
        &format!("time = {{ dt = 0.1, frames = {frames} }}\nview.size = [32, 32]\n{sheet}"),
        "",
    )
}

pub fn record(
    folder: &Path,
    formats: &[Format],
    existing: Existing,
    mut scene: Scene,
) -> Result<Scene> {
    let mut recorder = Recorder::open(folder, formats, existing, &mut scene)?;
    while !scene.is_finished() {
        let report = scene.step()?;
        recorder.record(&scene, &report)?;
    }
    recorder.finish(&scene).map(|()| scene)
}

fn names(folder: &Path) -> Vec<String> {
    files_in(folder).into_keys().collect()
}

#[test]
fn caches_have_their_layouts_and_the_positions_of_free_fall() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    record(folder.path(), &[Format::Pc2, Format::Mdd], Existing::Refuse, falling("a", 2)?)?;
    let files = files_in(folder.path());
    let (pc2, mdd) = (files["a.pc2"].as_chunks::<4>().0, files["a.mdd"].as_chunks::<4>().0);
    assert!(files["a.pc2"].starts_with(b"POINTCACHE2\0") && files.contains_key("a_0000.obj"));
    assert_eq!([3, 4, 7].map(|at| u32::from_le_bytes(pc2[at])), [1, 6, 3]);
    assert_eq!(
        (
            [0, 1].map(|at| u32::from_be_bytes(mdd[at])),
            [2, 3, 4].map(|at| f32::from_be_bytes(mdd[at]))
        ),
        ([3, 6], [0.0, 0.1, 0.2])
    );
    assert_eq!([pc2.len() - 8, mdd.len() - 5], [3 * 6 * 3; 2]);
    for last in [f32::from_le_bytes(pc2[pc2.len() - 1]), f32::from_be_bytes(mdd[mdd.len() - 1])] {
        assert_close(last.into(), -0.5 * G * 0.2 * 0.2, 1e-6);
    }
    Ok(())
}

#[test]
fn a_run_that_is_dropped_stopped_or_extended_ends_with_the_same_bytes() -> Result<()> {
    let [whole, pieces] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    record(whole.path(), Format::ALL, Existing::Refuse, falling("a", 9)?)?;
    record(pieces.path(), Format::ALL, Existing::Resume, falling("a", 2)?)?;
    for (steps, finishes) in [(3, false), (1, true)] {
        let mut scene = falling("a", 20)?;
        let mut recorder = Recorder::open(&pieces, &[], Existing::Resume, &mut scene)?;
        (0..steps)
            .try_for_each(|_| scene.step().and_then(|report| recorder.record(&scene, &report)))?;
        if finishes {
            recorder.finish(&scene)?;
        }
    }
    record(pieces.path(), Format::ALL, Existing::Resume, falling("a", 9)?)?;
    assert_same_run(whole.path(), pieces.path());
    Ok(())
}

#[test]
fn another_run_is_replaced_only_on_request_and_other_files_never() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let (path, obj) = (folder.path(), &[Format::Obj]);
    let mine = ["a.mdd", "a.obj", "a_2024.obj"];
    mine.iter().for_each(|name| fs::write(path.join(name), "mine").unwrap());
    record(path, obj, Existing::Refuse, falling("a", 3)?)?;
    let before = files_in(path);
    assert_refused(record(path, obj, Existing::Refuse, falling("b", 1)?), &["another run"]);
    assert_refused(record(path, obj, Existing::Resume, falling("b", 1)?), &["another scene"]);
    assert_refused(
        record(path, &[Format::Usd], Existing::Resume, falling("a", 4)?),
        &["formats obj,csv"],
    );
    let reader = Scene::parse("[[cloth]]\nname = 'a'\nmesh = 'a_0003.obj'", path)?;
    assert_refused(record(path, obj, Existing::Overwrite, reader), &["reads \"a_0003.obj\""]);
    assert_eq!(files_in(path), before);

    let held = Recorder::open(path, obj, Existing::Overwrite, &mut falling("b", 1)?)?;
    assert_refused(
        record(path, obj, Existing::Overwrite, falling("b", 1)?),
        &["another run is writing"],
    );
    assert_eq!(
        names(path),
        [
            &mine[..],
            &[
                "b_0000.obj",
                "shot.checkpoint",
                "shot.files",
                "shot.lock",
                "steps.csv",
                "timings.csv"
            ]
        ]
        .concat()
    );
    drop(held);
    fs::remove_file(path.join("shot.checkpoint")).unwrap();
    assert_refused(record(path, obj, Existing::Resume, falling("b", 1)?), &["no shot.checkpoint"]);
    Ok(())
}

#[test]
fn a_cache_that_has_lost_frames_is_not_resumed() -> Result<()> {
    for (format, name) in [(Format::Pc2, "a.pc2"), (Format::Mdd, "a.mdd")] {
        let folder = tempfile::tempdir().unwrap();
        record(folder.path(), &[format], Existing::Refuse, falling("a", 3)?)?;
        fs::File::options()
            .write(true)
            .open(folder.path().join(name))
            .unwrap()
            .set_len(100)
            .unwrap();
        assert_refused(
            record(folder.path(), &[], Existing::Resume, falling("a", 4)?),
            &[name, "lost frames"],
        );
    }
    Ok(())
}

#[test]
fn frames_that_were_taken_away_are_missed_at_a_resume() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    record(folder.path(), &[Format::Obj, Format::Vtu], Existing::Refuse, falling("a", 3)?)?;
    let warnings = || {
        Recorder::open(&folder, &[], Existing::Resume, &mut falling("a", 4)?)
            .map(|it| it.warnings().to_vec())
    };
    assert!(warnings()?.is_empty());
    fs::remove_file(folder.path().join("a_0002.obj")).unwrap();
    assert!(warnings()?[0].ends_with("again: 1"));
    Ok(())
}

#[test]
fn a_name_cannot_leave_the_folder() -> Result<()> {
    for (name, stem) in [
        ("../up", "_._up"),
        ("/tmp/x", "_tmp_x"),
        ("a\\b\"<&@", "a_b____"),
        ("Größe 布", "Größe 布"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        record(&folder.path().join("out"), &[Format::Obj], Existing::Refuse, falling(name, 0)?)?;
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        assert!(names(&folder.path().join("out")).contains(&format!("{stem}_0000.obj")), "{name}");
    }
    Ok(())
}

#[test]
fn gltf_warns_of_a_long_clip() -> Result<()> {
    let warnings = |frames| -> Result<Vec<String>> {
        let folder = tempfile::tempdir().unwrap();
        Ok(Recorder::open(&folder, &[Format::Glb], Existing::Refuse, &mut falling("a", frames)?)?
            .warnings()
            .to_vec())
    };
    assert!(warnings(256)?.is_empty() && warnings(257)?[0].contains("257 morph targets"));
    assert_refused(warnings(20_000), &["too many for glTF"]);
    Ok(())
}

#[test]
fn a_simulation_that_was_built_in_code_is_recorded_too() -> Result<()> {
    let (folder, mut sim) =
        (tempfile::tempdir().unwrap(), chain([1.0, 0.0, 0.0], &[(1.0, 100.0); 2])?);
    sim.add_cloth(sheet(2, 1e3).translate([0.0, 2.0, 0.0]))?;
    sim.add_cloth(sheet(3, 1e3).translate([0.0, 4.0, 0.0]))?;
    sim.add_body(Body::cuboid([0.5; 3]).translate([0.0, 7.0, 0.0]))?;
    sim.add_obstacle(Obstacle::floor(-5.0))?;
    let scene =
        record(folder.path(), &[Format::Obj], Existing::Refuse, Scene::new(sim, FRAME, 1)?)?;
    let frame = |name: &str| Mesh::load(folder.path().join(format!("{name}_0001.obj")));
    assert_eq!(frame("nodes")?.threads(), [[0, 1], [1, 2]]);
    assert_eq!(frame("cloth_2")?.positions(), &scene.simulation().nodes().positions()[7..16]);
    assert!(frame("body")?.faces().len() == 6 && frame("floor").is_err());
    Ok(())
}
