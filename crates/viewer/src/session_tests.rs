//! The controls do what they say, with no window.

use tautcloth::Integrator;

use super::*;

/// A mass of 1 kg, a metre below a fixed point on a spring of 100 N/m.
fn bob(time: &str) -> Session {
    let file = tempfile::NamedTempFile::new().unwrap();
    let network = "nodes = [[0, 0, 0], [0, 0, -1]]\nmasses = 1\nfixed = 0\nsprings = { nodes = [0, 1], stiffness = 100 }";
    std::fs::write(&file, format!("time = {{ {time} }}\n[[network]]\n{network}")).unwrap();
    Session::open(file.path().into(), |_| ControlFlow::Continue(())).unwrap()
}

fn set(session: &mut Session, change: impl FnOnce(&mut Knobs)) {
    let mut knobs = session.opened.knobs.clone();
    change(&mut knobs);
    session.obey(Order::Set(knobs));
}

#[track_caller]
fn assert_reaches(session: &mut Session, frames: usize, node: usize, place: [f64; 3]) {
    (0..frames).for_each(|_| session.advance(|| false));
    let status = session.status();
    assert!(
        status.error.is_none() && (status.nodes[node] - Vec3::from(place)).norm() < 1e-3,
        "{} {:?}",
        status.nodes[node],
        status.error
    );
}

#[test]
fn stiffness_and_gravity_move_the_equilibrium() {
    let mut session = bob("integrator = 'static'");
    assert_reaches(&mut session, 1, 1, [0.0, 0.0, -1.0981]);
    assert!(!session.wants_a_frame());
    set(&mut session, |knobs| {
        (knobs.stiffness, knobs.tilt, knobs.heading) = (Some(9.81), 90.0, 90.0)
    });
    assert!(session.wants_a_frame());
    assert_reaches(&mut session, 1, 1, [0.0, 2.0, 0.0]);
}

#[test]
fn with_its_family_off_it_falls_by_the_chosen_step_integrator_and_damping() {
    let mut session = bob("");
    set(&mut session, |knobs| {
        (knobs.families[0].1, knobs.dt, knobs.integrator) = (false, 0.5, Integrator::Verlet)
    });
    assert_reaches(&mut session, 2, 1, [0.0, 0.0, -1.0 - 0.5 * 9.81]);
    assert_eq!(session.status().warnings, ["nothing collides under Verlet"]);
    session.obey(Order::Reset);
    set(&mut session, |knobs| (knobs.families[0].1, knobs.dt, knobs.damping) = (false, 1.0, 2.0));
    let fall = 9.81 / 2.0 * (1.0 - (1.0 - (-2.0_f64).exp()) / 2.0);
    assert_reaches(&mut session, 1, 1, [0.0, 0.0, -1.0 - fall]);
    assert!(session.status().warnings.is_empty());
}

#[test]
fn the_hand_moves_a_fixed_node_and_attracts_a_free_one() {
    let mut session = bob("dt = 2, integrator = 'backward-euler'");
    session.obey(Order::Hand(Hand::Drags { node: 0, target: Vec3::x() }));
    assert_reaches(&mut session, 12, 1, [1.0, 0.0, -1.0981]);
    session.obey(Order::Hand(Hand::Attracts { target: Vec3::new(1.0, 0.0, -1e3), radius: 1e-3 }));
    assert_reaches(&mut session, 12, 1, [1.0, 0.0, -1.0 - 4.0 * 0.0981]);
    session.obey(Order::Hand(Hand::Away));
    [0, 1].into_iter().for_each(|node| session.obey(Order::TogglePin(node)));
    assert_reaches(&mut session, 12, 1, [1.0, 0.0, -1.0 - 4.0 * 0.0981]);
    assert!(!is_held(session.scene.simulation(), 0));
}

#[test]
fn scrubbing_goes_back_past_a_drag_and_plays_the_same_again() {
    let mut session = Session::open("letter".into(), |_| ControlFlow::Continue(())).unwrap();
    (0..3).for_each(|_| session.advance(|| false));
    let third = session.status().nodes;
    session.obey(Order::ToggleTrace(0));
    session.obey(Order::Hand(Hand::Drags { node: 54, target: Vec3::new(0.3, 0.2, 0.1) }));
    (0..3).for_each(|_| session.advance(|| false));
    assert!(session.status().nodes[54].z > 0.05);
    [Order::Hand(Hand::Away), Order::Scrub(2)].into_iter().for_each(|order| session.obey(order));
    assert_eq!(
        (session.status().span, session.status().drawing.traces[0].len(), session.wants_a_frame()),
        ([0, 6], 3, false)
    );
    session.obey(Order::Step);
    session.advance(|| false);
    assert_eq!(
        (session.status().nodes, session.status().span, session.wants_a_frame()),
        (third, [0, 3], false)
    );
}

#[test]
fn the_fold_takes_over_from_the_keys() {
    let mut session = Session::open("letter".into(), |_| ControlFlow::Continue(())).unwrap();
    // Backward Euler damps the ringing of a fold that is set at once.
    let fold_to = |fraction| {
        move |knobs: &mut Knobs| {
            (knobs.fold, knobs.integrator) = (Some(fraction), Integrator::BackwardEuler)
        }
    };
    set(&mut session, fold_to(0.0));
    assert_reaches(&mut session, 8, 0, [0.0, 0.0, 0.0]);
    set(&mut session, fold_to(0.5));
    (0..10).for_each(|_| session.advance(|| false));
    assert!((session.status().nodes[0].z - 0.3 * 0.297).abs() < 2e-3);
}

#[test]
fn a_failed_step_pauses_with_its_error_and_a_cancelled_one_does_not() {
    let mut session = Session::open("letter".into(), |_| ControlFlow::Continue(())).unwrap();
    session.advance(|| true);
    assert!(session.wants_a_frame() && session.status().frame == 0);
    set(&mut session, |knobs| {
        (knobs.integrator, knobs.checks_derivatives) = (Integrator::Rk4, true)
    });
    assert!(session.status().verdict.unwrap().is_ok());
    session.advance(|| false);
    assert!(!session.wants_a_frame() && session.status().error.unwrap().contains("RK4"));
}
