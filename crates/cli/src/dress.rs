//! `tautcloth dress`.

use std::path::PathBuf;

use crate::failure::{Failure, Result};
use crate::report::Report;

/// Sew and settle the garments of a scene, and save them as the start of other shots
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tautcloth dress shot.toml --out dressed    then, under [[cloth]] in any shot: start = \"dressed/shirt.obj\"")]
pub struct Dress {
    /// A scene file, or the name of a built-in scene
    scene: PathBuf,
    #[command(flatten)]
    overrides: crate::scene::Overrides,
    /// The folder for an OBJ file of each garment, in m with z up
    #[arg(long, short, value_name = "DIR", default_value = "dressed")]
    out: PathBuf,
    /// Replace files of those names
    #[arg(long)]
    overwrite: bool,
}

impl Dress {
    pub fn execute(&self, report: &mut Report) -> Result<()> {
        let scene = crate::scene::load(&self.scene, &self.overrides, None, report)?;
        if scene.dressed().is_empty() {
            return Err(Failure::Input(
                "the scene dresses nothing; give a cloth a pattern and a body, or dress = true"
                    .into(),
            ));
        }
        let written =
            scene.save_dressed(&self.out, self.overwrite).map_err(|error| match error {
                tautcloth::Error::Recording { .. } if !self.overwrite => {
                    Failure::from(error).and("see --overwrite and --out")
                }
                _ => error.into(),
            })?;
        report
            .add("written", Vec::from_iter(written.iter().map(|path| path.display().to_string())));
        Ok(())
    }
}
