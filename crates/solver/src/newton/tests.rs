//! The minimiser on a function of two variables, with no mesh.

use nalgebra::{Matrix2, Vector2};
use tautcloth_core::{DofVector, Vec3};

use super::*;
use crate::Method;
use crate::objective::Distance;

/// Rosenbrock's function `(1 - x)² + 100 (y - x²)²`, whose minimum is at (1, 1).
#[derive(Default)]
struct Rosenbrock(Matrix2<f64>);

fn value(at: &DofVector) -> f64 {
    (1.0 - at[0].x).powi(2) + 100.0 * (at[0].y - at[0].x.powi(2)).powi(2)
}

fn hessian(at: &DofVector) -> Matrix2<f64> {
    Matrix2::new(
        2.0 - 400.0 * at[0].y + 1200.0 * at[0].x.powi(2),
        -400.0 * at[0].x,
        -400.0 * at[0].x,
        200.0,
    )
}

impl Objective for Rosenbrock {
    type Matrix = Matrix2<f64>;

    /// The projected Hessian leaves out the curvature of the valley where that is negative.
    fn linearise(
        &mut self,
        at: &DofVector,
        _: Hessian,
        gradient: &mut DofVector,
    ) -> Result<(), Error> {
        let (x, height) = (at[0].x, at[0].y - at[0].x.powi(2));
        gradient[0] = Vec3::new(2.0 * (x - 1.0) - 400.0 * x * height, 200.0 * height, 0.0);
        self.0 = hessian(at) + Matrix2::new(400.0 * height.max(0.0), 0.0, 0.0, 0.0);
        Ok(())
    }

    fn matrix(&mut self) -> &mut Matrix2<f64> {
        &mut self.0
    }

    fn multiply(&mut self, at: &DofVector, vector: &DofVector, product: &mut DofVector) {
        product[0] = (hessian(at) * vector[0].xy()).push(0.0);
    }

    fn change(&mut self, at: &DofVector, trial: &DofVector, _: f64) -> f64 {
        value(trial) - value(at)
    }

    fn distance(&self, _: &DofVector, _: &DofVector, direction: &DofVector) -> Distance {
        Distance { error: direction[0].norm() / 1e-8, ..Distance::default() }
    }
}

#[derive(Default)]
struct Dense(Matrix2<f64>);

impl LinearSolver<Matrix2<f64>> for Dense {
    fn factorise(
        &mut self,
        matrix: &mut Matrix2<f64>,
        _: Hessian,
        damping: f64,
    ) -> Result<bool, Error> {
        Ok((*matrix + damping * Matrix2::identity())
            .cholesky()
            .map(|factor| self.0 = factor.inverse())
            .is_some())
    }

    fn solve(&mut self, vector: &mut DofVector) {
        vector[0] = (-self.0 * vector[0].xy()).push(0.0);
    }
}

fn start(linear: &mut Dense, method: Method, [x, y]: [f64; 2]) -> Newton<'_, Rosenbrock, Dense> {
    Newton::new(
        Rosenbrock::default(),
        linear,
        DofVector::from_iter([Vec3::new(x, y, 0.0)]),
        method.options(&Arc::default()),
    )
}

#[test]
fn newton_finds_the_minimum_of_rosenbrocks_function() -> Result<(), Error> {
    for method in [Method::CarriedStress, Method::Textbook] {
        for from in [[-1.2, 1.0], [0.0, 3.0], [5.0, -5.0]] {
            let mut linear = Dense::default();
            let (mut newton, mut stop) = (start(&mut linear, method, from), Stop::Circling);
            // The objective is fixed, so a stall in the valley is no reason to give up.
            while stop == Stop::Circling {
                stop = newton.minimise(50, &mut |_| Ok(()))?;
            }
            assert_eq!(stop, Stop::Converged);
            assert!((newton.x[0].xy() - Vector2::new(1.0, 1.0)).norm() < 1e-8);
        }
    }
    Ok(())
}

#[test]
fn negative_curvature_is_found_only_where_there_is_some() -> Result<(), Error> {
    for (at, is_indefinite) in [([0.0, 1.0], true), ([1.0, 1.0], false)] {
        let mut linear = Dense::default();
        let mut newton = start(&mut linear, Method::default(), at);
        assert!(newton.factorise()?);
        let found =
            newton.negative_curvature(&DofVector::from_iter([Vec3::new(0.3, 0.4, 0.0)]), &[], 2);
        let heading = newton.direction[0].xy();
        assert_eq!(
            [found.is_some(), heading.dot(&(hessian(&newton.x) * heading)) < 0.0],
            [is_indefinite; 2]
        );
    }
    Ok(())
}

/// The parabola with a slope of -1 at zero and its minimum at a given size.
struct Parabola(f64);

impl Line for Parabola {
    fn slope(&self) -> f64 {
        -1.0
    }

    fn feasible(&mut self, size: f64) -> f64 {
        size
    }

    fn evaluate(&mut self, size: f64) -> f64 {
        size * size / (2.0 * self.0) - size
    }

    fn keep(&mut self) {}

    fn fire(&self, _: tautcloth_core::Safeguard) -> bool {
        true
    }
}

#[test]
fn line_searches_halve_a_long_step_and_extrapolate_a_short_one() {
    let sizes = |search: &dyn LineSearch| {
        [0.1, 1.0, 4.0].map(|minimum| search.search(&mut Parabola(minimum), 1.0))
    };
    assert_eq!(sizes(&Backtracking), [0.125, 1.0, 1.0]);
    assert_eq!(sizes(&Extrapolating), [0.125, 1.0, 4.0]);
}

#[test]
fn unsettled_dual_variables_are_never_called_converged() {
    let mut monitor = Monitor::default();
    let unsettled = Summary { dual_error: 2.0, step_size: 1.0, ..Summary::default() };
    assert!((0..500).all(|_| !monitor.judge(unsettled).is_some_and(Stop::is_solved)));
    assert_eq!(monitor.judge(Summary { dual_error: 0.5, ..unsettled }), Some(Stop::Converged));
}
