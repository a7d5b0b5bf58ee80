//! The scene that a command is given: a file, or the name of a built-in one.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use tautcloth::{Checkpoint, Scene, SceneFile};

use crate::failure::{Failure, Result};
use crate::progress::Fitting;
use crate::report::Report;

/// The keys that are to differ from those of a scene's file.
#[derive(clap::Args)]
pub struct Overrides {
    /// Override a key of the scene, such as cloth.sheet.material.bending=1e-5; repeat it for more
    #[arg(long, value_name = "PATH=VALUE", value_parser = path_and_value)]
    set: Vec<(String, String)>,
}

fn path_and_value(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (path, value) =
        text.split_once('=').ok_or("write it as PATH=VALUE, such as contact.friction=0.5")?;
    Ok((path.trim().into(), value.trim().into()))
}

pub fn file(path: &Path, overrides: &Overrides) -> Result<SceneFile> {
    if ["obj", "ply", "stl", "fold", "glb", "gltf", "json"]
        .iter()
        .any(|extension| has_extension(path, extension))
    {
        return Err(Failure::Input(format!(
            "{} is a shape, and not a scene; make a scene for it with `tautcloth new --from`",
            path.display()
        )));
    }
    Ok(overrides
        .set
        .iter()
        .try_fold(SceneFile::find(path)?, |file, (key, value)| file.set(key, value))?)
}

/// If its run has begun, and has a `checkpoint`, it is taken as it was then.
pub fn load(
    path: &Path,
    overrides: &Overrides,
    checkpoint: Option<&Path>,
    report: &mut Report,
) -> Result<Scene> {
    let file = file(path, overrides)?;
    let (began, mut progress) = (Instant::now(), Fitting::default());
    let scene = match checkpoint {
        // The recorder says what is wrong with a checkpoint.
        Some(saved) => Checkpoint::load(saved)
            .and_then(|it| file.scene_at(&it))
            .or_else(|_| file.begun_scene()),
        None => file.scene_observed(|stage| {
            progress.show(stage);
            ControlFlow::Continue(())
        }),
    }?;
    if progress.finish() {
        report.add("dressing_seconds", began.elapsed().as_secs_f64());
    }
    report.warn(scene.warnings());
    Ok(scene)
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
