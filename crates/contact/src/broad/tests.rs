//! The list against a test of every pair.

use std::collections::BTreeSet;

use tautcloth_core::{Nodes, Point};

use super::*;
use crate::{Contact, Object, Shape};

/// The nodes on a side of a sheet whose cells are 1 cm wide.
const SIDE: usize = 8;

/// A sheet over a still one, and its nodes.
fn two_sheets() -> (World, Nodes) {
    let (mut nodes, count) = (Nodes::new(), SIDE * SIDE);
    let sheet = |height: f64, mount: Mount| {
        let place =
            |at: usize| Vec3::new(0.01 * (at % SIDE) as f64, 0.01 * (at / SIDE) as f64, height);
        let squares = (0..count - SIDE).filter(|at| at % SIDE < SIDE - 1);
        let cells =
            squares.flat_map(|at| [[at, at + 1, at + SIDE + 1], [at, at + SIDE + 1, at + SIDE]]);
        Object {
            name: format!("sheet at {height}").into(),
            skin: Default::default(),
            shape: Shape::new((0..count).map(place).collect(), cells, 0.0).into(),
            is_solid: mount == Mount::Still,
            mount,
            path: Default::default(),
        }
    };
    let objects = vec![
        sheet(6e-3, Mount::Points((0..count).map(Point::Node).collect())),
        sheet(0.0, Mount::Still),
    ];
    for &at in &objects[0].shape.rest {
        nodes.add(at, 1.0).unwrap();
    }
    (World::new(&nodes, objects, Contact::new(), &[]), nodes)
}

/// The pairs that are within the reach of a barrier at the start of a move, in its middle or at its end.
fn near_pairs(world: &World, along: &Move) -> Vec<Pair> {
    let cells =
        |object: u32| world.object(object).shape.cells.iter().map(move |&cell| (object, cell));
    let mut near = Vec::new();
    for (count, (_, first)) in cells(0).enumerate() {
        for (object, second) in cells(0).take(count).chain(cells(1)) {
            Pair::for_each_of([0, object], [first, second], |pair| {
                let [from, to] = along.corners(world, &pair);
                let is_near = |share: f64| {
                    let corners = std::array::from_fn(|at| from[at].lerp(&to[at], share));
                    Nearest::of(pair.kind, &corners).distance
                        < REACH * world.spacing(&pair).thickness
                };
                if !pair.shares_a_vertex() && [0.0, 0.5, 1.0].into_iter().any(is_near) {
                    near.push(pair);
                }
            });
        }
    }
    near
}

#[test]
fn a_mended_list_has_each_near_pair_once() {
    for is_series in [false, true] {
        let ((world, mut nodes), mut random) = (two_sheets(), fastrand::Rng::with_seed(1));
        let (mut broad, mut along, excused) =
            (Broad::new(&world), Move::default(), Excused::default());
        let (mut mends, mut found) = (0, 0);
        for _ in 0..40 {
            // The sheet drifts, and two of its vertices leap.
            let mut ends =
                Vec::from_iter(nodes.positions().iter().map(|at| at + Vec3::new(8e-4, 0.0, -1e-4)));
            for _ in 0..2 {
                ends[random.usize(..SIDE * SIDE)] +=
                    Vec3::from_fn(|_, _| 0.012 * (random.f64() - 0.5));
            }
            nodes.at_present(|pose| along.set(&world, [pose, pose]));
            (0..).zip(&ends).for_each(|(vertex, &end)| along.send(0, vertex, end));
            assert!(match is_series {
                true => broad.cover_ahead(&world, &excused, &along),
                false => broad.cover(&world, &excused, &mut along) == 1.0,
            });
            let (listed, near) =
                (BTreeSet::from_iter(&broad.candidates), near_pairs(&world, &along));
            assert_eq!(listed.len(), broad.candidates.len());
            assert!(near.iter().all(|pair| listed.contains(pair)));
            (mends, found) = (mends + usize::from(broad.mended > 0.0), found + near.len());
            ends.iter().enumerate().for_each(|(node, &end)| nodes.set_position(node, end).unwrap());
        }
        assert!(mends > 5 && found > 100, "{mends} mends, {found} pairs");
    }
}
