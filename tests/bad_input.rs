//! Bad input gets an error that names the culprit and its value, and changes nothing.

mod common;

use common::*;
use tautcloth::sparse::SymmetricMatrix;
use tautcloth::{
    Cloth, Error, Force, Gravity, Mesh, ModelError, Nodes, Pin, Pins, Result, Settings, Simulation,
    Spring, Springs, with_threads,
};

const NOT_FINITE: [(f64, &str); 2] = [(f64::NAN, "NaN"), (f64::INFINITY, "inf")];
const NOT_A_MAGNITUDE: [(f64, &str); 3] = [NOT_FINITE[0], NOT_FINITE[1], (-2.0, "-2.0")];

#[test]
fn main_and_unwrap_print_the_message() {
    let errors: [Box<dyn std::error::Error>; 4] = [
        Nodes::new().add([0.0; 3], -1.0).unwrap_err().into(),
        Mesh::load("absent.obj").unwrap_err().into(),
        SymmetricMatrix::from_triplets(1, [(1, 1, 1.0)]).unwrap_err().into(),
        Simulation::new().step(-1.0).unwrap_err().into(),
    ];
    for error in errors {
        assert_eq!(format!("{error:?}"), error.to_string());
    }
}

#[test]
fn bad_numbers_are_refused_on_entry() -> Result<()> {
    let mut sim = net(2, 1.0)?;
    let before = (format!("{sim:?}"), sim.nodes().clone());
    for (bad, text) in NOT_A_MAGNITUDE {
        assert_refused(sim.add_node([0.0; 3], bad), &["node 4", "mass", text, "zero or more"]);
        assert_refused(sim.nodes_mut().set_mass(1, bad), &["node 1", "mass", text]);
        let springs = Springs::new([Spring::new(0, 1, 1.0, 1.0), Spring::new(2, 3, bad, 1.0)]);
        assert_refused(
            sim.add(springs),
            &["\"spring\", element 1 (node 2, node 3)", "stiffness", text],
        );
        assert_refused(
            sim.add(Springs::new([Spring::new(0, 1, 1.0, bad)])),
            &["rest_length", text],
        );
        assert_refused(
            sim.add(Pins::new([Pin::new(0, [0.0; 3], bad)])),
            &["pin", "stiffness", text],
        );
        assert_refused(sim.add_cloth(sheet(2, bad)), &["cloth", "stiffness", text]);
        assert_refused(sim.add_cloth(sheet(2, 1.0).shear_stiffness(bad)), &["shear", text]);
        assert_refused(sim.add_cloth(sheet(2, 1.0).bend_stiffness(bad)), &["bend", text]);
        assert_refused(sim.add_cloth(sheet(2, 1.0).area_density(bad)), &["area_density", text]);
        assert_refused(sim.add_cloth(Cloth::grid([2, 2], [1.0, bad])), &["size", text]);
    }
    for (bad, text) in NOT_FINITE {
        let vector = [0.0, bad, 0.0];
        assert_refused(sim.add_node(vector, 1.0), &["node 4", "position", text]);
        assert_refused(sim.nodes_mut().set_position(2, vector), &["node 2", "position", text]);
        assert_refused(sim.nodes_mut().set_velocity(2, vector), &["node 2", "velocity", text]);
        assert_refused(sim.nodes_mut().add_anchor(vector), &["place 0", text]);
        assert_refused(sim.nodes_mut().add_blend(&[(0, bad)]), &["weights", text]);
        assert_refused(sim.add(Gravity::new(vector)), &["gravity", text]);
        assert_refused(sim.add(Force::on_each([3], vector)), &["force", "node 3", text]);
        assert_refused(sim.add(Pins::new([Pin::new(0, vector, 1.0)])), &["target", text]);
        assert_refused(sim.add_cloth(sheet(2, 1.0).velocity(vector)), &["velocity", text]);
        assert_refused(Mesh::new([[0.0; 3], vector], [[0, 1, 0]]), &["vertex 1", text]);
    }
    assert_eq!((format!("{sim:?}"), sim.nodes().clone()), before);
    Ok(())
}

#[test]
fn bad_indices_are_refused_on_entry() -> Result<()> {
    let mut sim = net(2, 1.0)?;
    for bad in [4, usize::MAX] {
        let words = [&format!("node {bad} does not exist"), "there are 4"];
        assert_refused(sim.add(Springs::new([Spring::new(0, bad, 1.0, 1.0)])), &words);
        assert_refused(sim.add(Force::on_each([bad], [0.0; 3])), &words);
        assert_refused(Spring::at_rest(sim.nodes(), bad, 0, 1.0), &words);
        assert_refused(sim.nodes_mut().fix(bad), &words);
        assert_refused(sim.nodes_mut().release(bad), &words);
        assert_refused(sim.nodes_mut().add_blend(&[(bad, 1.0)]), &words);
        assert_refused(sim.add_cloth(sheet(2, 1.0).fixed([bad])), &words);
        assert_refused(Mesh::new([[0.0; 3]; 4], [[0, 1, bad]]), &["face 0", "does not exist"]);
    }
    let foreign = Simulation::new().nodes_mut().add_anchor([0.0; 3])?;
    assert_refused(sim.add(Force::on_each([foreign], [0.0; 3])), &["place 0 does not exist"]);
    assert_refused(sim.nodes_mut().move_anchor(1.into(), [0.0; 3]), &["node 1 is not an anchor"]);
    let looped = sim.add(Springs::new([Spring::new(2, 2, 1.0, 1.0)]));
    assert!(matches!(looped, Err(Error::Model(ModelError::RepeatedPoint { .. }))));
    assert_eq!(sim.nodes().len(), 4);
    Ok(())
}

#[test]
fn a_planar_scene_refuses_a_third_coordinate() {
    let mut sim = Simulation::planar();
    assert_refused(sim.add_node([0.0, 0.0, 1.0], 1.0), &["planar"]);
    assert_refused(sim.add(Gravity::earth()), &["gravity", "-9.81", "y up"]);
    assert_refused(sim.add_cloth(sheet(2, 1.0).translate([0.0, 0.0, 1.0])), &["planar"]);
}

#[test]
fn a_bad_edit_is_refused_by_the_next_step_and_can_be_mended() -> Result<()> {
    let mut sim = Simulation::new();
    let springs = sim.add_cloth(sheet(3, 10.0))?.structural();
    sim.term_mut(springs)?.remove(0)?;
    sim.term_mut(springs)?.get_mut(5)?.stiffness = -1.0;
    assert_refused(sim.step(FRAME), &["\"cloth structural\", element 5", "-1.0"]);
    sim.term_mut(springs)?.get_mut(5)?.stiffness = 1.0;
    sim.term_mut(springs)?.get_mut(6)?.ends[1] = 99.into();
    assert_refused(sim.step(FRAME), &["element 6", "node 99"]);
    assert_refused(sim.hessian(), &["element 6", "node 99"]);
    sim.term_mut(springs)?.remove(6)?;
    run(&mut sim, 1, FRAME).map(drop)
}

#[test]
fn bad_steps_and_settings_are_refused() -> Result<()> {
    let mut sim = net(2, 1.0)?;
    for dt in [0.0, -0.1, f64::NAN, f64::INFINITY, 1e-200] {
        assert_refused(sim.step(dt), &["dt (s)", "1e-30"]);
        assert_refused(sim.check_step(dt), &["dt (s)"]);
    }
    type Spoil = fn(&mut Settings);
    let spoilers: [(Spoil, &str); 5] = [
        (|settings| settings.tolerance = 0.0, "tolerance (m/s) is 0.0"),
        (|settings| settings.size_tolerance = f64::NAN, "size_tolerance is NaN"),
        (|settings| settings.max_iterations = 0, "max_iterations"),
        (|settings| settings.max_rounds = 0, "max_rounds"),
        (|settings| settings.max_halvings = 64, "at most 20"),
    ];
    for (spoil, words) in spoilers {
        *sim.settings_mut() = Settings::default();
        spoil(sim.settings_mut());
        assert_refused(sim.step(FRAME), &[words]);
    }
    assert_eq!(sim.time(), 0.0);
    assert_refused(with_threads(0, || Ok(())), &["count", "from 1"]);
    Ok(())
}

#[test]
fn sizes_past_the_limits_are_refused_at_once() {
    let mut sim = Simulation::new();
    for nodes in [[0, 5], [1, 1], [100_000, 100_000], [usize::MAX, usize::MAX]] {
        assert_refused(sim.add_cloth(Cloth::grid(nodes, [1.0, 1.0])), &["grid", "at least 2"]);
    }
    assert_refused(Mesh::new([[0.0; 3]], [vec![0; 2000]]), &["2000 corners", "1024"]);
}

/// Finite numbers whose products overflow or vanish.
#[test]
fn extreme_values_give_a_finite_state_or_an_error() -> Result<()> {
    let extremes = [0.0, 1e-300, 1e-30, 1.0, 1e30, 1e300];
    let mut random = fastrand::Rng::with_seed(5);
    let mut failures = 0;
    for _ in 0..400 {
        let [length, mass, stiffness, speed, rest] = [(); 5].map(|()| extremes[random.usize(..6)]);
        let mut sim = Simulation::new();
        sim.add_node([0.0; 3], mass)?;
        sim.add_node([length, length, 0.0], 1.0)?;
        sim.nodes_mut().set_velocity(0, [0.0, speed, speed])?;
        sim.add(Springs::new([Spring::new(0, 1, stiffness, rest)]))?;
        sim.add(Gravity::earth())?;
        sim.settings_mut().max_iterations = 30;
        let before = bits(&sim);
        drop((sim.check_derivatives(), sim.hessian()));
        if sim.step([1e-30, FRAME, 1e30][random.usize(..3)]).is_err() {
            failures += 1;
            assert_eq!(bits(&sim), before);
        }
        assert!(bits(&sim).into_iter().all(|bits| f64::from_bits(bits).is_finite()));
    }
    assert!((1..400).contains(&failures));
    Ok(())
}
