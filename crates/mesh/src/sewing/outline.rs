//! The points round each panel, with as many on each side of a seam.
//!
//! Where the corners of panels do not quite line up, patterns have edges of a millimetre or so. Such an edge would make a sliver,
//! so its ends become one point.

use super::{SewingPattern, Vec2};

/// Edges that follow each other become a point while they are shorter, together, than this share of the edge length.
const SHORTEST: f64 = 0.4;

/// The fewest segments round a panel, which stays a surface however small it is.
const FEWEST: usize = 3;

pub(super) struct Outline {
    pub points: Vec<Vec2>,
    /// Whether each point lies on a seam.
    pub is_sewn: Vec<bool>,
    /// The first point of each edge, and then their number.
    starts: Vec<usize>,
}

impl Outline {
    /// The points of an `edge`, both ends included.
    pub fn along(&self, edge: usize) -> impl Iterator<Item = usize> + use<> {
        let count = self.points.len();
        (self.starts[edge]..=self.starts[edge + 1]).map(move |at| at % count)
    }

    /// The edge that has the segment which starts at a `point`.
    pub fn edge_of(&self, point: usize) -> usize {
        self.starts.partition_point(|&start| start <= point) - 1
    }

    pub fn segments(&self) -> impl Iterator<Item = [Vec2; 2]> + Clone {
        self.points.iter().zip(self.points.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
    }

    /// The area within it in m², which is negative if it runs clockwise.
    pub fn area(&self) -> f64 {
        self.segments().map(|[a, b]| 0.5 * a.perp(&b)).sum()
    }
}

/// The outline of each panel of a `pattern`, in segments of about this `edge_length`.
pub(super) fn outlines(pattern: &SewingPattern, edge_length: f64) -> Vec<Outline> {
    let mut partners = Vec::from_iter(pattern.panels.iter().map(|it| vec![None; it.edges.len()]));
    for [one, other] in pattern.seams.iter().map(|seam| seam.sides) {
        (partners[one[0]][one[1]], partners[other[0]][other[1]]) = (Some(other), Some(one));
    }
    let counts = segment_counts(pattern, &partners, edge_length);
    let outline = |((panel, counts), partners): ((&super::Panel, &Vec<usize>), &Vec<Option<_>>)| {
        let (edges, total) = (&panel.edges, counts.len());
        let kept = Vec::from_iter((0..total).filter(|&edge| counts[edge] > 0));
        let (mut points, mut starts) = (Vec::new(), vec![0]);
        counts.iter().for_each(|count| starts.push(starts[starts.len() - 1] + count));
        for (place, &edge) in kept.iter().enumerate() {
            // Each end goes halfway to its neighbour, over any edges that have become a point.
            let [before, after] =
                [kept.len() - 1, 1].map(|step| &edges[kept[(place + step) % kept.len()]].curve);
            let own = &edges[edge].curve;
            let [first, last] = [before.at(1.0) - own.at(0.0), after.at(0.0) - own.at(1.0)];
            let shares = (0..counts[edge]).map(|at| at as f64 / counts[edge] as f64);
            points.extend(shares.map(|share| own.at(share) + 0.5 * first.lerp(&last, share)));
        }
        let mut outline = Outline { is_sewn: vec![false; points.len()], points, starts };
        for edge in (0..total).filter(|&edge| partners[edge].is_some()) {
            outline.along(edge).for_each(|at| outline.is_sewn[at] = true);
        }
        outline
    };
    pattern.panels.iter().zip(&counts).zip(&partners).map(outline).collect()
}

/// The number of segments of each edge of each panel. An edge and its partner in a seam have that of the longer.
fn segment_counts(
    pattern: &SewingPattern,
    partners: &[Vec<Option<[usize; 2]>>],
    edge_length: f64,
) -> Vec<Vec<usize>> {
    let curve = |[panel, edge]: [usize; 2]| &pattern.panels[panel].edges[edge].curve;
    let both = |[panel, edge]: [usize; 2]| [[panel, edge]].into_iter().chain(partners[panel][edge]);
    // A curve keeps its bulge, however short it is.
    let wanted = |side: [usize; 2]| {
        let (length, chord) =
            (curve(side).length(), (curve(side).at(1.0) - curve(side).at(0.0)).norm());
        ((length / edge_length).round() as usize).max(if length > 1.1 * chord { FEWEST } else { 1 })
    };
    let edges = |panel: usize| (0..partners[panel].len()).map(move |edge| [panel, edge]);
    let count = |side| both(side).map(wanted).max().unwrap_or(1);
    let mut counts =
        Vec::from_iter((0..partners.len()).map(|it| Vec::from_iter(edges(it).map(count))));
    for side in (0..partners.len()).flat_map(edges) {
        let may_vanish = |[panel, edge]: [usize; 2]| {
            let (own, total) = (&counts[panel], counts[panel].len());
            let run = |step: usize| {
                let onward = (1..total).map(move |times| (edge + times * step) % total);
                onward.take_while(|&at| own[at] == 0)
            };
            let gone = run(1).chain(run(total - 1)).chain([edge]);
            gone.map(|edge| curve([panel, edge]).length()).sum::<f64>() < SHORTEST * edge_length
                && own.iter().sum::<usize>() >= FEWEST + 2 * own[edge]
        };
        if both(side).all(may_vanish) {
            both(side).for_each(|[panel, edge]| counts[panel][edge] = 0);
        }
    }
    counts
}
