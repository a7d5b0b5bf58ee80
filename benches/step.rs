//! Times whole steps of the scene `net` by both Newton methods and both Cholesky solvers.
//!
//! ```text
//! cargo bench --bench step          # 32 nodes a side
//! cargo bench --bench step -- 16 64
//! ```

mod measure;

use measure::{Outcome, arguments, common, fall, median, nodes_a_side};
use tautcloth::sparse::Backend;
use tautcloth::{Method, Simulation, StepReport};

const ROUNDS: usize = 3;
const STEPS: usize = 30;

const RIVALS: [(&str, Method, Backend); 3] = [
    ("Carried stress", Method::CarriedStress, Backend::Multifrontal),
    ("Textbook", Method::Textbook, Backend::Multifrontal),
    ("Textbook on faer", Method::Textbook, Backend::Faer),
];

struct Run {
    sim: Simulation,
    reports: Vec<StepReport>,
    /// The depth of the lowest node after ten steps, in m. Free fall gives 0.600.
    fall: f64,
}

impl Run {
    fn new(n: usize, stiffness: f64, method: Method, backend: Backend) -> Outcome<Self> {
        let mut sim = common::net(n, stiffness)?;
        let settings = sim.settings_mut();
        (settings.method, settings.cholesky.backend) = (method, backend);
        // Enough that the textbook method never has to halve a step.
        settings.max_iterations = 5000;
        Ok(Self { sim, reports: Vec::new(), fall: 0.0 })
    }

    fn step(&mut self) -> Outcome<()> {
        self.reports.extend(common::run(&mut self.sim, 1, common::FRAME)?);
        if self.reports.len() == 10 {
            self.fall = fall(&self.sim);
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

/// One run of each rival, taking turns step by step.
fn race(n: usize, stiffness: f64) -> Outcome<Vec<Run>> {
    let runs = RIVALS.iter().map(|&(_, method, backend)| Run::new(n, stiffness, method, backend));
    let mut runs = runs.collect::<Outcome<Vec<_>>>()?;
    for _ in 0..STEPS {
        runs.iter_mut().try_for_each(Run::step)?;
    }
    Ok(runs)
}

fn compare(n: usize, stiffness: f64) -> Outcome<()> {
    let rounds = (0..ROUNDS).map(|_| race(n, stiffness)).collect::<Outcome<Vec<_>>>()?;
    for (index, (name, ..)) in RIVALS.iter().enumerate() {
        let seconds = median(rounds.iter().map(|round| round[index].seconds()));
        let ratio = median(rounds.iter().map(|round| round[index].seconds() / round[0].seconds()));
        let run = &rounds[0][index];
        let factorisations = common::mean_factorisations(&run.reports);
        let solves = run.sum(|report| report.solves as f64) / STEPS as f64;
        let centre = run.sim.nodes().centre_of_mass().unwrap_or_default();
        let strain = 100.0 * largest_strain(&run.sim, n);
        println!(
            "| {n}² | {stiffness:e} | {name} | {factorisations:.1} | {solves:.0} | {seconds:.2} \
             | {ratio:.1} | {:.3} | {strain:.1e} | {:.4}, {:.4}, {:.4} |",
            run.fall, centre.x, centre.y, centre.z
        );
    }
    Ok(())
}

/// Of the structural springs.
fn largest_strain(sim: &Simulation, n: usize) -> f64 {
    let at = sim.nodes().positions();
    let along = (0..n * n).filter(|node| node % n > 0).map(|node| at[node] - at[node - 1]);
    let spans = along.chain((n..n * n).map(|node| at[node] - at[node - n]));
    spans.map(|span| (span.norm() * (n - 1) as f64 - 1.0).abs()).fold(0.0, f64::max)
}

fn main() -> Outcome<()> {
    println!("Scene net, {STEPS} steps of 1/30 s; medians of {ROUNDS} interleaved rounds.\n");
    println!(
        "| Nodes | N/m | Method | Factorisations a step | Solves a step | Seconds | Over the first \
         | Fall, m | Largest strain, % | Centre of mass, m |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    for word in arguments(&["32"]) {
        let n = nodes_a_side(&word)?;
        [1e3, 1e4, 1e6, 1e9].into_iter().try_for_each(|stiffness| compare(n, stiffness))?;
    }
    Ok(())
}
