//! A fault in a scene file is named, with its line.

use tautcloth::{Result, Scene};

use crate::common::*;

/// Its last line is 4.
const SHEET: &str =
    "version = 1\n[[cloth]]\nname = 'sheet'\ngrid = { nodes = [3, 3], size = [1, 1] }\n";

#[test]
fn faults_are_named_with_their_lines() {
    for (more, words) in [
        (
            "fixd = [0]",
            &["line 5", "unknown key \"fixd\"", "did you mean \"fixed\"", "fixd = [0]"][..],
        ),
        ("material = { strech = 1 }", &["line 5", "did you mean \"stretch\""]),
        ("material = 'coton'", &["line 5", "did you mean \"cotton\""]),
        ("[contacts]", &["line 5", "did you mean \"contact\""]),
        ("[cloth.material]\nbending = 1\narea_density = -2", &["line 7", "area_density", "-2"]),
        ("fixed = [\n0,\n9]", &["line 7", "node 9 does not exist"]),
        ("fixed = [-1]", &["line 5", "whole number"]),
        (
            "fixed = { box = [[2, 2, 2], [3, 3, 3]] }",
            &["line 5", "selects no node", "[1.0000, 1.0000, 0.0000]"],
        ),
        ("scale = 0,5", &["line 5", "decimal comma"]),
        ("translate = [0, 0, 0,5]", &["line 5", "list of 3", "decimal comma"]),
        ("scale = nan", &["line 5", "finite"]),
        ("scale = '2'", &["line 5", "number", "string"]),
        ("mesh = 'shirt.obj'", &["line 5", "does not go with \"grid\""]),
        ("springs = {}\nclamped = [0]", &["line 6", "made of springs"]),
        ("[[cloth]]\nname = 'SHEET'", &["line 6", "another object"]),
        ("[[cloth]]\nmesh = 'missing.obj'", &["line 6", "cannot read", "missing.obj"]),
        (
            "[[cloth]]\nmesh = 'panels.obj'\nfixed = { group = 'lefft' }",
            &["line 7", "did you mean \"left\""],
        ),
        ("[[cloth]]\ngrid = { nodes = [1e5, 1e5], size = [1, 1] }", &["line 6", "16777216"]),
        ("[[pin]]\nobject = 'shet'\nstiffness = 1", &["line 6", "did you mean \"sheet\""]),
        ("[[pin]]\nnodes = 0", &["line 5", "needs the key \"stiffness\""]),
        (
            "[[force]]\nforce = [0, 0, 1]\nkeys = [[1, 0], [0, 1]]",
            &["line 7", "after that of the key before"],
        ),
        ("[[seam]]\nfrom.nodes = [0, 1]\nto.nodes = [3, 4, 5]", &["line 5", "2 points", "nearest"]),
        ("[[network]]\nnodes = [[0, 0, 0], [1, 0, 0]]\nmasses = [1]", &["line 7", "list of 2"]),
        (
            "[[network]]\nnodes = [[0, 0, 0], [1, 0, 0]]\nmasses = 1\nsprings = [\n{ nodes = [0, 1], stiffness = 1 },\n{ nodes = [0, 1], stiffness = -1 }]",
            &["line 10", "stiffness"],
        ),
        ("[[wind]]\nnodes = 4", &["line 6", "no whole triangle"]),
        (
            "[[fix]]\nmotion = { slide = [1, 0, 0], keys = [[0, 1]] }\n[[fix]]\nmotion = { turn = [1, 0, 0], keys = [[0, 1]] }",
            &["line 7", "one list"],
        ),
        ("[[slider]]\nrail = [0, 0, 0]", &["line 6", "2 points, and not 1"]),
        ("[time]\ndt = 0", &["line 6", "more than zero"]),
        ("[time]\nframes = 1e9", &["line 6", "ten million"]),
        ("[time]\ntolerance = -1", &["line 6", "tolerance"]),
        ("[contact]\n[time]\nintegrator = 'rk4'", &["line 7", "RK4", "\"backward-euler\""]),
        ("[[obstacle]]\nsphere = { centre = [0, 0, 0], radius = -1 }", &["line 6", "radius"]),
        ("material = { stretch = -3 }", &["line 5", "stretch (N/m) is -3, but"]),
        (
            "scale = 0.5\nskin.thickness = 1\nmaterial = { poisson = 1 }",
            &["line 7", "poisson is 1"],
        ),
        (
            "[[cloth]]\ngrid = { nodes = [3, 3], size = [1, 0,5] }",
            &["line 6", "list of 2", "decimal comma"],
        ),
        ("rotate = [0, 1]", &["line 5", "list of 3"]),
        ("skin = ['a', 'b', 1]", &["line 5", "needs a table"]),
        ("[view]\nsize = [1, 1]", &["line 5", "16"]),
    ] {
        assert_refused(Scene::parse(&format!("{SHEET}{more}"), fixture("")), words);
    }
    assert_refused(Scene::parse("version = 2\nnovelty = 1", ""), &["line 1", "version 2", "newer"]);
}

#[test]
fn other_encodings_great_lengths_and_deep_nesting_are_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, b"version = 1\n# f\xfcr\n").unwrap();
    assert_refused(Scene::load(&file), &["line 2", "UTF-8"]);
    file.as_file().set_len(1 << 30).unwrap();
    assert_refused(Scene::load(&file), &["limit of 33554432 bytes"]);
    for deep in [
        "a = ".to_string() + &"[".repeat(100_000),
        "a = ".to_string() + &"{a=".repeat(100_000),
        "a.".repeat(100_000) + "a = 1",
    ] {
        assert_refused(Scene::parse(&deep, ""), &["recurs"]);
    }
}

#[test]
fn a_key_that_has_no_effect_is_an_error() -> Result<()> {
    let statics = "\n[time]\nintegrator = 'static'";
    for (more, key) in [
        ("warp_along = [0, 1, 0]\nmaterial = 'paper'".into(), "warp_along"),
        ("bending_model = 'plate'\nmaterial.bending = 0".into(), "bending_model"),
        ("[[force]]\nnodes = []\nforce = [0, 0, 1]".into(), "nodes"),
        ("[contact]\nfriction = 0\ncreep = 1e-3".into(), "creep"),
        ("write_as_input = true\nwrite = false".into(), "write_as_input"),
        (format!("velocity = [1, 0, 0]{statics}"), "velocity"),
        (format!("stretch_damping = 0.1{statics}"), "stretch_damping"),
        (format!("[drag]\nrate = 1{statics}"), "rate"),
        (
            format!(
                "[[spring]]\nfrom.nodes = 0\nto = [0, 0, 1]\nstiffness = 1\ndamping = 1{statics}"
            ),
            "damping",
        ),
        (
            format!("[[paper]]\npattern = 'card.fold'\nfold = 0.5\nfold_time = 2{statics}"),
            "fold_time",
        ),
        ("[[body]]\nsphere = 1\nfixed = true\nvelocity = [1, 0, 0]".into(), "velocity"),
    ] {
        assert_refused(
            Scene::parse(&format!("{SHEET}{more}"), fixture("")),
            &[&format!("\"{key}\" has no effect")],
        );
    }
    for (more, key) in [
        ("skin.group = 'a'", "skin"),
        ("[[network]]\nnodes = [[0, 0, 0]]\nmasses = 1\nradius = 0.1", "radius"),
    ] {
        assert_refused(
            Scene::parse(&format!("contact = false\n{SHEET}{more}"), ""),
            &[&format!("\"{key}\" has no effect")],
        );
    }
    assert_refused(Scene::parse("planar = true\nview.angles = [1, 1]", ""), &["line 2", "planar"]);
    assert_refused(
        Scene::parse(&format!("{SHEET}[contact]\npassing = ['sheet', 'shet']"), ""),
        &["line 6", "\"shet\""],
    );
    Scene::parse(&format!("{SHEET}velocity = [0, 0, 0]{statics}"), "")?;

    let begun = tempfile::NamedTempFile::new()?;
    std::fs::write(&begun, format!("contact = false\n{SHEET}skin.group = 'a'"))?;
    assert_refused(Scene::load(&begun), &["line 6", "\"skin\" has no effect"]);
    assert!(Scene::load_begun(&begun)?.warnings()[0].starts_with("line 6: \"skin\" has no effect"));
    Ok(())
}

#[test]
fn an_unknown_name_lists_the_built_in_scenes() {
    assert_refused(Scene::find("drap"), &["no file drap", "drape, net"]);
}

/// The first error of a run, as Rust has it and as the scene explains it.
fn failure(text: &str) -> Result<[String; 2]> {
    let mut scene = Scene::parse(text, "")?;
    let error = (0..scene.frames()).find_map(|_| scene.step().err()).expect("it must fail");
    Ok([error.to_string(), scene.explain(&error)])
}

#[test]
fn a_squeeze_is_told_in_the_words_of_each_interface() -> Result<()> {
    let [rust, scene] = failure(
        "contact.stop_at_pinch = true\n[[cloth]]\ngrid = { nodes = [12, 12], size = [0.4, 0.4] }\nrotate = { axis = [1, 0, 0], degrees = 90 }\n\
         fixed.top = 0.001\n\
         [[obstacle]]\ncapsule = { from = [0.1, 0.1, 0.2], to = [0.3, 0.1, 0.2], radius = 0.04 }\n\
         motion = { slide = [0, -0.08, 0], keys = [[0, 0], [0.5, 1]] }\n\
         [[obstacle]]\ncapsule = { from = [0.2, -0.1, 0.1], to = [0.2, -0.1, 0.3], radius = 0.04 }\n\
         motion = { slide = [0, 0.08, 0], keys = [[0, 0], [0.5, 1]] }",
    )?;
    // The gap of 0.12 m closes at 0.32 m/s.
    assert!(rust.starts_with("at 0.37") && rust.contains("`Contact::passing`"), "{rust}");
    assert!(scene.starts_with("at 0.37") && scene.ends_with("passing under [contact]"), "{scene}");
    Ok(())
}

#[test]
fn a_stiffness_past_double_precision_is_an_error() -> Result<()> {
    for key in ["material.stretch", "material.bending", "springs.stiffness", "stretch_damping"] {
        for power in [40, 160, 300] {
            let [rust, scene] = failure(&format!("{SHEET}fixed = 0\n{key} = 1e{power}"))?;
            assert!(rust.contains("double precision") && rust.contains("`Rod`"), "{rust}");
            assert!(
                scene.contains("double precision")
                    && scene.contains("of \"sheet\"")
                    && !scene.contains('`'),
                "{scene}"
            );
        }
    }
    Ok(())
}
