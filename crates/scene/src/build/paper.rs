//! The table `paper`.

use tautcloth_simulation::internal::Weave;
use tautcloth_simulation::{Cloth, ClothHandle, CreasePattern, Fabric, PatternEdge, Result, Shell};

use super::Builder;
use super::cloth::Sheet;
use super::keys::values;
use super::material::material;
use super::shapes::Placement;
use crate::description::{Edges, Fold, FoldStep, NamedEdges, Paper};
use crate::document::Place;
use crate::scene::is_past;

/// By default a crease is this many times softer than a face as wide as the mean crease is long.
const SOFTNESS: f64 = 10.0;

const MOST_FRACTION: f64 = 2.0;
const FRACTION: &str = "a fraction of the full angle, where 0.8 is 80%";

pub(super) fn paper(builder: &mut Builder, table: &Paper, at: Place) -> Result<()> {
    let object = table.object_keys();
    let (name, placement) = (builder.name(&object, at, "paper")?, Placement::of(&object, at)?);
    let pattern = builder.pattern(table, at)?.transformed(|at| placement.turned(at))?;
    builder.reserve_sheet(at, pattern.mesh(), Weave::Fabric)?;
    builder.doubt_size(&name, &object, pattern.mesh());
    let unit = pattern.doubt_of_unit().filter(|_| table.unit.is_none());
    unit.into_iter().chain(pattern.doubt()).for_each(|doubt| builder.warn(&name, doubt));
    let is_creased = pattern.edges().iter().any(|edge| edge.angle != 0.0);
    let of_creases = ["fold", "fold_time", "crease_stiffness", "yield_angle"];
    builder.refuse_idle(
        !is_creased,
        at,
        &of_creases,
        "on a pattern with no mountains or valleys",
    )?;
    builder.refuse_in_statics(at, &["fold_time"])?;

    let (fabric, shown) =
        (material(&table.material, at, Fabric::PAPER)?, placement.moved(pattern.slit().mesh())?);
    let stiffness =
        table.crease_stiffness.unwrap_or(fabric.bending / (SOFTNESS * mean_length(&pattern)));
    let vertices = (0..shown.positions().len()).collect();
    let sheet = Sheet {
        name,
        object,
        keys: table.sheet_keys(),
        at,
        translation: placement.translation,
        shown,
        vertices,
    };
    let handle = sheet.add_fabric(builder, Cloth::paper(&pattern, fabric, stiffness), &fabric)?;
    builder
        .scene
        .folds
        .extend(handle.creases().first().map(|&creases| (creases, handle.full_angles())));
    for &creases in handle.creases() {
        let angle =
            table.yield_angle.map(|angle| at.key("yield_angle").positive(angle)).transpose()?;
        builder.sim().term_mut(creases)?.iter_mut().for_each(|crease| crease.yield_angle = angle);
    }

    let steps = match &table.fold {
        &Some(Fold::Fraction(fraction)) => {
            let seconds =
                if builder.scene.is_static() { 0.0 } else { table.fold_time.unwrap_or(1.0) };
            builder.doubt([(fraction, at.key("fold"))], MOST_FRACTION, FRACTION);
            return at.key("fold_time").check(handle.fold(builder.sim(), fraction, seconds));
        }
        Some(Fold::Steps(steps)) => &steps[..],
        None => &[],
    };
    at.refuse(&["fold_time"], "is only for a fold that is one number")?;
    fold_in_steps(builder, steps, at.key("fold"), &pattern, handle)
}

fn fold_in_steps(
    builder: &mut Builder,
    tables: &[FoldStep],
    at: Place,
    pattern: &CreasePattern,
    handle: ClothHandle<Shell>,
) -> Result<()> {
    let mut steps = Vec::new();
    for (step, at) in at.each(tables) {
        let (edges, keys) =
            (edges(&step.edges, pattern), builder.needed_keys(&step.keys, step.eased, at)?);
        if edges.is_empty() {
            return Err(at.error("the pattern has none of these edges; remove the item"));
        }
        builder.doubt(values(&step.keys, at), MOST_FRACTION, FRACTION);
        at.key("edges").check(handle.fold_by_keys(builder.sim(), edges.iter().copied(), &keys))?;
        builder.scene.timeline.add_keys(&keys);
        steps.push((keys, edges));
    }
    // An edge follows the last of its steps that has begun, or else the first to come.
    steps.sort_by(|a, b| a.0.start().total_cmp(&b.0.start()));
    if steps.len() > 1 {
        builder.drive(move |sim, time| {
            let (begun, coming) =
                steps.split_at(steps.partition_point(|(keys, _)| is_past(time, keys.start())));
            let mut in_turn = coming.iter().rev().chain(begun);
            in_turn
                .try_for_each(|(keys, edges)| handle.fold_by_keys(sim, edges.iter().copied(), keys))
        });
    }
    Ok(())
}

fn mean_length(pattern: &CreasePattern) -> f64 {
    let at = pattern.mesh().positions();
    let length = |edge: &PatternEdge| (at[edge.ends[1]] - at[edge.ends[0]]).norm();
    pattern.edges().iter().map(length).sum::<f64>() / pattern.edges().len() as f64
}

fn edges(edges: &Option<Edges>, pattern: &CreasePattern) -> Vec<usize> {
    let kinds = match edges {
        Some(Edges::Numbered(numbers)) => return numbers.to_vec(),
        Some(Edges::Named(name)) => name.meaning(),
        None => NamedEdges::All.meaning(),
    };
    (0..pattern.edges().len())
        .filter(|&edge| kinds.contains(&pattern.edges()[edge].assignment))
        .collect()
}
