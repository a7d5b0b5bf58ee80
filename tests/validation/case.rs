//! Reads one case of `answers.json`, and compares measurements with it.

use std::cell::Cell;
use std::sync::LazyLock;

use serde_json::Value;
use tautcloth::{Integrator, Plot, Result, Vec3};

static ANSWERS: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("answers.json")).unwrap());

/// The integrators that the answers give tolerances for, with their keys there.
pub const SCHEMES: [(Integrator, &str); 4] = [
    (Integrator::BackwardEuler, "backward_euler"),
    (Integrator::Bdf2, "bdf2"),
    (Integrator::ImplicitMidpoint, "implicit_midpoint"),
    // It has none of its own, and is held to those of the other damped scheme of its order.
    (Integrator::TrBdf2, "bdf2"),
];

/// A test fails when its case is dropped, so that one miss does not hide the other rows.
pub struct Case {
    name: &'static str,
    misses: Cell<usize>,
}

impl Case {
    pub fn named(name: &'static str) -> Self {
        Self { name, misses: Cell::new(0) }
    }

    /// Every number under `path`, in order.
    pub fn list(&self, path: &str) -> Vec<f64> {
        fn numbers(value: &Value) -> Vec<f64> {
            match value {
                Value::Array(items) => items.iter().flat_map(numbers).collect(),
                other => vec![other.as_f64().unwrap()],
            }
        }
        numbers(ANSWERS[self.name].pointer(&format!("/{path}")).expect(path))
    }

    pub fn given(&self, name: &str) -> f64 {
        self.list(&format!("given/{name}"))[0]
    }

    pub fn vector(&self, name: &str) -> Vec3 {
        Vec3::from_vec(self.list(&format!("given/{name}")))
    }

    pub fn expected(&self, name: &str) -> Vec<f64> {
        self.list(&format!("expected/{name}"))
    }

    pub fn tolerance(&self, name: &str) -> f64 {
        self.list(&format!("tolerance/{name}"))[0]
    }

    pub fn absolute(&self, what: &str, measured: &[f64], expected: &[f64], tolerance: f64) {
        self.compare(what, [measured, expected], tolerance, "", |_| 1.0);
    }

    pub fn relative(&self, what: &str, measured: &[f64], expected: &[f64], tolerance: f64) {
        self.compare(what, [measured, expected], tolerance, " rel.", f64::abs);
    }

    /// Prints the row of the worst entry.
    fn compare(
        &self,
        what: &str,
        [measured, expected]: [&[f64]; 2],
        tolerance: f64,
        unit: &str,
        scale: fn(f64) -> f64,
    ) {
        assert_eq!(measured.len(), expected.len(), "{what}");
        let errors =
            measured.iter().zip(expected).map(|(&m, &e)| (((m - e) / scale(e)).abs(), m, e));
        let (error, measured, expected) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let short = |value: f64| {
            let value: f64 = format!("{value:.6e}").parse().unwrap();
            if value == 0.0 || value.abs() >= 1e-3 {
                format!("{value}")
            } else {
                format!("{value:e}")
            }
        };
        let (name, expected, measured) = (self.name, short(expected), short(measured));
        let verdict = if error <= tolerance { "" } else { " MISSED" };
        self.misses.set(self.misses.get() + verdict.len().min(1));
        println!(
            "| `{name}` | {what} | {expected} | {measured} | {error:.1e}{unit} | {tolerance:e}{verdict} |"
        );
    }
}

impl Drop for Case {
    fn drop(&mut self) {
        assert!(
            std::thread::panicking() || self.misses.get() == 0,
            "{} missed a tolerance",
            self.name
        );
    }
}

pub fn save(plot: Plot, name: &str) -> Result<()> {
    Ok(plot.save_svg(format!("{}/{name}.svg", env!("CARGO_TARGET_TMPDIR")))?)
}

/// The times at which `samples`, one every `dt` from time zero, change sign.
pub fn crossings(samples: &[f64], dt: f64) -> Vec<f64> {
    let pairs = samples.windows(2).enumerate().filter(|(_, pair)| pair[0] * pair[1] < 0.0);
    pairs.map(|(step, pair)| dt * (step as f64 + pair[0] / (pair[0] - pair[1]))).collect()
}

/// Steps `sim` by `dt`, and joins what `read` gives at each of `times`.
pub fn sample(
    sim: &mut tautcloth::Simulation,
    dt: f64,
    times: &[f64],
    mut read: impl FnMut(&tautcloth::Simulation) -> Result<Vec<f64>>,
) -> Result<Vec<f64>> {
    let mut readings = Vec::new();
    for time in times {
        crate::common::run(sim, ((time - sim.time()) / dt).round() as usize, dt)?;
        readings.extend(read(sim)?);
    }
    Ok(readings)
}

/// The x and z of each node from `first` on.
pub fn xz(sim: &tautcloth::Simulation, first: usize) -> Vec<f64> {
    sim.nodes().positions()[first..].iter().flat_map(|at| [at.x, at.z]).collect()
}
