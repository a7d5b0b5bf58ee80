//! The explicit steps of `auto`: their kernels, their stability and their bits.

use std::f64::consts::{PI, TAU};
use std::ops::ControlFlow;

use tautcloth::nalgebra::{Rotation3, Vector3};
use tautcloth::{
    Cloth, Elements, Fabric, Formula, Mesh, Point, Real, Result, Simulation, StepReport, Stretch,
    Vec3, Want, with_threads,
};

use crate::common::*;

/// Advances by some `frames`, all of which must be explicit, and returns the last report.
#[track_caller]
fn advance(sim: &mut Simulation, frames: usize, dt: f64) -> Result<StepReport> {
    let mut reports = (0..frames).map(|_| sim.advance(dt)).collect::<Result<Vec<_>>>()?;
    assert!(reports.iter().all(|report| report.method() == "explicit"), "{}", reports[frames - 1]);
    Ok(reports.swap_remove(frames - 1))
}

fn isotropic(stretch: f64, bending: f64) -> Result<Fabric> {
    Ok(Fabric::new(0.2, Stretch::isotropic(stretch, 0.3)?, bending))
}

/// In a very short time from rest, each node must gain the momentum that the gradient of the terms gives it.
#[track_caller]
fn assert_forces_are_the_gradient(
    mut sim: Simulation,
    place: impl FnMut(Vec3) -> Vec3,
) -> Result<()> {
    for (node, at) in sim.nodes().positions().to_vec().into_iter().map(place).enumerate() {
        sim.nodes_mut().set_position(node, at)?;
    }
    let (gradient, dt) = (sim.evaluate(Want::ALL)?.gradient.unwrap(), 1e-9);
    advance(&mut sim, 1, dt)?;
    let forces = sim
        .nodes()
        .velocities()
        .iter()
        .zip(sim.nodes().masses())
        .map(|(velocity, mass)| velocity * (mass / dt));
    // The smallest triangles of an irregular mesh have their inertia scaled. A wrong law would miss at every node.
    let misses = forces.enumerate().filter(|(node, force)| {
        let expected = -gradient.fixed_rows::<3>(3 * node);
        (force - expected).norm() > 1e-3 * expected.norm() + 1e-5 * gradient.amax()
    });
    let (misses, count) = (misses.count(), sim.nodes().len());
    assert!(2 * misses < count, "{misses} of {count}");
    Ok(())
}

#[test]
fn the_kernels_have_the_laws_of_their_terms_taut_wrinkled_slack_crushed_and_far_away() -> Result<()>
{
    let (mut random, turn) =
        (fastrand::Rng::with_seed(2), Rotation3::new(Vec3::new(0.4, -1.0, 0.7)));
    let scales = [[1.02, 1.01], [1.02, 0.9], [0.9, 1.01], [0.95, 0.9], [1.0, 0.15]];
    for (cut, [x, y]) in
        [Cut::Rising, Cut::Irregular].into_iter().flat_map(|cut| scales.map(|scale| (cut, scale)))
    {
        let mesh = cut_grid([23, 21], [1.0, 1.0], cut)?;
        let mut sims = vec![Simulation::new(); 6];
        for (sim, fabric) in
            sims.iter_mut().zip([isotropic(1e4, 1e-5)?, Fabric::COTTON, Fabric::DENIM])
        {
            sim.add_cloth(Cloth::from_mesh(mesh.clone()).fabric(fabric))?;
        }
        for (sim, fabric) in sims[4..].iter_mut().zip([Fabric::COTTON, Fabric::JERSEY]) {
            sim.add_cloth(Cloth::from_mesh(mesh.clone()).fabric(fabric).rest_shape(mesh.clone()))?;
        }
        sims[3].add_cloth(Cloth::from_mesh(mesh).stiffness(1e3))?;
        for sim in sims {
            assert_forces_are_the_gradient(sim, |at| {
                let shape = Vec3::new(x * at.x + 0.02 * at.y * y, y * at.y, 0.0)
                    + 2e-4 * random_vector(&mut random);
                turn * shape + Vec3::new(3e3, -2e3, 1e3)
            })?;
        }
    }
    Ok(())
}

#[test]
fn the_kernel_of_plates_has_their_law_from_a_curved_rest_shape() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(4);
    for cut in [Cut::Rising, Cut::Staggered, Cut::Irregular] {
        let dome = cut_grid([23, 21], [1.0, 1.0], cut)?
            .transformed(|at| Vec3::new(at.x, at.y, 0.3 * at.x * at.x + 0.1 * at.y * at.y))?;
        let mut sim = Simulation::new();
        // Bending far outweighs this stretch.
        sim.add_cloth(Cloth::from_mesh(dome).fabric(isotropic(1.0, 1e-3)?))?;
        assert_forces_are_the_gradient(sim, |at| at + 5e-3 * random_vector(&mut random))?;
    }
    Ok(())
}

/// Half of a sheet spins about the rim of the other, which is fixed. The energy of the fold goes with the square of its angle.
#[test]
fn a_fold_counts_its_turns_within_one_advance() -> Result<()> {
    let folded = |angle: f64| {
        let (mut sim, rate) = (Simulation::new(), 5.0);
        let sheet = Cloth::grid([9, 9], [1.0, 1.0])
            .fabric(isotropic(1e3, 1e-9)?)
            .translate([0.0, -0.5, 0.0]);
        let sheet = sim.add_cloth(sheet.fixed(0..45))?;
        for node in 45..81 {
            let arm = position(&sim, node).y;
            sim.nodes_mut().set_velocity(node, [0.0, 0.0, rate * arm])?;
        }
        // A flat sheet takes implicit steps.
        sim.advance(0.02)?;
        advance(&mut sim, 1, angle / rate - 0.02)?;
        energy(sim.term(sheet.plates())?, sim.nodes())
    };
    assert_close(folded(2.5 * PI)? / folded(0.5 * PI)?, 25.0, 1.0);
    Ok(())
}

/// A spring from a node to its level, of this stiffness.
struct Tether(usize, f64);

impl Formula<1> for Tether {
    const NAME: &'static str = "tether";

    fn points(&self) -> [Point; 1] {
        [self.0.into()]
    }

    fn energy<T: Real>(&self, [x]: &[Vector3<T>; 1]) -> T {
        x.z * x.z * (0.5 * self.1)
    }
}

#[test]
fn a_term_of_ones_own_acts_in_explicit_steps() -> Result<()> {
    let (mut sim, rate) =
        (under_gravity(Cloth::grid([16, 16], [1.0, 1.0]).fabric(Fabric::COTTON))?, 2.0 * TAU);
    let tethers = Vec::from_iter(
        sim.nodes()
            .masses()
            .iter()
            .enumerate()
            .map(|(node, mass)| Tether(node, mass * rate * rate)),
    );
    sim.add(Elements::new(tethers))?;
    advance(&mut sim, 20, FRAME)?;
    let sag = G / (rate * rate);
    assert_close(position(&sim, 100).z, sag * ((rate * sim.time()).cos() - 1.0), 0.02 * sag);
    Ok(())
}

/// A card of these cells that is held by its first two columns, and starts level.
fn cantilever(nodes: [usize; 2], bending: f64) -> Result<Simulation> {
    let card = Cloth::grid(nodes, [0.3, 0.1]).fabric(isotropic(1e3, bending)?);
    under_gravity(card.fixed((0..nodes[1]).flat_map(|row| [0, 1].map(|at| row * nodes[0] + at))))
}

/// Kicks by the bending of either would have to come every few inner steps.
#[test]
fn a_stiff_plate_and_one_of_slivers_swing_in_explicit_steps_as_in_implicit_ones() -> Result<()> {
    for (nodes, bending) in [([19, 7], 2e-2), ([5, 21], 1e-3)] {
        let (mut explicit, mut implicit) =
            (cantilever(nodes, bending)?, cantilever(nodes, bending)?);
        (implicit.settings_mut().explicit_steps, implicit.settings_mut().accuracy) =
            (false, Some(1e-6));
        advance(&mut explicit, 3, FRAME)?;
        implicit.advance(3.0 * FRAME)?;
        let tip = position(&implicit, nodes[0] - 1);
        assert_near(position(&explicit, nodes[0] - 1), tip, 0.01 * tip.z.abs());
    }
    Ok(())
}

#[test]
fn slivers_take_implicit_steps_no_more_iterations_than_square_cells() -> Result<()> {
    let iterations = |nodes| {
        let reports = run(&mut cantilever(nodes, 1e-3)?, 5, FRAME)?;
        Ok::<_, tautcloth::Error>(reports.iter().map(|report| report.iterations).sum::<usize>())
    };
    let (slivers, squares) = (iterations([6, 121])?, iterations([46, 16])?);
    assert!(2 * slivers < 3 * squares, "{slivers}, {squares}");
    Ok(())
}

#[test]
fn viscous_cloth_has_one_motion_in_both_kinds_of_step_and_on_any_threads() -> Result<()> {
    let swing = |n: usize, is_explicit: bool| {
        let sheet = Cloth::grid([n, n], [1.0, 1.0]).fabric(isotropic(100.0, 1e-5)?);
        let mut sim = under_gravity(sheet.stretch_damping(5e-3).fixed([0, n - 1]))?;
        (sim.settings_mut().explicit_steps, sim.settings_mut().accuracy) =
            (is_explicit, Some(1e-6));
        let report = sim.advance(if n > 12 { FRAME } else { 0.3 })?;
        assert_eq!(report.method() == "explicit", is_explicit);
        Ok::<_, tautcloth::Error>(sim)
    };
    let (explicit, implicit) = (swing(12, true)?, swing(12, false)?);
    (0..144)
        .for_each(|node| assert_near(position(&explicit, node), position(&implicit, node), 5e-3));
    let [alone, shared] =
        [1, 8].map(|threads| with_threads(threads, || swing(32, true).map(|sim| bits(&sim))));
    assert!(alone? == shared?);
    Ok(())
}

#[test]
fn explicit_and_implicit_steps_give_one_motion() -> Result<()> {
    let (mut explicit, mut implicit) = (hang(12, 1e3)?, hang(12, 1e3)?);
    (implicit.settings_mut().explicit_steps, implicit.settings_mut().accuracy) =
        (false, Some(1e-6));
    let report = advance(&mut explicit, 9, FRAME)?;
    assert_eq!(implicit.advance(9.0 * FRAME)?.method(), "implicit");
    (0..144)
        .for_each(|node| assert_near(position(&explicit, node), position(&implicit, node), 5e-3));
    assert!(
        report.factorisations == 0 && report.total_energy().abs() < 0.01 * report.kinetic_energy,
        "{report}"
    );
    Ok(())
}

/// The sheet of 20 N/m hangs stretched by over a tenth at its supports, and the stiff one by far less than its limit.
#[test]
fn a_strain_limit_takes_implicit_steps_only_while_it_acts() -> Result<()> {
    for (stretch, acts) in [(1e4, false), (20.0, true)] {
        let fabric = Fabric::new(0.2, Stretch::isotropic(stretch, 0.3)?.limited_to(0.05), 1e-5);
        let (mut sim, mut factorisations) = (Simulation::new(), 0);
        let sheet =
            sim.add_cloth(Cloth::grid([10, 10], [1.0, 1.0]).fabric(fabric).fixed([0, 9]))?;
        sim.add(tautcloth::Gravity::earth())?;
        advance(&mut sim, 1, 0.01)?;
        for _ in 0..15 {
            factorisations += sim.advance(FRAME)?.factorisations;
            for triangle in sim.term(sheet.membrane())?.iter() {
                assert!(triangle.principal_extensions(sim.nodes())?[0] < 0.05);
            }
        }
        assert_eq!(factorisations > 0, acts);
    }
    Ok(())
}

/// In one inner step the impact would stretch this sheet many times past its limit.
#[test]
fn an_impact_in_explicit_steps_does_not_pass_a_strain_limit() -> Result<()> {
    for height in (0..6).map(|at| 0.01 + 3e-4 * f64::from(at)) {
        let fabric = Fabric::new(0.2, Stretch::isotropic(1e3, 0.3)?.limited_to(1e-3), 1e-5);
        let sheet = Cloth::grid([8, 8], [0.3, 0.3]).fabric(fabric).translate([0.0, 0.0, height]);
        let mut sim = under_gravity(sheet.velocity([3.0, 0.0, -3.0]))?;
        sim.add_obstacle(tautcloth::Obstacle::sphere([0.15, 0.15, -0.05], 0.05))?;
        for _ in 0..5 {
            assert!(sim.advance(1e-3)?.total_energy().is_finite());
        }
    }
    Ok(())
}

/// A stiff sheet that is thrown against its corners rings, which takes implicit steps thousands of iterations a frame.
#[test]
fn explicit_steps_take_over_once_implicit_ones_prove_dear() -> Result<()> {
    let sheet = Cloth::grid([9, 9], [0.5, 0.5]).fabric(isotropic(3e7, 1e-5)?);
    let mut sim = under_gravity(sheet.fixed([0, 8, 72, 80]).velocity([0.0, 0.0, -20.0]))?;
    let report = sim.advance(FRAME)?;
    assert!((1..1000).contains(&report.iterations) && report.explicit_steps > 0, "{report}");
    Ok(())
}

#[test]
fn a_few_tiny_triangles_do_not_set_the_step() -> Result<()> {
    let steps = |nearness: f64| {
        let grid = cut_grid([24, 24], [1.0, 1.0], Cut::Rising)?;
        let mut positions = grid.positions().to_vec();
        for node in [130, 310, 470] {
            positions[node] = positions[node].lerp(&positions[node + 1], nearness);
        }
        let mesh = Mesh::new(positions, grid.faces().map(<[usize]>::to_vec))?;
        let mut sim =
            under_gravity(Cloth::from_mesh(mesh).fabric(isotropic(1e4, 1e-6)?).fixed([0, 24]))?;
        let report = advance(&mut sim, 8, FRAME)?;
        assert!(report.total_energy().abs() < 0.01 * report.kinetic_energy);
        Ok::<_, tautcloth::Error>(report.steps as f64)
    };
    // The shortest edges are a hundredth of the others.
    let (tiny, even) = (steps(0.99)?, steps(0.0)?);
    assert!(tiny < 1.6 * even, "{tiny}, {even}");
    Ok(())
}

/// A stretch `λ` under the stress `k (λ² - 1) / 2` makes the sheet `(3 λ² - 1) / 2` times as stiff.
#[test]
fn the_step_shrinks_as_stretch_stiffens_the_cloth() -> Result<()> {
    let steps = |stretch: f64| {
        let rim = (0..256).filter(|node| [node % 16, node / 16].iter().any(|at| at % 15 == 0));
        let mut sim = under_gravity(
            Cloth::grid([16, 16], [1.0, 1.0]).fabric(isotropic(1e3, 1e-6)?).fixed(rim),
        )?;
        deform(sim.nodes_mut(), |at| stretch * at)?;
        let report = advance(&mut sim, 3, FRAME)?;
        assert!(report.kinetic_energy < 0.1, "{report}");
        Ok::<_, tautcloth::Error>(report.steps as f64)
    };
    assert_close(steps(2.0)? / steps(1.0)?, 5.5_f64.sqrt(), 0.2);
    Ok(())
}

#[test]
fn the_bits_are_the_same_on_any_threads_after_a_cancel_and_across_a_checkpoint() -> Result<()> {
    let swing = |threads: usize, is_broken: bool| {
        with_threads(threads, || {
            let mut sim = hang(52, 1e3)?;
            advance(&mut sim, 6, FRAME)?;
            if is_broken {
                let checkpoint = sim.checkpoint();
                sim = hang(52, 1e3)?;
                sim.restore(&checkpoint)?;
                assert!(sim.advance_observed(FRAME, |_| ControlFlow::Break(())).is_err());
            }
            advance(&mut sim, 6, FRAME)
                .map(|report| (bits(&sim), report.steps, report.estimated_error))
        })
    };
    let alone = swing(1, false)?;
    assert!(swing(2, false)? == alone && swing(8, true)? == alone);
    Ok(())
}

#[test]
fn implicit_steps_have_the_same_bits_too() -> Result<()> {
    let swing = |threads: usize, is_broken: bool| {
        with_threads(threads, || {
            let mut sim = hang(24, 1e9)?;
            sim.advance(0.15)?;
            if is_broken {
                let checkpoint = sim.checkpoint();
                sim = hang(24, 1e9)?;
                sim.restore(&checkpoint)?;
            }
            assert_eq!(sim.advance(0.15)?.method(), "implicit");
            Ok(bits(&sim))
        })
    };
    let alone = swing(1, false)?;
    assert!(swing(2, false)? == alone && swing(8, true)? == alone);
    Ok(())
}
