//! Timing on a noisy machine: rivals take turns, and ratios are taken within each round.
#![allow(dead_code, reason = "each benchmark uses only some of these")]

#[path = "../../tests/common/mod.rs"]
pub mod common;

use std::error::Error;
use std::time::Instant;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use rayon::prelude::*;
use tautcloth::sparse::SymmetricMatrix;
use tautcloth::{Simulation, Vec3};

pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// The words on the command line, or `default`.
pub fn arguments(default: &[&str]) -> Vec<String> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if words.is_empty() { default.iter().map(|&word| word.into()).collect() } else { words }
}

pub fn nodes_a_side(word: &str) -> Outcome<usize> {
    Ok(word.parse().map_err(|_| format!("{word:?} is not a number of nodes along a side"))?)
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The result of `work`, and its milliseconds.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), 1e3 * start.elapsed().as_secs_f64())
}

/// The depth of the lowest node, in m.
pub fn fall(sim: &Simulation) -> f64 {
    sim.nodes().positions().iter().map(|at| -at.z).fold(0.0, f64::max)
}

/// The matrix of the scene `hang` at 1e4 N/m, rolled up so that no entry is zero by chance.
pub fn cloth_matrix(n: usize) -> Outcome<SymmetricMatrix> {
    let mut sim = common::hang(n, 1e4)?;
    common::deform(sim.nodes_mut(), |at| Vec3::new(at.x, at.y.sin(), at.y.cos()))?;
    Ok(sim.step_matrix(common::FRAME)?)
}

/// The GFLOP/s of dense matrix products by faer, with each thread on one of its own.
pub fn dense_rate() -> f64 {
    const SIDE: usize = 1536;
    let factor = Mat::from_fn(SIDE, SIDE, |i, j| ((i + 2 * j) as f64).sin());
    let mut products = vec![factor.clone(); rayon::current_num_threads()];
    let multiply =
        |product: &mut Mat<f64>| matmul(product, Accum::Replace, &factor, &factor, 1.0, Par::Seq);
    let ((), milliseconds) = timed(|| products.par_iter_mut().for_each(multiply));
    (2 * products.len() * SIDE.pow(3)) as f64 / (1e6 * milliseconds)
}
