//! Single springs and hanging chains.

use tautcloth::{
    Force, Gravity, NonlinearSpring, NonlinearSprings, Response, Result, Simulation, Spring,
    Springs, Vec3,
};

use crate::case::*;
use crate::common::*;

fn catenary(name: &'static str) -> Result<()> {
    let case = Case::named(name);
    let (links, end, mut sim) =
        (case.given("n") as usize, case.list("given/far_end_xz"), Simulation::new());
    for node in 0..=links {
        sim.add_node(
            Vec3::new(end[0], 0.0, end[1]) * node as f64 / links as f64,
            case.given("node_mass"),
        )?;
    }
    [0, links].into_iter().try_for_each(|node| sim.nodes_mut().fix(node))?;
    let spring = |link| Spring::new(link, link + 1, case.given("k"), case.given("rest_length"));
    let springs = sim.add(Springs::new((0..links).map(spring)))?;
    sim.add(Gravity::earth())?;
    settle(&mut sim)?;

    case.absolute(
        "positions",
        &xz(&sim, 0),
        &case.expected("nodes_xz"),
        case.tolerance("nodes_abs"),
    );
    let tensions = sim.term(springs)?.iter().map(|spring| spring.tension(sim.nodes()));
    let (tensions, tolerance) =
        (tensions.collect::<Result<Vec<_>, _>>()?, case.tolerance("tensions_rel"));
    case.relative("tensions", &tensions, &case.expected("tensions"), tolerance);
    case.relative(
        "level reaction",
        &[sim.reaction(links)?.x],
        &case.expected("horizontal_tension"),
        tolerance,
    );
    Ok(())
}

#[test]
fn catenary_soft() -> Result<()> {
    catenary("catenary_soft")
}

#[test]
fn catenary_stiff() -> Result<()> {
    catenary("catenary_stiff")
}

fn oscillator(name: &'static str) -> Result<()> {
    let case = Case::named(name);
    for (integrator, key) in [SCHEMES[0], SCHEMES[2]] {
        let mut sim = Simulation::new();
        sim.settings_mut().integrator = integrator;
        let wall = sim.nodes_mut().add_anchor([-1.0, 0.0, 0.0])?;
        sim.add_node([case.given("x0"), 0.0, 0.0], case.given("m"))?;
        sim.add(Springs::new(
            [Spring::new(wall, 0, case.given("k"), 1.0).damped(case.given("c"))],
        ))?;
        let dt = case.given("dt");
        let times: Vec<f64> = case.list("given/steps").iter().map(|steps| steps * dt).collect();
        let states =
            sample(&mut sim, dt, &times, |sim| Ok(vec![position(sim, 0).x, velocity(sim, 0).x]))?;
        for (part, symbol) in ["x", "v"].into_iter().enumerate() {
            let pick =
                |all: &[f64]| -> Vec<f64> { all.iter().copied().skip(part).step_by(2).collect() };
            let tolerance = case.tolerance(&format!("{symbol}_abs"));
            case.absolute(
                &format!("{symbol}, {integrator}"),
                &pick(&states),
                &pick(&case.expected(key)),
                tolerance,
            );
        }
    }
    Ok(())
}

#[test]
fn damped_oscillator() -> Result<()> {
    oscillator("damped_oscillator")
}

#[test]
fn damped_oscillator_stiff() -> Result<()> {
    oscillator("damped_oscillator_stiff")
}

#[test]
fn cubic_spring() -> Result<()> {
    let case = Case::named("cubic_spring");
    let response = Response::Cubic { linear: case.given("k"), cubic: case.given("k3") };
    let mut rows = Vec::new();
    for load in case.list("given/loads") {
        let mut sim = Simulation::planar();
        let wall = sim.nodes_mut().add_anchor([0.0; 2])?;
        let end = sim.add_node([1.0, 0.0], 0.0)?;
        sim.nodes_mut().fix_axis(end, tautcloth::Axis::Y)?;
        sim.add(NonlinearSprings::new([NonlinearSpring::new(wall, end, response, 1.0)]))?;
        sim.add(Force::on_each([end], [load, 0.0]))?;
        settle(&mut sim)?;
        let [energy, _, stiffness] = measure_spring(response, 1.0, position(&sim, end).x)?;
        rows.push([position(&sim, end).x - 1.0, energy, stiffness]);
    }
    for (column, what) in ["extension", "energy", "stiffness"].into_iter().enumerate() {
        let measured: Vec<f64> = rows.iter().map(|row| row[column]).collect();
        case.relative(what, &measured, &case.expected(what), case.tolerance("rel"));
    }
    Ok(())
}

/// Compares one column of [`measure_spring`] over the stretches of a case of rubber.
fn rubber(case: &Case, what: &str, column: usize) -> Result<()> {
    let response =
        Response::Rubber { c1: case.given("c1"), c2: case.given("c2"), area: case.given("area") };
    let (length, mut pairs) = (case.given("rest_length"), (Vec::new(), Vec::new()));
    for (stretch, expected) in case.list("given/stretches").into_iter().zip(case.expected(what)) {
        let measured = measure_spring(response, length, length * stretch)?[column];
        if expected == 0.0 {
            assert_close(measured, 0.0, case.tolerance("abs_where_zero"));
        } else {
            pairs.extend([(measured, expected)]);
        }
    }
    case.relative(what, &pairs.0, &pairs.1, case.tolerance("rel"));
    Ok(())
}

#[test]
fn mooney_rivlin_spring() -> Result<()> {
    let case = Case::named("mooney_rivlin_spring");
    ["energy", "tension", "stiffness"]
        .into_iter()
        .enumerate()
        .try_for_each(|(column, what)| rubber(&case, what, column))
}

/// These rows tell the true tension from two common mistakes: taking the energy density for the
/// stress, and taking lengths for the invariants.
#[test]
fn mooney_rivlin_pitfalls() -> Result<()> {
    let case = Case::named("mooney_rivlin_pitfalls");
    let response =
        Response::Rubber { c1: case.given("c1"), c2: case.given("c2"), area: case.given("area") };
    let [.., stiffness] = measure_spring(response, 0.1, 0.1)?;
    case.relative(
        "stiffness at rest",
        &[stiffness],
        &case.expected("stiffness_at_rest"),
        case.tolerance("rel"),
    );
    rubber(&case, "tension", 1)
}
