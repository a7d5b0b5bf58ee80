//! Rods and joints: exact, redundant, and impossible.

use tautcloth::{
    Error, Force, Gravity, Integrator, Joint, Joints, Pin, Pins, Result, Rod, Rods, Simulation,
    StepError, Vec3,
};

use crate::common::*;

/// Node 0 is fixed, and each of `pairs` is a rod of its present length.
fn truss(
    points: &[[f64; 3]],
    masses: impl Fn(usize) -> f64,
    pairs: &[[usize; 2]],
) -> Result<(Simulation, tautcloth::Handle<Rods>)> {
    let mut sim = Simulation::new();
    for (node, &point) in points.iter().enumerate() {
        sim.add_node(point, masses(node))?;
    }
    sim.nodes_mut().fix(0)?;
    let rods = sim.add(
        pairs.iter().map(|&[a, b]| Rod::between(sim.nodes(), a, b)).collect::<Result<Rods, _>>()?,
    )?;
    sim.add(Gravity::earth())?;
    Ok((sim, rods))
}

fn rope(
    links: usize,
    span: Vec3,
    masses: impl Fn(usize) -> f64,
) -> Result<(Simulation, tautcloth::Handle<Rods>)> {
    let points: Vec<[f64; 3]> = (0..=links).map(|node| (node as f64 * span).into()).collect();
    truss(&points, masses, &(0..links).map(|link| [link, link + 1]).collect::<Vec<_>>())
}

#[track_caller]
fn assert_held(sim: &Simulation, rods: tautcloth::Handle<Rods>) -> Result<()> {
    for rod in sim.term(rods)?.iter() {
        assert_close(
            sim.nodes().distance(rod.ends[0], rod.ends[1])?,
            rod.length,
            1e-9 * rod.length,
        );
    }
    Ok(())
}

#[test]
fn a_whipping_chain_keeps_its_lengths_at_any_scale() -> Result<()> {
    for integrator in rigid_integrators() {
        for scale in [1e-3_f64, 1.0, 1e3] {
            let (mut sim, rods) = rope(12, Vec3::new(0.1 * scale, 0.0, 0.0), |_| scale.powi(3))?;
            sim.settings_mut().integrator = integrator;
            for _ in 0..60 {
                assert!(sim.step(scale.sqrt() / 60.0)?.converged());
                assert_held(&sim, rods)?;
            }
            assert!(position(&sim, 12).x < 0.0, "{integrator} did not swing");
        }
    }
    Ok(())
}

#[test]
fn tensions_and_reactions_carry_a_heavy_weight_below_light_nodes() -> Result<()> {
    for statics in [false, true] {
        let (mut sim, rods) = rope(3, -Vec3::z(), |node| if node == 3 { 1e6 } else { 1e-3 })?;
        if statics {
            settle(&mut sim)?
        } else {
            sim.step(FRAME)?
        };
        for (link, rod) in sim.term(rods)?.iter().enumerate() {
            assert_close(rod.tension(), G * (1e6 + 1e-3 * (2 - link) as f64), 1.0);
        }
        assert_near(sim.reaction(0)?, [0.0, 0.0, G * 1e6], 1.0);
        assert_eq!(sim.reaction(1)?, Vec3::zeros());
    }
    Ok(())
}

#[test]
fn the_reactions_of_very_stiff_cloth_are_its_weight_less_its_acceleration() -> Result<()> {
    let mut sim = net(8, 1e9)?;
    run(&mut sim, 12, FRAME)?;
    let before = sim.nodes().momentum();
    run(&mut sim, 1, FRAME)?;
    let needed = (sim.nodes().momentum() - before) / FRAME + 0.2 * G * Vec3::z();
    assert_near(sim.reaction(0)? + sim.reaction(7)?, needed, 1e-2 * needed.norm());
    Ok(())
}

#[test]
fn duplicates_share_the_load_and_move_as_one_rod() -> Result<()> {
    let (mut sim, rods) = truss(&[[0.0; 3], [0.5, 0.0, 0.0]], |_| 2.0, &[[0, 1], [1, 0], [0, 1]])?;
    run(&mut sim, 20, FRAME)?;
    assert_near(position(&sim, 1), rigid_pendulum(0.5, 20, FRAME), 1e-4);
    settle(&mut sim)?;
    sim.term(rods)?.iter().for_each(|rod| assert_close(rod.tension(), 2.0 * G / 3.0, 1e-6));
    Ok(())
}

#[test]
fn a_doubly_braced_square_swings_and_hangs() -> Result<()> {
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [1.0, 0.0, 1.0], [0.0, 0.0, 1.0]];
    let (mut sim, rods) =
        truss(&corners, |_| 1.0, &[[0, 1], [1, 2], [2, 3], [3, 0], [0, 2], [1, 3]])?;
    run(&mut sim, 30, FRAME)?;
    assert_held(&sim, rods)?;
    settle(&mut sim)?;
    assert_near(position(&sim, 2), [0.0, 0.0, -2.0_f64.sqrt()], 1e-7);
    Ok(())
}

#[track_caller]
fn assert_violated(sim: &mut Simulation) {
    let before = bits(sim);
    for outcome in [sim.step(FRAME), sim.find_equilibrium()] {
        assert!(matches!(outcome, Err(Error::Step(StepError::Violated { .. }))), "{outcome:?}");
        assert_refused(outcome, &["term \"rod\", element", "off by", "slack"]);
        assert_eq!(bits(sim), before);
    }
}

#[test]
fn impossible_lengths_are_reported() -> Result<()> {
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.5, 0.0, -1.0]];
    let (mut triangle, rods) = truss(&corners, |_| 1.0, &[[0, 1], [1, 2], [2, 0]])?;
    triangle.term_mut(rods)?.get_mut(0)?.length = 3.0;
    assert_violated(&mut triangle);

    let (mut twins, rods) = truss(&corners[..2], |_| 1.0, &[[0, 1], [0, 1]])?;
    twins.term_mut(rods)?.get_mut(0)?.length = 1.000001;
    assert_violated(&mut twins);

    twins.nodes_mut().fix(1)?;
    twins.term_mut(rods)?.remove(1)?;
    assert_violated(&mut twins);
    Ok(())
}

#[test]
fn a_taut_chain_under_gravity_is_reported_and_a_slack_one_hangs() -> Result<()> {
    for links in [2, 10] {
        let (mut sim, rods) = rope(links, Vec3::x() / links as f64, |_| 1.0)?;
        sim.nodes_mut().fix(links)?;
        assert_violated(&mut sim);
        sim.term_mut(rods)?.iter_mut().for_each(|rod| rod.length *= 1.0001);
        settle(&mut sim)?;
        assert_held(&sim, rods)?;
        let slope = (position(&sim, 0) - position(&sim, 1)).normalize().z;
        assert_close(slope * sim.term(rods)?.get(0)?.tension(), 0.5 * G * (links - 1) as f64, 1e-4);
    }
    Ok(())
}

#[test]
fn a_rod_can_be_shortened_and_its_ends_can_start_together() -> Result<()> {
    let mut sim = Simulation::new();
    let ends = [sim.add_node([0.0; 3], 1.0)?, sim.add_node([0.0; 3], 3.0)?];
    let rods = sim.add(Rods::new([Rod::new(ends[0], ends[1], 1.0)]))?;
    for length in [1.0, 0.25] {
        sim.term_mut(rods)?.get_mut(0)?.length = length;
        run(&mut sim, 1, FRAME)?;
        assert_held(&sim, rods)?;
        assert_near(sim.nodes().centre_of_mass().unwrap(), [0.0; 3], 1e-9);
    }
    Ok(())
}

#[test]
fn a_joint_gives_the_force_that_shares_an_acceleration() -> Result<()> {
    for integrator in [Integrator::BackwardEuler, Integrator::SymplecticEuler] {
        let mut sim = Simulation::new();
        let ends = [sim.add_node([0.0; 3], 1.0)?, sim.add_node([0.0; 3], 3.0)?];
        let joints = sim.add(Joints::new([Joint::new(ends[0], ends[1])]))?;
        sim.add(Force::on_each([ends[1]], [8.0, 0.0, 4.0]))?;
        sim.settings_mut().integrator = integrator;
        run(&mut sim, 5, FRAME)?;
        assert_near(sim.term(joints)?.get(0)?.force(), [2.0, 0.0, 1.0], 1e-6);
        assert_near(position(&sim, 0), position(&sim, 1), 1e-10);
    }
    Ok(())
}

#[test]
fn a_towed_node_keeps_pace_with_an_anchor_a_pin_or_a_winch() -> Result<()> {
    for integrator in rigid_integrators() {
        for tow in ["anchor", "pin", "winch"]
            .into_iter()
            .filter(|&tow| tow != "pin" || !integrator.is_explicit())
        {
            let mut sim = Simulation::new();
            let (tug, load) =
                (sim.nodes_mut().add_anchor([10.0, 0.0, 0.0])?, sim.add_node([0.0; 3], 1.0)?);
            let rods = sim.add(Rods::new((tow != "pin").then(|| Rod::new(tug, load, 10.0))))?;
            let pins = sim.add(Pins::new((tow == "pin").then(|| Pin::new(load, [0.0; 3], 1e9))))?;
            sim.settings_mut().integrator = integrator;
            settle(&mut sim)?;
            sim.nodes_mut().set_velocity(load, [1.0, 0.0, 0.0])?;
            for gone in (1..=10).map(|step| 0.01 * f64::from(step)) {
                match tow {
                    "anchor" => sim.nodes_mut().move_anchor(tug, [10.0 + gone, 0.0, 0.0])?,
                    "pin" => sim.term_mut(pins)?.get_mut(0)?.move_to([gone, 0.0, 0.0]),
                    _ => sim.term_mut(rods)?.get_mut(0)?.length = 10.0 - gone,
                }
                run(&mut sim, 1, 0.01)?;
                assert_close(position(&sim, load).x, gone, 1e-8);
                assert_close(velocity(&sim, load).x, 1.0, 1e-5);
            }
        }
    }
    Ok(())
}

#[test]
fn redundant_rods_keep_no_stress_from_earlier_steps() -> Result<()> {
    let (mut sim, rods) = rope(1, -Vec3::z(), |_| 1.0)?;
    run(&mut sim, 1, FRAME)?;
    sim.term_mut(rods)?.push(Rod::new(0, 1, 1.0));
    sim.nodes_mut().set_mass(1, 0.01)?;
    run(&mut sim, 2, FRAME)?;
    sim.term(rods)?.iter().for_each(|rod| assert_close(rod.tension(), 0.005 * G, 1e-6));
    Ok(())
}
