//! `tautcloth check`.

use std::path::PathBuf;

use crate::failure::{Failure, Result};
use crate::report::Report;
use crate::scene::has_extension;

/// Check a scene, and the derivatives of its every term against finite differences
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tautcloth check shirt.toml
  tautcloth check shirt.toml --matrix step.mtx")]
pub struct Check {
    /// A scene file, or the name of a built-in scene
    scene: PathBuf,
    #[command(flatten)]
    overrides: crate::scene::Overrides,
    /// Also save the matrix of its first step, as Matrix Market
    #[arg(long, value_name = "FILE")]
    matrix: Option<PathBuf>,
}

impl Check {
    pub fn execute(&self, report: &mut Report) -> Result<()> {
        if let Some(path) =
            self.matrix.as_ref().filter(|path| path.is_file() && !has_extension(path, "mtx"))
        {
            return Err(Failure::Input(format!(
                "the matrix would replace {}; name a file that ends in .mtx",
                path.display()
            )));
        }
        let scene = crate::scene::load(&self.scene, &self.overrides, None, report)?;
        let (sim, overlaps) = (scene.simulation(), scene.simulation().overlaps());
        if overlaps.iter().any(|overlap| overlap.depth > 0.0 && !overlap.ignored) {
            report.warn([format!("it cannot start as it is; {overlaps}")]);
        }
        let outcome = sim.check_derivatives();
        report.add("passed", outcome.is_ok());
        let check = outcome?;
        report.add("nodes", sim.nodes().len());
        report.add("estimated_bytes", scene.estimated_bytes());
        report.add("elements", check.elements);
        report.add("idle", check.idle);
        report.add("confirmed", check.confirmed);
        report.add("undecided", check.undecided);
        self.matrix
            .as_ref()
            .map_or(Ok(()), |path| Ok(sim.step_matrix(scene.dt())?.save_matrix_market(path)?))
    }
}
