//! The gradients of whole runs: against closed forms and central differences, and what is refused.

use tautcloth::nalgebra::Vector3;
use tautcloth::{
    Blocks, Elements, Energy, Error, Formula, Integrator, Mat3, Point, Real, Result, SceneFile,
    Simulation, Slopes, Variable, Vec3, with_threads,
};

use crate::common::*;

const IMPLICIT: [&str; 5] = ["backward-euler", "bdf2", "tr-bdf2", "auto", "implicit-midpoint"];

const CHAIN: &str = include_str!("scenes/chain.toml");
const FLAG: &str = include_str!("scenes/flag.toml");
const STRIP: &str = include_str!("scenes/strip.toml");

fn file(tables: &str, integrator: &str, dt: f64) -> Result<SceneFile> {
    SceneFile::parse(&format!("time = {{ dt = {dt}, integrator = '{integrator}' }}\n{tables}"), ".")
}

/// Checks some frames of a scene under each of some `integrators`, and asserts that every path has an effect.
#[track_caller]
fn check(
    tables: &str,
    integrators: &[&str],
    (frames, dt): (usize, f64),
    paths: &[&str],
    tolerance: f64,
) -> Result<()> {
    for integrator in integrators {
        let checks =
            file(tables, integrator, dt)?.scene()?.check_gradient(frames, paths.iter().copied())?;
        println!("{integrator}: {:.1e}", checks.iter().map(|it| it.error).fold(0.0, f64::max));
        assert_eq!(checks.len(), paths.len());
        assert!(
            checks.iter().all(|it| it.error <= tolerance && it.difference != 0.0),
            "{integrator}: {checks:?}"
        );
    }
    Ok(())
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T>, words: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

#[test]
fn springs_pins_loads_and_the_start_agree_with_differences() -> Result<()> {
    check(
        CHAIN,
        &IMPLICIT,
        (4, 0.02),
        &[
            "network.chain.springs.*.stiffness",
            "network.chain.springs.*.rest_length",
            "network.chain.springs.*.damping",
            "network.chain.springs.1.stiffness",
            "network.chain.masses.*",
            "network.chain.positions",
            "network.chain.velocities",
            "network.chain.velocity",
            "network.chain.nodes.2",
            "pin.stiffness",
            "pin.motion.slide",
            "pin.motion.keys.*.1",
            "angle_spring.rest_angle",
            "angle_spring.stiffness",
            "angle_spring.damping",
            "force.force",
            "drag.rate",
            "gravity.z",
            "gravity.x",
        ],
        1e-5,
    )
}

#[test]
fn damped_wrinkling_fabric_in_wind_agrees_with_differences() -> Result<()> {
    let paths = [
        "cloth.flag.material.bending",
        "cloth.flag.material.stretch",
        "cloth.flag.material.poisson",
        "cloth.flag.material.area_density",
        "cloth.flag.stretch_damping",
        "cloth.flag.bend_damping",
        "cloth.flag.material.bending.*",
        "cloth.flag.material.stretch.*",
        "cloth.flag.material.area_density.*",
        "cloth.flag.positions",
        "cloth.flag.velocities",
        "cloth.flag.grid.size",
        "cloth.flag.rotate.degrees",
        "fix.motion.keys.1.1",
        "wind.velocity",
        "wind.drag",
    ];
    check(
        FLAG,
        &["backward-euler", "bdf2", "tr-bdf2", "implicit-midpoint"],
        (3, 0.02),
        &paths,
        1e-5,
    )?;
    check(FLAG, &["auto"], (2, 0.02), &paths[..2], 1e-5)
}

#[test]
fn rods_and_bodies_agree_with_differences() -> Result<()> {
    let paths = [
        "network.arm.rods.0.length",
        "network.arm.nodes",
        "network.arm.masses.*",
        "network.arm.velocities",
        "body.box.mass",
        "body.box.angular_velocity",
        "body.box.translate",
        "spring.stiffness",
        "gravity.z",
    ];
    check(include_str!("scenes/rigid.toml"), &IMPLICIT, (6, 0.02), &paths, 1e-5)
}

#[test]
fn supports_that_take_hold_and_let_go_agree_with_differences() -> Result<()> {
    check(
        include_str!("scenes/relay.toml"),
        &IMPLICIT,
        (6, 0.02),
        &[
            "network.chain.springs.*.stiffness",
            "network.chain.positions",
            "network.chain.velocities",
            "fix.*.motion.slide",
        ],
        1e-5,
    )
}

#[test]
fn a_sealed_gas_and_a_rest_shape_agree_with_differences() -> Result<()> {
    check(
        include_str!("scenes/bag.toml"),
        &IMPLICIT,
        (4, 0.02),
        &[
            "pressure.pressure",
            "pressure.ambient",
            "cloth.bag.material.stretch",
            "cloth.bag.mesh.vertices.4",
            "cloth.bag.positions",
        ],
        1e-5,
    )
}

#[test]
fn an_equilibrium_agrees_with_differences() -> Result<()> {
    check(
        include_str!("scenes/card.toml"),
        &["static"],
        (1, 0.02),
        &[
            "cloth.card.material.bending",
            "cloth.card.material.stretch",
            "cloth.card.material.bending.*",
            "cloth.card.creases.rest_angle",
            "cloth.card.creases.stiffness",
            "cloth.card.grid.size",
            "force.force",
            "spring.rest_length",
            "gravity.z",
        ],
        1e-5,
    )
}

#[test]
fn friction_that_slips_and_then_holds_agrees_with_differences() -> Result<()> {
    check(
        include_str!("scenes/belt.toml"),
        &IMPLICIT[..3],
        (12, 0.02),
        &["obstacle.belt.motion.keys.1.1", "contact.friction", "body.box.velocity"],
        1e-4,
    )
}

#[test]
fn a_strip_that_slides_off_a_table_agrees_with_differences() -> Result<()> {
    check(
        STRIP,
        &IMPLICIT[..4],
        (25, 0.01),
        &["cloth.strip.material.bending", "contact.friction"],
        1e-2,
    )
}

#[test]
fn plain_runs_agree_with_the_gradient_of_a_recording() -> Result<()> {
    let (file, path) =
        (file(FLAG, "tr-bdf2", 0.02)?.set("time.tolerance", "1e-9")?, "wind.velocity.x");
    let tip_at = |speed: f64| -> Result<f64> {
        let mut scene = file.clone().set(path, &speed.to_string())?.scene()?;
        scene.advance(0.1).map(|_| scene.simulation().nodes().positions()[19].x)
    };
    let (tape, mut tip) = (file.scene()?.record(5)?, vec![Vec3::zeros(); 20]);
    assert_close(tape.positions(5, "flag")?[19].x, tip_at(2.0)?, 1e-10);
    tip[19].x = 1.0;
    let slope = tape.gradient(&Slopes::new().positions(5, "flag", tip), [path])?[path][0];
    assert_close(slope / ((tip_at(2.001)? - tip_at(1.999)?) / 0.002), 1.0, 1e-5);
    Ok(())
}

/// With `ω² = k / m`, backward Euler gives `x = x₀ Re (1 + i ω h)⁻ⁿ`. A thousand steps pass several checkpoints.
#[test]
fn an_oscillator_has_the_derivatives_of_its_closed_form() -> Result<()> {
    let tables = "gravity = [0, 0, 0]
        network = { name = 'bob', nodes = [[0.1, 0, 0]], masses = 2 }
        pin = { stiffness = 8, target = [0, 0, 0] }";
    let tape = file(tables, "backward-euler", 1e-3)?
        .set("time.tolerance", "1e-10")?
        .scene()?
        .record(1000)?;
    let gradient = tape.gradient(
        &Slopes::new().positions(1000, "bob", [Vec3::x()]),
        ["pin.stiffness", "network.bob.masses.*", "network.bob.positions"],
    )?;
    let factor = tautcloth::nalgebra::Complex::new(1.0, 2e-3);
    let by_frequency = 0.1 * factor.powi(-1001).im;
    assert_close(gradient["pin.stiffness"][0], by_frequency / 8.0, 1e-8);
    assert_close(gradient["network.bob.masses.*"][0], -by_frequency / 2.0, 1e-8);
    assert_close(gradient["network.bob.positions"][0], factor.powi(-1000).re, 1e-8);
    assert_eq!(gradient["network.bob.positions"].shape, [1, 3]);
    Ok(())
}

/// A block that starts at `v` stops after `v² / (2 μ g)`.
#[test]
fn a_sliding_block_has_the_derivatives_of_its_stopping_distance() -> Result<()> {
    let tables = "body = { name = 'block', cuboid = [0.1, 0.1, 0.02], translate = [0, 0, 0.0105], velocity = [1, 0, 0] }
        obstacle = { floor = 0 }
        contact.friction = 0.4";
    let tape = file(tables, "auto", 0.02)?.scene()?.record(20)?;
    let slopes = Slopes::new().positions(20, "block", [Vec3::x() / 8.0; 8]);
    let gradient = tape.gradient(&slopes, ["contact.friction", "body.block.velocity.x"])?;
    assert_close(gradient["contact.friction"][0] * 2.0 * 0.16 * G, -1.0, 0.02);
    assert_close(gradient["body.block.velocity.x"][0] * 0.4 * G, 1.0, 0.02);
    Ok(())
}

#[test]
fn the_derivatives_by_vertex_are_those_of_parts_of_the_cloth() -> Result<()> {
    // A clamped beam under an end load bends most at its root, by the square of the lever, and not at all at its end.
    let tables = "gravity = [0, 0, 0]
        force = { nodes = [20, 41], total = [0, 0, -1e-5] }
        [[cloth]]
        name = 'beam'
        grid = { nodes = [21, 2], size = [0.2, 0.01] }
        material = { stretch = 1e4, poisson = 0, bending = 1e-2 }
        clamped = [0, 21]";
    let (tape, mut tip) =
        (file(tables, "static", 1.0)?.scene()?.record(1)?, vec![Vec3::zeros(); 42]);
    (tip[20].z, tip[41].z) = (0.5, 0.5);
    let gradient =
        tape.gradient(&Slopes::new().positions(1, "beam", tip), ["cloth.beam.material.bending.*"])?;
    for column in [2, 6, 10, 14] {
        let ([first, second], lever) = (
            [column, column + 21].map(|at| gradient["cloth.beam.material.bending.*"][at]),
            0.2 - 0.01 * column as f64,
        );
        assert_close((first + second) / (1e-5 * lever * lever / 1e-4), 1.0, 0.03);
    }
    Ok(())
}

#[derive(Clone)]
struct Quartic {
    node: usize,
    stiffness: f64,
}

impl Formula<1> for Quartic {
    const NAME: &'static str = "quartic";

    fn points(&self) -> [Point; 1] {
        [self.node.into()]
    }

    fn energy<T: Real>(&self, [at]: &[Vector3<T>; 1]) -> T {
        at.z.powi(4) * (self.stiffness / 4.0)
    }
}

/// Each node hangs at `z = -(m g / k)^⅓`, whose derivative by `k` is `-z / (3 k)`.
#[test]
fn a_formula_has_derivatives_by_its_fields_with_no_more_code() -> Result<()> {
    let mut scene = file("contact = false\nnetwork = { name = 'beads', nodes = [[0, 0, -1], [1, 0, -1]], masses = 1 }", "static", 1.0)?.scene()?;
    let term = scene.simulation_mut().add(Elements::new(
        [(0, 5.0), (1, 40.0)].map(|(node, stiffness)| Quartic { node, stiffness }),
    ))?;
    let variable = Variable::by_element("k", term, |it| &mut it.stiffness);
    let gradient = scene
        .record(1)?
        .gradient(&Slopes::new().positions(1, "beads", [Vec3::z(); 2]), [variable])?;
    for (slope, stiffness) in gradient["k"].iter().zip([5.0, 40.0]) {
        assert_close(*slope, (G / stiffness).cbrt() / (3.0 * stiffness), 1e-7);
    }
    Ok(())
}

#[test]
fn a_recording_may_begin_late_and_after_changes() -> Result<()> {
    let mut scene = file(CHAIN, "bdf2", 0.02)?.scene()?;
    scene.simulation_mut().set_parameter("gravity.z", -3.0)?;
    scene.advance(0.06)?;
    let own = Variable::new("own", 0.4, |sim: &mut Simulation, rate| {
        sim.set_parameter("drag.rate", rate)
    });
    scene.check_gradient(3, ["force.force".into(), "network.chain.velocities".into(), own])?;
    let (tape, slopes) = (scene.record(2)?, Slopes::new().positions(2, "chain", [Vec3::x(); 4]));
    assert_refused(
        tape.gradient(&slopes, ["network.chain.velocity"]),
        "a start that the scene has left",
    );
    Ok(())
}

#[test]
fn a_key_of_the_start_has_its_derivative_after_other_things_were_set() -> Result<()> {
    let mut scene = file(FLAG, "bdf2", 0.02)?.scene()?;
    scene.simulation_mut().set_parameter("cloth.flag.material.area_density", 0.3)?;
    scene.simulation_mut().nodes_mut().set_velocity(19, [0.1, 0.0, 0.0])?;
    assert!(scene.check_gradient(2, ["cloth.flag.grid.size.0"])?[0].difference != 0.0);
    Ok(())
}

#[test]
fn a_loose_vertex_has_no_part_in_a_gradient() -> Result<()> {
    let tables = "cloth = { mesh = { vertices = [[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0], [1, 1, 1]], faces = [[0, 1, 2]] }, fixed = 0 }";
    check(tables, &["bdf2"], (4, 0.02), &["gravity.z"], 1e-5)
}

#[test]
fn the_shape_of_a_body_has_its_derivative_or_is_refused() -> Result<()> {
    let scene = file(
        "body = { cuboid = [0.4, 0.2, 0.1], scale = 1, angular_velocity = [1, 2, 0] }",
        "bdf2",
        0.02,
    )?
    .scene()?;
    for path in ["body.cuboid.0", "body.cuboid.1", "body.cuboid.2", "body.scale"] {
        let outcome = scene.check_gradient(4, [path]).map_err(|error| error.to_string());
        assert!(
            outcome.as_ref().err().is_none_or(|message| message.contains("gives other nodes")),
            "{outcome:?}"
        );
    }
    Ok(())
}

#[test]
fn the_bits_are_the_same_on_any_number_of_threads() -> Result<()> {
    let tables = "cloth = { name = 'sheet', grid = { nodes = [26, 26], size = [0.5, 0.5] }, bend_damping = 1e-3, velocity = [0.2, 0, 0] }
        obstacle = { floor = -5e-4 }
        wind = { velocity = [1, 0, 0.2] }";
    let [one, three] = [1, 3].map(|threads| {
        with_threads(threads, || {
            let (tape, slopes) = (
                file(tables, "tr-bdf2", 0.01)?.scene()?.record(2)?,
                Slopes::new().positions(2, "sheet", [Vec3::x(); 676]),
            );
            tape.gradient(
                &slopes,
                ["contact.friction", "cloth.sheet.masses.*", "cloth.sheet.positions"],
            )
        })
    });
    let one = one?;
    assert!(one["contact.friction"][0] < 0.0);
    assert_eq!(one, three?);
    Ok(())
}

/// A bob on a spring, whose Hessian is twice what it should be.
struct Misdescribed;

impl Energy<1> for Misdescribed {
    const NAME: &'static str = "misdescribed";

    fn points(&self) -> [Point; 1] {
        [0.into()]
    }

    fn value(&self, [at]: &[Vec3; 1]) -> f64 {
        50.0 * at.norm_squared()
    }

    fn gradient(&self, [at]: &[Vec3; 1]) -> [Vec3; 1] {
        [100.0 * at]
    }

    fn hessian(&self, _: &[Vec3; 1]) -> Blocks<1> {
        [[Mat3::from_diagonal_element(200.0)]]
    }
}

#[test]
fn the_checker_finds_the_gradient_of_a_wrong_hessian() -> Result<()> {
    let mut scene =
        file("network = { nodes = [[0.1, 0, 0]], masses = 1 }", "backward-euler", 0.02)?.scene()?;
    scene.simulation_mut().add(Elements::new([Misdescribed]))?;
    assert!(matches!(scene.check_gradient(5, ["gravity.z"]), Err(Error::WrongGradient { .. })));
    Ok(())
}

#[test]
fn what_cannot_be_differentiated_is_refused_by_name() -> Result<()> {
    let record = |tables: &str| file(tables, "backward-euler", 0.02)?.scene()?.record(10);
    let ball = "body = { sphere = 0.1, translate = [0, 0, 0.12] }\nobstacle.floor = 0\n";
    assert_refused(record(&format!("{ball}contact.restitution = 0.8")), "the bounce at");
    let press = "[[obstacle]]\nfloor = -1e-3\n[[obstacle]]\nname = 'press'\nsphere = { centre = [0.05, 0.05, 0.055], radius = 0.05 }
        motion = { slide = [0, 0, -1], keys = [[0, 0], [0.2, 0.02]] }";
    assert_refused(
        record(&format!("cloth.grid = {{ nodes = [5, 5], size = [0.1, 0.1] }}\n{press}")),
        "the pinch of",
    );
    let card = "[[cloth]]\ngrid = { nodes = [3, 2], size = [0.2, 0.1] }\nfixed = [0, 1, 3, 4]\n";
    assert_refused(
        record(&format!(
            "{card}creases = {{ nodes = [1, 4], stiffness = 1e-3, yield_angle = 0.01 }}"
        )),
        "crease",
    );
    assert_refused(
        record(&format!("{card}[[pin]]\nnodes = 2\nstiffness = 1\nstart = 0.1")),
        "takes hold at 0.1 s",
    );
    let crushed = "contact = false\npin = { stiffness = 1, target = [0, 0, 0] }
        cloth = { grid = { nodes = [3, 3], size = [0.2, 0.2] }, fixed = [0, 2], material = { stretch = 50, bending = 1e-4, area_density = 0.2 } }";
    assert_refused(
        file(crushed, "backward-euler", 0.02)?.scene()?.check_gradient(4, ["gravity.z"]),
        "do not balance",
    );
    let mut explicit = file(CHAIN, "auto", 1e-4)?.scene()?;
    explicit.simulation_mut().settings_mut().integrator = Integrator::Verlet;
    assert_refused(explicit.record(1), "Verlet");

    let (tape, slopes) = (record(CHAIN)?, Slopes::new().positions(10, "chain", [Vec3::x(); 4]));
    for (path, words) in [
        ("time.dt", "holds fixed"),
        ("contact.restitution", "holds fixed"),
        ("gravity.w", "gravity"),
        ("network.chain.springs.1.rest_length", "write its present value"),
        ("network.chain.fixed", "no number"),
    ] {
        assert_refused(tape.gradient(&slopes, [path]), words);
    }
    for (slopes, words) in [
        (Slopes::new().positions(11, "chain", [Vec3::x(); 4]), "no frame 11"),
        (Slopes::new().velocities(3, "chain", [Vec3::x(); 5]), "5 slopes"),
        (Slopes::new().positions(3, "rope", []), "\"rope\""),
        (Slopes::new().positions(3, "chain", [Vec3::repeat(f64::NAN); 4]), "vertex 0"),
    ] {
        assert_refused(tape.gradient(&slopes, ["gravity.z"]), words);
    }
    let mut edited = file(CHAIN, "bdf2", 0.02)?.scene()?;
    let springs = edited.simulation().terms::<tautcloth::Springs>().next().unwrap().0;
    edited
        .simulation_mut()
        .term_mut(springs)?
        .iter_mut()
        .for_each(|spring| spring.stiffness *= 2.0);
    assert_refused(edited.record(10)?.gradient(&slopes, ["force.force"]), "have been edited");
    Ok(())
}
