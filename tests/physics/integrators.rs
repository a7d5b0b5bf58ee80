//! What sets the integrators apart: energy, stability, history, and what they refuse.

use tautcloth::{
    Body, Cloth, Error, Fabric, Floor, Gravity, Integrator, Result, Rod, Rods, Seam, Simulation,
    Spring, Springs, StepError,
};

use crate::common::*;

/// A mass of 1 kg, 0.1 m from rest on a spring of frequency `omega`.
fn oscillator(integrator: Integrator, omega: f64, damping: f64) -> Result<Simulation> {
    let mut sim = Simulation::new();
    let (wall, node) =
        (sim.nodes_mut().add_anchor([-1e3, 0.0, 0.0])?, sim.add_node([0.1, 0.0, 0.0], 1.0)?);
    let springs =
        sim.add(Springs::new([Spring::new(wall, node, omega * omega, 1e3).damped(damping)]))?;
    sim.set_explicit(springs, true)?;
    sim.settings_mut().integrator = integrator;
    Ok(sim)
}

#[test]
fn energy_is_kept_gained_or_lost_as_theory_says() -> Result<()> {
    let z: f64 = 0.1;
    for (integrator, factor) in [
        (Integrator::BackwardEuler, 1.0 / (1.0 + z * z)),
        (Integrator::ImplicitMidpoint, 1.0),
        (Integrator::ExplicitEuler, 1.0 + z * z),
        (Integrator::ExplicitMidpoint, 1.0 + z.powi(4) / 4.0),
        (Integrator::Rk4, 1.0 - z.powi(6) / 72.0 + z.powi(8) / 576.0),
    ] {
        let reports = run(&mut oscillator(integrator, 10.0, 0.0)?, 100, z / 10.0)?;
        assert_close(reports[99].total_energy(), 0.5 * factor.powi(100), 1e-9);
    }
    for integrator in [Integrator::SymplecticEuler, Integrator::Verlet, Integrator::Imex] {
        for report in run(&mut oscillator(integrator, 10.0, 0.0)?, 5000, z / 10.0)? {
            assert_close(report.total_energy(), 0.5, 0.53 * z * 0.5);
        }
    }
    Ok(())
}

#[test]
fn the_damped_implicit_schemes_remove_what_a_step_cannot_resolve() -> Result<()> {
    for integrator in [Integrator::BackwardEuler, Integrator::Bdf2, Integrator::TrBdf2] {
        let mut sim = oscillator(integrator, 1e6, 0.0)?;
        run(&mut sim, 4, FRAME)?;
        assert_close(position(&sim, 0).x, 0.0, 1e-9);
    }
    Ok(())
}

#[test]
fn second_order_schemes_take_uneven_steps_and_sudden_changes() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(2);
    for integrator in [Integrator::Bdf2, Integrator::TrBdf2] {
        let mut sim = oscillator(integrator, 10.0, 0.0)?;
        (0..500).try_for_each(|_| sim.step(1e-3 * (1.0 + 0.9 * random.f64())).map(drop))?;
        assert_close(position(&sim, 0).x, 0.1 * (10.0 * sim.time()).cos(), 1e-4);

        // History from a very long step, or from before a node was moved, must not leak in.
        run(&mut sim, 3, 1e3)?;
        run(&mut sim, 3, 1e-3)?;
        assert_close(position(&sim, 0).x, 0.0, 1e-7);
        sim.nodes_mut().set_velocity(0, [1.0, 0.0, 0.0])?;
        run(&mut sim, 50, 1e-3)?;
        sim.nodes_mut().set_position(0, [0.0; 3])?;
        sim.nodes_mut().set_velocity(0, [0.0; 3])?;
        run(&mut sim, 5, 1e-3)?;
        assert_close(position(&sim, 0).x, 0.0, 1e-12);
    }
    Ok(())
}

#[test]
fn stiff_cloth_falls_at_the_true_rate_under_second_order_schemes() -> Result<()> {
    for integrator in [Integrator::Bdf2, Integrator::TrBdf2, Integrator::ImplicitMidpoint] {
        let mut sim = net(12, 1e7)?;
        sim.settings_mut().integrator = integrator;
        run(&mut sim, 10, FRAME)?;
        assert_close(position(&sim, 138).z, -0.545, 0.012);
    }
    Ok(())
}

/// Runs until the error, which must come within `steps`, and returns the step that it advises.
#[track_caller]
fn advice(sim: &mut Simulation, steps: usize, dt: f64) -> f64 {
    for _ in 0..steps {
        let before = bits(sim);
        if let Err(error) = sim.step(dt) {
            assert_eq!(bits(sim), before);
            let Error::Step(StepError::BlewUp { stable_dt, .. }) = error else { panic!("{error}") };
            return stable_dt;
        }
    }
    panic!("{} did not blow up", sim.settings().integrator)
}

#[test]
fn a_run_that_blows_up_gives_a_step_that_does_not() -> Result<()> {
    for &integrator in
        Integrator::ALL.iter().filter(|&&it| it.is_explicit() || it == Integrator::Imex)
    {
        let cloth = || -> Result<Simulation> {
            let mut sim = Simulation::new();
            let cloth = sim.add_cloth(sheet(6, 100.0).fixed([0, 5]))?;
            [cloth.structural(), cloth.shear()]
                .into_iter()
                .try_for_each(|term| sim.set_explicit(term, true))?;
            sim.add(Gravity::earth())?;
            sim.settings_mut().integrator = integrator;
            Ok(sim)
        };
        let scenes: [&dyn Fn() -> Result<Simulation>; 3] = [
            &|| oscillator(integrator, 100.0, 0.0),
            &|| oscillator(integrator, 1.0, 200.0),
            &cloth,
        ];
        for scene in scenes {
            let mut sim = scene()?;
            let stable = advice(&mut sim, 40, FRAME);
            assert!(stable > 1e-6, "{integrator}: {stable}");
            let weakly_unstable =
                matches!(integrator, Integrator::ExplicitEuler | Integrator::ExplicitMidpoint);
            let steps = if weakly_unstable { (sim.time() / stable) as usize } else { 1000 };
            run(&mut scene()?, steps, stable)?;
        }
    }
    // The limit of Verlet is 2 / ω, and the advice is near it.
    let stable = advice(&mut oscillator(Integrator::Verlet, 100.0, 0.0)?, 20, 0.05);
    assert!((0.015..0.02).contains(&stable));
    Ok(())
}

#[test]
fn a_ball_bounces_on_a_penalty_floor_under_every_integrator() -> Result<()> {
    for &integrator in Integrator::ALL {
        let mut sim = Simulation::planar();
        let ball = sim.add_node([0.0, 1.2], 1.0)?;
        sim.add(Floor::under(sim.nodes(), [ball], 1.0, 1e3))?;
        sim.add(Gravity::at_angle(G, 0.0))?;
        sim.settings_mut().integrator = integrator;
        let mut lowest = f64::INFINITY;
        while sim.time() < 0.35 {
            sim.step(1e-4)?;
            lowest = lowest.min(position(&sim, ball).y);
        }
        // k d² / 2 = m g (0.2 + d).
        assert_close(1.0 - lowest, (G + (G * G + 400.0 * G).sqrt()) / 1e3, 3e-4);
        assert!(velocity(&sim, ball).y > 0.0 && position(&sim, ball).y > 1.0);
    }
    Ok(())
}

#[test]
fn explicit_integrators_refuse_by_name_what_they_cannot_take() -> Result<()> {
    for &integrator in Integrator::ALL.iter().filter(|integrator| integrator.is_explicit()) {
        let attempt = |mut sim: Simulation| {
            sim.settings_mut().integrator = integrator;
            sim.step(1e-5)
        };
        let (name, mut limited) = (integrator.to_string(), Fabric::COTTON);
        limited.stretch = limited.stretch.limited_to(0.1);
        let sheet = under_gravity(Cloth::grid([3, 3], [1.0, 1.0]).fabric(limited))?;
        assert_refused(attempt(sheet), &[&name, "cloth membrane", "has a limit", "implicit"]);
        let mut massless = chain([1.0, 0.0, 0.0], &[(0.0, 1.0), (1.0, 1.0)])?;
        massless.nodes_mut().set_position(1, [1.1, 0.0, 0.0])?;
        assert_refused(attempt(massless), &[&name, "node 1", "no mass"]);

        let mut rigid = chain([1.0, 0.0, 0.0], &[(1.0, 1.0)])?;
        rigid.add(Rods::new([Rod::new(0, 1, 1.0)]).named("stay"))?;
        rigid.add_body(Body::sphere(1.0))?;
        match integrator {
            Integrator::SymplecticEuler => assert!(attempt(rigid)?.converged()),
            _ => assert_refused(attempt(rigid), &[&name, "\"stay\"", "rigid"]),
        }
    }
    Ok(())
}

#[test]
fn imex_keeps_stiff_terms_implicit_and_soft_ones_out_of_the_matrix() -> Result<()> {
    let (mut sim, mut whole) = (Simulation::new(), net(8, 1e8)?);
    let cloth = sim.add_cloth(sheet(8, 1e8).fixed([0, 7]))?;
    sim.add(Gravity::earth())?;
    sim.set_explicit(cloth.bend(), true)?;
    sim.settings_mut().integrator = Integrator::Imex;
    run(&mut sim, 15, FRAME)?;
    run(&mut whole, 15, FRAME)?;
    assert_near(
        sim.nodes().centre_of_mass().unwrap(),
        whole.nodes().centre_of_mass().unwrap(),
        1e-3,
    );
    assert_ne!(bits(&sim), bits(&whole));
    Ok(())
}

#[test]
fn every_implicit_integrator_keeps_the_strain_limit() -> Result<()> {
    for integrator in implicit_integrators() {
        let mut fabric = Fabric::WOOL_LYCRA;
        fabric.stretch = fabric.stretch.limited_to(0.05);
        let mut sim = Simulation::new();
        let cloth = sim.add_cloth(
            Cloth::grid([6, 6], [1.0, 1.0]).fabric(fabric).area_density(2.0).fixed([0, 5]),
        )?;
        sim.add(Gravity::earth())?;
        sim.settings_mut().integrator = integrator;
        let mut most = 0.0_f64;
        for _ in 0..25 {
            assert!(sim.step(FRAME)?.converged());
            for triangle in sim.term(cloth.membrane())?.iter() {
                most = most.max(triangle.principal_extensions(sim.nodes())?[0]);
            }
        }
        assert!((0.04..0.05).contains(&most), "{integrator}: {most}");
    }
    Ok(())
}

#[test]
fn a_force_that_starts_within_a_step_is_no_blow_up() -> Result<()> {
    for &integrator in Integrator::ALL {
        let mut sim = Simulation::new();
        let ends = [sim.add_node([0.0; 3], 1.0)?, sim.add_node([1.0, 0.0, 0.0], 1.0)?];
        sim.add(Seam::between(sim.nodes(), [ends], 100.0, [0.1003, 1.1])?)?;
        sim.settings_mut().integrator = integrator;
        run(&mut sim, 200, 1e-3)?;
        assert!(velocity(&sim, 0).x > 0.3);
    }
    Ok(())
}

#[test]
fn a_fast_heavy_object_does_not_hide_the_blow_up_of_another() -> Result<()> {
    let mut sim = oscillator(Integrator::Verlet, 100.0, 0.0)?;
    let truck = sim.add_node([0.0; 3], 1e9)?;
    sim.nodes_mut().set_velocity(truck, [100.0, 0.0, 0.0])?;
    advice(&mut sim, 4, FRAME);
    Ok(())
}
