//! Coulomb friction on a slope, on a floor and round a post.

use tautcloth::{
    Collider, Contact, Force, Forces, Gravity, Obstacle, Result, Simulation, Spring, Springs, Vec3,
};

use crate::case::Case;
use crate::common::*;

/// A particle that has settled on a plane through the origin.
fn settled(case: &Case, normal: Vec3) -> Result<Simulation> {
    let mut sim = Simulation::new();
    sim.add_node(1e-3 * normal, case.given("m"))?;
    sim.set_contact(Contact::new().friction(case.given("mu")))?;
    sim.add_obstacle(Obstacle::plane([0.0; 3], normal))?;
    let pressing = sim.add(Gravity::new(-G * normal.z * normal))?;
    run(&mut sim, 10, 0.1)?;
    sim.remove(pressing)?;
    sim.add(Gravity::earth())?;
    Ok(sim)
}

fn distance_on_incline(case: &Case) -> Result<f64> {
    let (sin, cos) = case.given("slope_deg").to_radians().sin_cos();
    let mut sim = settled(case, Vec3::new(sin, 0.0, cos))?;
    let (start, dt) = (position(&sim, 0), case.given("dt"));
    run(&mut sim, (case.given("duration") / dt).round() as usize, dt)?;
    Ok((position(&sim, 0) - start).dot(&Vec3::new(cos, 0.0, -sin)))
}

#[test]
fn incline() -> Result<()> {
    let case = Case::named("incline_sticks");
    let distance = [distance_on_incline(&case)?];
    case.absolute("distance (m)", &distance, &case.expected("distance"), case.tolerance("abs"));
    let case = Case::named("incline_slides");
    let distance = [distance_on_incline(&case)?];
    case.relative("distance (m)", &distance, &case.expected("distance"), case.tolerance("rel"));
    Ok(())
}

#[test]
fn sliding_stop() -> Result<()> {
    let case = Case::named("sliding_stop");
    let (mut sim, dt) = (settled(&case, Vec3::z())?, case.given("dt"));
    let (sin, cos) = case.given("heading_deg").to_radians().sin_cos();
    let (ahead, start) = (Vec3::new(cos, sin, 0.0), position(&sim, 0));
    sim.nodes_mut().set_velocity(0, case.given("speed") * ahead)?;
    let mut last_moving = 0;
    for step in 1..=2000 {
        run(&mut sim, 1, dt)?;
        last_moving = if velocity(&sim, 0).norm() > 1e-4 { step } else { last_moving };
    }
    let way = position(&sim, 0) - start;
    for (what, name, measured) in [
        ("distance (m)", "distance", way.dot(&ahead)),
        ("time (s)", "stop_time", f64::from(last_moving + 1) * dt),
    ] {
        case.absolute(
            what,
            &[measured],
            &case.expected(name),
            case.tolerance(&format!("{name}_abs")),
        );
    }
    case.absolute("sideways (m)", &[way.cross(&ahead).z], &[0.0], case.tolerance("sideways_abs"));
    Ok(())
}

/// A rope over a level post, with the held tension on its first node. It returns its last.
fn rope_on_post(case: &Case) -> Result<(Simulation, usize)> {
    let (contacts, radius) = (case.given("contacts") as usize, case.given("radius"));
    let turn = case.given("wrap_deg").to_radians() / contacts as f64;
    let (reach, mut sim) = ((radius + 5e-4) / (0.5 * turn).cos(), Simulation::new());
    let on_post =
        |at: usize| reach * Vec3::new(-(turn * at as f64).cos(), 0.0, (turn * at as f64).sin());
    let below = |end: usize, links: usize| on_post(end) - links as f64 * turn * reach * Vec3::z();
    let places = (1..=8).rev().map(|links| below(0, links)).chain((0..=contacts).map(on_post));
    for place in places.chain((1..=8).map(|links| below(contacts, links))) {
        sim.add_node(place, 1e-3)?;
    }
    let last = sim.nodes().len() - 1;
    let links = (0..last).map(|node| Spring::at_rest(sim.nodes(), node, node + 1, 1e6));
    sim.add(Springs::new(links.collect::<Result<Vec<_>, _>>()?))?;
    sim.add(Forces::new([Force::new(0, [0.0, 0.0, -case.given("held_tension")])]))?;
    sim.set_contact(Contact::new().friction(case.given("mu")))?;
    sim.add_collider(Collider::rope(0..=last))?;
    sim.add_obstacle(Obstacle::capsule([0.0, -1.0, 0.0], [0.0, 1.0, 0.0], radius))?;
    Ok((sim, last))
}

#[test]
fn capstan() -> Result<()> {
    let case = Case::named("capstan");
    let (mut sim, end) = rope_on_post(&case)?;
    sim.nodes_mut().fix(end)?;
    for _ in 0..100 {
        let lower = position(&sim, end) - 1e-4 * Vec3::z();
        sim.nodes_mut().set_position(end, lower)?;
        run(&mut sim, 1, 0.01)?;
    }
    let ratio = [sim.reaction(end)?.norm() / case.given("held_tension")];
    case.relative(
        "ratio of tensions in slip",
        &ratio,
        &case.expected("slip_ratio"),
        case.tolerance("rel"),
    );

    for (name, slips) in [("holds_at", false), ("slips_at", true)] {
        let (mut sim, end) = rope_on_post(&case)?;
        for pull in [case.given("held_tension"), case.expected(name)[0]] {
            let pull = sim.add(Forces::new([Force::new(end, [0.0, 0.0, -pull])]))?;
            run(&mut sim, 20, 0.01)?;
            sim.remove(pull)?;
        }
        let speed = velocity(&sim, 0).z;
        assert!(if slips { speed > 0.05 } else { speed.abs() <= 1e-4 }, "{name}: {speed} m/s");
    }
    Ok(())
}
