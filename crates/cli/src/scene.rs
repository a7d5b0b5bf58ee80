//! The scene that a command is given: a file, or the name of a built-in one.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use tautcloth::{Checkpoint, Scene};

use crate::failure::{Failure, Result};
use crate::progress::Fitting;
use crate::report::Report;

/// If its run has begun, and has a `checkpoint`, it is taken as it was then.
pub fn load(path: &Path, checkpoint: Option<&Path>, report: &mut Report) -> Result<Scene> {
    if ["obj", "ply", "stl", "fold", "glb", "gltf", "json"]
        .iter()
        .any(|extension| has_extension(path, extension))
    {
        return Err(Failure::Input(format!(
            "{} is a shape, and not a scene; make a scene for it with `tautcloth new --from`",
            path.display()
        )));
    }
    let (began, mut progress) = (Instant::now(), Fitting::default());
    let scene = match checkpoint.filter(|_| path.is_file()) {
        // The recorder says what is wrong with a checkpoint.
        Some(saved) => Checkpoint::load(saved)
            .and_then(|it| Scene::load_at(path, &it))
            .or_else(|_| Scene::load_begun(path)),
        None => Scene::find_observed(path, |stage| {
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
