//! What each command answers, and its exit status.

use std::fs;

use serde_json::json;
use tautcloth::{Example, Mesh};

use crate::files::*;
use crate::{Place, assert_close};

const FALL: &str = "[time]\ndt = 0.1\nframes = 2\n[[cloth]]\nname = 'sheet'\ngrid = { nodes = [3, 3], size = [1, 1] }\n";

#[test]
fn run_writes_each_frame_and_guards_it() {
    let place = Place::with(&[("fall.toml", FALL)]);
    let answer = place.call("run fall.toml --out shot --format obj --threads 1", 0);
    assert_eq!([&answer["frames"], &answer["converged"]], [&json!(2), &json!(true)]);
    let rows = fs::read_to_string(place.path("shot/steps.csv")).unwrap();
    let counts =
        rows.lines().skip(1).map(|row| row.split(',').nth(4).unwrap().parse::<u64>().unwrap());
    assert_eq!(answer["factorisations"], counts.sum::<u64>());
    let corner = Mesh::load(place.path("shot/sheet_0002.obj")).unwrap().positions()[8];
    assert_close(&corner.z.into(), -0.5 * 9.81 * 0.2 * 0.2, 1e-9);

    place.fails("run fall.toml --out shot", 2, &["another run", "--overwrite"]);
    assert_eq!(place.call("run fall.toml --out shot --resume --frames 3", 0)["frames"], 3);
    fs::write(place.path("shot/shot.checkpoint"), "TAUTCKPT").unwrap();
    place.fails("run fall.toml --out shot --resume", 2, &["damaged"]);
    let picture = place.call("run fall.toml --out shot --overwrite", 0)["picture"].clone();
    assert_eq!(place.path(picture.as_str().unwrap()), place.path("shot/shot.gif"));
    assert!(place.path("shot/shot.gif").exists() && !place.path("shot/sheet_0003.obj").exists());
}

#[test]
fn wrong_input_is_2_and_a_failed_computation_is_1() {
    let place = Place::with(&[
        ("typo.toml", &FALL.replace("frames", "frame")),
        ("loose.toml", &FALL.replace("frames = 2", "integrator = 'static'")),
        (
            "crossed.toml",
            &format!("{FALL}[[obstacle]]\nplane = {{ point = [0.2, 0, 0], normal = [1, 0, 1] }}"),
        ),
    ]);
    place.fails("run typo.toml", 2, &["typo.toml, line 3", "\"frames\""]);
    place.fails("check loose.toml --matrix loose.toml", 2, &["would replace"]);
    place.fails("run missing.toml", 2, &["missing.toml"]);
    place.fails("run shirt.obj", 2, &["new --from"]);
    place.fails("run --format abc", 2, &["abc", "usd"]);
    place.fails("run --threads 0", 2, &["from 1"]);
    place.fails("run crossed.toml", 2, &["overlapping pairs", "push_apart", "overlaps.obj"]);
    assert!(Mesh::load(place.path("out/crossed/overlaps.obj")).unwrap().faces().len() > 0);
    place.fails("run crossed.toml", 2, &["overlaps.obj shows where"]);
    fs::write(place.path("out/crossed/overlaps.obj"), "mine").unwrap();
    place.fails("run crossed.toml", 2, &["overlapping pairs", "\"overlaps.obj\" is in the way"]);
    let answer = place.call("run loose.toml", 1);
    assert_eq!([&answer["frames"], &answer["converged"]], [&json!(0), &json!(false)]);
}

#[test]
fn new_writes_scenes_that_pass_the_check_and_replaces_nothing() {
    let place = Place::with(&[]);
    for name in Example::ALL.iter().map(Example::name) {
        place.call(&format!("new scenes/{name}.toml --example {name}"), 0);
        assert_eq!(place.call(&format!("check scenes/{name}.toml"), 0)["passed"], true);
    }
    place.fails("new scenes/drape.toml", 2, &["exists"]);
    assert_eq!(place.call("run --frames 1", 0)["frames"], 1);
    for (file, copy) in [("panels.obj", "it's\"{}.OBJ"), ("card.fold", "card.fold")] {
        fs::copy(fixture(file), place.path(copy)).unwrap();
        place.call(&format!("new mine/{file}.toml --from {copy}"), 0);
        assert_eq!(place.call(&format!("run mine/{file}.toml --frames 2"), 0)["converged"], true);
    }
}

#[test]
fn new_lays_a_flat_sheet_down_whichever_way_it_faces() {
    for corners in ["v 0 1 0\nv 0 0 1", "v 1 0 0\nv 0 0 1", "v 1 0 0\nv 0 1 0"] {
        let place = Place::with(&[("sheet.obj", &format!("v 0 0 0\n{corners}\nf 1 2 3\n"))]);
        place.call("new sheet.toml --from sheet.obj", 0);
        let scene = tautcloth::Scene::load(place.path("sheet.toml")).unwrap();
        let heights = scene.simulation().nodes().positions().iter().map(|at| at.z.abs());
        assert!(heights.fold(0.0, f64::max) < 1e-12, "{corners}");
    }
}

#[test]
fn inspect_describes_a_file_before_repair() {
    let place = Place::with(
        &["panels.obj", "card.fold"]
            .map(|name| (name, &*fs::read_to_string(fixture(name)).unwrap().leak())),
    );
    let (mesh, pattern) = (place.call("inspect panels.obj", 0), place.call("inspect card.fold", 0));
    assert_eq!(
        ["vertices", "triangles", "area"].map(|key| mesh[key].as_f64().unwrap()),
        [12.0, 5.0, 250.0]
    );
    assert_eq!(
        ["triangles", "mountains", "valleys"].map(|key| pattern[key].as_u64().unwrap()),
        [6, 1, 1]
    );
}

#[test]
fn solve_gives_the_determinant_and_the_solution() {
    let matrix = "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 1 -1\n2 2 2\n";
    let place = Place::with(&[
        ("a.mtx", matrix),
        ("singular.mtx", &matrix.replace("-1", "2")),
        ("b.mtx", "%%MatrixMarket matrix array real general\n2 1\n0\n3\n"),
    ]);
    let answer = place.call("solve a.mtx --rhs b.mtx --out x.mtx", 0);
    assert_close(&answer["log_determinant"], 3_f64.ln(), 1e-14);
    assert_close(&answer["residual"], 0.0, 1e-15);
    assert_close(
        &tautcloth::sparse::load_vector(place.path("x.mtx")).unwrap()[1].into(),
        2.0,
        1e-14,
    );
    place.fails("solve a.mtx --rhs a.mtx", 2, &["one column"]);
    place.fails("solve a.mtx --out a.mtx", 2, &["would replace"]);
    place.fails("solve singular.mtx", 1, &["positive definite"]);
}

#[test]
#[cfg(unix)]
fn the_scripts_of_each_release_still_run() {
    let program = std::path::Path::new(env!("CARGO_BIN_EXE_tautcloth"));
    let path =
        format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    for script in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released")).unwrap() {
        let (place, mut shell) = (Place::with(&[]), std::process::Command::new("sh"));
        let output = shell
            .arg(script.unwrap().path())
            .current_dir(place.path(""))
            .env("PATH", &path)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
