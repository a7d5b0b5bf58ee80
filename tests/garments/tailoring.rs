//! Rest shapes, grain, materials by group, and paint.

use std::fmt::Write;

use tautcloth::Result;

use crate::common::*;
use crate::{Folder, mesh};

/// A folder with a strip of 0.4 by 0.1 m in `flat.obj`, and in `worn.obj` stretched to 0.5 m. Its halves are the groups `left` and
/// `right`, and its texture coordinates are the flat shape. All of it is a half red.
fn strips() -> Folder {
    let folder = Folder::new();
    for (name, stretch) in [("flat.obj", 1.0), ("worn.obj", 1.25)] {
        let mut text = String::new();
        for [x, y] in (0..10).map(|at| [at / 2, at % 2].map(|it| 0.1 * f64::from(it))) {
            writeln!(text, "v {} {y} 0 0.5 0 0\nvt {x} {y}", stretch * x).unwrap();
        }
        for (cell, group) in ["left", "left", "right", "right"].iter().enumerate() {
            let corners = [1, 3, 4, 2].map(|at| format!("{0}/{0}", 2 * cell + at));
            writeln!(text, "g {group}\nf {}", corners.join(" ")).unwrap();
        }
        folder.write(name, text);
    }
    folder
}

#[test]
fn a_worn_mesh_relaxes_to_its_rest_shape() -> Result<()> {
    let cases = [
        ("", [0.5, 0.1]),
        ("rest = \"uv\"", [0.4, 0.1]),
        ("rest = \"flat.obj\"", [0.4, 0.1]),
        ("rest = \"uv\"\nshrink = 0.9", [0.36, 0.09]),
        ("paint = { weight = \"red\", shrink = 0.81 }", [0.45, 0.09]),
    ];
    for (keys, [x, y]) in cases {
        let scene = strips().scene(&format!("[[cloth]]\nmesh = \"worn.obj\"\n{keys}"))?;
        let worn = mesh(&scene, "cloth")?;
        let distance = |a: usize, b: usize| (worn.positions()[a] - worn.positions()[b]).norm();
        assert_close(distance(0, 8), x, 2e-3);
        // Cloth hardly pushes, so it may still be slack across the way that it was stretched.
        assert!((0.9 * y..1.01 * y).contains(&distance(0, 1)));
    }
    let scene = strips().scene("[[cloth]]\nmesh = \"flat.obj\"\nrest = \"uv\"\nuv_scale = 4");
    assert_refused(scene, &["uv_scale = 1.0000"]);
    Ok(())
}

#[test]
fn a_strip_stretches_as_its_parts_do_in_series() -> Result<()> {
    let cases = [
        ("", [1e3, 1e3]),
        ("grain = 90", [4e3, 4e3]),
        ("materials = { part = \"ri*\", material = { stretch = 500, poisson = 0 } }", [1e3, 500.0]),
        ("paint = { weight = \"red\", stretch = 9 }", [3e3, 3e3]),
    ];
    for (keys, [left, right]) in cases {
        let scene = strips().play(&format!(
            "gravity = [0, 0, 0]\ntime.integrator = \"static\"\n[[cloth]]\nmesh = \"flat.obj\"\nfixed = [0, 1]\n{keys}
            material.stretch = {{ warp = 1e3, weft = 4e3, shear = 100, coupling = 0 }}
            [[force]]\nnodes = [8, 9]\ntotal = [0.01, 0, 0]"
        ))?;
        let expected = 0.1 * (0.2 / left + 0.2 / right);
        assert_close(position(scene.simulation(), 8).x - 0.4, expected, 0.01 * expected);
    }
    Ok(())
}
