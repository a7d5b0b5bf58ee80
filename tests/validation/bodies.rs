//! Rigid bodies that tumble, hang and float.

use tautcloth::{
    Body, BodyHandle, Gravity, Integrator, Liquid, Result, Simulation, Spring, Springs, Vec3, Want,
};

use crate::case::*;
use crate::common::*;

fn rows(body: &BodyHandle, sim: &Simulation) -> Result<Vec<f64>> {
    Ok(body.rotation(sim)?.matrix().transpose().as_slice().to_vec())
}

fn cuboid(case: &Case) -> Body {
    Body::cuboid(case.vector("sides").into()).mass(case.given("m"))
}

/// The rotation at each of the times of the case, by rows.
pub fn tumble(case: &Case, integrator: Integrator, dt: f64) -> Result<Vec<f64>> {
    let mut sim = Simulation::new();
    sim.settings_mut().integrator = integrator;
    let body = sim.add_body(cuboid(case).angular_velocity(case.vector("spin")))?;
    assert_near(body.inertia(&sim)?.diagonal(), case.vector("inertia"), 1e-13);
    sample(&mut sim, dt, &case.list("given/times"), |sim| rows(&body, sim))
}

#[test]
fn tumbling_box() -> Result<()> {
    let case = Case::named("tumbling_box");
    let dt = case.tolerance("dt");
    for (integrator, key) in SCHEMES {
        let (what, tolerance) =
            (format!("rotation, {integrator}"), case.tolerance(&format!("abs/{key}")));
        case.absolute(
            &what,
            &tumble(&case, integrator, dt)?,
            &case.expected("rotation"),
            tolerance,
        );
    }
    for integrator in [Integrator::BackwardEuler, Integrator::ImplicitMidpoint] {
        let mut sim = Simulation::new();
        sim.settings_mut().integrator = integrator;
        let body = sim.add_body(cuboid(&case).angular_velocity(case.vector("spin")))?;
        let times: Vec<f64> = (0..2700).map(|step| step as f64 * dt).collect();
        let own_spin = |sim: &Simulation| {
            Ok(vec![(body.rotation(sim)?.inverse() * body.angular_velocity(sim)?).y])
        };
        let flips = crossings(&sample(&mut sim, dt, &times, own_spin)?, dt);
        let tolerance = case.tolerance("first_flip_time_rel");
        case.relative(
            &format!("first flip, {integrator}"),
            &flips,
            &case.expected("first_flip_time"),
            tolerance,
        );
        if integrator == Integrator::ImplicitMidpoint {
            assert_near(
                body.angular_momentum(&sim)?,
                Vec3::from_vec(case.expected("world_angular_momentum")),
                1e-8,
            );
            assert_close(sim.nodes().kinetic_energy(), case.expected("energy")[0], 1e-7);
        }
    }
    Ok(())
}

#[test]
fn box_on_spring() -> Result<()> {
    let case = Case::named("box_on_spring");
    let hung = || -> Result<(Simulation, BodyHandle)> {
        let mut sim = Simulation::new();
        let body = sim.add_body(cuboid(&case).translate(case.vector("start_centre")))?;
        let (hook, eye) = (
            sim.nodes_mut().add_anchor([0.0; 3])?,
            body.point(&mut sim, case.vector("attachment"))?,
        );
        sim.add(Springs::new([Spring::new(
            hook,
            eye,
            case.given("k"),
            case.given("rest_length"),
        )]))?;
        sim.add(Gravity::earth())?;
        Ok((sim, body))
    };
    let expected = (0..3)
        .flat_map(|row| ["centre", "rotation"].map(|what| case.expected(&format!("{what}/{row}"))));
    let expected: Vec<f64> = expected.flatten().collect();
    for (integrator, key) in SCHEMES {
        let (mut sim, body) = hung()?;
        sim.settings_mut().integrator = integrator;
        let read =
            |sim: &Simulation| Ok([body.position(sim)?.as_slice(), &rows(&body, sim)?].concat());
        let measured = sample(&mut sim, case.tolerance("dt"), &case.list("given/times"), read)?;
        let tolerance = case.tolerance(&format!("abs/{key}"));
        case.absolute(
            &format!("centre and rotation, {integrator}"),
            &measured,
            &expected,
            tolerance,
        );
    }
    let (mut sim, body) = hung()?;
    settle(&mut sim)?;
    let measured = [body.position(&sim)?.as_slice(), &rows(&body, &sim)?[6..]].concat();
    let expected =
        [case.expected("static_centre"), case.expected("static_up_in_body_frame")].concat();
    case.absolute("centre and up at rest", &measured, &expected, case.tolerance("static_abs"));
    Ok(())
}

fn afloat(case: &Case, height: f64, heel: f64) -> Result<(Simulation, BodyHandle)> {
    let bar = Body::cuboid(["length", "width", "height"].map(|side| case.given(side)));
    let mut sim = Simulation::new();
    let body = sim.add_body(
        bar.density(case.given("density")).rotate([heel, 0.0, 0.0]).translate([0.0, 0.0, height]),
    )?;
    sim.add(body.buoyancy(Liquid::new(case.given("fluid_density"), 0.0)))?;
    sim.add(Gravity::earth())?;
    Ok((sim, body))
}

/// It starts exactly upright: dry, awash and sunk.
fn find_draft(case: &Case) -> Result<()> {
    let (mut heights, mut heels) = (Vec::new(), Vec::new());
    for start in [3.0, 0.0, -3.0] {
        let (mut sim, body) = afloat(case, start, 0.0)?;
        settle(&mut sim)?;
        let up = body.rotation(&sim)?.inverse() * Vec3::z();
        assert_close(up.x, 0.0, 1e-7);
        let heel = up.y.abs().atan2(up.z.abs()).to_degrees();
        heights.push(body.position(&sim)?.z);
        heels.push(if case.given("width") == case.given("height") {
            heel.min(90.0 - heel)
        } else {
            heel
        });
    }
    let tolerance = case.tolerance("length_abs");
    case.absolute(
        "height of the centre",
        &heights,
        &case.expected("centre_z").repeat(3),
        tolerance,
    );
    case.absolute(
        "heel in degrees",
        &heels,
        &case.expected("heel_deg").repeat(3),
        case.tolerance("heel_deg_abs"),
    );

    // Heeled a little about its waterline, it rights itself with `weight · GM · heel`.
    let (heel, upright) =
        (1e-4_f64, 0.5 * case.given("height") - case.expected("draft_upright")[0]);
    let (sim, body) = afloat(case, upright * heel.cos(), heel)?;
    let gradient = sim.evaluate(Want::GRADIENT)?.gradient.unwrap();
    let righting: f64 =
        body.nodes().map(|node| position(&sim, node).y * gradient[3 * node + 2]).sum();
    let metacentre = [righting / (body.mass(&sim)? * G * heel)];
    case.absolute(
        "metacentric height",
        &metacentre,
        &case.expected("metacentric_height"),
        tolerance,
    );
    Ok(())
}

#[test]
fn floating_bar() -> Result<()> {
    let case = Case::named("floating_bar");
    let (level, period) = (case.expected("centre_z")[0], case.expected("heave_period"));
    let ((mut sim, body), dt) = (afloat(&case, level + 0.01, 0.0)?, period[0] / 500.0);
    let times: Vec<f64> = (0..700).map(|step| step as f64 * dt).collect();
    let times = crossings(
        &sample(&mut sim, dt, &times, |sim| Ok(vec![body.position(sim)?.z - level]))?,
        dt,
    );
    case.relative(
        "period of heave",
        &[times[2] - times[0]],
        &period,
        case.tolerance("heave_period_rel"),
    );
    find_draft(&case)
}

#[test]
fn floating_bar_heeled() -> Result<()> {
    find_draft(&Case::named("floating_bar_heeled"))
}
