//! Scenes in which the Newton move is short although the solution is far.

mod common;

use common::*;
use tautcloth::nalgebra::Vector3;
use tautcloth::{
    Elements, Formula, Gravity, Point, Real, Result, Simulation, Spring, Springs, Vec3,
};

/// The string's carried tension makes the bead seem a million times stiffer than it now is.
#[test]
fn a_stale_stress_does_not_freeze_a_slackened_string() -> Result<()> {
    let mut sim = Simulation::new();
    let bead = sim.add_node([0.0; 3], 1.0)?;
    let posts = [-1.0, 1.0].map(|x| sim.nodes_mut().add_anchor([x, 0.0, 0.0]).unwrap());
    let string = sim.add(Springs::new(posts.map(|post| Spring::new(post, bead, 1e9, 0.5))))?;
    run(&mut sim, 1, FRAME)?;
    for spring in sim.term_mut(string)?.iter_mut() {
        (spring.stiffness, spring.rest_length) = (1.0, 1.0);
    }
    sim.add(Gravity::earth())?;
    run(&mut sim, 1, FRAME)?;
    assert_close(velocity(&sim, bead).z, -G * FRAME, 1e-3);
    Ok(())
}

/// Each spring carries meganewtons, and the solver's matrix counts the tension but not the
/// compression that cancels it. Together they are one spring of 2e7 N/m and 0.5 m.
#[test]
fn a_prestressed_rod_swings_like_any_other() -> Result<()> {
    let mut sim = chain([0.5, 0.0, 0.0], &[(1.0, 0.0)])?;
    sim.add(Springs::new([Spring::new(0, 1, 1e7, 0.3), Spring::new(0, 1, 1e7, 0.7)]))?;
    run(&mut sim, 10, FRAME)?;
    assert_near(position(&sim, 1), rigid_pendulum(0.5, 10, FRAME), 1e-4);
    Ok(())
}

/// A stiffness past double precision may fail, or be halved, but not freeze.
#[test]
fn an_absurd_stiffness_is_right_or_says_that_it_is_not() -> Result<()> {
    for exponent in (14..=30).step_by(2) {
        let stiffness = 10_f64.powi(exponent);
        let scenes = [chain([0.5, 0.0, 0.0], &[(1.0, stiffness)])?, net(5, stiffness)?];
        let references = [chain([0.5, 0.0, 0.0], &[(1.0, 1e9)])?, net(5, 1e9)?];
        for (mut sim, mut reference) in scenes.into_iter().zip(references) {
            sim.settings_mut().max_halvings = 0;
            while sim.time() < 0.16 && sim.step(FRAME).is_ok_and(|report| report.converged()) {
                run(&mut reference, 1, FRAME)?;
                let last = sim.nodes().len() - 1;
                assert_near(position(&sim, last), position(&reference, last), 5e-4);
            }
            assert!(exponent > 16 || sim.time() > 0.16, "1e{exponent} N/m failed");
        }
    }
    Ok(())
}

/// `-1e-3 ln z`.
struct Barrier(usize);

impl Formula<1> for Barrier {
    const NAME: &'static str = "barrier";

    fn points(&self) -> [Point; 1] {
        [self.0.into()]
    }

    fn energy<T: Real>(&self, [x]: &[Vector3<T>; 1]) -> T {
        x.z.ln() * -1e-3
    }
}

/// From rest, `m (z - z₀) / dt² = 1e-3 / z`. Newton's move only doubles `z`.
#[test]
fn a_node_is_thrown_clear_of_a_barrier() -> Result<()> {
    for start in [1e-3, 1e-5, 1e-9] {
        let mut sim = Simulation::new();
        sim.add_cloth(sheet(4, 1e4).translate([0.0, 0.0, start]))?;
        sim.add(Elements::new((0..16).map(Barrier)))?;
        run(&mut sim, 1, FRAME)?;
        let height = 0.5 * start + (0.25 * start * start + 1e-3 * FRAME * FRAME / 0.0125).sqrt();
        assert_close(position(&sim, 5).z, height, 1e-3 * FRAME);
    }
    Ok(())
}

#[test]
fn a_held_piece_does_not_slow_the_fall_of_another() -> Result<()> {
    let mut sim = under_gravity(sheet(6, 1e9))?;
    let hovering = sim.add_node([0.0, 0.0, 1.0], 1e-3)?;
    sim.add(Elements::new([Barrier(hovering)]))?;
    run(&mut sim, 1, 1e3)?;
    assert_near(velocity(&sim, 0), [0.0, 0.0, -1e3 * G], 1e-6);
    assert_close(position(&sim, hovering).z, 1.0 / G, 1e-3);
    Ok(())
}

/// A spring of 1 m to the origin, as a formula, so with no stress to carry.
struct Tether(f64);

impl Formula<1> for Tether {
    const NAME: &'static str = "tether";

    fn points(&self) -> [Point; 1] {
        [0.into()]
    }

    fn energy<T: Real>(&self, [x]: &[Vector3<T>; 1]) -> T {
        (x.norm() - 1.0).powi(2) * (0.5 * self.0)
    }
}

/// The answer is right, but as the manual says, only a law on a strain gets there in few iterations.
#[test]
fn a_very_stiff_formula_swings_as_a_rod() -> Result<()> {
    for stiffness in [1e9, 1e12] {
        let mut sim = Simulation::new();
        sim.add_node(Vec3::x(), 1.0)?;
        sim.add(Elements::new([Tether(stiffness)]))?;
        sim.add(Gravity::earth())?;
        sim.settings_mut().max_iterations = 20_000;
        run(&mut sim, 20, FRAME)?;
        assert_near(position(&sim, 0), rigid_pendulum(1.0, 20, FRAME), 5e-4);
    }
    Ok(())
}
