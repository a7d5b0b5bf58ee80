//! Dirty meshes are mended for the solver, and come out as they went in.

use std::f64::consts::PI;

use tautcloth::{Mesh, Result, Scene};

use crate::common::*;

#[test]
fn each_fault_is_counted_once() -> Result<()> {
    let mesh = Mesh::parse_obj(
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\nv 1 1 0\nv 9 9 9\nv 0.5 0.5 1\n\
         v 0 0 5\nv 2 0 5\nv 0.5 0.5 5\nv 0 2 5\nv -1 0 0\n\
         f 1 2 3\nf 1 3 4\nf 3 2 1\nf 1 2 5\nf 2 6 5\nf 1 3 8\nf 10 11 12 9\nf 1 4 13\nstitch 1 2\n",
    )?;
    let repaired = mesh.repaired(Some(0.0))?;
    assert_eq!(
        repaired.repairs.to_string(),
        "vertices welded: 1, loose vertices kept without mass: 1, doubled faces left out: 1, faces with no area left \
         out: 1, faces turned over: 1, concave faces cut along their inside: 1, non-manifold edges hinged face by \
         face: 1, unknown lines skipped: 1"
    );
    assert_eq!(repaired.vertices, [0, 1, 2, 3, 4, 2, 5, 6, 7, 8, 9, 10, 11]);
    assert_close(repaired.mesh.face_areas().sum(), 3.0 + 0.5_f64.sqrt(), 1e-14);
    assert_eq!(mesh.repaired(None)?.repairs.welded_vertices, 0);
    Ok(())
}

#[test]
fn a_sphere_with_collapsed_poles_and_a_split_seam_closes() -> Result<()> {
    let sphere = Mesh::grid([9, 5], [8.0, 4.0])?.transformed(|at| {
        let (round, ring) = ((at.x % 8.0) * PI / 4.0, (at.y % 4.0 * PI / 4.0).sin());
        [ring * round.cos(), ring * round.sin(), (at.y * PI / 4.0).cos()].into()
    })?;
    let closed = sphere.repaired(Some(0.0))?.mesh;
    assert_eq!((closed.positions().len(), closed.triangles().len()), (2 + 3 * 8, 2 * 8 + 2 * 16));
    assert!(closed.edges().iter().all(|edge| edge.sides.len() == 2));
    Ok(())
}

#[test]
fn results_keep_the_order_the_polygons_and_the_texture_of_the_file() -> Result<()> {
    let text = "[[cloth]]\nname = 'panels'\nmesh = 'panels.obj'\nunit = 'cm'\nfixed = [0, 3]";
    let (mut scene, file) = (Scene::parse(text, fixture(""))?, Mesh::load(fixture("panels.obj"))?);
    assert_eq!(
        scene.warnings(),
        [
            "\"panels\": vertices welded: 2, loose vertices kept without mass: 1, faces turned over: 1"
        ]
    );
    scene.step()?;
    let frame = scene.object("panels")?.mesh(scene.simulation())?;
    assert_eq!(frame.with_positions(file.positions())?, file);
    let at = frame.positions();
    assert_eq!(
        [at[3], at[4], at[5]],
        [0.01 * file.positions()[3], 0.01 * file.positions()[4], at[1]]
    );
    assert_close(at[11].z, -0.5 * G * FRAME * FRAME, 1e-3);
    Ok(())
}

#[test]
fn a_size_that_suggests_centimetres_is_doubted_until_a_unit_is_given() -> Result<()> {
    let doubts = |more: &str| -> Result<bool> {
        let scene = Scene::parse(&format!("[[cloth]]\nmesh = 'panels.obj'\n{more}"), fixture(""))?;
        Ok(scene
            .warnings()
            .iter()
            .any(|warning| warning.contains("34.0 m across") && warning.contains("centimetres")))
    };
    assert_eq!([doubts("")?, doubts("unit = 'm'")?, doubts("scale = 0.01")?], [true, false, false]);
    Ok(())
}
