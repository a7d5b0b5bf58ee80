//! Impacts are met, and are over when they are over.

use tautcloth::Result;

use crate::common::*;
use crate::{finish, motion_of, scene};

const SCHEMES: [&str; 4] = ["auto", "backward-euler", "bdf2", "tr-bdf2"];
const POST: &str = "[[obstacle]]\ncapsule = { from = [0, -1, 0], to = [0, 1, 0], radius = 0.02 }";

#[test]
fn a_ball_that_has_landed_does_not_speed_up_in_the_air() -> Result<()> {
    let text = "gravity = [0, 0, 0]\n[[body]]\nname = 'b'\nmass = 1\nsphere = 0.05\ntranslate = [0, 0, 0.85]\n\
        velocity = [0, 0, -24]\n[[obstacle]]\nfloor = 0";
    for integrator in SCHEMES {
        let reports =
            finish(&mut scene(&format!("frames = 10, integrator = '{integrator}'"), text)?)?;
        // It came with 288 J.
        let most = reports[2..].iter().map(|report| report.kinetic_energy).fold(0.0, f64::max);
        assert!(most < 0.5, "{integrator}: {most} J");
    }
    Ok(())
}

#[test]
fn no_ball_passes_a_post_unturned() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(3);
    for (integrator, speed) in SCHEMES
        .into_iter()
        .flat_map(|it| [3.0, 6.0, 10.0, 20.0, 30.0, 40.0].map(|speed| (it, speed)))
    {
        let (aside, height) = (0.06 * (random.f64() - 0.5), 0.06 + speed * FRAME * random.f64());
        let ball = format!(
            "[[body]]\nname = 'a'\nsphere = 0.03\ntranslate = [{aside}, 0, {height}]\nvelocity = [0, 0, -{speed}]"
        );
        let mut scene = scene(
            &format!("frames = 3, integrator = '{integrator}'"),
            &format!("gravity = [0, 0, 0]\n{ball}\n{POST}"),
        )?;
        finish(&mut scene)?;
        let after = motion_of(&scene, "a")?.1;
        assert!(
            after.z > -0.8 * speed && after.x * aside > -1e-3,
            "{integrator}, {speed}, {aside}: {after}"
        );
    }
    Ok(())
}

#[test]
fn no_sheet_passes_a_rail_unturned() -> Result<()> {
    for (integrator, speed) in
        ["auto", "backward-euler"].into_iter().flat_map(|it| [10.0, 40.0].map(|speed| (it, speed)))
    {
        let sheet = format!(
            "[[cloth]]\nname = 'a'\ngrid = {{ nodes = [6, 6], size = [0.3, 0.3] }}\ntranslate = [-0.13, -0.14, 0.12]\nvelocity = [0, 0, -{speed}]"
        );
        let mut scene = scene(
            &format!("frames = 2, integrator = '{integrator}'"),
            &format!("{sheet}\n{POST}"),
        )?;
        finish(&mut scene)?;
        let nodes = scene.simulation().nodes();
        let fall = -nodes.momentum().z / nodes.masses().iter().sum::<f64>();
        assert!(fall < 0.7 * speed, "{integrator}, {speed}: {fall}");
    }
    Ok(())
}

/// With no bounce the two end with one speed along the line of their centres, whose sine is 0.2. Friction stops their slip,
/// which takes a seventh of the speed across it.
#[test]
fn balls_that_glance_share_their_momentum() -> Result<()> {
    for speed in [10.0, 15.0] {
        let text = format!(
            "gravity = [0, 0, 0]\ncontact = {{}}\n[[body]]\nname = 'a'\nsphere = 0.05\nmass = 1\nvelocity = [{speed}, 0, 0]\n\
             [[body]]\nname = 'b'\nsphere = 0.05\nmass = 1\ntranslate = [0.31, 0.02, 0]"
        );
        for integrator in SCHEMES {
            let mut scene = scene(&format!("frames = 4, integrator = '{integrator}'"), &text)?;
            finish(&mut scene)?;
            let (struck, expected) =
                (motion_of(&scene, "b")?.1.x, speed * (0.96 / 2.0 + 0.04 / 7.0));
            let tolerance = if integrator == "auto" { 0.06 } else { 0.3 };
            assert!((struck / expected - 1.0).abs() < tolerance, "{integrator}, {speed}: {struck}");
        }
    }
    Ok(())
}

/// The ball meets the sphere where the sine of the normal to its path is 0.24. It keeps 5/7 of its speed along the surface.
#[test]
fn a_fast_ball_rolls_off_a_sphere() -> Result<()> {
    let text = "gravity = [0, 0, 0]\n[[body]]\nname = 'a'\nsphere = 0.05\nmass = 1\nvelocity = [20, 0, 0]\n\
        [[obstacle]]\nsphere = { centre = [0.41, 0.06, 0], radius = 0.2 }";
    let mut scene = scene("frames = 5", text)?;
    finish(&mut scene)?;
    let along = 20.0 * 0.24 * 5.0 / 7.0;
    assert_near(motion_of(&scene, "a")?.1, [0.24 * along, -0.971 * along, 0.0], 0.6);
    Ok(())
}

#[test]
fn a_ball_that_is_dropped_on_a_bar_is_thrown_aside() -> Result<()> {
    let mut scene = scene(
        "frames = 25",
        &format!("[[body]]\nname = 'a'\nsphere = 0.03\ntranslate = [0.01, 0, 2]\n{POST}"),
    )?;
    finish(&mut scene)?;
    // It arrives at 6.2 m/s, where the sine of the normal is 0.2.
    assert_close(motion_of(&scene, "a")?.1.x, 6.2 * 0.2 * 0.98 * 5.0 / 7.0, 0.25);
    Ok(())
}

/// A heavy box comes down at 24 m/s on two sheets of denim, a ball and the floor.
#[test]
fn a_blow_on_a_pile_makes_no_energy() -> Result<()> {
    let text = "contact = { thickness = 0.002, friction = 0.502 }
        obstacle = [{ floor = 0 }, { sphere = { centre = [-0.164, -0.0506, 0.17], radius = 0.17 } }]
        [[cloth]]
        name = 'under'
        grid = { nodes = [14, 13], size = [0.478, 0.616] }
        material = { woven = 'denim', area_density = 0.377 }
        rotate = [0, 0, -0.224]
        translate = [-0.3783, -0.3101, 0.4204]
        fixed = [0]
        [[cloth]]
        name = 'over'
        grid = { nodes = [8, 8], size = [0.561, 0.88] }
        material = { woven = 'denim', area_density = 0.489 }
        rotate = [-0.167, -0.014, -0.677]
        translate = [-0.4403, -0.2413, 0.6073]
        fixed = [0, 7]
        velocity = [0.448, -0.0107, -2.66]
        [[body]]
        name = 'box'
        cuboid = [0.0484, 0.122, 0.154]
        rotate = [-0.481, 0.504, -0.766]
        density = 1030
        translate = [0.103, 0.113, 0.849]
        velocity = [0, 0, -23.9]";
    let reports =
        finish(&mut scene("dt = 0.041666666666666664, frames = 6, integrator = 'bdf2'", text)?)?;
    let energies = Vec::from_iter(reports.iter().map(|report| report.total_energy()));
    assert!(
        energies[0] < 280.0 && energies.windows(2).all(|pair| pair[1] < pair[0] + 1.0),
        "{energies:?}"
    );
    Ok(())
}
