//! What makes triangles the surface of a volume.

use std::collections::BTreeMap;

use tautcloth_core::{BadValue, Error, Sets, Vec3, bounds};

/// The signed volume between the origin and a face.
pub(super) fn cone([a, b, c]: [Vec3; 3]) -> f64 {
    a.cross(&b).dot(&c) / 6.0
}

/// The triangles of a closed surface, turned over if they face inward.
pub(crate) fn facing_outward(
    positions: &[Vec3],
    mut triangles: Vec<[usize; 3]>,
) -> Result<Vec<[usize; 3]>, Error> {
    let mut balances = BTreeMap::<[usize; 2], isize>::new();
    for [a, b] in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
        *balances.entry([a.min(b), a.max(b)]).or_default() += a.cmp(&b) as isize;
    }
    for (edge, balance) in balances {
        let allowed = "0: close the surface, weld its seams, and wind all its faces the same way";
        BadValue::require(
            balance == 0,
            "the excess of faces that run one way along it",
            balance.abs() as f64,
            allowed,
        )
        .map_err(|problem| problem.of(format_args!("surface, edge {edge:?}")))?;
    }
    let near = triangles.first().map_or(Vec3::zeros(), |corners| positions[corners[0]]);
    let volume: f64 =
        triangles.iter().map(|corners| cone(corners.map(|at| positions[at] - near))).sum();
    if volume < 0.0 {
        triangles.iter_mut().for_each(|corners| corners.reverse());
    }
    require_cavities_inside(positions, &triangles)?;
    BadValue::positive("its volume (m³)", volume.abs()).map_err(|problem| problem.of("surface"))?;
    Ok(triangles)
}

/// A shell that faces inward is a cavity, and so must lie within the box round one that faces outward.
fn require_cavities_inside(positions: &[Vec3], triangles: &[[usize; 3]]) -> Result<(), Error> {
    let (mut sets, mut shells) =
        (Sets::new(positions.len()), BTreeMap::<usize, Vec<[Vec3; 3]>>::new());
    triangles
        .iter()
        .flat_map(|corners| corners.windows(2))
        .for_each(|side| sets.join(side[0], side[1]));
    for corners in triangles {
        shells.entry(sets.first(corners[0])).or_default().push(corners.map(|at| positions[at]));
    }
    let measured = shells.iter().map(|(&first, faces)| {
        let volume: f64 = faces.iter().map(|face| cone(face.map(|at| at - positions[first]))).sum();
        (first, volume, bounds(faces.iter().flatten().copied()))
    });
    let (cavities, outer): (Vec<_>, Vec<_>) = measured.partition(|&(_, volume, _)| volume < 0.0);
    cavities.into_iter().try_for_each(|(first, volume, [low, high])| {
        let is_inside = outer
            .iter()
            .any(|&(.., [around_low, around_high])| around_low <= low && high <= around_high);
        BadValue::require(
            is_inside,
            "its volume (m³)",
            volume,
            "more than zero, since it is no cavity: wind it as the others are",
        )
        .map_err(|problem| problem.of(format_args!("surface, the shell of vertex {first}")))
    })
}
