//! Our side of the comparisons that `python3 benches/peers` makes. Each task prints one line of JSON.

#[path = "../measure/mod.rs"]
mod measure;
#[path = "../../examples/collisions/scenes.rs"]
mod scenes;

use measure::{Outcome, arguments, cloth_matrix, common, dense_rate, median, timed};
use serde::Deserialize;
use serde_json::{Value, json};
use tautcloth::sparse::{Cholesky, SymmetricMatrix};
use tautcloth::{Cloth, Fabric, Integrator, Mesh, Simulation, StepReport, Stretch};

/// Saves the matrix of `source`, a size of `hang` or an OBJ file, and our order of its rows.
fn matrix(source: &str, matrix_file: &str, order_file: &str) -> Outcome<Value> {
    let matrix = if let Ok(n) = source.parse() {
        cloth_matrix(n)?
    } else {
        let fabric = Fabric::new(0.2, Stretch::isotropic(1e4, 0.3)?, 1e-5);
        let cloth = Cloth::from_mesh(Mesh::load_obj(source)?).fabric(fabric);
        common::under_gravity(cloth)?.step_matrix(common::FRAME)?
    };
    matrix.save_matrix_market(matrix_file)?;
    let cholesky = Cholesky::analyse(&matrix)?;
    let order: String = cholesky.elimination_order().iter().map(|row| format!("{row}\n")).collect();
    std::fs::write(order_file, order)?;
    Ok(json!({ "rows": matrix.order() }))
}

fn factorise(matrix_file: &str, repeats: usize) -> Outcome<Value> {
    let matrix = SymmetricMatrix::load_matrix_market(matrix_file)?;
    let (cholesky, analysis) = timed(|| Cholesky::analyse(&matrix));
    let mut cholesky = cholesky?;
    cholesky.factorise(&matrix)?;
    let (right, mut times, mut solution) = (vec![1.0; matrix.order()], Vec::new(), Vec::new());
    for _ in 0..repeats {
        solution.clone_from(&right);
        let (factorised, factorisation) = timed(|| cholesky.factorise(&matrix));
        let (solved, solve) = timed(|| cholesky.solve(&mut solution));
        times.push(factorised.and(solved).map(|()| [factorisation, solve])?);
    }
    let [factorisation, solve] = [0, 1].map(|phase| median(times.iter().map(|both| both[phase])));
    let share = cholesky.flops() / (1e6 * factorisation) / median((0..3).map(|_| dense_rate()));
    let sum: f64 = solution.iter().sum();
    Ok(
        json!({ "analysis": analysis, "factorisation": factorisation, "solve": solve, "sum": sum, "share": share }),
    )
}

/// `material` is a stiffness in N/m, or `cotton`.
fn hang(n: usize, material: &str) -> Outcome<Simulation> {
    let cotton = Cloth::grid([n, n], [1.0, 1.0]).fabric(Fabric::COTTON).fixed([0, n - 1]);
    Ok(if material == "cotton" {
        common::under_gravity(cotton)?
    } else {
        common::hang(n, material.parse()?)?
    })
}

/// How to take some frames.
#[derive(Deserialize)]
struct Method {
    frames: usize,
    integrator: String,
    substeps: usize,
    accuracy: Option<f64>,
    explicit_steps: bool,
}

/// Saves the positions after each frame, as little-endian doubles.
fn film(mut sim: Simulation, method: &str, file: &str) -> Outcome<Value> {
    let Method { frames, integrator, substeps, accuracy, explicit_steps } =
        serde_json::from_str(method)?;
    let settings = sim.settings_mut();
    settings.integrator =
        Integrator::named(&integrator).ok_or(format!("no integrator is called {integrator:?}"))?;
    (settings.accuracy, settings.explicit_steps) = (accuracy, explicit_steps);
    let (mut bytes, mut reports, mut seconds) = (Vec::new(), Vec::new(), 0.0);
    for _ in 0..frames {
        for _ in 0..substeps {
            let (report, milliseconds) = timed(|| sim.step(common::FRAME / substeps as f64));
            reports.push(report?);
            seconds += 1e-3 * milliseconds;
        }
        bytes.extend(sim.nodes().positions().iter().flatten().flat_map(|part| part.to_le_bytes()));
    }
    std::fs::write(file, bytes)?;
    let count = |of: fn(&StepReport) -> usize| reports.iter().map(of).sum::<usize>();
    Ok(json!({
        "seconds": seconds,
        "collision": reports.iter().map(|report| report.timings.collision.as_secs_f64()).sum::<f64>(),
        "iterations": count(|report| report.iterations),
        "factorisations": count(|report| report.factorisations),
        "steps": count(|report| report.steps),
        "explicit": count(|report| report.explicit_steps),
        "whole": reports.iter().all(|report| report.converged() && report.halvings.is_empty()),
    }))
}

fn main() -> Outcome<()> {
    let words = arguments(&[]);
    let answer = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["matrix", source, matrix_file, order_file] => matrix(source, matrix_file, order_file)?,
        ["factorise", matrix_file, repeats] => factorise(matrix_file, repeats.parse()?)?,
        ["hang", n, material, method, file] => film(hang(n.parse()?, material)?, method, file)?,
        ["drape", n, method, file] => film(scenes::drape(n.parse()?)?.sim, method, file)?,
        _ => json!("run `python3 benches/peers` to compare with other solvers"),
    };
    println!("{answer}");
    Ok(())
}
