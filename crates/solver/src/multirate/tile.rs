//! The inner steps of one region: position Verlet, in single precision from the start of each run.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use tautcloth_core::fused::{Eight, Findings, Job, Quad, dispatch, narrow, widen};
use tautcloth_core::{Nodes, Vec3};

use super::inertia::Inertia;
use super::region::{Fused, Region};
use super::spectrum::Spectrum;

/// A kick, and then some equal steps under the stiff fused terms.
pub(super) struct Run<'a> {
    pub positions: &'a [Vec3],
    pub velocities: &'a [Vec3],
    /// The forces of the kick in N, and how long they act, in s.
    pub kick: (&'a [Vec3], f64),
    /// The force that acts on each node throughout, in N.
    pub loads: &'a [Vec3],
    pub steps: usize,
    pub dt: f64,
    /// How far ahead of the middle of a step its forces are taken, in s. That is Kelvin-Voigt damping of this time.
    pub lead: f64,
}

/// A shift that one tile writes and others read. Each node on a border has one for even phases and one for odd.
pub(super) type Mailbox = [AtomicU32; 4];

pub(super) struct Tile {
    /// Its shifts are where the next forces are taken.
    pub region: Region,
    inertia: Inertia,
    /// The mailbox of each node of other tiles, and its own nodes that others read, each with its mailbox.
    pub inbox: Vec<usize>,
    pub outbox: Vec<(usize, usize)>,
    /// The velocities at the start, and what they have gained since. In one sum, the gain of a step would be lost to rounding.
    velocities: Vec<Quad>,
    gains: Vec<Quad>,
    loads: Vec<Quad>,
    /// What the kernels have noticed in this run.
    pub findings: Findings,
}

impl Tile {
    pub fn new(nodes: &Nodes, terms: &[Fused], spectrum: &Spectrum, own: &[usize]) -> Self {
        let mut added = Vec::new();
        let region = Region::new(terms, own, nodes.len(), |term, element, places| {
            let stencil = &term.nodes[term.arity * element..][..term.arity];
            if !term.fusion.is_soft() && stencil.iter().any(|&node| spectrum.is_too_fast[node]) {
                let mut weights = vec![0.0; term.arity * term.arity];
                term.fusion.laplacian(element, spectrum.viscous_rate(), &mut weights);
                let pairs =
                    places.iter().flat_map(|&row| places.iter().map(move |&column| [row, column]));
                added.extend(
                    pairs.zip(weights.iter().map(|weight| weight / spectrum.frequency.powi(2))),
                );
            }
        });
        let masses = Vec::from_iter(own.iter().map(|&node| nodes.masses()[node]));
        let free = Vec::from_iter(own.iter().map(|&node| nodes.free_part(node, Vec3::repeat(1.0))));
        let room = vec![Quad::default(); own.len()];
        Self {
            region,
            inertia: Inertia::new(&masses, &free, added),
            inbox: Vec::new(),
            outbox: Vec::new(),
            velocities: room.clone(),
            gains: room.clone(),
            loads: room,
            findings: Findings::default(),
        }
    }

    /// The nodes that it moves, and those that it only reads.
    pub fn nodes(&self) -> (&[usize], &[usize]) {
        self.region.nodes.split_at(self.region.own)
    }

    /// Starts a `run` with its kick and half a drift.
    pub fn begin(&mut self, run: &Run) {
        let region = &mut self.region;
        region.place(|node| run.positions[node]);
        region.look_back(run.dt, |node| (run.lead - 0.5 * run.dt) * run.velocities[node]);
        for (at, &node) in region.nodes[..region.own].iter().enumerate() {
            (self.velocities[at], self.gains[at]) = (narrow(run.velocities[node]), Quad::default());
            (region.forces[at], self.loads[at]) =
                (narrow(run.kick.0[node]), narrow(run.loads[node]));
        }
        self.findings = Findings::default();
        dispatch(Moving(self, [run.kick.1, 0.5 * run.dt + run.lead, 0.0]));
    }

    /// Lets the forces of a step act, with the nodes of others from the `mailboxes`, and then drifts for a `time`.
    pub fn kick(&mut self, run: &Run, mailboxes: &[Mailbox], time: f64) {
        let region = &mut self.region;
        for (shift, &mailbox) in region.shifts[region.own..].iter_mut().zip(&self.inbox) {
            *shift = mailboxes[mailbox].each_ref().map(|bits| f32::from_bits(bits.load(Relaxed)));
        }
        self.findings = self.findings.and(region.add_forces());
        dispatch(Moving(self, [run.dt, time, run.lead]));
    }

    pub fn drift(&mut self, time: f64) {
        dispatch(Moving(self, [0.0, time, 0.0]));
    }

    /// Puts the nodes that others read in the `mailboxes`.
    pub fn post(&self, mailboxes: &[Mailbox]) {
        for &(at, mailbox) in &self.outbox {
            let parts = mailboxes[mailbox].iter().zip(self.region.shifts[at]);
            parts.for_each(|(bits, part)| bits.store(part.to_bits(), Relaxed));
        }
    }

    /// The position and the velocity of its node `at` an index, between a kick and its drift.
    #[inline]
    pub fn motion(&self, run: &Run, at: usize) -> [Vec3; 2] {
        let velocity = widen(self.velocities[at]) + widen(self.gains[at]);
        [
            widen(self.region.bases[at]) + widen(self.region.shifts[at]) - run.lead * velocity,
            velocity,
        ]
    }

    /// Changes that velocity, and leaves the position.
    #[inline]
    pub fn set_velocity(&mut self, run: &Run, at: usize, velocity: Vec3) {
        let gain = velocity - widen(self.velocities[at]);
        self.region.shifts[at] =
            narrow(widen(self.region.shifts[at]) + run.lead * (gain - widen(self.gains[at])));
        self.gains[at] = narrow(gain);
    }

    /// Each of its own nodes, with its displacement and velocity at the end of a `run`.
    pub fn results(&self, run: &Run) -> impl Iterator<Item = (usize, Vec3, Vec3)> {
        let (Region { nodes, bases, shifts, .. }, ahead) = (&self.region, 0.5 * run.dt + run.lead);
        nodes.iter().zip(bases).zip(shifts).zip(&self.gains).map(
            move |(((&node, &base), &shift), &gain)| {
                let velocity = run.velocities[node] + widen(gain);
                (
                    node,
                    widen(base) - run.positions[node] + widen(shift) - ahead * velocity,
                    velocity,
                )
            },
        )
    }
}

/// Lets the forces act for the time of a kick, moves the nodes on for that of a drift with a lead, and leaves only the loads as forces.
struct Moving<'a>(&'a mut Tile, [f64; 3]);

impl Job for Moving<'_> {
    type Output = ();

    #[inline(always)]
    fn run<T: Eight>(self, _: T) {
        let Tile {
            region: Region { shifts, forces, .. }, inertia, velocities, gains, loads, ..
        } = self.0;
        inertia.solve(forces);
        let [kick, drift, lead] = self.1.map(|time| time as f32);
        let constants = velocities.as_flattened().iter().zip(loads.as_flattened());
        let variables = shifts
            .as_flattened_mut()
            .iter_mut()
            .zip(gains.as_flattened_mut())
            .zip(forces.as_flattened_mut());
        for (((shift, gain), force), (velocity, load)) in variables.zip(constants) {
            let change = kick * std::mem::replace(force, *load);
            *gain += change;
            *shift += drift * (velocity + *gain) + lead * change;
        }
    }
}
