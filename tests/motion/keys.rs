//! What happens between two frames is not lost.

use tautcloth::Result;

use crate::common::*;
use crate::{finish, motion_of, scene};

const SCHEMES: [&str; 3] = ["auto", "backward-euler", "bdf2"];

#[test]
fn a_pulse_has_one_impulse_wherever_it_falls_among_the_frames() -> Result<()> {
    for (integrator, peak) in
        SCHEMES.into_iter().flat_map(|it| [0.11, 0.1333333].map(|peak| (it, peak)))
    {
        let text = format!(
            "gravity = [0, 0, 0]\n[[network]]\nname = 'p'\nnodes = [[0, 0, 0]]\nmasses = 1\n\
             [[force]]\nforce = [100, 0, 0]\nkeys = [[{}, 0], [{peak}, 1], [{}, 0]]",
            peak - 0.01,
            peak + 0.01
        );
        let mut scene = scene(&format!("frames = 9, integrator = '{integrator}'"), &text)?;
        finish(&mut scene)?;
        let speed = velocity(scene.simulation(), 0).x;
        assert!((speed - 1.0).abs() < 0.02, "{integrator}, {peak}: {speed}");
    }
    Ok(())
}

/// The bat goes at 100 m/s, and contact has no bounce.
#[test]
fn a_stroke_out_and_back_within_a_frame_hits_the_ball() -> Result<()> {
    let text = "gravity = [0, 0, 0]\n[[body]]\nname = 'a'\nsphere = 0.05\nmass = 1\ntranslate = [0.5, 0, 0]\n\
        [[obstacle]]\nsphere = { centre = [0, 0, 0], radius = 0.1 }\n\
        motion = [{ slide = [1, 0, 0], keys = [[0, 0], [0.01, 1], [0.02, 0]] }]";
    for integrator in SCHEMES {
        let mut scene = scene(&format!("frames = 2, integrator = '{integrator}'"), text)?;
        finish(&mut scene)?;
        let speed = motion_of(&scene, "a")?.1.x;
        assert!((90.0..115.0).contains(&speed), "{integrator}: {speed}");
    }
    Ok(())
}

#[test]
fn a_support_lets_go_at_its_time_and_not_at_a_frame() -> Result<()> {
    let text = "[[network]]\nname = 'p'\nnodes = [[0, 0, 0]]\nmasses = 1\n[[fix]]\nnodes = [0]\nrelease = 0.13";
    let mut scene = scene("dt = 0.1, frames = 3", text)?;
    finish(&mut scene)?;
    assert_close(position(scene.simulation(), 0).z, -0.5 * G * 0.17 * 0.17, 1e-6);
    Ok(())
}

#[test]
fn a_ball_that_pauses_does_not_divide_the_frames() -> Result<()> {
    let text = "[[network]]\nnodes = [[5, 0, 0]]\nmasses = 1\n\
        [[obstacle]]\nsphere = { centre = [0.123, -0.457, 0.789], radius = 0.1 }\n\
        motion = [{ slide = [0.31, 0.17, 0.23], keys = [[0, 0], [0.1, 1], [1, 1], [2, 0]] }]";
    let reports = finish(&mut scene("dt = 0.1, frames = 3", text)?)?;
    assert!(reports[2].steps < 4, "{}", reports[2]);
    Ok(())
}
