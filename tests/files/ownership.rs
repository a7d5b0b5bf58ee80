//! A run changes only what a run is on record as having written, and only once its scene can start.

use std::fs;
use std::path::Path;

use tautcloth::{Existing, Format, Mesh, Recorder, Result, Scene};

use crate::common::*;
use crate::recording::{falling, record};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const OBJ: &[Format] = &[Format::Obj];

/// Has a run refused with these `words`, and finds the folder as it was.
#[track_caller]
fn assert_left_alone(path: &Path, existing: Existing, scene: Scene, words: &[&str]) {
    let before = files_in(path);
    assert_refused(record(path, &[], existing, scene), words);
    assert!(files_in(path) == before);
}

#[test]
fn a_longer_resume_spares_an_input_and_any_other_file() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    fs::write(path.join("c_0050.obj"), TRIANGLE).unwrap();
    let scene = |frames| {
        let text = format!("time.frames = {frames}\n[[cloth]]\nname = 'c'\nmesh = 'c_0050.obj'");
        Scene::parse(&text, path)
    };
    record(path, OBJ, Existing::Refuse, scene(3)?)?;
    assert_left_alone(path, Existing::Resume, scene(60)?, &["the scene reads \"c_0050.obj\""]);
    fs::copy(path.join("c_0003.obj"), path.join("c_0004.obj")).unwrap();
    assert_left_alone(path, Existing::Resume, scene(4)?, &["\"c_0004.obj\" is in the way"]);
    Ok(())
}

#[test]
fn overwriting_spares_a_sequence_that_no_run_wrote() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let (path, frame) = (folder.path(), |frame| folder.path().join(format!("c_{frame:04}.obj")));
    (1..=100).for_each(|number| fs::write(frame(number), TRIANGLE).unwrap());
    assert_refused(
        record(path, OBJ, Existing::Overwrite, falling("c", 3)?),
        &["\"c_0001.obj\" and 2 more"],
    );
    (1..=3).for_each(|number| fs::remove_file(frame(number)).unwrap());
    for _ in 0..2 {
        record(path, OBJ, Existing::Overwrite, falling("c", 3)?)?;
    }
    assert!((4..=100).all(|number| fs::read_to_string(frame(number)).unwrap() == TRIANGLE));
    Ok(())
}

#[test]
fn a_result_that_was_edited_is_the_users() -> Result<()> {
    for name in ["c_0002.obj", "c.pc2", "c.mdd", "steps.csv", "c.points.usda", "shot.gif"] {
        let folder = tempfile::tempdir().unwrap();
        let (path, file) = (folder.path(), folder.path().join(name));
        record(path, Format::ALL, Existing::Refuse, falling("c", 2)?)?;
        let mut bytes = fs::read(&file).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(&file, &bytes).unwrap();
        assert_refused(record(path, Format::ALL, Existing::Overwrite, falling("c", 2)?), &[name]);
        // Earlier frames are not in the way of a resume.
        assert_eq!(
            record(path, &[], Existing::Resume, falling("c", 3)?).is_ok(),
            name == "c_0002.obj"
        );
        assert_eq!(fs::read(&file).unwrap(), bytes);
    }
    Ok(())
}

#[test]
fn without_its_ledger_or_its_reports_a_run_resumes_and_its_frames_are_the_users() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    record(path, &[Format::Obj, Format::Pc2], Existing::Refuse, falling("c", 2)?)?;
    ["shot.files", "steps.csv"].iter().for_each(|name| fs::remove_file(path.join(name)).unwrap());
    assert_left_alone(path, Existing::Overwrite, falling("c", 2)?, &["in the way"]);
    record(path, &[], Existing::Resume, falling("c", 3)?)?;
    let steps = fs::read_to_string(path.join("steps.csv")).unwrap();
    assert_eq!(
        Vec::from_iter(steps.lines().map(|row| row.split(',').next().unwrap())),
        ["frame", "3"]
    );
    assert_left_alone(path, Existing::Overwrite, falling("c", 2)?, &["\"c_0000.obj\" and 2 more"]);
    Ok(())
}

#[test]
fn a_file_that_arrives_during_a_run_is_spared() -> Result<()> {
    for name in ["c_0001.obj", "c.pc2", "shot.usda"] {
        let (folder, mut scene) = (tempfile::tempdir().unwrap(), falling("c", 2)?);
        let mut recorder = Recorder::open(&folder, Format::ALL, Existing::Refuse, &mut scene)?;
        fs::write(folder.path().join(name), "mine").unwrap();
        let report = scene.step()?;
        assert_refused(recorder.record(&scene, &report), &[name, "in the way"]);
        drop(recorder.finish(&scene));
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), b"mine");
    }
    Ok(())
}

#[test]
fn a_scene_that_cannot_start_removes_nothing() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    record(folder.path(), OBJ, Existing::Refuse, falling("c", 3)?)?;
    for (more, word) in [
        ("[[obstacle]]\nsphere = { centre = [0.5, 0.5, 0], radius = 0.2 }", "overlapping"),
        ("[time]\nintegrator = 'verlet'\n[[rod]]\nfrom.nodes = 0\nto = [0, 0, 1]", "is rigid"),
        ("stretch_damping = 1e308", "not finite"),
    ] {
        let text =
            format!("[[cloth]]\nname = 'c'\ngrid = {{ nodes = [3, 3], size = [1, 1] }}\n{more}");
        assert_left_alone(folder.path(), Existing::Overwrite, Scene::parse(&text, "")?, &[word]);
    }
    Ok(())
}

#[test]
fn checking_the_start_changes_no_bit() -> Result<()> {
    let (folder, load) = (tempfile::tempdir().unwrap(), || Scene::load(fixture("scene.toml")));
    let (mut plain, mut checked) = (load()?, load()?);
    Recorder::open(&folder, OBJ, Existing::Refuse, &mut checked)?;
    let (first, second) = (plain.step()?, checked.step()?);
    assert_eq!((plain.checkpoint(), first.analyses), (checked.checkpoint(), second.analyses));
    Ok(())
}

#[test]
fn a_checkpoint_is_saved_through_no_file_of_the_users() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.partial"), "mine").unwrap();
    falling("c", 1)?.checkpoint().save(folder.path().join("a"))?;
    assert_eq!(Vec::from_iter(files_in(folder.path()).into_keys()), ["a", "a.partial"]);
    Ok(())
}

#[test]
fn a_folder_of_the_first_release_resumes_after_a_kill_and_can_be_overwritten() -> Result<()> {
    for existing in [Existing::Resume, Existing::Overwrite] {
        let folder = tempfile::tempdir().unwrap();
        let (path, file) = (folder.path(), |name: &str| folder.path().join(name));
        files_in(&fixture("killed"))
            .iter()
            .for_each(|(name, bytes)| fs::write(file(name), bytes).unwrap());
        let scene = || Scene::load_begun(file("scene.toml"));
        fs::copy(file("c_0003.obj"), file("c_0004.obj")).unwrap();
        assert_refused(record(path, &[], existing, scene()?), &["\"c_0004.obj\" is in the way"]);
        fs::rename(file("c_0004.obj"), file("shot.gif")).unwrap();
        assert_refused(record(path, &[], existing, scene()?), &["\"shot.gif\" is in the way"]);
        fs::remove_file(file("shot.gif")).unwrap();

        record(path, &[], existing, scene()?)?;
        // The stored run goes on by backward Euler, which falls 1 + 2 + 3 + 4 + 5 times g dt². A new one falls g t² / 2.
        let fall = if existing == Existing::Resume { 15.0 } else { 12.5 };
        assert_close(Mesh::load(file("c_0005.obj"))?.positions()[3].z, -fall * G * 0.01, 1e-9);
        let cache = fs::metadata(file("c.pc2")).map(|it| it.len()).ok();
        assert_eq!(cache, (existing == Existing::Resume).then_some(32 + 6 * 4 * 12));
        assert!(!file("c.normals.usda").exists() && file("shot.gif").exists());
    }
    Ok(())
}
