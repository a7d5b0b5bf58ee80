//! Timing on a noisy machine: rivals take turns, and ratios are taken within each round.

use std::error::Error;

pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// The grid sizes on the command line, or `default`.
pub fn sizes(default: &[usize]) -> Outcome<Vec<usize>> {
    let words = std::env::args().skip(1).filter(|word| word != "--bench");
    let parse = |word: String| {
        word.parse().map_err(|_| format!("{word:?} is not a number of nodes along a side"))
    };
    let sizes = words.map(parse).collect::<Result<Vec<_>, _>>()?;
    Ok(if sizes.is_empty() { default.to_vec() } else { sizes })
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
