//! The shapes that show a simulation as it is now.

use std::collections::HashSet;
use std::sync::Arc;

use tautcloth_core::extent;
use tautcloth_render::{Drawing, Level, Line, Surface};

use crate::{
    Attraction, Floor, Gravity, Joint, NonlinearSpring, Pin, Result, Rod, Seam, Simulation, Slider,
    Spring, Springs, Vec3, WetBody, WetEdge, WetFace,
};

/// The size in m of a plane beside a lone point.
const SMALLEST_PLANE: f64 = 0.1;

impl Simulation {
    /// For films, recorders and the viewer.
    #[doc(hidden)]
    pub fn drawing(&self) -> Result<Drawing> {
        let planar = self.is_planar();
        let gravity = self.terms.of_type::<Gravity>().map(|(_, gravity)| gravity.acceleration);
        let down = planar.then(|| gravity.sum::<Vec3>());
        let mut drawing =
            Drawing { time: self.time(), planar, down, levels: levels(self), ..Drawing::default() };
        draw_surfaces(self, &mut drawing)?;
        draw_obstacles(self, &mut drawing)?;
        draw_links(self, &mut drawing)?;
        draw_points(self, &mut drawing)?;
        Ok(drawing)
    }
}

fn draw_surfaces(sim: &Simulation, drawing: &mut Drawing) -> Result<()> {
    for cloth in &sim.cloths {
        let (positions, strains) = (cloth.positions(sim)?.to_vec(), cloth.strains(sim)?);
        drawing.lines.extend(cloth.mesh.threads().iter().map(|&[a, b]| Line {
            ends: [positions[a], positions[b]],
            strain: strains[a].min(strains[b]),
        }));
        drawing.surfaces.push(Surface {
            positions,
            strains,
            triangles: Arc::clone(&cloth.triangles),
            faceted: cloth.is_creased,
            solid: false,
        });
    }
    for body in &sim.bodies {
        let positions = body.mesh(sim)?.positions().to_vec();
        drawing.surfaces.push(Surface::solid(positions, Arc::clone(&body.placed.triangles)));
    }
    Ok(())
}

/// A level plane is a floor. Another is drawn a little larger than the scene.
fn draw_obstacles(sim: &Simulation, drawing: &mut Drawing) -> Result<()> {
    let (nodes, up) = (sim.state.nodes.positions(), sim.state.nodes.dimension() - 1);
    for script in &sim.roster.scripts {
        let mesh = script.surface(&sim.state.nodes)?;
        let (mut positions, mut triangles) = (mesh.positions().to_vec(), mesh.triangles());
        let mut threads = mesh.threads().to_vec();
        if let (true, &[point, along, across]) = (script.is_plane(), &positions[..]) {
            let normal = (along - point).cross(&(across - point)).normalize();
            if normal[up] > 1.0 - 1e-12 {
                drawing.levels.push(Level { height: point[up], liquid: false });
                continue;
            }
            let middle = nodes.iter().sum::<Vec3>() / nodes.len().max(1) as f64;
            let height = normal.dot(&(middle - point));
            let reach = 0.6 * extent(nodes.iter().copied()).max(height).max(SMALLEST_PLANE);
            let level = normal.cross(&Vec3::z()).try_normalize(1e-9).unwrap_or_else(Vec3::x);
            let steep = if drawing.planar { Vec3::zeros() } else { normal.cross(&level) };
            let corners = [level + steep, steep - level, -level - steep, level - steep];
            positions = corners.map(|corner| middle - height * normal + reach * corner).into();
            (triangles, threads) =
                (vec![[0, 1, 2], [0, 2, 3]], vec![[0, 1]; drawing.planar.into()]);
        }
        let lines =
            threads.iter().map(|ends| Line { ends: ends.map(|at| positions[at]), strain: 0.0 });
        drawing.lines.extend(lines);
        drawing.surfaces.push(Surface::solid(positions, triangles.into()));
    }
    Ok(())
}

fn draw_links(sim: &Simulation, drawing: &mut Drawing) -> Result<()> {
    let of_cloth: HashSet<_> = sim.cloths.iter().flat_map(|cloth| &cloth.springs).collect();
    let linear = sim.terms.of_type::<Springs>().filter(|(handle, _)| !of_cloth.contains(handle));
    let links =
        (linear.flat_map(|(_, springs)| springs.iter()).map(|it| (it.ends, it.rest_length)))
            .chain(sim.terms.elements::<NonlinearSpring, _>().map(|it| (it.ends, it.rest_length)))
            .chain(sim.terms.elements::<Rod, _>().map(|it| (it.ends, it.length)))
            .chain(sim.terms.elements::<Seam, _>().map(|it| (it.ends, 0.0)))
            .chain(sim.terms.elements::<Joint, _>().map(|it| (it.ends, 0.0)))
            .chain(sim.terms.elements::<Slider, _>().map(|it| (it.rail, 0.0)));
    for (points @ [a, b], rest_length) in links {
        let ends = [sim.state.nodes.position(a)?, sim.state.nodes.position(b)?];
        // Only the shape is drawn, so the law does not matter.
        let strain =
            Spring::new(a, b, 0.0, rest_length).relative_extension(&sim.state.nodes)?.abs();
        drawing.lines.push(Line { ends, strain });
        let anchors = (0..2).filter(|&end| sim.state.nodes.is_anchor(points[end]));
        drawing.pins.extend(anchors.map(|end| ends[end]));
    }
    Ok(())
}

fn draw_points(sim: &Simulation, drawing: &mut Drawing) -> Result<()> {
    let (nodes, mut covered) = (&sim.state.nodes, vec![false; sim.state.nodes.len()]);
    sim.cloths.iter().for_each(|cloth| covered[cloth.nodes()].fill(true));
    sim.bodies.iter().for_each(|body| covered[body.nodes()].fill(true));
    for ((&position, free), covered) in nodes.positions().iter().zip(nodes.free_axes()).zip(covered)
    {
        if free[..nodes.dimension()].contains(&false) {
            drawing.pins.push(position);
        } else if !covered {
            drawing.dots.push(position);
        }
    }
    for pin in sim.terms.elements::<Pin, _>() {
        drawing.pins.push(nodes.position(pin.point)?);
    }
    drawing.pins.extend(sim.terms.of_type::<Attraction>().map(|(_, pull)| pull.target));
    Ok(())
}

fn levels(sim: &Simulation) -> Vec<Level> {
    let liquids = (sim.terms.elements::<WetBody, _>().map(|it| it.liquid))
        .chain(sim.terms.elements::<WetFace, _>().map(|it| it.liquid))
        .chain(sim.terms.elements::<WetEdge, _>().map(|it| it.liquid));
    let floors =
        sim.terms.elements::<Floor, _>().map(|it| Level { height: it.level, liquid: false });
    let mut levels: Vec<Level> =
        liquids.map(|it| Level { height: it.level, liquid: true }).chain(floors).collect();
    levels.sort_by(|a, b| a.height.total_cmp(&b.height));
    levels.dedup();
    levels
}
