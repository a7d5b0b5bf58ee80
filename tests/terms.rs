//! Each term against its closed form and its invariances, and handles that change them.

mod common;

use std::f64::consts::FRAC_PI_2;

use common::*;
use tautcloth::nalgebra::{DMatrix, DVector, Rotation3};
use tautcloth::{
    Axis, Blocks, Elements, Energy, Force, Gravity, Mat3, Nodes, Pin, Pins, Point, Result,
    Simulation, Spring, Springs, Term, Vec3, Want, evaluate,
};

fn dense(term: &dyn Term, nodes: &Nodes) -> Result<(f64, DVector<f64>, DMatrix<f64>)> {
    let all = evaluate(term, nodes, Want::ALL)?;
    let mut hessian = DMatrix::zeros(all.size, all.size);
    all.hessian
        .unwrap()
        .into_iter()
        .for_each(|(row, column, value)| hessian[(row, column)] += value);
    Ok((all.value.unwrap(), all.gradient.unwrap(), hessian))
}

#[test]
fn a_planar_spring_has_its_closed_form_in_four_unknowns() -> Result<()> {
    let mut nodes = Nodes::planar();
    nodes.add([1.0, 1.0], 1.0)?;
    nodes.add([4.0, 5.0], 1.0)?;
    let (value, gradient, hessian) = dense(&Springs::new([Spring::new(0, 1, 10.0, 4.0)]), &nodes)?;
    // Length 5 along (0.6, 0.8): 10 N/m along the axis, and tension over length, 2 N/m, across.
    assert_close(value, 5.0, 1e-14);
    assert_close((gradient - DVector::from_vec(vec![-6.0, -8.0, 6.0, 8.0])).amax(), 0.0, 1e-14);
    let block = DMatrix::from_row_slice(2, 2, &[4.88, 3.84, 3.84, 7.12]);
    let signs = DMatrix::from_row_slice(2, 2, &[1.0, -1.0, -1.0, 1.0]);
    assert_close((hessian - signs.kronecker(&block)).amax(), 0.0, 1e-14);
    Ok(())
}

#[test]
fn a_spring_of_no_length_is_isotropic_even_when_collapsed() -> Result<()> {
    for span in [Vec3::zeros(), Vec3::new(1e-200, 0.0, 0.0), Vec3::new(1.0, -2.0, 3.0)] {
        let nodes = nodes_at([Vec3::zeros(), span])?;
        let (_, gradient, hessian) = dense(&Springs::new([Spring::new(0, 1, 7.0, 0.0)]), &nodes)?;
        assert_eq!(gradient.fixed_rows::<3>(3), 7.0 * span);
        assert_eq!(hessian.fixed_view::<3, 3>(0, 0), 7.0 * Mat3::identity());
        assert_eq!(hessian.fixed_view::<3, 3>(0, 3), -7.0 * Mat3::identity());
    }
    Ok(())
}

#[test]
fn pins_and_loads_have_their_closed_forms() -> Result<()> {
    let mut nodes = nodes_at([[1.0, 2.0, 3.0]])?;
    nodes.set_mass(0, 2.0)?;
    let cases: [(&dyn Term, f64, [f64; 3], f64); 5] = [
        (&Pins::new([Pin::new(0, [1.0, 0.0, 1.0], 5.0)]), 20.0, [0.0, 10.0, 10.0], 5.0),
        (&Pins::new([Pin::new(0, [1.0, 2.0, 3.0], 5.0)]), 0.0, [0.0; 3], 5.0),
        (&Gravity::new([1.0, 0.0, -4.0]), 22.0, [-2.0, 0.0, 8.0], 0.0),
        (&Force::on_each([0], [3.0, -1.0, 2.0]), -7.0, [-3.0, 1.0, -2.0], 0.0),
        (&Force::on_each([0], [0.0; 3]), 0.0, [0.0; 3], 0.0),
    ];
    for (term, value, gradient, stiffness) in cases {
        let expected =
            (value, DVector::from_row_slice(&gradient), stiffness * DMatrix::identity(3, 3));
        assert_eq!(dense(term, &nodes)?, expected, "{}", term.name());
    }
    Ok(())
}

#[test]
fn the_angle_of_gravity_turns_it_anticlockwise_from_down() {
    assert_near(Gravity::at_angle(2.0, 0.0).acceleration, [0.0, -2.0, 0.0], 0.0);
    assert_near(Gravity::at_angle(2.0, FRAC_PI_2).acceleration, [2.0, 0.0, 0.0], 1e-15);
}

#[test]
fn every_term_turns_and_moves_with_the_scene() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..50 {
        let [a, b, c, axis, offset] = [(); 5].map(|()| 2.0 * random_vector(&mut random));
        let terms = |turn: Rotation3<f64>, offset: Vec3| -> Result<Vec<_>> {
            let nodes = nodes_at([turn * a + offset, turn * b + offset])?;
            let terms: [&dyn Term; 4] = [
                &Springs::new([Spring::new(0, 1, 3.0, 1.0)]),
                &Pins::new([Pin::new(1, turn * c + offset, 3.0)]),
                &Gravity::new(turn * c),
                &Force::on_each([0, 1], turn * c),
            ];
            terms.into_iter().map(|term| dense(term, &nodes)).collect()
        };
        let turn = Rotation3::new(axis);
        let both = DMatrix::identity(2, 2).kronecker(turn.matrix());
        // The loads do work in the move; the spring and the pin do not.
        let work = 2.0 * (turn * c).dot(&offset);
        let pairs =
            terms(Rotation3::identity(), Vec3::zeros())?.into_iter().zip(terms(turn, offset)?);
        for ((before, after), work) in pairs.zip([0.0, 0.0, work, work]) {
            assert_close(after.0, before.0 - work, 1e-12);
            assert_close((&both * before.1 - after.1).amax(), 0.0, 1e-12);
            assert_close((&both * before.2 * both.transpose() - after.2).amax(), 0.0, 1e-12);
        }
    }
    Ok(())
}

/// Knows only its value.
struct ValueOnly;

impl Energy<1> for ValueOnly {
    const NAME: &'static str = "value only";

    fn points(&self) -> [Point; 1] {
        [0.into()]
    }

    fn value(&self, _: &[Vec3; 1]) -> f64 {
        4.0
    }

    fn gradient(&self, _: &[Vec3; 1]) -> [Vec3; 1] {
        panic!("the gradient was not asked for")
    }

    fn hessian(&self, _: &[Vec3; 1]) -> Blocks<1> {
        panic!("the Hessian was not asked for")
    }
}

#[test]
fn only_what_is_asked_for_is_computed() -> Result<()> {
    let value = evaluate(&Elements::new([ValueOnly]), &nodes_at([[0.0; 3]])?, Want::VALUE)?;
    assert_eq!((value.value, value.gradient, value.hessian), (Some(4.0), None, None));
    let rest = net(3, 1.0)?.evaluate(Want::GRADIENT | Want::HESSIAN)?;
    assert!(rest.value.is_none() && rest.gradient.is_some() && rest.hessian.is_some());
    Ok(())
}

#[test]
fn a_force_on_a_blend_is_shared_by_its_weights() -> Result<()> {
    let mut sim = Simulation::new();
    let ends = [sim.add_node([0.0; 3], 1.0)?, sim.add_node([4.0, 0.0, 0.0], 1.0)?];
    sim.add(Pins::new(ends.map(|node| Pin::new(node, position(&sim, node), 10.0))))?;
    let hook = sim.nodes_mut().add_blend(&[(0, 0.75), (1, 0.25)])?;
    let weight = sim.add_node([1.0, 0.0, 0.0], 2.0 / G)?;
    sim.add(Springs::new([Spring::new(hook, weight, 5.0, 0.0)]))?;
    sim.add(Force::on_each([weight], [0.0, 0.0, -2.0]))?;
    assert!(run(&mut sim, 1, 1e6)?[0].iterations <= 2);
    assert_near(position(&sim, 0), [0.0, 0.0, -0.15], 1e-9);
    assert_near(position(&sim, 1), [4.0, 0.0, -0.05], 1e-9);
    assert_near(position(&sim, weight), [1.0, 0.0, -0.125 - 0.4], 1e-9);
    Ok(())
}

#[test]
fn fixed_axes_hold_exactly_until_they_are_released() -> Result<()> {
    let mut sim = Simulation::new();
    let bead = sim.add_node([0.1, 0.2, 0.3], 1.0)?;
    sim.add(Gravity::new([1.0, 2.0, 3.0]))?;
    sim.nodes_mut().fix_axis(bead, Axis::Y)?;
    assert_eq!(sim.step_matrix(1.0)?.order(), 2);
    run(&mut sim, 1, 1.0)?;
    assert_eq!(position(&sim, bead), Vec3::new(1.1, 0.2, 3.3));
    sim.nodes_mut().release(bead)?;
    run(&mut sim, 1, 1.0)?;
    assert_near(velocity(&sim, bead), [2.0, 2.0, 6.0], 1e-14);
    Ok(())
}

#[test]
fn pins_and_anchors_lead_their_nodes_without_a_new_analysis() -> Result<()> {
    let mut sim = Simulation::planar();
    let [pinned, tied] = [sim.add_node([0.0, 0.0], 0.0)?, sim.add_node([0.0, 0.0], 0.0)?];
    let anchor = sim.nodes_mut().add_anchor([0.0, 0.0])?;
    let pins = sim.add(Pins::new([Pin::new(pinned, [0.5, 0.0], 10.0)]))?;
    sim.add(Springs::new([Spring::new(anchor, tied, 10.0, 0.0)]))?;
    sim.step(FRAME)?;
    for x in [1.0, 2.0, 3.0] {
        sim.term_mut(pins)?.get_mut(0)?.move_to([x, 1.0]);
        sim.nodes_mut().move_anchor(anchor, [x, 2.0])?;
        assert_eq!(run(&mut sim, 1, FRAME)?[0].analyses, 0);
        assert_near(position(&sim, pinned), [x, 1.0, 0.0], 1e-6);
        assert_near(position(&sim, tied), [x, 2.0, 0.0], 1e-6);
    }
    Ok(())
}

#[test]
fn handles_change_and_remove_terms_and_elements() -> Result<()> {
    let mut sim = Simulation::new();
    let hook = sim.nodes_mut().add_anchor([0.0; 3])?;
    let node = sim.add_node([0.0, 0.0, -1.0], 1.0)?;
    let load = sim.add(Force::on_each([node], [0.0, 0.0, -60.0]))?;
    let springs = sim.add(Springs::default())?;
    let ids = [100.0, 200.0, 300.0]
        .map(|k| sim.term_mut(springs).unwrap().push(Spring::new(hook, node, k, 1.0)));
    let settled_stretch = |sim: &mut Simulation| -> Result<f64> {
        run(sim, 1, 1e6)?;
        Ok(-position(sim, node).z - 1.0)
    };
    assert_close(settled_stretch(&mut sim)?, 60.0 / 600.0, 1e-9);

    assert_eq!(sim.term_mut(springs)?.remove(ids[0])?.stiffness, 100.0);
    assert_close(settled_stretch(&mut sim)?, 60.0 / 500.0, 1e-9);
    assert_refused(sim.term(springs)?.get(ids[0]), &["no element 0"]);

    sim.term_mut(springs)?.get_mut(ids[2])?.stiffness = 40.0;
    assert_close(settled_stretch(&mut sim)?, 60.0 / 240.0, 1e-9);

    sim.term_mut(springs)?.retain(|spring| spring.stiffness < 100.0);
    assert_eq!(sim.term(springs)?.ids(), [ids[2]]);
    assert_close(settled_stretch(&mut sim)?, 60.0 / 40.0, 1e-9);

    sim.remove(load)?;
    assert_close(settled_stretch(&mut sim)?, 0.0, 1e-9);
    assert_refused(sim.term(load), &["removed"]);
    assert_refused(net(2, 1.0)?.term(springs), &["belongs to another"]);
    Ok(())
}

#[test]
fn the_pattern_is_analysed_again_only_when_it_changes() -> Result<()> {
    let mut sim = net(8, 1e6)?;
    assert_eq!(sim.step(FRAME)?.analyses, 1);
    sim.add(Force::on_each([20], [0.0, 0.0, 0.01]))?;
    assert_eq!(sim.step(FRAME)?.analyses, 0);
    sim.add(Springs::new([Spring::at_rest(sim.nodes(), 7 * 8, 8 * 8 - 1, 1.0)?]))?;
    assert_eq!(sim.step(FRAME)?.analyses, 1);
    let added = sim.add_node([5.0; 3], 1.0)?;
    assert_eq!(sim.step(FRAME)?.analyses, 1);
    assert_close(velocity(&sim, added).z, -G * FRAME, 1e-12);
    Ok(())
}
