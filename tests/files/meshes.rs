//! PLY and STL, and what all readers of meshes share.

use std::fs;

use tautcloth::{Mesh, Result};

use crate::common::*;

const CORNERS: [[f32; 3]; 4] =
    [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.5, 0.0], [0.0, 1.5, -0.25]];

pub const PLY: &str = "ply\nformat ascii 1.0\ncomment made by hand\nelement vertex 4\nproperty float x\n\
    property float y\nproperty float z\nproperty uchar red\nelement face 1\nproperty list uchar int vertex_indices\n\
    property short flags\nend_header\n0.0 0.0 0.0 9\n2.0 0.0 0.0 9\n2.0 1.5 0.0 9\n0.0 1.5 -0.25 9\n4 0 1 2 3 -1\n";

pub const STL: &str = "solid one\nfacet normal 0.0 0.0 1.0\nouter loop\nvertex 0.0 0.0 0.0\nvertex 2.0 0.0 0.0\n\
    vertex 2.0 1.5 0.0\nendloop\nendfacet\nendsolid one\nsolid two\nfacet normal 0.0 0.0 0.0\nouter loop\n\
    vertex 0.0 0.0 0.0\nvertex 2.0 1.5 0.0\nvertex 0.0 1.5 -0.25\nendloop\nendfacet\nendsolid two\n";

pub fn binary_ply(big: bool) -> Vec<u8> {
    let format = if big { "binary_big_endian" } else { "binary_little_endian" };
    let mut bytes = PLY[..PLY.find("0.0").unwrap()].replace("ascii", format).into_bytes();
    let word = |bits: u32| if big { bits.to_be_bytes() } else { bits.to_le_bytes() };
    for corner in CORNERS {
        bytes.extend(corner.iter().flat_map(|it| word(it.to_bits())).chain([9]));
    }
    bytes.extend([4].into_iter().chain((0..4).flat_map(word)).chain([255; 2]));
    bytes
}

pub fn binary_stl() -> Vec<u8> {
    let mut bytes =
        [format!("{:80}", "solid, though binary").as_bytes(), &2_u32.to_le_bytes()].concat();
    for face in [[0, 0, 1, 2], [0, 0, 2, 3]] {
        bytes.extend(
            face.iter().flat_map(|&at| CORNERS[at]).flat_map(f32::to_le_bytes).chain([0; 2]),
        );
    }
    bytes
}

fn mesh<const N: usize>(vertices: &[usize], faces: &[[usize; N]]) -> Result<Mesh> {
    Ok(Mesh::new(vertices.iter().map(|&at| CORNERS[at].map(f64::from)), faces)?)
}

#[test]
fn ply_reads_alike_as_text_and_in_both_byte_orders() -> Result<()> {
    let renamed = PLY
        .replace("vertex_indices", "vertex_index")
        .replace("by hand", "für 布")
        .replace("red", "pin top");
    for bytes in spellings(PLY)
        .into_iter()
        .chain([renamed])
        .map(String::into_bytes)
        .chain([true, false].map(binary_ply))
    {
        assert_eq!(Mesh::parse_ply(&bytes)?, mesh(&[0, 1, 2, 3], &[[0, 1, 2, 3]])?);
    }
    Ok(())
}

#[test]
fn ply_from_cgal_and_meshio_is_read_with_counts_of_what_is_skipped() -> Result<()> {
    let edges =
        "element edge 2\nproperty int v0\nproperty int v1\nproperty float weight\nend_header";
    let cgal =
        Mesh::parse_ply((PLY.replace("end_header", edges) + "1 0 0.5\n0 2 0.5\n").as_bytes())?;
    assert_eq!((cgal.threads(), cgal.repaired(None)?.repairs.listed_edges), (&[[0, 2]][..], 1));

    let meshio =
        Mesh::parse_ply((PLY.replace("face 1", "face 3") + "2 0 2 0\n1 3 0\n").as_bytes())?;
    assert_eq!((meshio.faces().len(), meshio.repaired(None)?.repairs.short_faces), (1, 2));

    let textured =
        PLY.replace("uchar red", "float s\nproperty float t").replace(" 9\n", " nan 0\n");
    assert_eq!(Mesh::parse_ply(textured.as_bytes())?.repaired(None)?.repairs.broken_uvs, 4);
    Ok(())
}

#[test]
fn stl_reads_alike_as_text_and_as_binary_that_says_solid() -> Result<()> {
    let others = [STL.to_uppercase(), STL.replace("one", "für 布")];
    for bytes in
        spellings(STL).into_iter().chain(others).map(String::into_bytes).chain([binary_stl()])
    {
        assert_eq!(Mesh::parse_stl(&bytes)?, mesh(&[0, 1, 2, 0, 2, 3], &[[0, 1, 2], [3, 4, 5]])?);
    }
    Ok(())
}

#[test]
fn the_extension_chooses_the_reader_in_either_case() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text, vertices) in [
        ("Größe.PLY", PLY, 4),
        ("布.Stl", STL, 6),
        ("a.OBJ", "v 0 0 0\n", 1),
        ("a.FOLD", crate::origami::CARD, 8),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
        assert_eq!(Mesh::load(folder.path().join(name))?.positions().len(), vertices);
    }
    assert_refused(Mesh::load("shirt.fbx"), &["fbx", "obj, ply, stl, glb"]);
    Ok(())
}

#[test]
fn damage_is_named() {
    let (ply, stl) = (
        |text: String| Mesh::parse_ply(text.as_bytes()),
        |text: String| Mesh::parse_stl(text.as_bytes()),
    );
    assert_refused(ply(PLY.replace("1.5", "1,5")), &["line 15", "comma"]);
    assert_refused(ply(PLY.replace("2 3 -1", "2 4 -1")), &["line 17", "vertex 4 does not exist"]);
    assert_refused(ply(PLY.replace("face 1", "face 2")), &["cut short"]);
    assert_refused(stl(STL.replace("1.5", "1,5")), &["line 6", "comma"]);
    assert_refused(stl(STL.replace("endsolid two\n", "")), &["cut short"]);
    assert_refused(Mesh::parse_stl(&binary_stl()[..150]), &["claims 2 triangles", "cut short"]);
    assert_refused(
        Mesh::parse_ply(&binary_ply(true)[..PLY.find("0.0").unwrap() + 30]),
        &["\"vertex\" 1 of 4", "cut short"],
    );
}

#[test]
fn groups_name_their_vertices_in_a_part_too() -> Result<()> {
    let mesh = Mesh::load(fixture("panels.obj"))?;
    assert_eq!(
        (mesh.groups(), mesh.group("middle")),
        (vec!["left", "middle", "right"], vec![5, 6, 7, 8])
    );
    let part = mesh.part([0, 2])?;
    assert_eq!(
        (part.groups(), part.group("right"), mesh.pieces()),
        (vec!["left", "right"], vec![4, 5, 6], 3)
    );
    Ok(())
}
