//! Taking panels out of a mesh, and welding them together.

use tautcloth::{Mesh, Result, Vec3};

use crate::common::*;

/// Two unit squares side by side, a `gap` apart.
fn panels(gap: f64) -> Result<Mesh> {
    let square = |x: f64| [[x, 0.0, 0.0], [x + 1.0, 0.0, 0.0], [x + 1.0, 1.0, 0.0], [x, 1.0, 0.0]];
    Ok(Mesh::new([square(0.0), square(1.0 + gap)].concat(), [[0, 1, 2, 3], [4, 5, 6, 7]])?)
}

#[test]
fn borders_within_the_distance_are_joined_and_no_others() -> Result<()> {
    for (gap, distance) in [(0.0, 0.0), (2e-3, 3e-3)] {
        let welded = panels(gap)?.welded(distance)?;
        assert_eq!(welded.vertices, [0, 1, 2, 3, 1, 4, 5, 2]);
        assert_eq!(welded.mesh.faces().collect::<Vec<_>>(), [[0, 1, 2, 3], [1, 4, 5, 2]]);
        assert_eq!(welded.mesh.positions()[1], Vec3::x());
    }
    assert_eq!(panels(4e-3)?.welded(3e-3)?.mesh, panels(4e-3)?);
    Ok(())
}

#[test]
fn a_long_weld_collapses_no_face() -> Result<()> {
    let welded = panels(1e-3)?.welded(10.0)?.mesh;
    for face in welded.faces() {
        assert_eq!(face.iter().collect::<std::collections::BTreeSet<_>>().len(), 4);
    }
    Ok(())
}

#[test]
fn a_bad_distance_is_refused() -> Result<()> {
    for distance in [-1.0, f64::NAN, f64::INFINITY] {
        assert_refused(panels(0.0)?.welded(distance), &["weld", "finite"]);
    }
    assert_refused(Mesh::grid([600, 2], [1.0, 1.0])?.welded(5.0), &["vertex", "shorter distance"]);
    Ok(())
}

#[test]
fn a_part_has_only_the_vertices_of_its_faces() -> Result<()> {
    let whole = panels(0.5)?;
    let part = whole.part([1])?;
    assert_eq!(part.positions(), &whole.positions()[4..]);
    assert_eq!(part.faces().collect::<Vec<_>>(), [[0, 1, 2, 3]]);
    assert_refused(whole.part([2]), &["face 2", "2 faces"]);
    assert_refused(whole.part(std::iter::repeat(0)), &["at most once"]);
    Ok(())
}
