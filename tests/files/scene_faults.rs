//! A fault in a scene file is named, with its line.

use tautcloth::Scene;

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
        ("[[pin]]\nobject = 'shet'", &["line 6", "did you mean \"sheet\""]),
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
        ("[contact]\n[time]\nintegrator = 'rk4'", &["line 7", "RK4", "backward Euler"]),
        ("[[obstacle]]\nsphere = { centre = [0, 0, 0], radius = -1 }", &["line 6", "radius"]),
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
fn keys_that_do_nothing_get_a_warning() -> tautcloth::Result<()> {
    let warnings = |more| {
        Scene::parse(&format!("{SHEET}skin.group = 'a'\nvelocity = [1, 0, 0]\n{more}"), "")
            .map(|scene| scene.warnings())
    };
    assert_eq!(warnings("")?, ["line 5: \"skin\" has no effect without [contact] or an obstacle"]);
    assert_eq!(
        warnings("[contact]\n[time]\nintegrator = 'static'")?,
        ["line 6: \"velocity\" has no effect in statics"]
    );
    assert_refused(Scene::find("drap"), &["no file drap", "drape, net"]);
    Ok(())
}
