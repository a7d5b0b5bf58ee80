//! The compression at which each triangle of a fabric gives way, in place of wrinkles that its mesh cannot make.
//!
//! A ridge of width `λ` buckles under `π² B / λ²`, and the cap is that load for one cell. A mesh makes only stiff and jagged
//! ridges of fewer than three cells, and Newton's method crawls among the many ways to place them, so a triangle starts to
//! give way at the load for three. A small panel must still be stiff until it buckles as a whole, so that `λ` is at most the
//! panel's area over its perimeter. The onset is then the buckling load of a long strip on supports, and above that of a
//! clamped square.

use std::collections::{HashMap, HashSet};
use std::f64::consts::PI;

use tautcloth_core::Sets;

use super::bending::sorted;
use super::faces::{Face, area};
use crate::{Fabric, Gravity, Mesh, Vec3};

/// The width of the narrowest ridge that a mesh resolves, in cells.
const RIDGE_CELLS: f64 = 3.0;

/// The modulus that a wrinkled triangle keeps, as a share of the sheet's weight per width when it hangs by a corner.
const RESIDUAL: f64 = 0.2;

/// The modulus with which cloth that is cut from a pattern resists deep wrinkles, as a multiple of that. Its fit and its seams press
/// far harder than its weight, and would crush triangles to a third, and its texture with them, where it should fold.
pub(super) const FOLDING: f64 = 1e3;

/// The onset and the cap of each of the `faces`, in N/m.
pub(super) fn caps(mesh: &Mesh, faces: &[Face], creased: &HashSet<[usize; 2]>) -> Vec<[f64; 2]> {
    let cap = |(face, breadth): (&Face, f64)| {
        let bending = face.fabric.bending_by_direction().into_iter().fold(0.0, f64::max);
        let cell = (2.0 * face.area(mesh)).sqrt();
        [breadth.min(RIDGE_CELLS * cell).max(cell), cell]
            .map(|ridge| bending * (PI / ridge).powi(2))
    };
    faces.iter().zip(panel_breadths(mesh, faces, creased)).map(cap).collect()
}

/// The modulus that a wrinkled triangle keeps besides its cap, in N/m.
pub(super) fn residual(mesh: &Mesh, fabric: &Fabric) -> f64 {
    // Twice the largest distance from the mean of the vertices does not change when the mesh is turned.
    let middle = mesh.positions().iter().sum::<Vec3>() / mesh.positions().len() as f64;
    let span = 2.0 * mesh.positions().iter().map(|at| (at - middle).norm()).fold(0.0, f64::max);
    RESIDUAL * fabric.area_density * Gravity::EARTH * span
}

/// For each face, the area over the perimeter of its panel, in m. A panel ends at borders and at creases.
fn panel_breadths(mesh: &Mesh, faces: &[Face], creased: &HashSet<[usize; 2]>) -> Vec<f64> {
    let sides = |&Face { corners: [a, b, c], .. }: &Face| [[a, b], [b, c], [c, a]].map(sorted);
    let (mut panels, mut edges) = (Sets::new(faces.len()), HashMap::new());
    for (index, face) in faces.iter().enumerate() {
        for side in sides(face).into_iter().filter(|side| !creased.contains(side)) {
            let (first, count) = edges.entry(side).or_insert((index, 0));
            panels.join(*first, index);
            *count += 1;
        }
    }
    let mut sizes = vec![(0.0, 0.0); faces.len()];
    for (index, face) in faces.iter().enumerate() {
        let rim = sides(face)
            .into_iter()
            .filter(|side| edges.get(side).is_none_or(|&(_, count)| count == 1));
        let (panel_area, perimeter) = &mut sizes[panels.first(index)];
        *panel_area += area(mesh, face.corners);
        *perimeter += rim
            .map(|[a, b]| (mesh.positions()[b] - mesh.positions()[a]).norm())
            .fold(0.0, |sum, it| sum + it);
    }
    (0..faces.len())
        .map(|index| sizes[panels.first(index)])
        .map(|(area, perimeter)| area / perimeter)
        .collect()
}
