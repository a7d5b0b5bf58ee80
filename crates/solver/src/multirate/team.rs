//! The tiles, and how threads take them through a run together.
//!
//! A step lasts tens of microseconds, which is too short for a task. So each thread stays for the whole run, and the threads meet at
//! a counter after each phase. A thread takes its own tiles first, and then any that nobody has begun, so a late one holds up nothing.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use tautcloth_core::fused::{Findings, Quad, widen};
use tautcloth_core::{ContactSet, Impulses, Nodes, Pose, Vec3};

use super::collisions::Collisions;
use super::partition::partition;
use super::region::{Fused, Region};
use super::spectrum::Spectrum;
use super::tile::{Mailbox, Run, Tile};

/// How often a thread looks at the counter before it offers its core to another.
const SPINS: usize = 256;

pub(super) struct Team {
    seats: Vec<Seat>,
    mailboxes: [Vec<Mailbox>; 2],
    /// The same parts of the nodes, with the soft terms.
    soft: Vec<Region>,
    /// For each node, its tile and its index in that.
    homes: Vec<usize>,
    indices: Vec<usize>,
}

/// The contact of a run: that within each tile, and then that between tiles. It is empty if nothing is near.
#[derive(Default)]
pub(super) struct Contacts(Vec<Mutex<Collisions>>);

impl Contacts {
    pub fn longest_step(&self) -> f64 {
        self.0.iter().map(|it| lock(it).impulses.longest_step()).fold(f64::INFINITY, f64::min)
    }

    pub fn into_impulses(self) -> Vec<Box<dyn Impulses>> {
        self.0
            .into_iter()
            .map(|it| it.into_inner().unwrap_or_else(PoisonError::into_inner).impulses)
            .collect()
    }

    /// The phases of a step. With contact they are the kick, the pairs between tiles, and the drift.
    fn phases(&self) -> usize {
        if self.0.is_empty() { 1 } else { 3 }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A tile on cache lines of its own, with the next phase that nobody has begun.
#[repr(align(128))]
struct Seat {
    next: AtomicUsize,
    tile: Mutex<Tile>,
}

impl Team {
    pub fn new(nodes: &Nodes, [stiff, soft]: [&[Fused]; 2], spectrum: &Spectrum) -> Self {
        let parts = partition(stiff, &spectrum.is_too_fast).into_par_iter();
        let (mut tiles, soft): (Vec<Tile>, _) = parts
            .map(|own| {
                (
                    Tile::new(nodes, stiff, spectrum, &own),
                    Region::new(soft, &own, nodes.len(), |_, _, _| ()),
                )
            })
            .unzip();
        let (mut is_read, mut numbers, mut count) =
            (vec![false; nodes.len()], vec![0; nodes.len()], 0_usize);
        tiles.iter().flat_map(|tile| tile.nodes().1).for_each(|&node| is_read[node] = true);
        for tile in &mut tiles {
            let read = tile.nodes().0.iter().enumerate().filter(|&(_, &node)| is_read[node]);
            tile.outbox = read.zip(count..).map(|((at, _), mailbox)| (at, mailbox)).collect();
            tile.outbox.iter().for_each(|&(at, mailbox)| numbers[tile.nodes().0[at]] = mailbox);
            // Eight mailboxes fill whole cache lines.
            count = (count + tile.outbox.len()).next_multiple_of(8);
        }
        tiles.iter_mut().for_each(|tile| {
            tile.inbox = tile.nodes().1.iter().map(|&node| numbers[node]).collect()
        });
        let (mut homes, mut indices) = (vec![0; nodes.len()], vec![0; nodes.len()]);
        for (home, tile) in tiles.iter().enumerate() {
            tile.nodes()
                .0
                .iter()
                .enumerate()
                .for_each(|(at, &node)| (homes[node], indices[node]) = (home, at));
        }
        Self {
            homes,
            indices,
            seats: tiles
                .into_iter()
                .map(|tile| Seat { next: 0.into(), tile: tile.into() })
                .collect(),
            mailboxes: [(); 2].map(|()| (0..count).map(|_| Mailbox::default()).collect()),
            soft,
        }
    }

    /// Gives the kernels of the soft term at an `index` the `memory` of that.
    pub fn recall(&mut self, index: usize, memory: &[f64]) {
        self.soft.iter_mut().for_each(|region| region.recall(index, memory));
        self.seats.iter().for_each(|seat| lock(&seat.tile).region.recall(index, memory));
    }

    /// Adds the `forces` of the soft terms, with each node at its `position`.
    pub fn add_soft_forces(
        &mut self,
        position: impl Fn(usize) -> Vec3 + Sync,
        forces: &mut [Vec3],
    ) -> Findings {
        let each = self.soft.par_iter_mut().map(|region| {
            region.place(&position);
            region.forces.fill(Quad::default());
            region.add_forces()
        });
        let findings = each.reduce(Findings::default, Findings::and);
        for region in &self.soft {
            region.nodes[..region.own]
                .iter()
                .zip(&region.forces)
                .for_each(|(&node, &force)| forces[node] += widen(force));
        }
        findings
    }

    /// The `contact` of a run of `dt` seconds that is expected to go between two `poses`, unless that is too far.
    pub fn contacts(
        &self,
        contact: &mut dyn ContactSet,
        poses: [&Pose; 2],
        dt: f64,
    ) -> Option<Contacts> {
        let mut groups = contact.impulses(poses, dt, &self.homes, self.seats.len())?;
        if groups.iter().all(|group| group.nodes().is_empty()) {
            groups.clear();
        }
        let lend = |(group, impulses): (usize, Box<dyn Impulses>)| {
            let place = |&node: &usize| {
                [if group < self.seats.len() { 0 } else { self.homes[node] }, self.indices[node]]
            };
            Mutex::new(Collisions {
                places: impulses.nodes().iter().map(place).collect(),
                impulses,
            })
        };
        Some(Contacts(groups.into_iter().enumerate().map(lend).collect()))
    }

    pub fn is_parallel(&self) -> bool {
        self.seats.len() > 1
    }

    /// Makes a `run`, and shows `look` each node with its displacement and velocity after it. Returns what the kernels
    /// have noticed.
    pub fn run(
        &self,
        run: &Run,
        contacts: &Contacts,
        mut look: impl FnMut(usize, Vec3, Vec3),
    ) -> Findings {
        let (finished, workers) =
            (&AtomicUsize::new(0), rayon::current_num_threads().min(self.seats.len()));
        self.seats.iter().for_each(|seat| seat.next.store(0, Relaxed));
        rayon::in_place_scope(|scope| {
            (1..workers).for_each(|worker| {
                scope.spawn(move |_| {
                    self.work(run, contacts, worker * self.seats.len() / workers, finished)
                })
            });
            self.work(run, contacts, 0, finished);
        });
        self.seats.iter().map(|seat| lock(&seat.tile)).fold(Findings::default(), |all, tile| {
            tile.results(run)
                .for_each(|(node, displacement, velocity)| look(node, displacement, velocity));
            all.and(tile.findings)
        })
    }

    /// Takes part in a `run`, with the tiles from the `first` on as its own. `finished` counts the phases of all tiles.
    fn work(&self, run: &Run, contacts: &Contacts, first: usize, finished: &AtomicUsize) {
        let count = self.seats.len();
        // Each pass ends a phase.
        for phase in std::iter::repeat_with(|| finished.load(Acquire) / count)
            .take_while(|&phase| phase <= run.steps * contacts.phases())
        {
            for (index, seat) in
                (first..count).chain(0..first).map(|index| (index, &self.seats[index]))
            {
                if seat.next.load(Relaxed) == phase
                    && seat.next.compare_exchange(phase, phase + 1, Relaxed, Relaxed).is_ok()
                {
                    self.take(run, contacts, index, phase);
                    finished.fetch_add(1, Release);
                }
            }
            for spins in (1_usize..).take_while(|_| finished.load(Relaxed) < (phase + 1) * count) {
                if spins.is_multiple_of(SPINS) {
                    std::thread::yield_now()
                } else {
                    std::hint::spin_loop()
                }
            }
        }
    }

    /// Takes a `phase` of a `run` for the tile at an `index`. The first phase begins the run.
    fn take(&self, run: &Run, contacts: &Contacts, index: usize, phase: usize) {
        let tile = || lock(&self.seats[index].tile);
        let Some(phase) = phase.checked_sub(1) else {
            let mut tile = tile();
            tile.begin(run);
            return tile.post(&self.mailboxes[0]);
        };
        let step = phase / contacts.phases();
        let [inbox, outbox] = [step, step + 1].map(|step| &self.mailboxes[step % 2][..]);
        match (&contacts.0[..], phase % contacts.phases()) {
            ([], _) => {
                let mut tile = tile();
                tile.kick(run, inbox, run.dt);
                tile.post(outbox);
            }
            (within, 0) => {
                let mut tile = tile();
                tile.kick(run, inbox, 0.0);
                lock(&within[index]).resolve(run, step, &mut [tile]);
            }
            ([.., between], 1) if index == 0 => {
                lock(between).resolve(
                    run,
                    step,
                    &mut Vec::from_iter(self.seats.iter().map(|seat| lock(&seat.tile))),
                );
            }
            (_, 1) => {}
            _ => {
                let mut tile = tile();
                tile.drift(run.dt);
                tile.post(outbox);
            }
        }
    }
}
