//! The shapes that show a simulation as it is now.

use std::collections::HashSet;
use std::sync::Arc;

use tautcloth_render::{Drawing, Level, Line, Surface};

use crate::{
    Attraction, Element, Elements, Floors, Gravity, Joints, NonlinearSprings, Pins, Point, Result,
    Rods, Seams, Simulation, Spring, Springs, Vec3, WetBodies, WetEdges, WetFaces,
};

pub(crate) fn draw(sim: &Simulation) -> Result<Drawing> {
    let planar = sim.nodes.dimension() == 2;
    let gravity = sim.terms.of_type::<Gravity>().map(|(_, gravity)| gravity.acceleration);
    let down = planar.then(|| gravity.sum::<Vec3>());
    let mut drawing =
        Drawing { time: sim.time(), planar, down, levels: levels(sim), ..Drawing::default() };
    draw_surfaces(sim, &mut drawing)?;
    draw_links(sim, &mut drawing)?;
    draw_points(sim, &mut drawing)?;
    Ok(drawing)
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
            faceted: false,
        });
    }
    for body in &sim.bodies {
        let positions = body.mesh(sim)?.positions().to_vec();
        let (strains, triangles) = (vec![0.0; positions.len()], Arc::clone(&body.placed.triangles));
        drawing.surfaces.push(Surface { positions, strains, triangles, faceted: true });
    }
    Ok(())
}

fn draw_links(sim: &Simulation, drawing: &mut Drawing) -> Result<()> {
    let woven: HashSet<_> = sim.cloths.iter().flat_map(|cloth| &cloth.springs).collect();
    let linear = sim.terms.of_type::<Springs>().filter(|(handle, _)| !woven.contains(handle));
    let links = (linear
        .flat_map(|(_, springs)| springs.iter())
        .map(|it| (it.ends, it.rest_length)))
    .chain(each(sim.terms.of_type::<NonlinearSprings>()).map(|it| (it.ends, it.rest_length)))
    .chain(each(sim.terms.of_type::<Rods>()).map(|it| (it.ends, it.length)))
    .chain(each(sim.terms.of_type::<Seams>()).map(|it| (it.ends, 0.0)))
    .chain(each(sim.terms.of_type::<Joints>()).map(|it| (it.ends, 0.0)));
    for (points @ [a, b], rest_length) in links {
        let ends = [sim.nodes.position(a)?, sim.nodes.position(b)?];
        // Only the shape is drawn, so the law does not matter.
        let strain = Spring::new(a, b, 0.0, rest_length).relative_extension(&sim.nodes)?.abs();
        drawing.lines.push(Line { ends, strain });
        let is_anchor = |point: Point| sim.nodes.weights(point).next().is_none();
        drawing.pins.extend((0..2).filter(|&end| is_anchor(points[end])).map(|end| ends[end]));
    }
    Ok(())
}

fn draw_points(sim: &Simulation, drawing: &mut Drawing) -> Result<()> {
    let (nodes, mut covered) = (&sim.nodes, vec![false; sim.nodes.len()]);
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
    for pin in each(sim.terms.of_type::<Pins>()) {
        drawing.pins.push(nodes.position(pin.point)?);
    }
    drawing.pins.extend(sim.terms.of_type::<Attraction>().map(|(_, pull)| pull.target));
    Ok(())
}

fn levels(sim: &Simulation) -> Vec<Level> {
    let liquids = (each(sim.terms.of_type::<WetBodies>()).map(|it| it.liquid))
        .chain(each(sim.terms.of_type::<WetFaces>()).map(|it| it.liquid))
        .chain(each(sim.terms.of_type::<WetEdges>()).map(|it| it.liquid));
    let floors =
        each(sim.terms.of_type::<Floors>()).map(|it| Level { height: it.level, liquid: false });
    let mut levels: Vec<Level> =
        liquids.map(|it| Level { height: it.level, liquid: true }).chain(floors).collect();
    levels.sort_by(|a, b| a.height.total_cmp(&b.height));
    levels.dedup();
    levels
}

/// The elements of all of `terms`.
fn each<'a, H, E: Element<Kind>, Kind: 'a>(
    terms: impl Iterator<Item = (H, &'a Elements<E, Kind>)>,
) -> impl Iterator<Item = &'a E> {
    terms.flat_map(|(_, term)| term.iter())
}
