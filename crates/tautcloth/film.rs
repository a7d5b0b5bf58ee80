//! Records what a simulation looks like, and writes it as pictures.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tautcloth_render::{Drawing, Line, Surface, save_gif, save_png};

use crate::{Gravity, NonlinearSprings, Pins, Result, Simulation, Spring, Springs, Vec3, View};

/// Frames of a simulation, to be saved as PNG or GIF pictures.
///
/// Cloth is shaded, other springs are lines, and fixed, pinned and anchored points are yellow. A
/// planar scene has an arrow for gravity. Only shapes are kept until the film is saved, so the
/// view can be chosen afterwards, and one camera frames the whole motion.
#[derive(Clone, Debug, Default)]
pub struct Film {
    frames: Vec<Drawing>,
}

impl Film {
    /// A film with no frames.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a frame: the simulation as it is now.
    pub fn record(&mut self, sim: &Simulation) -> Result<()> {
        self.frames.push(draw(sim)?);
        Ok(())
    }

    /// Writes a looping GIF. It plays in the time of the simulation, or at 50 frames a second if
    /// the frames are closer together than that.
    pub fn save_gif(&self, path: impl AsRef<Path>, view: View) -> Result<()> {
        Ok(save_gif(&self.frames, path.as_ref(), &view)?)
    }

    /// Writes the last frame as a PNG, framed on its own.
    pub fn save_png(&self, path: impl AsRef<Path>, view: View) -> Result<()> {
        let last = &self.frames[self.frames.len().saturating_sub(1)..];
        Ok(save_png(last, &[path], &view)?)
    }

    /// Writes every frame as a PNG under one camera: `PREFIX_0000.png`, `PREFIX_0001.png`, ...
    pub fn save_png_frames(&self, prefix: impl AsRef<Path>, view: View) -> Result<()> {
        let path = |frame: usize| {
            let mut path = prefix.as_ref().as_os_str().to_owned();
            path.push(format!("_{frame:04}.png"));
            PathBuf::from(path)
        };
        let paths: Vec<PathBuf> = (0..self.frames.len()).map(path).collect();
        Ok(save_png(&self.frames, &paths, &view)?)
    }
}

fn draw(sim: &Simulation) -> Result<Drawing> {
    let nodes = sim.nodes();
    let planar = nodes.dimension() == 2;
    let mut drawing = Drawing { time: sim.time(), planar, ..Drawing::default() };

    let mut in_cloth = vec![false; nodes.len()];
    for cloth in &sim.cloths {
        let (positions, strains) = (cloth.positions(sim)?.to_vec(), cloth.strains(sim)?);
        in_cloth[cloth.nodes()].fill(true);
        drawing.lines.extend(cloth.mesh.threads().iter().map(|&[a, b]| Line {
            ends: [positions[a], positions[b]],
            strain: strains[a].min(strains[b]),
        }));
        drawing.surfaces.push(Surface {
            positions,
            strains,
            triangles: Arc::clone(&cloth.triangles),
        });
    }

    let woven: HashSet<_> = sim.cloths.iter().flat_map(|cloth| &cloth.springs).collect();
    let linear = sim.terms.of_type::<Springs>().filter(|(handle, _)| !woven.contains(handle));
    let linear = linear.flat_map(|(_, springs)| springs.iter().copied());
    let nonlinear = sim.terms.of_type::<NonlinearSprings>().flat_map(|(_, springs)| springs.iter());
    // Only the shape is drawn, so the law does not matter.
    let nonlinear = nonlinear.map(|it| Spring::new(it.ends[0], it.ends[1], 0.0, it.rest_length));
    for spring in linear.chain(nonlinear) {
        let ends = [nodes.position(spring.ends[0])?, nodes.position(spring.ends[1])?];
        drawing.lines.push(Line { ends, strain: spring.relative_extension(nodes)?.abs() });
        let is_anchor = |&end: &usize| nodes.weights(spring.ends[end]).next().is_none();
        drawing.pins.extend((0..2).filter(is_anchor).map(|end| ends[end]));
    }

    for ((&position, free), in_cloth) in
        nodes.positions().iter().zip(nodes.free_axes()).zip(in_cloth)
    {
        if free[..nodes.dimension()].contains(&false) {
            drawing.pins.push(position);
        } else if !in_cloth {
            drawing.dots.push(position);
        }
    }
    for pin in sim.terms.of_type::<Pins>().flat_map(|(_, pins)| pins.iter()) {
        drawing.pins.push(nodes.position(pin.point)?);
    }
    let gravity = sim.terms.of_type::<Gravity>().map(|(_, gravity)| gravity.acceleration);
    drawing.down = planar.then(|| gravity.sum::<Vec3>());
    Ok(drawing)
}
