//! Films cloth that collides with itself, with obstacles and with bodies.
//!
//! ```text
//! cargo run --release --example collisions                        # a ball bounces on a trampoline
//! cargo run --release --example collisions -- drape 64            # a scene, and the nodes across it
//! cargo run --release --example collisions -- drop FILE.obj 0.06  # a garment, and its scale to metres
//! cargo run --release --example collisions -- wear FILE.obj 29456 # how many faces are the garment's
//! ```

mod scenes;

use std::error::Error;
use std::process::ExitCode;

use scenes::Scene;
use tautcloth::{Film, Mesh, View};

const USAGE: &str = "usage: collisions [bounce|drape|fold|pile|shot|twist [NODES, 4 to 512]]
       collisions drop FILE.obj SCALE
       collisions wear FILE.obj FACES";

/// The most frames in a film.
const FRAMES: usize = 100;

fn main() -> ExitCode {
    let arguments = std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned());
    let arguments: Vec<String> = arguments.collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let name = arguments.first().unwrap_or(&"bounce");
    match choose(name, arguments.get(1..).unwrap_or_default()).and_then(|scene| film(name, scene)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn choose(name: &str, arguments: &[&str]) -> Result<Scene, Box<dyn Error>> {
    let nodes = |usual: usize| match arguments {
        [] => Ok(usual),
        [nodes] => nodes.parse().ok().filter(|nodes| (4..=512).contains(nodes)).ok_or(USAGE),
        _ => Err(USAGE),
    };
    Ok(match (name, arguments) {
        ("bounce", _) => scenes::bounce(nodes(16)?)?,
        ("drape", _) => scenes::drape(nodes(64)?)?,
        ("fold", _) => scenes::fold(nodes(17)?)?,
        ("pile", _) => scenes::pile(nodes(24)?)?,
        ("shot", _) => scenes::shot(nodes(48)?)?,
        ("twist", _) => scenes::twist(nodes(16)?)?,
        ("drop", [file, scale]) => {
            scenes::dropped(&Mesh::load_obj(file)?, scale.parse().or(Err(USAGE))?)?
        }
        ("wear", [file, faces]) => {
            scenes::worn(&Mesh::load_obj(file)?, faces.parse().or(Err(USAGE))?)?
        }
        _ => return Err(USAGE.into()),
    })
}

fn film(name: &str, mut scene: Scene) -> Result<(), Box<dyn Error>> {
    let (mut film, frames) = (Film::new(), scene.steps);
    film.record(&scene.sim)?;
    let (mut steps, mut factorisations, mut seconds, mut colliding) = (0, 0, 0.0, 0.0);
    for frame in 1..=frames {
        let report = scene.advance()?;
        steps += report.steps;
        factorisations += report.factorisations;
        seconds += report.timings.total.as_secs_f64();
        colliding += report.timings.collision.as_secs_f64();
        if frame % frames.div_ceil(FRAMES) == 0 {
            println!("frame {frame:3}/{frames}  {report}");
            film.record(&scene.sim)?;
        }
    }
    scene.sim.contact_warnings().iter().for_each(|warning| println!("warning: {warning}"));
    println!(
        "{steps} steps and {factorisations} factorisations in {seconds:.1} s, {:.0}% of it to find collisions",
        100.0 * colliding / seconds,
    );

    let path = format!("out/{name}.gif");
    std::fs::create_dir_all("out")?;
    film.save_gif(&path, View::new())?;
    println!("Wrote {path}");
    Ok(())
}
