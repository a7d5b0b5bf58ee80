//! Lends the nodes of tiles to the impulses of contact, between the kick of a step and its drift.

use std::ops::DerefMut;

use tautcloth_core::Impulses;

use super::tile::{Run, Tile};

pub(super) struct Collisions {
    pub impulses: Box<dyn Impulses>,
    /// For each node of the impulses, the index of its tile among those that are lent, and its index in that.
    pub places: Vec<[usize; 2]>,
}

impl Collisions {
    /// Resolves one `step` of a `run`, from 0.
    pub fn resolve(&mut self, run: &Run, step: usize, tiles: &mut [impl DerefMut<Target = Tile>]) {
        for (motion, &[tile, at]) in self.impulses.motions().iter_mut().zip(&self.places) {
            *motion = tiles[tile].motion(run, at);
        }
        self.impulses.resolve(step, run.dt);
        for (&[_, velocity], &[tile, at]) in self.impulses.motions().iter().zip(&self.places) {
            tiles[tile].set_velocity(run, at, velocity);
        }
    }
}
