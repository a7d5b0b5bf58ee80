//! Our side of the comparisons that `python3 benches/peers` makes. Each task prints one line of JSON.

#[path = "../measure/mod.rs"]
mod measure;
#[path = "../../examples/collisions/scenes.rs"]
mod scenes;

use measure::{Outcome, arguments, cloth_matrix, common, dense_rate, median, timed};
use serde_json::{Value, json};
use tautcloth::sparse::{Cholesky, SymmetricMatrix};
use tautcloth::{Cloth, Fabric, Integrator, Mesh, Simulation, Stretch};

const FRAMES: usize = 30;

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

fn hang(n: usize, stiffness: f64, integrator: &str, substeps: usize, file: &str) -> Outcome<Value> {
    let mut sim = common::hang(n, stiffness)?;
    let known = Integrator::ALL.iter().find(|known| known.to_string() == integrator);
    sim.settings_mut().integrator =
        *known.ok_or(format!("no integrator is called {integrator:?}"))?;
    film(sim, FRAMES, substeps, file)
}

/// Saves the positions after each frame, as little-endian doubles.
fn film(mut sim: Simulation, frames: usize, substeps: usize, file: &str) -> Outcome<Value> {
    let (mut bytes, mut reports) = (Vec::new(), Vec::new());
    for _ in 0..frames {
        for _ in 0..substeps {
            reports.push(sim.step(common::FRAME / substeps as f64)?);
        }
        bytes.extend(sim.nodes().positions().iter().flatten().flat_map(|part| part.to_le_bytes()));
    }
    std::fs::write(file, bytes)?;
    let timings = || reports.iter().map(|report| report.timings);
    let seconds: f64 = timings().map(|phases| phases.total.as_secs_f64()).sum();
    let linear: f64 =
        timings().map(|phases| (phases.factorisation + phases.solve).as_secs_f64()).sum();
    Ok(json!({
        "seconds": seconds,
        "collision": timings().map(|phases| phases.collision.as_secs_f64()).sum::<f64>(),
        "iterations": reports.iter().map(|report| report.iterations).sum::<usize>(),
        "outside": 1.0 - linear / seconds,
        "factorisations": common::mean_factorisations(&reports),
        "whole": reports.iter().all(|report| report.converged() && report.halvings.is_empty()),
    }))
}

fn main() -> Outcome<()> {
    let words = arguments(&[]);
    let answer = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["matrix", source, matrix_file, order_file] => matrix(source, matrix_file, order_file)?,
        ["factorise", matrix_file, repeats] => factorise(matrix_file, repeats.parse()?)?,
        ["hang", n, stiffness, integrator, substeps, file] => {
            hang(n.parse()?, stiffness.parse()?, integrator, substeps.parse()?, file)?
        }
        ["drape", n, frames, file] => {
            film(scenes::drape(n.parse()?)?.sim, frames.parse()?, 1, file)?
        }
        _ => json!("run `python3 benches/peers` to compare with other solvers"),
    };
    println!("{answer}");
    Ok(())
}
