//! No step makes energy, and none is suspected of it where work is done.

use tautcloth::{Result, StepReport};

use crate::{finish, scene};

/// The largest rise of the energy over that of an earlier frame, as a share of the highest kinetic energy.
fn gain(reports: &[StepReport]) -> f64 {
    let (mut least, mut gain) = (f64::INFINITY, 0.0_f64);
    for energy in reports.iter().map(StepReport::total_energy) {
        (gain, least) = (gain.max(energy - least), least.min(energy));
    }
    gain / reports.iter().map(|report| report.kinetic_energy).fold(0.0, f64::max)
}

#[test]
fn a_sheet_that_a_body_whirls_round_gains_no_energy() -> Result<()> {
    let text = "contact.friction = 0
        [[cloth]]\ngrid = { nodes = [15, 12], size = [0.658, 0.752] }\nfixed = [0]
        material = { area_density = 0.178, stretch = 1.54e6, bending = 3.03e-4 }
        rotate = [-0.0806, -0.0744, 0.783]\ntranslate = [0.0482, -0.5037, 0.4011]\nvelocity = [0.157, -0.106, -0.909]
        [[obstacle]]\nfloor = 0\n[[obstacle]]\nsphere = { centre = [-0.136, 0.0938, 0.122], radius = 0.122 }
        [[body]]\ncuboid = [0.125, 0.055, 0.14]\ndensity = 1370\nrotate = [0.315, 0.366, 0.64]
        translate = [-0.0424, -0.00813, 0.619]\nvelocity = [0, 0, -22.5]";
    let gain = gain(&finish(&mut scene("dt = 0.016666666666666666, frames = 10", text)?)?);
    assert!(gain < 0.04, "{gain}");
    Ok(())
}

/// A tenth of a millimetre, which the accuracy allows, would stretch this sheet with more energy than it has.
#[test]
fn an_inexact_solve_leaves_little_energy_in_a_stiff_sheet() -> Result<()> {
    let text = "solver.explicit_steps = false
        [[cloth]]\ngrid = { nodes = [10, 10], size = [0.9, 0.8] }\nfixed = [0, 9, 90, 99]\nvelocity = [0.1, 0, -0.9]
        material = { area_density = 0.13, stretch = 3e7, bending = 5e-6 }";
    let gain = gain(&finish(&mut scene("dt = 0.002, frames = 40", text)?)?);
    assert!(gain < 0.05, "{gain}");
    Ok(())
}

#[test]
fn the_work_of_wind_supports_and_obstacles_is_not_taken_for_a_gain() -> Result<()> {
    let sheet =
        "[[cloth]]\ngrid = { nodes = [4, 4], size = [0.3, 0.3] }\ntranslate = [0, 0, 0.0005]\n";
    let motion = "motion = { slide = [1, 0, 0], keys = [[0, 0], [1, 1]] }";
    for driver in [
        "[[wind]]\nvelocity = [0, 0, 3]".into(),
        format!("[[pin]]\nstiffness = 0.01\n{motion}"),
        format!("[[obstacle]]\nfloor = 0\n{motion}"),
    ] {
        let reports = finish(&mut scene("frames = 6", &format!("{sheet}{driver}"))?)?;
        assert!(reports[5].kinetic_energy > 1e-5, "{driver}");
        assert!(reports[1..].iter().all(|report| report.fallbacks == 0), "{driver}");
    }
    Ok(())
}
