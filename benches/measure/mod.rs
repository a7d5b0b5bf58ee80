//! Timing on a noisy machine: rivals take turns, and ratios are taken within each round.

use std::error::Error;

pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// The words on the command line, or `default`.
pub fn arguments(default: &[&str]) -> Vec<String> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if words.is_empty() { default.iter().map(|&word| word.into()).collect() } else { words }
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
