//! Small experiments with known answers: a float, a mobile, a rubber band and a folded card.

use std::f64::consts::PI;

use tautcloth::{
    Body, BodyHandle, Cloth, CreasePattern, Error, Fabric, Force, Gravity, Joint, Joints, Keys,
    Liquid, NonlinearSpring, NonlinearSprings, Response, Result, Rod, Rods, Simulation, Spring,
    Springs, StepError, Stop,
};

fn float() -> Result<()> {
    let mut sim = Simulation::new();
    let raft: BodyHandle =
        sim.add_body(Body::cuboid([1.0, 1.0, 0.2]).density(250.0).named("raft"))?;
    sim.add(raft.buoyancy(Liquid::water(0.0)))?;
    sim.add(raft.drag(10.0, 1.0))?;
    sim.add(Gravity::earth())?;
    assert_eq!(sim.find_equilibrium()?.stop, Stop::Converged);
    assert!((raft.position(&sim)?.z - 0.05).abs() < 1e-6 && raft.rotation(&sim)?.angle() < 1e-6);
    Ok(())
}

fn mobile() -> Result<()> {
    let mut sim = Simulation::planar();
    let hook = sim.nodes_mut().add_anchor([0.0, 0.0])?;
    let [eye, bob, tassel] = [[0.0, 0.0], [0.3, -0.4], [0.3, -0.6]].map(|at| sim.add_node(at, 1.0));
    let (eye, bob, tassel) = (eye?, bob?, tassel?);
    let joints = sim.add(Joints::new([Joint::new(eye, hook)]))?;
    let rods = sim.add(Rods::new([Rod::between(sim.nodes(), eye, bob)?]))?;
    let springs = sim.add(Springs::new([Spring::new(bob, tassel, 100.0, 0.2).damped(1.0)]))?;
    sim.add(Gravity::at_angle(10.0, 0.0))?;
    sim.find_equilibrium()?;
    assert!((sim.term(joints)?.get(0)?.force().y - 30.0).abs() < 1e-4);
    assert!((sim.term(rods)?.get(0)?.tension() - 20.0).abs() < 1e-4);
    assert!((sim.term(springs)?.get(0)?.extension(sim.nodes())? - 0.1).abs() < 1e-6);
    assert!((sim.nodes().positions_2d()[tassel].y + 0.8).abs() < 1e-6);

    sim.remove(springs)?;
    assert!(
        matches!(sim.find_equilibrium(), Err(Error::Step(StepError::NoEquilibrium { node, .. })) if node == tassel)
    );
    Ok(())
}

/// At twice its length it pulls with `2 area (2 - 1/4) c1`.
fn rubber_band() -> Result<()> {
    let mut sim = Simulation::new();
    let (nail, end) = (sim.add_node([0.0; 3], 0.0)?, sim.add_node([0.1, 0.0, 0.0], 0.01)?);
    sim.nodes_mut().fix(nail)?;
    sim.add(NonlinearSprings::new([NonlinearSpring::new(
        nail,
        end,
        Response::Rubber { c1: 1e5, c2: 0.0, area: 1e-5 },
        0.1,
    )]))?;
    sim.add(Force::on_each([end], [3.5, 0.0, 0.0]))?;
    sim.find_equilibrium()?;
    assert!(
        (sim.nodes().distance(nail, end)? - 0.2).abs() < 1e-6
            && (sim.reaction(nail)?.x + 3.5).abs() < 1e-5
    );
    Ok(())
}

fn card() -> Result<()> {
    let pattern = CreasePattern::parse(
        r#"{"vertices_coords": [[0, 0], [0.1, 0], [0.1, 0.1], [0, 0.1]],
            "edges_vertices": [[0, 1], [1, 2], [2, 3], [3, 0], [0, 2]],
            "edges_assignment": ["B", "B", "B", "B", "V"]}"#,
    )?;
    let mut sim = Simulation::new();
    let card = sim.add_cloth(Cloth::paper(&pattern, Fabric::PAPER, 0.1).fixed([0, 1, 2]))?;
    card.fold_by_keys(&mut sim, [4], &Keys::new([(0.0, 0.0), (1.0, 0.5)])?.eased())?;
    for _ in 0..12 {
        sim.step(0.1)?;
    }
    assert!(matches!(card.fold_angles(&sim)?[..], [(4, angle)] if (angle - 0.5 * PI).abs() < 1e-2));
    Ok(())
}

#[test]
fn main() -> Result<()> {
    float()?;
    mobile()?;
    rubber_band()?;
    card()
}
