//! Times Newton iterations of the scene `hang` as it is refined, and notes the peak memory.
//!
//! ```text
//! cargo bench --bench scaling                   # 32 to 256 nodes a side; writes out/scaling.svg
//! cargo bench --bench scaling -- 64 128 256 512
//! ```

mod measure;

use std::ops::ControlFlow;
use std::time::Instant;

use measure::{Outcome, arguments, common, median, nodes_a_side};
use tautcloth::{Error, Plot, StepError};

const ROUNDS: usize = 3;

/// The first iteration also analyses the matrix and touches new memory, so these come after it. Their
/// moves are long, so each has a factorisation.
const TIMED: usize = 3;

/// The mean milliseconds of an iteration early in the first step.
fn iteration(n: usize) -> Outcome<f64> {
    let (mut sim, mut ends) = (common::hang(n, 1e4)?, Vec::new());
    let outcome = sim.step_observed(common::FRAME, |_| {
        ends.push(Instant::now());
        if ends.len() > TIMED { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    match outcome {
        Err(Error::Step(StepError::Cancelled)) => {}
        Err(error) => return Err(error.into()),
        Ok(_) => return Err(format!("{n} nodes a side are too few to time").into()),
    }
    Ok(1e3 * (ends[TIMED] - ends[0]).as_secs_f64() / TIMED as f64)
}

/// The most memory that this process has held, in GB, where the system tells.
fn peak_memory() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e9)
}

fn main() -> Outcome<()> {
    let words = arguments(&["32", "64", "128", "256"]);
    let mut sizes = words.iter().map(|word| nodes_a_side(word)).collect::<Outcome<Vec<_>>>()?;
    // The peak is then that of the size in hand.
    sizes.sort_unstable();
    let round = || sizes.iter().map(|&n| Ok((iteration(n)?, peak_memory()))).collect();
    let rounds = (0..ROUNDS).map(|_| round()).collect::<Outcome<Vec<Vec<_>>>>()?;

    println!("Scene hang at 1e4 N/m; medians of {ROUNDS} interleaved rounds.\n");
    println!(
        "| Nodes | One iteration, ms | Power of the nodes, from the first row | Peak memory, GB |"
    );
    println!("|---|---|---|---|");
    let mut points = Vec::new();
    for (index, &n) in sizes.iter().enumerate() {
        let milliseconds = median(rounds.iter().map(|round| round[index].0));
        let growth = median(rounds.iter().map(|round| round[index].0 / round[0].0));
        let power = growth.ln() / (n as f64 / sizes[0] as f64).powi(2).ln();
        let power = if n > sizes[0] { format!("{power:.2}") } else { String::new() };
        let memory = rounds[0][index].1.map_or("unknown".into(), |peak| format!("{peak:.2}"));
        println!("| {n}² | {milliseconds:.1} | {power} | {memory} |");
        points.push([(n * n) as f64, milliseconds]);
    }

    let [nodes, milliseconds] = points[0];
    let bound = points.iter().map(|&[more, _]| [more, milliseconds * (more / nodes).powf(1.5)]);
    let plot = Plot::new("One Newton iteration of hang", "nodes", "ms").log_x().log_y();
    let plot = plot.curve("nodes to the power 1.5", bound).marks("measured", points);
    std::fs::create_dir_all("out")?;
    Ok(plot.save_svg("out/scaling.svg")?)
}
