//! A flag flutters: waves run from its pole to its free end.

use tautcloth::Result;

use crate::common::*;
use crate::scene;

/// Flies a flag of these `nodes` and `more` keys for 3 s. From 1 s on, its middle row must move across the wind, with crests that
/// run downwind: `∂y/∂t = -c ∂y/∂x` with `c > 0`.
fn assert_waves([columns, rows]: [usize; 2], more: &str) -> Result<()> {
    let text = format!(
        "[[cloth]]\nname = 'flag'\ngrid = {{ nodes = [{columns}, {rows}], size = [1.5, 1] }}\n\
         rotate = {{ axis = [1, 0, 0], degrees = 90 }}\nfixed = {{ box = [[0, -1, 0], [0, 1, 1]] }}\n{more}"
    );
    let (mut scene, mut samples) = (scene("frames = 90", &text)?, Vec::new());
    while !scene.is_finished() {
        let (report, sim) = (scene.step()?, scene.simulation());
        assert!(
            report.converged() && report.halvings.is_empty(),
            "frame {}: {report}",
            scene.frame()
        );
        let row =
            (rows / 2 * columns + 1..(rows / 2 + 1) * columns - 1).filter(|_| scene.frame() > 30);
        let slope = |node: usize| {
            (position(sim, node + 1).y - position(sim, node - 1).y) * (columns - 1) as f64 / 3.0
                - 1.0 / 8.0
        };
        samples.extend(row.map(|node| [velocity(sim, node).y, slope(node)]));
    }
    let mean = |i: usize, j: usize| {
        samples.iter().map(|it| it[i] * it[j]).sum::<f64>() / samples.len() as f64
    };
    let (speed, correlation) = (mean(0, 0).sqrt(), mean(0, 1) / (mean(0, 0) * mean(1, 1)).sqrt());
    assert!(speed > 0.3 && correlation < -0.5, "{speed} m/s, {correlation}");
    Ok(())
}

#[test]
fn waves_run_along_a_coarse_flag() -> Result<()> {
    assert_waves([12, 8], "[[wind]]\nvelocity = [8, 1, 0]")
}

#[test]
#[ignore = "slow"]
fn waves_run_along_a_fine_flag_that_collides_with_itself() -> Result<()> {
    assert_waves(
        [37, 25],
        "material = 'polyester'\n[[wind]]\nvelocity = [8, 1, 0]\nkeys = [[0, 0], [0.5, 1]]\n[contact]",
    )
}
