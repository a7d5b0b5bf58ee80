//! Attraction, buoyancy, wind, pressure, moments and seams.

use std::f64::consts::PI;

use tautcloth::{
    Attraction, Body, Cloth, Corners, Elements, Fabric, Gravity, Integrator, Liquid, Load, Mesh,
    Moment, Moments, Nodes, Point, Pressure, Result, Seam, Simulation, Stretch, Term, Vec3, Want,
    Wind, evaluate,
};

use crate::common::*;

/// The net force of a term, and its moment about the origin.
fn resultant(term: &dyn Term, nodes: &Nodes) -> Result<[Vec3; 2]> {
    let gradient = evaluate(term, nodes, Want::GRADIENT)?.gradient.unwrap();
    let forces = || gradient.as_slice().chunks(3).map(|part| -Vec3::from_column_slice(part));
    Ok([forces().sum(), forces().zip(nodes.positions()).map(|(force, at)| at.cross(&force)).sum()])
}

#[test]
fn attraction_accelerates_any_mass_alike_and_can_be_moved() -> Result<()> {
    let mut sim = Simulation::new();
    [1e-3, 1e3].into_iter().try_for_each(|mass| sim.add_node([0.0; 3], mass).map(drop))?;
    let pull = sim.add(Attraction::new([3.0, 0.0, 0.0], 10.0, 4.0))?;
    run(&mut sim, 1, 1e-4)?;
    (0..2).for_each(|node| assert_near(velocity(&sim, node), [6e-4, 0.0, 0.0], 1e-10));
    sim.term_mut(pull)?.move_to([1.0, 20.0, 3.0]);
    settle(&mut sim)?;
    (0..2).for_each(|node| assert_near(position(&sim, node), [1.0, 20.0, 3.0], 1e-7));
    Ok(())
}

#[test]
fn a_ball_floats_at_the_draft_of_its_cap() -> Result<()> {
    // A cap of a quarter of the diameter has 5/32 of the volume.
    let mut sim = Simulation::new();
    let ball =
        sim.add_body(Body::sphere(0.2).density(1000.0 * 5.0 / 32.0).rotate([1.0, 2.0, 0.5]))?;
    sim.add(ball.buoyancy(Liquid::water(3.0)))?;
    sim.add(Gravity::earth())?;
    settle(&mut sim)?;
    assert_near(ball.position(&sim)?, [0.0, 0.0, 3.1], 1e-7);
    Ok(())
}

#[test]
fn a_closed_surface_is_buoyed_as_the_body_that_it_bounds() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(3);
    for level in [-2.0, -0.1, 0.0, 0.2, 5.0] {
        let (mut sim, water) = (Simulation::new(), Liquid::water(level));
        let body = sim.add_body(
            Body::cuboid([1.0, 0.6, 0.4])
                .rotate(2.0 * random_vector(&mut random))
                .translate([3.0, 1.0, 0.0]),
        )?;
        let mesh = body.mesh(&sim)?;
        let nodes = nodes_at(mesh.positions().iter().copied())?;
        let (skin, solid) = (water.around_surface(&nodes, mesh.triangles())?, body.buoyancy(water));
        assert_close(energy(&skin, &nodes)?, energy(&solid, sim.nodes())?, 1e-8);
        let (of_skin, of_solid) = (resultant(&skin, &nodes)?, resultant(&solid, sim.nodes())?);
        (0..2).for_each(|part| assert_near(of_skin[part], of_solid[part], 1e-8));
        if level == 0.0 {
            assert_near(of_skin[0], [0.0, 0.0, 120.0 * G], 1e-9);
        }
    }
    Ok(())
}

/// A square bar of relative density 0.23 heels by 19.4856°, by the wall-sided formula.
#[test]
fn a_planar_solid_finds_its_draft_and_heel() -> Result<()> {
    for (start, outline) in [(1.0, [0, 1, 3, 2]), (-1.0, [2, 3, 1, 0])] {
        let mut sim = Simulation::planar();
        let stiff = Fabric::new(230.0 * 2.0, Stretch::isotropic(1e11, 0.3)?, 0.0);
        sim.add_cloth(Cloth::grid([2, 2], [0.1, 0.1]).fabric(stiff).translate([0.0, start]))?;
        sim.add(Liquid::water(0.0).around_outline(sim.nodes(), &outline, 2.0)?)?;
        sim.add(Gravity::at_angle(G, 0.0))?;
        settle(&mut sim)?;
        let side = position(&sim, 1) - position(&sim, 0);
        assert_close(
            side.y.abs().min(side.x.abs()) / 0.1,
            19.4856186585_f64.to_radians().sin(),
            1e-5,
        );
        assert_close(sim.nodes().centre_of_mass().unwrap().y, 0.0254535816827, 1e-7);
    }
    Ok(())
}

#[test]
fn a_level_sheet_sinks_through_air_at_its_terminal_speed() -> Result<()> {
    let terminal = (2.0 * Fabric::PAPER.area_density * G / (1.225 * 1.2)).sqrt();
    for integrator in implicit_integrators() {
        let mut sim = Simulation::new();
        let card = sim.add_cloth(Cloth::grid([3, 3], [0.2, 0.2]).fabric(Fabric::PAPER))?;
        sim.add(Gravity::earth())?;
        sim.add(Wind::on(card.triangles(), [0.0, 0.0, 0.5]))?;
        sim.settings_mut().integrator = integrator;
        run(&mut sim, 45, FRAME)?;
        assert_near(velocity(&sim, 4), [0.0, 0.0, 0.5 - terminal], 1e-4);
    }
    Ok(())
}

/// About its top edge, the weight's `w sin θ` balances the wind's `q C cos θ`.
#[test]
fn a_flap_leans_in_the_wind() -> Result<()> {
    let mut sim = Simulation::new();
    let rigid = Fabric::new(1.0, Stretch::isotropic(1e8, 0.3)?, 1e4);
    let flap = sim.add_cloth(Cloth::grid([2, 2], [1.0, 1.0]).fabric(rigid).fixed([0, 1]))?;
    sim.add(Gravity::earth())?;
    sim.add(Wind::on(flap.triangles(), [0.0, 4.0, 0.0]))?;
    settle(&mut sim)?;
    let arm = 0.5 * (position(&sim, 2) + position(&sim, 3));
    assert_close(arm.y / -arm.z, 0.5 * 1.225 * 16.0 * 1.2 / G, 1e-4);
    Ok(())
}

#[test]
fn a_flag_converges_when_the_wind_crosses_several_cells_a_step() -> Result<()> {
    for integrator in [Integrator::BackwardEuler, Integrator::Bdf2] {
        let mut sim = Simulation::new();
        let upright = Mesh::grid([13, 9], [0.6, 0.4])?.transformed(|at| at.xzy())?;
        let flag = sim.add_cloth(
            Cloth::from_mesh(upright).fabric(Fabric::POLYESTER).fixed((0..9).map(|row| 13 * row)),
        )?;
        sim.add(Gravity::earth())?;
        sim.add(Wind::on(flag.triangles(), [8.0, 3.0, 0.0]))?;
        sim.settings_mut().integrator = integrator;
        let reports = run(&mut sim, 30, 1.0 / 60.0)?;
        println!("{integrator}: {:.1} factorisations a step", mean_factorisations(&reports));
        assert!(position(&sim, 64).y > 0.05);
    }
    Ok(())
}

/// A ball of Green strain `e` at stretch `s` holds `p = 2 E h e / ((1 - ν) R s)`.
#[test]
fn pressure_inflates_a_free_ball_without_moving_it() -> Result<()> {
    let mut sim = Simulation::new();
    let rubber = Fabric::new(0.2, Stretch::isotropic(100.0, 0.3)?, 0.0);
    let ball = sim.add_cloth(
        Cloth::from_mesh(Mesh::sphere(0.5, 3)?).fabric(rubber).translate([100.0, 0.0, 0.0]),
    )?;
    let pressure = sim.add(Pressure::on(ball.triangles(), 200.0 * 0.22 / (0.7 * 0.5 * 1.2)))?;
    resultant(sim.term(pressure)?, sim.nodes())?
        .into_iter()
        .for_each(|sum| assert_near(sum, [0.0; 3], 1e-9));
    settle(&mut sim)?;
    let radii = sim.nodes().positions().iter().map(|at| (at - 100.0 * Vec3::x()).norm());
    assert_close(radii.sum::<f64>() / ball.nodes().len() as f64, 0.6, 1e-3);
    Ok(())
}

#[test]
fn loads_on_a_triangle_have_their_resultants_and_survive_its_collapse() -> Result<()> {
    let mut nodes = nodes_at([[1.0, 0.0, 0.0], [3.0, 0.0, 0.0], [4.0, 3.0, 0.0]])?;
    let (moment, pressure) =
        (Moments::new([Moment::new([0, 1], 2, 5.0)]), Pressure::on([[0, 1, 2]], 2.0));
    let [force, couple] = resultant(&moment, &nodes)?;
    assert_near(force, [0.0; 3], 1e-14);
    assert_near(couple, [5.0, 0.0, 0.0], 1e-14);
    assert_near(resultant(&pressure, &nodes)?[0], [0.0, 0.0, 6.0], 1e-14);
    let wind = Wind::on([[0, 1, 2]], [3.0, 0.0, 4.0]);
    assert_near(
        resultant(&wind, &nodes)?[0],
        0.5 * 1.225 * 3.0 * 5.0 * Vec3::new(0.15, 0.0, 4.8),
        1e-12,
    );
    deform(&mut nodes, |_| Vec3::zeros())?;
    for term in [&moment as &dyn Term, &pressure, &wind] {
        assert_eq!(evaluate(term, &nodes, Want::ALL)?.gradient.unwrap().amax(), 0.0);
    }
    Ok(())
}

#[test]
fn a_seam_closes_at_a_steady_pace_and_rolls_a_panel_into_a_tube() -> Result<()> {
    let mut sim = Simulation::new();
    let bowed = Mesh::grid([25, 3], [PI, 0.3])?
        .transformed(|at| Vec3::new(at.x.sin(), at.y, at.x.cos()))?;
    sim.add_cloth(Cloth::from_mesh(bowed).fabric(Fabric::PAPER).plate(0.0).flat_at_rest())?;
    let stitches = (0..3).map(|row| [25 * row, 25 * row + 24]);
    sim.add(Seam::between(sim.nodes(), stitches, 1e6, [0.1, 1.1])?)?;
    run(&mut sim, 6, 0.1)?;
    assert_close(sim.nodes().distance(25, 49)?, 1.0, 1e-5);
    run(&mut sim, 6, 0.1)?;
    assert_close(sim.nodes().distance(25, 49)?, 0.0, 1e-5);
    Ok(())
}

/// The force of a magnetic field along z on a charge, which has no potential and does no work.
struct Lorentz;

impl Load<1> for Lorentz {
    const NAME: &'static str = "lorentz";

    fn points(&self) -> [Point; 1] {
        [0.into()]
    }

    fn forces(&self, _: &Corners<1>, [velocity]: &[Vec3; 1]) -> [Vec3; 1] {
        [velocity.cross(&Vec3::z())]
    }
}

/// Implicit midpoint turns the velocity by `2 atan(ω dt / 2)` a step, however long the step is.
#[test]
fn a_load_of_your_own_is_solved_implicitly() -> Result<()> {
    for dt in [0.1, 10.0_f64] {
        let mut sim = Simulation::new();
        sim.add_node([0.0; 3], 1.0)?;
        sim.nodes_mut().set_velocity(0, Vec3::x())?;
        sim.add(Elements::new([Lorentz]))?;
        (sim.settings_mut().integrator, sim.settings_mut().tolerance) =
            (Integrator::ImplicitMidpoint, 1e-8);
        run(&mut sim, 5, dt)?;
        let (sin, cos) = (10.0 * (0.5 * dt).atan()).sin_cos();
        assert_near(velocity(&sim, 0), [cos, -sin, 0.0], 1e-6);
    }
    Ok(())
}

#[test]
fn a_pin_gives_its_force_and_so_does_any_term() -> Result<()> {
    let mut sim = Simulation::planar();
    let node = sim.add_node([0.0, 0.0], 2.0)?;
    let pins = sim.add(tautcloth::Pins::new([tautcloth::Pin::new(node, [1.0, 0.0], 50.0)]))?;
    let gravity = sim.add(Gravity::at_angle(G, 0.0))?;
    settle(&mut sim)?;
    assert_near(sim.term(pins)?.get(0)?.force(sim.nodes())?, [0.0, 2.0 * G, 0.0], 1e-6);
    assert_eq!(sim.forces_of(gravity)?, [Vec3::new(0.0, -2.0 * G, 0.0)]);
    assert_refused(sim.reaction(9), &["reaction: node 9"]);
    Ok(())
}
