//! `tautcloth fit`.

use std::fs;

use crate::{Place, assert_close};

const SCENE: &str = "time = { dt = 0.05, frames = 4 }\ncloth = { name = 'leaf', mesh = 'leaf.obj' }\ngravity = [0, 0, -2]";
const LEAF: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

#[test]
fn frames_of_a_mesh_give_a_scene_that_runs_from_another_folder() {
    let place = Place::with(&[("fall.toml", SCENE), ("leaf.obj", LEAF)]);
    for frame in 0..4 {
        let height = -4.0 * (0.05 * f64::from(frame)).powi(2);
        let text = LEAF.replace(" 0\n", &format!(" {height}\n"));
        fs::write(place.path(&format!("seen_{frame}.obj")), text).unwrap();
    }
    fs::create_dir(place.path("fits")).unwrap();
    let words = "fit fall.toml --to seen_*.obj --vary gravity.z=-20:0 --vary cloth.leaf.material.bending=1e-7:1 --out fits/leaf.toml";
    let answer = place.call(words, 0);
    assert_close(&answer["values"]["gravity.z"], -8.0, 0.02);
    assert_eq!(answer["undetermined"], serde_json::json!(["cloth.leaf.material.bending"]));
    assert!(
        ["loss", "residual"]
            .iter()
            .all(|plot| place.path(&format!("fits/leaf-{plot}.svg")).is_file())
    );
    assert_eq!(place.call("run fits/leaf.toml --format obj", 0)["frames"], 4);
    place.fails(words, 2, &["fits/leaf.toml exists", "--overwrite"]);
}

#[test]
fn a_wrong_call_names_its_cause() {
    let place = Place::with(&[
        ("fall.toml", SCENE),
        ("leaf.obj", LEAF),
        ("tracks.csv", "frame,vertex,z\n1,0,-0.01"),
    ]);
    for (parameter, reason) in [
        ("gravity.z", "PATH=LOW:HIGH"),
        ("gravity.z=0:1", "outside its bounds"),
        ("gravity.z=0:-9", "the lower first"),
        ("time.dt=0.01:1", "holds fixed"),
        ("contact.fiction=0:1", "contact.friction"),
    ] {
        place.fails(&format!("fit fall.toml --to tracks.csv --vary {parameter}"), 2, &[reason]);
    }
    assert!(!place.path("fall-fitted.toml").exists());
}
