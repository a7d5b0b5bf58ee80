//! Fitting a scene to what was seen, and reading that.

use std::fmt::Write;
use std::fs;

use tautcloth::{Fit, Observations, Result, Scene, SceneFile, Vec3};

use crate::common::*;

/// A bob on a damped spring, beside a pin that nothing moves.
const BOB: &str = "contact = false
gravity = [0, 0, 0]
time = { dt = 0.02, integrator = 'tr-bdf2', substeps = 2 }
network = { name = 'bob', nodes = [[0.1, 0, 0], [0, 1, 0]], masses = 1 }
pin = [{ nodes = 0, stiffness = 20, target = [0, 0, 0] }, { nodes = 1, stiffness = 5 }]
drag.rate = 0.2";

/// Its place at a `time` with a stiffness of 30 N/m and a rate of drag of 1 /s.
fn bob_at(time: f64) -> Vec3 {
    let frequency = 29.75_f64.sqrt();
    let (sin, cos) = (frequency * time).sin_cos();
    0.1 * (-0.5 * time).exp() * (cos + 0.5 / frequency * sin) * Vec3::x()
}

#[test]
fn a_fit_finds_the_constants_of_a_closed_form_and_says_what_is_undetermined() -> Result<()> {
    let (file, mut seen) = (SceneFile::parse(BOB, ".")?, Observations::default());
    for time in (1..30).map(|tick| 0.033 * f64::from(tick)) {
        seen.add(&file.scene()?, "bob", 0, time, bob_at(time))?;
    }
    let fit = Fit::new(file, seen).vary("pin.0.stiffness", 1.0, 1e3).vary("drag.rate", 0.0, 5.0);
    let fitted = fit.vary("pin.1.stiffness", 1.0, 1e3).run()?;
    assert!(fitted.converged && fitted.residual < 1e-4, "{fitted:?}");
    assert_close(fitted.parameters[0].value, 30.0, 0.1);
    assert_close(fitted.file.scene()?.simulation().parameter("drag.rate")?, 1.0, 0.02);
    assert_eq!(
        Vec::from_iter(fitted.parameters.iter().map(|it| it.is_determined)),
        [true, true, false]
    );
    Ok(())
}

fn read(scene: &Scene, bytes: impl AsRef<[u8]>) -> Result<Observations> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("tracks.csv"), bytes)?;
    Observations::load(folder.path().join("tracks.csv"), scene, None)
}

#[test]
fn tracks_as_people_save_them_are_those_of_a_clean_file() -> Result<()> {
    let (scene, mut clean) = (Scene::parse(BOB, ".")?, String::from("time,vertex,x,y,z\n"));
    (1..4).for_each(|tick| writeln!(clean, "0.{tick},0,0.0{tick},,1e-3").unwrap());
    let expected = format!("{:?}", read(&scene, &clean)?);
    assert_eq!(read(&scene, &clean)?.coordinates(), 6);
    let wide = Vec::from_iter(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(format!("{:?}", read(&scene, wide)?), expected);
    for text in [
        format!("\u{feff}{}\r\n,,,,\r\n", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t").to_uppercase(),
        clean.replace(",,", ", NaN ,").replace(",0,", ",\"0.0\","),
        format!("sep=;\nMarker tracks, take 2\n\n{}", clean.replace(',', ";")),
        format!("# seen from above; in m\n{clean}0.4,0,,,\n"),
    ] {
        assert_eq!(format!("{:?}", read(&scene, &text)?), expected, "{text:?}");
    }
    Ok(())
}

#[test]
fn wrong_tracks_are_refused_with_their_line() -> Result<()> {
    let scene = Scene::parse("cloth.grid = { nodes = [3, 3], size = [1, 1] }", ".")?;
    for (text, words) in [
        ("", "line 1: the file is empty"),
        ("a,b\n", "line 1: the header needs"),
        ("frame,vertex,x\n1,0,0\n1,9,0", "line 3: \"cloth\" has no vertex 9"),
        ("frame,vertex,x\n1,0,0,5", "line 2: the row has more cells"),
        ("frame,vertex,x\n1,0,1 mm", "line 2: \"1 mm\" is not a finite number"),
        ("frame,vertex,x\n-1,0,0", "line 2: it is seen in frame -1"),
        ("frame,object,vertex,x\n1,shirt,0,0", "line 2: no object is named \"shirt\""),
        (
            "frame,marker,x,y,z\n1,tip,0,0,0",
            "line 2: marker \"tip\" has no whole position at the start",
        ),
        ("frame,marker,x,y,z\n0,tip,1000,1000,0", "give positions in m"),
    ] {
        let message = read(&scene, text).unwrap_err().to_string();
        assert!(message.contains(words), "{message:?} lacks {words:?}");
    }
    Ok(())
}

#[test]
fn a_marker_follows_the_place_where_it_starts() -> Result<()> {
    let file =
        SceneFile::parse("time.dt = 0.1\ncloth.grid = { nodes = [3, 3], size = [1, 1] }", ".")?;
    let seen = read(
        &file.scene()?,
        "t,marker,x,y,z\n0.2,a,0.3,0.1,-0.1\n0,a,0.3,0.1,0\n0.4,a,0.3,0.1,-0.4",
    )?;
    let fitted = Fit::new(file, seen).vary("gravity.z", -20.0, 0.0).run()?;
    assert!(fitted.residual < 1e-3, "{fitted:?}");
    assert_close(fitted.parameters[0].value, -5.0, 0.02);
    Ok(())
}
