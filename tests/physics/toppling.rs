//! What cannot stand falls, and what can is left alone.

use std::f64::consts::FRAC_PI_2;

use tautcloth::{Cloth, Fabric, Obstacle, Result, Rod, Rods, Simulation, with_threads};

use crate::common::*;

fn upright(side: f64, fabric: Fabric) -> Cloth<tautcloth::Shell> {
    Cloth::grid([12, 12], [side, side]).fabric(fabric).rotate([FRAC_PI_2, 0.0, 0.0])
}

fn highest(sim: &Simulation) -> f64 {
    sim.nodes().positions().iter().map(|at| at.z).fold(f64::MIN, f64::max)
}

#[test]
fn paper_on_its_edge_topples_with_the_same_bits_on_any_threads() -> Result<()> {
    let fall = |threads| {
        let mut sim = under_gravity(upright(0.5, Fabric::PAPER))?;
        sim.add_obstacle(Obstacle::floor(-0.0005))?;
        with_threads(threads, || run(&mut sim, 60, FRAME)).map(|_| sim)
    };
    let (one, three) = (fall(1)?, fall(3)?);
    assert!(highest(&one) < 0.01 && bits(&one) == bits(&three));
    Ok(())
}

/// Greenhill's height is `(7.84 B / w)^⅓`: 0.29 m for this paper.
#[test]
fn a_clamped_wall_stands_up_to_greenhills_height() -> Result<()> {
    for (side, stands) in [(0.25, true), (0.4, false)] {
        let mut sim = under_gravity(upright(side, Fabric::PAPER).plate(0.3).clamped(0..12))?;
        run(&mut sim, 90, FRAME)?;
        let lean = sim.nodes().positions().iter().map(|at| at.y.abs()).fold(0.0, f64::max);
        assert!(if stands { lean < 1e-9 } else { lean > 0.5 * side }, "{side}: {lean}");
    }
    Ok(())
}

#[test]
fn an_upturned_pendulum_falls_and_a_hanging_one_stays() -> Result<()> {
    for (height, stays, is_rod) in
        [(0.5, false, false), (0.5, false, true), (-0.5, true, false), (-0.5, true, true)]
    {
        let mut sim = chain([0.0, 0.0, height], &[(1.0, if is_rod { 0.0 } else { 1e7 })])?;
        sim.add(Rods::new(is_rod.then(|| Rod::new(0, 1, 0.5))))?;
        let swing = (0..90).map(|_| run(&mut sim, 1, FRAME).map(|_| position(&sim, 1).xy().norm()));
        let widest = swing.collect::<Result<Vec<_>>>()?.into_iter().fold(0.0, f64::max);
        assert!(if stays { widest == 0.0 } else { widest > 0.45 }, "{height}: {widest}");
    }
    Ok(())
}
