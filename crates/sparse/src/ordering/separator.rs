//! The fewest nodes that separate the two ends of a sweep, by maximum flow.
//!
//! By Menger's theorem there are as many of them as there are disjoint paths between the ends. Each
//! node has an entrance and an exit, and the cut is where a search for one more path gets in but not
//! out.

use super::Graph;

/// The share of the nodes at each end of a sweep that stay on their own side.
const END: f64 = 0.3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Near,
    Between,
    Far,
}

/// In place of a node: the near end.
const SOURCE: u32 = u32::MAX;

/// The side of each node. No edge joins the near side to the far one.
pub(super) fn separate(graph: &Graph, sweep: &[u32]) -> Vec<Side> {
    let end = (END * sweep.len() as f64) as usize;
    let band = &sweep[end..sweep.len() - end];
    let mut flow = Flow::across(graph, sweep, end);
    // Each pass but the last adds a path, and there is room for only one a node.
    for _ in 0..=band.len() {
        if !flow.add_paths() {
            break;
        }
    }
    flow.advance((band.len() - flow.paths) / 2);

    let mut sides = vec![Side::Far; sweep.len()];
    sweep[..end].iter().for_each(|&node| sides[node as usize] = Side::Near);
    flow.entered.iter().for_each(|&at| sides[band[at as usize] as usize] = Side::Between);
    for &at in &flow.entered {
        if let Some(&node) = band.get(flow.feeders[at as usize] as usize) {
            sides[node as usize] = Side::Near;
        }
    }
    sides
}

/// Paths through the band between the ends, whose nodes are numbered along the sweep.
struct Flow {
    /// For each node, itself and its neighbours, in increasing order.
    graph: Graph,
    /// The nodes beside the near end, and for each node whether it is beside the far one.
    sources: Vec<u32>,
    drains: Vec<bool>,
    /// For each node, the one before it on its path; itself if it is on none. A search that enters a
    /// node can go on only from the exit of this one.
    feeders: Vec<u32>,
    paths: usize,
    /// The nodes that this pass has entered, and for each node whether it is one.
    entered: Vec<u32>,
    seen: Vec<bool>,
    /// The nodes entered on the way to the present one, each with the neighbours still to try.
    trail: Vec<(u32, usize)>,
}

impl Flow {
    /// No paths yet, between the first and the last `end` nodes of `sweep`.
    fn across(graph: &Graph, sweep: &[u32], end: usize) -> Self {
        let (band, mut ranks) = (&sweep[end..sweep.len() - end], vec![0; sweep.len()]);
        sweep.iter().enumerate().for_each(|(rank, &node)| ranks[node as usize] = rank);
        let (mut sources, mut drains, mut edges) = (Vec::new(), Vec::new(), Vec::new());
        for (at, &node) in (0..).zip(band) {
            let (mut first, mut last) = (end, end);
            edges.push((at as usize, at));
            for rank in graph[node as usize].iter().map(|&other| ranks[other as usize]) {
                (first, last) = (first.min(rank), last.max(rank));
                if (end..end + band.len()).contains(&rank) {
                    edges.push((rank - end, at));
                }
            }
            sources.extend((first < end).then_some(at));
            drains.push(last >= end + band.len());
        }
        Self {
            graph: Graph::grouped(band.len(), edges.iter().copied()),
            sources,
            drains,
            feeders: (0..band.len() as u32).collect(),
            paths: 0,
            entered: Vec::new(),
            seen: vec![false; band.len()],
            trail: Vec::new(),
        }
    }

    /// One pass, which enters each node at most once. It says whether it found any path.
    fn add_paths(&mut self) -> bool {
        self.forget(0);
        let before = self.paths;
        for index in 0..self.sources.len() {
            if self.search(self.sources[index]) {
                let mut feeder = SOURCE;
                for &(node, _) in &self.trail {
                    feeder = std::mem::replace(&mut self.feeders[node as usize], feeder);
                }
                self.paths += 1;
            }
        }
        self.paths > before
    }

    /// Moves the cut on among those that are as small, until about `goal` nodes are behind it.
    fn advance(&mut self, goal: usize) {
        for node in 0..self.feeders.len() as u32 {
            let before = self.entered.len();
            if before >= goal + self.paths {
                return;
            } else if self.search(node) {
                return self.forget(before);
            }
        }
    }

    /// Searches depth first from the entrance of `start`, and leaves a path in the trail if it finds
    /// one. It tries the neighbours nearest the far end first.
    fn search(&mut self, start: u32) -> bool {
        self.trail.clear();
        let mut next = Some(start);
        // Each turn tries an edge for the first time, or leaves a node for good.
        loop {
            if let Some(node) = next.filter(|&node| !self.seen[node as usize]) {
                self.seen[node as usize] = true;
                self.entered.push(node);
                let exit = self.feeders[node as usize];
                if exit != SOURCE {
                    self.trail.push((node, self.graph[exit as usize].len()));
                    if self.drains[exit as usize] {
                        return true;
                    }
                }
            }
            let Some((node, untried)) = self.trail.last_mut() else { return false };
            let neighbours = &self.graph[self.feeders[*node as usize] as usize][..*untried];
            let found = neighbours.iter().rposition(|&other| !self.seen[other as usize]);
            next = found.map(|at| neighbours[at]);
            match found {
                Some(at) => *untried = at,
                None => drop(self.trail.pop()),
            }
        }
    }

    /// Undoes all but the first `kept` entries of this pass.
    fn forget(&mut self, kept: usize) {
        self.entered.drain(kept..).for_each(|node| self.seen[node as usize] = false);
    }
}
