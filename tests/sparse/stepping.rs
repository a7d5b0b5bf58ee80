//! What the stepper does with its factor: the backends, the memory limit, and the savings on a large one.

use tautcloth::sparse::Backend;
use tautcloth::{Method, Result, Simulation, Vec3, Want};

use crate::common::*;

/// A sheet that hangs straight down from a fixed edge, and is pushed sideways. It stays taut, so each
/// step has one answer.
fn curtain(n: usize, stiffness: f64) -> Result<Simulation> {
    let mut sim = hang(n, stiffness)?;
    deform(sim.nodes_mut(), |at| Vec3::new(at.x, 0.0, -at.y))?;
    for node in 0..n * n {
        let at = position(&sim, node);
        match node < n {
            true => sim.nodes_mut().fix(node)?,
            false => sim.nodes_mut().set_velocity(node, Vec3::y() * at.z * (1.0 + 0.02 * at.x))?,
        }
    }
    Ok(sim)
}

/// Textbook Newton on faer's Cholesky neither rounds its factor nor uses it twice.
#[test]
fn a_rounded_and_reused_factor_gives_the_converged_answer() -> Result<()> {
    for stiffness in [1e3, 1e5] {
        let (mut fast, mut plain) = (curtain(40, stiffness)?, curtain(40, stiffness)?);
        fast.settings_mut().tolerance = 1e-5;
        let settings = plain.settings_mut();
        (settings.method, settings.cholesky.backend, settings.tolerance) =
            (Method::Textbook, Backend::Faer, 1e-7);
        let (reports, plain_reports) = (run(&mut fast, 2, FRAME)?, run(&mut plain, 2, FRAME)?);
        assert!(reports.iter().any(|report| report.factorisations < report.iterations));
        assert!(plain_reports.iter().all(|report| report.factorisations == report.iterations));
        // Each of the two steps may stop within four tolerances of its answer.
        (0..40 * 40)
            .for_each(|node| assert_near(velocity(&fast, node), velocity(&plain, node), 8e-5));
    }
    Ok(())
}

#[test]
fn a_change_of_backend_or_limit_is_noticed() -> Result<()> {
    let mut sim = net(8, 1e4)?;
    sim.step(FRAME)?;
    sim.settings_mut().cholesky.backend = Backend::Faer;
    assert_eq!([sim.step(FRAME)?.analyses, sim.step(FRAME)?.analyses], [1, 0]);

    let before = bits(&sim);
    sim.settings_mut().cholesky.memory_limit = 1000;
    assert_refused(sim.step(FRAME), &["limit of 1000"]);
    assert!(bits(&sim) == before);
    Ok(())
}

/// Nothing is clamped where all is in tension, so the matrix is the Hessian plus `M / dt²`.
#[test]
fn the_matrix_of_taut_cloth_is_exact() -> Result<()> {
    let bendless = tautcloth::Fabric::new(0.2, tautcloth::Stretch::isotropic(1e4, 0.3)?, 0.0);
    let fabric = under_gravity(tautcloth::Cloth::grid([6, 6], [1.0, 1.0]).fabric(bendless))?;
    for mut sim in [fabric, under_gravity(sheet(6, 1e4))?] {
        deform(sim.nodes_mut(), |at| {
            Vec3::new(1.2 * at.x + 0.1 * at.y, 1.3 * at.y, 0.2 * at.x * at.y)
        })?;
        sim.settings_mut().method = Method::Textbook;
        let inertia =
            (0..108).map(|row| (row, row, sim.nodes().masses()[row / 3] / (FRAME * FRAME)));
        let expected = crate::dense(
            108,
            sim.evaluate(Want::HESSIAN)?.hessian.unwrap().into_iter().chain(inertia),
        );
        let matrix = crate::dense(108, sim.step_matrix(FRAME)?.triplets());
        assert_close((matrix - &expected).amax(), 0.0, 1e-12 * expected.amax());
    }
    Ok(())
}
