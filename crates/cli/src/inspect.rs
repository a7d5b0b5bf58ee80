//! `tautcloth inspect`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use tautcloth::{Animation, Assignment, CreasePattern, Mesh, Repairs, SewingPattern};

use crate::failure::Result;
use crate::report::Report;
use crate::scene::has_extension;

/// Describe a mesh, a pattern or a cache as its file has it, and what a run would repair
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tautcloth inspect shirt.obj
  tautcloth inspect crane.fold --json")]
pub struct Inspect {
    /// An OBJ, PLY, STL, glTF or FOLD file, a PC2 or MDD cache, or a sewing pattern
    file: PathBuf,
}

impl Inspect {
    pub fn execute(&self, report: &mut Report) -> Result<()> {
        if has_extension(&self.file, "json") {
            let pattern = SewingPattern::load(&self.file)?;
            describe(&pattern.panels(pattern.edge_length())?, report);
            report.add("panels", Vec::from_iter(pattern.panel_names()));
            report.add("seams", pattern.seam_count());
            return Ok(());
        } else if ["pc2", "mdd"].iter().any(|it| has_extension(&self.file, it)) {
            let animation = Animation::load(&self.file)?;
            report.add("vertices", animation.vertex_count());
            report.add("frames", animation.times_within(f64::MIN..f64::MAX).len());
            animation.has_own_times().then(|| report.add("duration", animation.duration()));
            return Ok(());
        } else if !has_extension(&self.file, "fold") {
            let mesh = Mesh::load(&self.file)?;
            describe(&mesh, report);
            report.add("threads", mesh.threads().len());
            report.add("textured", mesh.corner_uvs().any(|uv| uv.is_some()));
            report.add("coloured", mesh.colours().is_some());
            report.add("groups", mesh.groups());
            if Animation::is_in_gltf(&self.file) {
                report.add("duration", Animation::load(&self.file)?.duration());
            }
            let materials: BTreeSet<&str> =
                mesh.face_sections().iter().filter_map(|it| it.material).collect();
            report.add("materials", Vec::from_iter(materials));
            let repaired = mesh.repaired(Some(0.0))?;
            report.add("repairs", repaired.repairs.to_string());
            let skipped =
                Some(Repairs::from(mesh.skipped())).filter(|&it| it != Repairs::default());
            report.warn(skipped.map(|it| it.to_string()));
            report.add("pieces_when_repaired", repaired.mesh.pieces());
            return Ok(());
        }
        let pattern = CreasePattern::load(&self.file)?;
        let count = |kind| pattern.edges().iter().filter(|edge| edge.assignment == kind).count();
        describe(pattern.mesh(), report);
        report.add("edges", pattern.edges().len());
        report.add("mountains", count(Assignment::Mountain));
        report.add("valleys", count(Assignment::Valley));
        report.add("unassigned", count(Assignment::Unassigned));
        report.add("cuts", count(Assignment::Cut));
        report.warn(pattern.doubt_of_unit().into_iter().chain(pattern.doubt()));
        Ok(())
    }
}

fn describe(mesh: &Mesh, report: &mut Report) {
    let [low, high] = mesh.bounds();
    report.add("vertices", mesh.positions().len());
    report.add("faces", mesh.faces().len());
    report.add("triangles", mesh.triangles().len());
    report.add("area", mesh.face_areas().fold(0.0, |sum, area| sum + area));
    report.add("lowest", low.as_slice());
    report.add("highest", high.as_slice());
    report.add("pieces", mesh.pieces());
    report.warn(mesh.likely_unit().map(|(unit, _)| {
        format!("it is {:.1} across, which suggests {unit} rather than m", (high - low).max())
    }));
}
