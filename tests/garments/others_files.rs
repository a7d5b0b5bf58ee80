//! Patterns and characters that other people made, in the folder named by `TAUTCLOTH_DATA`.

use tautcloth::{Result, Scene};

use crate::common::*;
use crate::dressing::strains;
use crate::exact::crossings;
use crate::mesh;

/// Plays a scene in which a cloth must cross neither itself nor the obstacle, and returns the height of its top in each
/// frame, as a share of that of the obstacle.
fn tops(text: &str) -> Result<(Scene, Vec<f64>)> {
    let (mut scene, mut tops) = (Scene::parse(text, data(""))?, Vec::new());
    while !scene.is_finished() {
        scene.step()?;
        let meshes = [mesh(&scene, "cloth")?, mesh(&scene, "mesh")?];
        assert!(crossings(&meshes, 1).is_empty(), "frame {}", scene.frame());
        tops.push(meshes[0].bounds()[1].z / meshes[1].bounds()[1].z);
    }
    Ok((scene, tops))
}

#[test]
#[ignore = "needs TAUTCLOTH_DATA, and takes minutes"]
fn simulates_the_patterns_of_garmentcode_on_its_mean_body() -> Result<()> {
    for pattern in ["shirt_mean", "dress_pencil"] {
        let (scene, tops) = tops(&format!(
            "time.frames = 3\ncontact = {{ thickness = 0.003, friction = 0.5 }}
            [[cloth]]\npattern = \"patterns/{pattern}_specification.json\"
            [[obstacle]]\nmesh = \"characters/mean_body.obj\"\nup = \"y\""
        ))?;
        let strains = strains(&mesh(&scene, "cloth")?)?;
        assert!(100 * strains.iter().filter(|it| it.abs() > 0.05).count() < strains.len());
        assert!(tops.iter().all(|&share| share > 0.7), "it is worn");
    }
    Ok(())
}

#[test]
#[ignore = "needs TAUTCLOTH_DATA, and takes minutes"]
fn simulates_a_top_on_a_raw_capture_and_a_skirt_on_a_walk() -> Result<()> {
    let rumba = "time = { dt = 0.04, frames = 75 }
        [[cloth]]\nmesh = \"../cases/garments/rumba-top/top.obj\"\nup = \"y\"
        [[obstacle]]\nmesh = \"characters/rumba.obj\"\ncache = \"characters/rumba.pc2\"\nup = \"y\"";
    let walk = "time.frames = 60\n[[cloth]]\nmesh = \"../cases/garments/walk-skirt/skirt.obj\"
        [[obstacle]]\nmesh = \"characters/cesium_man.glb\"\nup = \"y\"
        [[fix]]\nnodes = { group = \"band\" }\non = \"mesh\"";
    for text in [rumba, walk] {
        let tops = tops(text)?.1;
        assert!(tops.iter().all(|share| (share - tops[0]).abs() < 0.15), "it stays on: {tops:?}");
    }
    Ok(())
}
