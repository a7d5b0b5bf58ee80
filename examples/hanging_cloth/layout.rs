//! Lays out a mesh of any unit and orientation so that it has to swing.

use tautcloth::{Cloth, Mesh, Result, Vec3};

/// Cloth from `mesh`, a metre along its longest side, lying on its broadest, and fixed at the two
/// vertices nearest the ends of one level edge of its bounding box.
pub fn hang(mesh: &Mesh) -> Result<Cloth> {
    // Vertices in no face say nothing about the size, and would hold nothing up.
    let mut used: Vec<usize> = mesh.faces().flatten().copied().collect();
    if used.is_empty() {
        used.extend(0..mesh.positions().len());
    }
    let points = || used.iter().map(|&vertex| mesh.positions()[vertex]);
    let low = points().reduce(|a, b| a.inf(&b)).unwrap_or_default();
    let sides = points().reduce(|a, b| a.sup(&b)).unwrap_or_default() - low;
    let scale = if sides.max() > 0.0 { sides.max() } else { 1.0 };

    // A quarter turn brings the thinnest side upright. A garment modelled with y up then has its
    // shoulders at the least y, where it will be held.
    let turn = |p: Vec3| match sides.imin() {
        0 => Vec3::new(p.z, -p.y, p.x),
        1 => Vec3::new(p.x, -p.z, p.y),
        _ => Vec3::new(p.x, -p.y, -p.z),
    };
    let mesh = mesh.transformed(|position| turn(position - low - sides / 2.0) / scale)?;

    let furthest = |direction: Vec3| {
        let reach = |vertex: usize| mesh.positions()[vertex].dot(&direction);
        used.iter().copied().max_by(|&a, &b| reach(a).total_cmp(&reach(b)))
    };
    let held = [-0.5, 0.5].map(|side| furthest(Vec3::new(side, -1.0, 0.0)));
    Ok(Cloth::from_mesh(mesh).fixed(held.into_iter().flatten()))
}
