//! Inputs that break cloth solvers: degenerate shapes, and extremes of mass, stiffness and scale.

mod common;

use common::*;
use tautcloth::nalgebra::Vector3;
use tautcloth::{
    Axis, Cloth, Elements, Force, Formula, Gravity, Pin, Pins, Point, Real, Result, Simulation,
    Spring, Springs, Stop, Vec3,
};

/// Masses of 1 and 3 kg in one place, joined by a spring.
fn coincident_pair(stiffness: f64, rest_length: f64) -> Result<Simulation> {
    let mut sim = Simulation::new();
    sim.add_node([1.0, 2.0, 3.0], 1.0)?;
    sim.add_node([1.0, 2.0, 3.0], 3.0)?;
    sim.add(Springs::new([Spring::new(0, 1, stiffness, rest_length)]))?;
    Ok(sim)
}

#[test]
fn a_spring_of_no_length_holds_coincident_ends_in_every_direction() -> Result<()> {
    let mut sim = coincident_pair(1e4, 0.0)?;
    sim.nodes_mut().set_velocity(0, [1.0, -2.0, 0.5])?;
    let report = &run(&mut sim, 1, 0.01)?[0];
    // The gap obeys (μ/dt² + k) d = μ v/dt with the reduced mass μ, and that is linear.
    let gap = 0.01 * Vec3::new(1.0, -2.0, 0.5) / (1.0 + 1e4 * 0.01 * 0.01 / 0.75);
    assert_near(position(&sim, 0) - position(&sim, 1), gap, 1e-14);
    assert!(report.iterations <= 2);
    Ok(())
}

#[test]
fn coincident_ends_part_the_same_way_and_conserve_momentum() -> Result<()> {
    let [mut sim, mut twin] = [coincident_pair(1e4, 0.1)?, coincident_pair(1e4, 0.1)?];
    run(&mut sim, 1, 0.01)?;
    run(&mut twin, 1, 0.01)?;
    assert_close(sim.nodes().distance(0, 1)?, 0.1 / (1.0 + 0.75 / (1e4 * 0.01 * 0.01)), 1e-10);
    assert_near(sim.nodes().momentum(), [0.0; 3], 1e-12);
    assert_eq!(bits(&sim), bits(&twin));
    Ok(())
}

#[test]
fn coincident_ends_part_along_whichever_axis_is_free() -> Result<()> {
    for free in Axis::ALL {
        let mut sim = coincident_pair(1e9, 0.1)?;
        for (node, axis) in [0, 1].into_iter().flat_map(|node| Axis::ALL.map(|axis| (node, axis))) {
            if axis != free {
                sim.nodes_mut().fix_axis(node, axis)?;
            }
        }
        run(&mut sim, 1, 0.01)?;
        assert_close(sim.nodes().distance(0, 1)?, 0.1, 1e-5);
    }
    Ok(())
}

#[test]
fn a_massless_joint_balances_its_forces() -> Result<()> {
    // Springs of 300 and 600 N/m in series are one of 200 N/m.
    let mut jointed = chain([0.5, 0.0, 0.0], &[(0.0, 300.0), (1.0, 600.0)])?;
    let mut single = chain([1.0, 0.0, 0.0], &[(1.0, 200.0)])?;
    for sim in [&mut jointed, &mut single] {
        sim.settings_mut().tolerance = 1e-8;
        run(sim, 20, FRAME)?;
    }
    assert_near(position(&jointed, 2), position(&single, 1), 1e-7);
    let extension = |a, b| jointed.nodes().distance(a, b).unwrap() - 0.5;
    assert_close(300.0 * extension(0, 1), 600.0 * extension(1, 2), 1e-6);
    Ok(())
}

#[test]
fn a_straight_massless_string_takes_a_sideways_load() -> Result<()> {
    let mut sim = chain([1.0, 0.0, 0.0], &[(0.0, 100.0), (0.0, 100.0)])?;
    sim.nodes_mut().fix(2)?;
    // At a sag of 0.75 m each half is 1.25 m long, and pulls up with 0.6 of its 25 N.
    sim.add(Force::on_each([1], [0.0, 0.0, -30.0]))?;
    run(&mut sim, 1, FRAME)?;
    assert_near(position(&sim, 1), [1.0, 0.0, -0.75], 1e-5);
    Ok(())
}

#[test]
fn isolated_nodes_coast_or_stay() -> Result<()> {
    let mut sim = Simulation::new();
    let [heavy, massless] = [sim.add_node([0.0; 3], 2.0)?, sim.add_node([5.0; 3], 0.0)?];
    sim.nodes_mut().set_velocity(heavy, [1.0, 0.0, 0.0])?;
    sim.nodes_mut().set_velocity(massless, [1.0, 0.0, 0.0])?;
    sim.add(Gravity::earth())?;
    run(&mut sim, 10, 0.1)?;
    assert_near(position(&sim, heavy), [1.0, 0.0, -G * 0.01 * 55.0], 1e-12);
    assert_eq!(position(&sim, massless), Vec3::repeat(5.0));
    Ok(())
}

#[test]
fn a_force_on_nothing_is_reported() -> Result<()> {
    let mut sim = chain([1.0, 0.0, 0.0], &[(1.0, 100.0)])?;
    let ghost = sim.add_node([0.0; 3], 0.0)?;
    sim.add(Force::on_each([ghost], [1e-9, 0.0, 0.0]))?;
    assert_refused(sim.step(FRAME), &["node 2", "mass or support"]);
    Ok(())
}

#[test]
fn empty_and_fully_fixed_scenes_step() -> Result<()> {
    for mut sim in
        [Simulation::new(), Simulation::planar(), under_gravity(sheet(3, 1e6).fixed(0..9))?]
    {
        let before = bits(&sim);
        run(&mut sim, 2, 0.25)?;
        assert_eq!((bits(&sim), sim.time()), (before, 0.5));
    }
    Ok(())
}

#[test]
fn a_heavy_mass_hangs_from_light_ones_with_the_right_tension() -> Result<()> {
    let mut sim = chain([0.0, 0.0, -0.5], &[(1e-6, 1e7), (1e-6, 1e7), (1e3, 1e7)])?;
    sim.nodes_mut().set_position(1, [0.1, 0.0, -0.5])?;
    run(&mut sim, 60, FRAME)?;
    for link in 0..3 {
        let tension = 1e7 * (sim.nodes().distance(link, link + 1)? - 0.5);
        assert_close(tension, 1e3 * G, 1e-3);
    }
    assert_close(position(&sim, 1).x, position(&sim, 3).x / 3.0, 1e-8);
    Ok(())
}

#[test]
fn a_heavy_mass_swings_freely_on_a_light_joint() -> Result<()> {
    let mut sim = chain([0.5, 0.0, 0.0], &[(1e-6, 1e12), (1e3, 1e12)])?;
    run(&mut sim, 30, FRAME)?;
    let expected = rigid_pendulum(1.0, 30, FRAME);
    assert_near(position(&sim, 2), expected, 1e-4);
    assert_near(position(&sim, 1), expected / 2.0, 1e-4);
    Ok(())
}

#[test]
fn a_very_stiff_spring_beside_a_soft_one_swings_as_a_rod() -> Result<()> {
    for (steps, dt) in [(30, FRAME), (1000, 1e-3), (3000, 2e-5)] {
        // The soft spring trails a node without mass, so it takes nothing from the swing.
        let mut sim = chain([0.5, 0.0, 0.0], &[(1.0, 1e12), (0.0, 1.0)])?;
        run(&mut sim, steps, dt)?;
        assert_near(position(&sim, 1), rigid_pendulum(0.5, steps, dt), 1e-5);
        assert_close(sim.nodes().distance(1, 2)?, 0.5, 1e-5);
    }
    Ok(())
}

#[test]
fn a_nanosecond_step_still_gains_speed() -> Result<()> {
    let mut sim = under_gravity(sheet(6, 1e6).translate([0.0, 0.0, 1.0]).fixed([0, 5]))?;
    run(&mut sim, 10, 1e-9)?;
    assert_near(velocity(&sim, 35), [0.0, 0.0, -G * 1e-8], 1e-17);

    let mut sim = chain([1.0, 0.0, 0.0], &[(1.0, 1e12)])?;
    run(&mut sim, 10, 1e-9)?;
    assert_near(velocity(&sim, 1), [0.0, 0.0, -G * 1e-8], 1e-17);
    Ok(())
}

#[test]
fn a_huge_step_reaches_equilibrium_and_a_small_one_keeps_it() -> Result<()> {
    for stiffness in [1e2, 1e6, 1e9] {
        let mut sim = chain([0.1, 0.0, 0.0], &[(0.01, stiffness); 10])?;
        // Link i from the bottom carries i masses.
        let depth = 1.0 + 55.0 * 0.01 * G / stiffness;
        run(&mut sim, 1, 1e3)?;
        assert_near(position(&sim, 10), [0.0, 0.0, -depth], 2e-4);
        run(&mut sim, 5, 1e-3)?;
        assert_near(position(&sim, 10), [0.0, 0.0, -depth], 2e-4);
    }
    Ok(())
}

#[test]
fn a_huge_step_hangs_cloth_straight_down() -> Result<()> {
    for stiffness in [1e3, 1e6, 1e9] {
        let mut sim = net(12, stiffness)?;
        run(&mut sim, 1, 1e3)?;
        let centre = sim.nodes().centre_of_mass().unwrap();
        assert_close(centre.y, 0.0, 2e-4);
        assert_close(centre.z, -0.5, 0.02);
    }
    Ok(())
}

#[test]
fn free_fall_is_exact_in_huge_steps() -> Result<()> {
    for stiffness in [1e3, 1e6, 1e9] {
        let mut sim = under_gravity(sheet(8, stiffness))?;
        let start = sim.nodes().positions().to_vec();
        run(&mut sim, 2, 1e3)?;
        run(&mut sim, 1, 1e-3)?;
        let speed = G * (2e3 + 1e-3);
        for (node, start) in start.iter().enumerate() {
            assert_near(velocity(&sim, node), [0.0, 0.0, -speed], 1e-4);
            assert_near(position(&sim, node), start - (3e6 * G + 1e-3 * speed) * Vec3::z(), 1e-6);
        }
    }
    Ok(())
}

#[test]
fn a_scene_far_from_the_origin_moves_the_same() -> Result<()> {
    let offset = Vec3::new(1e6, -1e6, 1e6);
    for stiffness in [1e3, 1e6] {
        let mut near = net(8, stiffness)?;
        let mut far = under_gravity(sheet(8, stiffness).fixed([0, 7]).translate(offset))?;
        for sim in [&mut near, &mut far] {
            sim.settings_mut().tolerance = 1e-7;
            run(sim, 10, FRAME)?;
        }
        (0..64).for_each(|node| {
            assert_near(position(&far, node) - offset, position(&near, node), 1e-6)
        });
    }
    Ok(())
}

/// With lengths times `s` under the same gravity, times go as `√s`, masses as `s²` and
/// stiffnesses as `s`.
#[test]
fn similar_scenes_of_any_size_give_the_same_answer_for_the_same_work() -> Result<()> {
    let swing = |scale: f64| -> Result<(Simulation, f64)> {
        let cloth = Cloth::grid([10, 10], [scale; 2]).fixed([0, 9]).stiffness(1e6 * scale);
        let mut sim =
            under_gravity(cloth.shear_stiffness(100.0 * scale).bend_stiffness(0.1 * scale))?;
        sim.settings_mut().tolerance = 1e-3 * scale.sqrt();
        let work = mean_factorisations(&run(&mut sim, 10, FRAME * scale.sqrt())?);
        Ok((sim, work))
    };
    let (metre, metre_work) = swing(1.0)?;
    for scale in [1e-3, 1e3] {
        let (sim, work) = swing(scale)?;
        assert_close(work, metre_work, 0.5);
        (0..100).for_each(|node| {
            assert_near(position(&sim, node) / scale, position(&metre, node), 1e-6)
        });
    }
    Ok(())
}

/// A soft pull to the origin, on top of a huge constant.
struct Offset(usize, f64);

impl Formula<1> for Offset {
    const NAME: &'static str = "offset";

    fn points(&self) -> [Point; 1] {
        [self.0.into()]
    }

    fn energy<T: Real>(&self, [x]: &[Vector3<T>; 1]) -> T {
        x.norm_squared().powi(2) * 0.01 + self.1
    }
}

#[test]
fn a_huge_constant_energy_changes_nothing() -> Result<()> {
    let swing = |constant: f64| -> Result<Simulation> {
        let mut sim = net(8, 1e4)?;
        sim.add(Elements::new([Offset(63, constant)]))?;
        sim.settings_mut().tolerance = 1e-7;
        run(&mut sim, 10, FRAME)?;
        Ok(sim)
    };
    let (plain, offset) = (swing(0.0)?, swing(1e12)?);
    (0..64).for_each(|node| assert_near(position(&offset, node), position(&plain, node), 1e-7));
    Ok(())
}

#[test]
fn a_resting_scene_stays_still() -> Result<()> {
    let mut weightless = Simulation::new();
    weightless.add_cloth(sheet(8, 1e9).translate([0.1, 0.2, 0.3]))?;
    let before = bits(&weightless);
    // The one factorisation is the test of stability.
    assert_eq!(mean_factorisations(&run(&mut weightless, 20, FRAME)?), 1.0 / 20.0);
    assert_eq!(bits(&weightless), before);

    let mut loaded = Simulation::new();
    let node = loaded.add_node([0.0; 3], 2.0)?;
    loaded.add(Pins::new([Pin::new(node, [0.0, 0.0, 2.0 * G / 70.0], 70.0)]))?;
    loaded.add(Gravity::earth())?;
    run(&mut loaded, 100, FRAME)?;
    assert_near(position(&loaded, node), [0.0; 3], 1e-15);
    Ok(())
}

#[test]
fn a_tolerance_below_rounding_is_its_own_outcome() -> Result<()> {
    let mut sim = chain([0.5, 0.0, 0.0], &[(1.0, 1e9), (1.0, 1e9)])?;
    let mut twin = chain([0.5, 0.0, 0.0], &[(1.0, 1e9), (1.0, 1e9)])?;
    sim.settings_mut().tolerance = 1e-30;
    twin.settings_mut().tolerance = 1e-10;
    for _ in 0..10 {
        let report = sim.step(FRAME)?;
        assert_eq!(report.stop, Stop::RoundingLimit, "{report}");
        assert!(!report.converged() && report.halvings.is_empty());
        // The force floor: stiffness times a rounding of the position.
        assert!(report.residual < 1e9 * 1e-15, "{report}");
    }
    run(&mut twin, 10, FRAME)?;
    assert_near(position(&sim, 2), position(&twin, 2), 1e-9);
    Ok(())
}

/// Stiffnesses over nine decades and masses over six, some nodes massless, some springs fighting.
#[test]
fn random_networks_converge_and_are_seldom_halved() -> Result<()> {
    let mut halved = 0;
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut sim = Simulation::new();
        let count = random.usize(2..12);
        for node in 0..count {
            let mass = if random.f64() < 0.1 { 0.0 } else { 10_f64.powf(6.0 * random.f64() - 4.0) };
            sim.add_node(random_vector(&mut random), mass)?;
            sim.nodes_mut().set_velocity(node, random_vector(&mut random))?;
            if random.f64() < 0.2 {
                sim.nodes_mut().fix(node)?;
            }
        }
        let mut springs = Springs::default();
        for _ in 0..random.usize(1..2 * count) {
            let a = random.usize(..count);
            let b = (a + random.usize(1..count)) % count;
            let mut spring = Spring::at_rest(sim.nodes(), a, b, 10_f64.powf(9.0 * random.f64()))?;
            spring.rest_length *= if random.f64() < 0.2 { 1.5 * random.f64() } else { 1.0 };
            springs.push(spring);
        }
        sim.add(springs)?;
        sim.add(Gravity::earth())?;
        let dt = 10_f64.powf(4.0 * random.f64() - 3.5);
        for _ in 0..3 {
            let report = sim.step(dt)?;
            assert!(report.converged(), "seed {seed}: {report}");
            halved += report.halvings.len();
        }
    }
    assert!(halved <= 3, "{halved} halvings in 900 steps");
    Ok(())
}

#[test]
fn the_unsmoothed_law_has_the_same_solution() -> Result<()> {
    let (mut smoothed, mut cut_short) = (hang(5, 1e3)?, hang(5, 1e3)?);
    let iterations = smoothed.step(0.1)?.iterations;
    cut_short.settings_mut().max_iterations = 2 * iterations - 1;
    let report = run(&mut cut_short, 1, 0.1)?.remove(0);
    assert!(report.fired(tautcloth::Safeguard::UnsmoothedLaw));
    (0..25)
        .for_each(|node| assert_near(position(&cut_short, node), position(&smoothed, node), 4e-4));
    Ok(())
}
