//! The true motion at default settings: `auto`, its explicit steps, and the faults that any scheme can have.

mod balance;
mod closed_forms;
#[path = "../common/mod.rs"]
mod common;
mod explicit;
mod flags;
mod impacts;
mod keys;
mod viscosity;

use tautcloth::{Result, Scene, StepReport, Vec3};

/// The scene of a `text`, with these keys under `time`. It has contact only if it speaks of that or of an obstacle.
fn scene(time: &str, text: &str) -> Result<Scene> {
    let contact = if text.contains("contact") || text.contains("obstacle") {
        ""
    } else {
        "contact = false\n"
    };
    Scene::parse(&format!("{contact}time = {{ {time} }}\n{text}"), ".")
}

/// Runs a `scene` to its end. Every frame must converge.
#[track_caller]
fn finish(scene: &mut Scene) -> Result<Vec<StepReport>> {
    let reports =
        (scene.frame()..scene.frames()).map(|_| scene.step()).collect::<Result<Vec<_>>>()?;
    assert!(scene.converged());
    Ok(reports)
}

/// The position and the velocity of the body of this `name`.
fn motion_of(scene: &Scene, name: &str) -> Result<(Vec3, Vec3)> {
    let (body, sim) = (scene.object(name)?.body().unwrap(), scene.simulation());
    Ok((body.position(sim)?, body.velocity(sim)?))
}
