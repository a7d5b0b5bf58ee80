//! Beside a support, a fabric uses the diagonals along which it has to fold.
//!
//! Flat triangles fold only along their edges. Elsewhere a sheet makes up for an edge in the way by narrowing a little, which a
//! support forbids. Only flat, convex pairs of faces are cut anew, which leaves the shape at rest as it is.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Site;
use super::bending::{Bending, sorted};
use super::faces::{Face, has_area, normal};
use crate::Mesh;

/// Two triangles lie in one plane if their unit normals differ by less than this.
const COPLANAR: f64 = 1e-6;

/// An edge from a clamp is turned only if this share of its reach lies past its tips, since less would leave a sliver.
const OVERREACH: f64 = 0.25;

/// An edge from a fixed vertex to a free one, with the tips of its two faces.
struct Spoke {
    fixed: usize,
    free: usize,
    tips: [usize; 2],
}

/// Turns the edges of the `faces` that are in the way of a fold beside a fixed area or a clamp, unless they are creases.
pub(super) fn follow_supports(site: &Site, faces: &mut [Face], bending: &Bending) {
    let is_fixed = |vertex: usize| site.nodes.free_axes()[site.first + vertex] == [false; 3];
    let corners = faces.iter().map(|face| face.corners);
    let in_fixed_area: HashSet<usize> =
        corners.filter(|corners| corners.iter().all(|&at| is_fixed(at))).flatten().collect();
    // For each edge, its faces with their tips.
    let mut edges = BTreeMap::<[usize; 2], Vec<(usize, usize)>>::new();
    for (index, &Face { corners: [a, b, c], .. }) in faces.iter().enumerate() {
        for [start, end, tip] in [[a, b, c], [b, c, a], [c, a, b]] {
            edges.entry(sorted([start, end])).or_default().push((index, tip));
        }
    }
    let borders = edges.iter().filter(|(_, sides)| sides.len() == 1).map(|(&ends, _)| ends);
    let along_clamp: HashMap<usize, usize> = borders
        .filter(|ends| ends.iter().all(|end| bending.clamped.contains(end)))
        .flat_map(|[a, b]| [(a, b), (b, a)])
        .collect();

    // A free vertex that is tied to three fixed ones cannot leave their plane without stretching.
    let crosses_rim = |spoke: &Spoke| {
        in_fixed_area.contains(&spoke.fixed) && spoke.tips.iter().all(|&tip| is_fixed(tip))
    };
    // A sheet bends most beside a clamp, about the line of its first free vertices.
    let crosses_first_row = |spoke: &Spoke| {
        let (Some(&next), at) = (along_clamp.get(&spoke.fixed), site.mesh.positions()) else {
            return false;
        };
        let arm = |vertex: usize| at[vertex] - at[spoke.fixed];
        let reach = |vertex: usize| arm(vertex).cross(&arm(next)).norm();
        let is_short = |tip| !is_fixed(tip) && reach(tip) <= (1.0 - OVERREACH) * reach(spoke.free);
        spoke.tips.into_iter().all(is_short)
    };

    let (creased, mut turned, mut new_edges) = (bending.creased(), HashSet::new(), HashSet::new());
    for (&[a, b], sides) in edges.iter().filter(|(ends, _)| !creased.contains(*ends)) {
        let (&[(one, left), (other, right)], true) = (&sides[..], is_fixed(a) != is_fixed(b))
        else {
            continue;
        };
        let [fixed, free] = if is_fixed(a) { [a, b] } else { [b, a] };
        let spoke = Spoke { fixed, free, tips: sorted([left, right]) };
        let is_new =
            !(edges.contains_key(&spoke.tips) || turned.contains(&one) || turned.contains(&other));
        if (crosses_rim(&spoke) || crosses_first_row(&spoke))
            && is_new
            && is_flat_and_convex(site.mesh, [fixed, left, free, right])
            && new_edges.insert(spoke.tips)
        {
            for (face, old, new) in [(one, free, right), (other, fixed, left)] {
                faces[face].corners =
                    faces[face].corners.map(|corner| if corner == old { new } else { corner });
                turned.insert(face);
            }
        }
    }
}

fn is_flat_and_convex(mesh: &Mesh, quad: [usize; 4]) -> bool {
    let corners = [0, 1, 2, 3].map(|first| [0, 1, 2].map(|step| quad[(first + step) % 4]));
    let unit_normal = |corners| normal(mesh, corners).normalize();
    corners.iter().all(|&it| {
        has_area(mesh, it) && (unit_normal(it) - unit_normal(corners[0])).norm() < COPLANAR
    })
}
