//! Files that other people's tools wrote, in the folder named by `TAUTCLOTH_DATA`, against its `facts.json`.

use std::fs;

use serde_json::Value;

use crate::files::data;
use crate::{Place, assert_close};

fn with_file(name: &str) -> (Place, &str) {
    let (place, copy) = (Place::with(&[]), &name[name.find('/').unwrap() + 1..]);
    fs::copy(data(name), place.path(copy)).unwrap();
    (place, copy)
}

#[test]
#[ignore = "needs TAUTCLOTH_DATA"]
fn every_file_has_its_facts() {
    let facts: Value = serde_json::from_slice(&fs::read(data("facts.json")).unwrap()).unwrap();
    for (name, facts) in facts
        .as_object()
        .unwrap()
        .iter()
        .filter(|(name, _)| name.contains('/') && !name.starts_with("ccd"))
    {
        let (place, file) = with_file(name);
        if name.starts_with("mtx") {
            let answer = place.call(&format!("solve {file}"), 0);
            assert_eq!(answer["n"], facts["n"]);
            assert_close(
                &answer["log_determinant"],
                facts["log_determinant"].as_f64().unwrap(),
                1e-6,
            );
            assert_close(&answer["residual"], 0.0, 1e-13);
            continue;
        }
        let answer = place.call(&format!("inspect {file}"), 0);
        assert_eq!(answer["vertices"], facts["vertices"], "{name}");
        if let Some(sizes) = facts["faces_by_size"].as_object() {
            let triangles = sizes
                .iter()
                .map(|(size, count)| (size.parse::<u64>().unwrap() - 2) * count.as_u64().unwrap());
            assert_eq!(answer["triangles"], triangles.sum::<u64>(), "{name}");
            for (ours, theirs) in [("mountains", "M"), ("valleys", "V")] {
                assert_eq!(
                    answer[ours],
                    facts["edges_by_assignment"][theirs].as_u64().unwrap_or(0),
                    "{name}"
                );
            }
            continue;
        }
        assert_eq!(
            [&answer["triangles"], &answer["pieces"]],
            [&facts["triangles"], &facts["components"]],
            "{name}"
        );
        // The facts add up fans, which cover 40 twice in the wall's concave faces, and differ a little on bent quads.
        let area = facts["area"].as_f64().unwrap() - if name.contains("wall") { 40.0 } else { 0.0 };
        assert_close(
            &answer["area"],
            area,
            if facts["polygons_where_fan_flips"] == 0 { 1e-5 } else { 3e-3 } * area,
        );
    }
}

/// With the scene that `new` writes, which drops it on the floor.
#[test]
#[ignore = "needs TAUTCLOTH_DATA"]
fn every_shape_but_the_dress_simulates() {
    for folder in ["obj", "ply", "stl", "fold"] {
        for entry in fs::read_dir(data(folder)).unwrap() {
            let name = format!("{folder}/{}", entry.as_ref().unwrap().file_name().display());
            if !name.contains("dress") {
                let (place, file) = with_file(&name);
                place.call(&format!("new --from {file}"), 0);
                assert_eq!(
                    place.call("run scene.toml --frames 3 --format pc2", 0)["converged"],
                    true,
                    "{name}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs TAUTCLOTH_DATA"]
fn the_dress_simulates_on_its_wearer() {
    let (place, file) = with_file("obj/dress_on_body.obj");
    let scene = format!(
        "time = {{ dt = 0.002, frames = 1 }}\ncontact = {{ push_apart = 3e-3, ignore_overlaps = true }}\n\
         [[cloth]]\nmesh = '{file}'\nup = 'y'\npart = {{ faces = [0, 29455] }}\nweld = 3e-3\n\
         [[obstacle]]\nmesh = '{file}'\nup = 'y'\npart = {{ faces = [29456, 54927] }}"
    );
    fs::write(place.path("dress.toml"), scene).unwrap();
    assert_eq!(place.call("run dress.toml --format pc2", 0)["converged"], true);
}
