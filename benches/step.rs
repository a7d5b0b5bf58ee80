//! Times whole steps of the scene `net` by both Newton methods.
//!
//! ```text
//! cargo bench --bench step          # 32 nodes a side
//! cargo bench --bench step -- 16 64
//! ```

#[path = "../tests/common/mod.rs"]
mod common;
mod measure;

use measure::{Outcome, arguments, median};
use tautcloth::{Method, Simulation, StepReport};

const ROUNDS: usize = 3;
const STEPS: usize = 30;
const METHODS: [Method; 2] = [Method::CarriedStress, Method::Textbook];

struct Run {
    sim: Simulation,
    reports: Vec<StepReport>,
    /// The depth of the lowest node after ten steps, in m. Free fall gives 0.600.
    fall: f64,
}

impl Run {
    fn new(n: usize, stiffness: f64, method: Method) -> Outcome<Self> {
        let mut sim = common::net(n, stiffness)?;
        sim.settings_mut().method = method;
        // Enough that the textbook method never has to halve a step.
        sim.settings_mut().max_iterations = 5000;
        Ok(Self { sim, reports: Vec::new(), fall: 0.0 })
    }

    fn step(&mut self) -> Outcome<()> {
        self.reports.extend(common::run(&mut self.sim, 1, common::FRAME)?);
        if self.reports.len() == 10 {
            self.fall = self.sim.nodes().positions().iter().map(|at| -at.z).fold(0.0, f64::max);
        }
        Ok(())
    }

    fn sum(&self, quantity: impl Fn(&StepReport) -> f64) -> f64 {
        self.reports.iter().map(quantity).sum()
    }

    fn seconds(&self) -> f64 {
        self.sum(|report| report.timings.total.as_secs_f64())
    }
}

/// One run of each method, taking turns step by step.
fn race(n: usize, stiffness: f64) -> Outcome<Vec<Run>> {
    let runs = METHODS.iter().map(|&method| Run::new(n, stiffness, method));
    let mut runs = runs.collect::<Outcome<Vec<_>>>()?;
    for _ in 0..STEPS {
        runs.iter_mut().try_for_each(Run::step)?;
    }
    Ok(runs)
}

fn compare(n: usize, stiffness: f64) -> Outcome<()> {
    let rounds = (0..ROUNDS).map(|_| race(n, stiffness)).collect::<Outcome<Vec<_>>>()?;
    for (index, method) in METHODS.iter().enumerate() {
        let seconds = median(rounds.iter().map(|round| round[index].seconds()));
        let ratio = median(rounds.iter().map(|round| round[index].seconds() / round[0].seconds()));
        let run = &rounds[0][index];
        let factorisations = common::mean_factorisations(&run.reports);
        let solves = run.sum(|report| report.solves as f64) / STEPS as f64;
        let linear =
            run.sum(|report| (report.timings.factorisation + report.timings.solve).as_secs_f64());
        let share = 100.0 * linear / run.seconds();
        let centre = run.sim.nodes().centre_of_mass().unwrap_or_default();
        println!(
            "| {n}² | {stiffness:e} | {method:?} | {factorisations:.1} | {solves:.0} | {seconds:.2} \
             | {ratio:.1} | {share:.0}% | {:.3} | {:.4}, {:.4}, {:.4} |",
            run.fall, centre.x, centre.y, centre.z
        );
    }
    Ok(())
}

fn main() -> Outcome<()> {
    println!("Scene net, {STEPS} steps of 1/30 s; medians of {ROUNDS} interleaved rounds.\n");
    println!(
        "| Nodes | N/m | Method | Factorisations a step | Solves a step | Seconds | Over carried \
         | In Cholesky | Fall, m | Centre of mass, m |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    for word in arguments(&["32"]) {
        let n =
            word.parse().map_err(|_| format!("{word:?} is not a number of nodes along a side"))?;
        [1e3, 1e4, 1e6, 1e9].into_iter().try_for_each(|stiffness| compare(n, stiffness))?;
    }
    Ok(())
}
