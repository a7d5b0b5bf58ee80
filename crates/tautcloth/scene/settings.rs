//! The tables `time`, `solver` and `view`.

use super::builder::Builder;
use super::table::Table;
use super::value::Value;
use crate::sparse::Backend;
use crate::{Colouring, Integrator, Method, Result};

const MAX_SUBSTEPS: usize = 1_000_000;

pub(super) fn time(builder: &mut Builder, value: Value) -> Result<()> {
    let (table, scene) =
        (value.table(&["dt frames substeps integrator tolerance"])?, &mut builder.scene);
    scene.dt = table.value("dt").map_or(Ok(scene.dt), Value::positive)?;
    scene.substeps = table.value("substeps").map_or(Ok(1), |it| it.count(1..=MAX_SUBSTEPS))?;
    tautcloth_solver::validate_step(scene.dt / scene.substeps as f64)?;
    if let Some(name) = table.value("integrator") {
        let in_time =
            Integrator::ALL.iter().map(|&integrator| (integrator.name(), Some(integrator)));
        match name.choose(&Vec::from_iter(in_time.chain([("static", None)])))? {
            Some(integrator) => scene.sim.settings_mut().integrator = integrator,
            None => scene.substeps = 0,
        }
        if scene.collides {
            let vetted = scene.sim.settings().integrator.require_vetted_moves();
            vetted.map_err(|error| name.error(scene.explain(&error.into())))?;
        }
    }
    let frames = table.or("frames", scene.frames)?;
    scene.set_frames(if scene.is_static() { 1 } else { frames })?;
    table.set("tolerance", &mut scene.sim.settings_mut().tolerance)?;
    Ok(scene.sim.settings().validate()?)
}

pub(super) fn solver(builder: &mut Builder, value: Value) -> Result<()> {
    let table = value.table(&[
        "method size_tolerance static_tolerance max_iterations max_rounds max_halvings",
        "check_derivatives backend memory_limit explicit",
    ])?;
    if builder.sim().settings().integrator != Integrator::Imex {
        table.refuse("explicit", "is only for the integrator \"imex\"")?;
    }
    let settings = builder.sim().settings_mut();
    if let Some(name) = table.value("method") {
        settings.method = name
            .choose(&[("carried-stress", Method::CarriedStress), ("textbook", Method::Textbook)])?;
    }
    if let Some(name) = table.value("backend") {
        settings.cholesky.backend =
            name.choose(&Vec::from_iter(Backend::ALL.iter().map(|&it| (it.name(), it))))?;
    }
    table.set("size_tolerance", &mut settings.size_tolerance)?;
    table.set("static_tolerance", &mut settings.static_tolerance)?;
    table.set("max_iterations", &mut settings.max_iterations)?;
    table.set("max_rounds", &mut settings.max_rounds)?;
    table.set("check_derivatives", &mut settings.check_derivatives)?;
    settings.max_halvings =
        whole(table, "max_halvings", settings.max_halvings.into())?.try_into().unwrap_or(u32::MAX);
    settings.cholesky.memory_limit = whole(table, "memory_limit", settings.cholesky.memory_limit)?;
    Ok(settings.validate()?)
}

fn whole(table: Table, key: &str, default: u64) -> Result<u64> {
    Ok(table.get(key)?.map_or(default, |number: usize| number as u64))
}

/// The key `explicit` of `solver`, which names terms, and so is read after them.
pub(super) fn explicit(builder: &mut Builder, solver: Table) -> Result<()> {
    solver.list("explicit").into_iter().try_for_each(|name| make_explicit(builder, name))
}

/// Has IMEX take the forces of the terms of a `name` from the start of each step.
fn make_explicit(builder: &mut Builder, name: Value) -> Result<()> {
    let (word, terms): (&str, _) = (name.read()?, &mut builder.sim().terms);
    let named = Vec::from_iter(
        (0..).zip(terms.iter()).filter_map(|(index, term)| (term.name() == word).then_some(index)),
    );
    match named.into_iter().map(|index| terms.model.set_explicit(index, true)).count() {
        0 => Err(name.unknown(word, terms.iter().map(|term| term.name()))),
        _ => Ok(()),
    }
}

pub(super) fn view(builder: &mut Builder, value: Value) -> Result<()> {
    let (table, view) = (value.table(&["size angles colouring"])?, builder.scene.view);
    builder.refuse_idle(value.dimension() == 2, table, "angles", "in a planar scene")?;
    let view =
        table.apply("size", view, |view, [width, height]: [usize; 2]| view.size(width, height))?;
    let view = table.apply("angles", view, |view, [azimuth, elevation]: [f64; 2]| {
        view.angles(azimuth, elevation)
    })?;
    let view = match table.value("colouring") {
        Some(most) if most.number().is_some() => {
            view.colouring(Colouring::StrainUpTo(most.positive()?))
        }
        Some(name) => view
            .colouring(name.choose(&[("sides", Colouring::Sides), ("strain", Colouring::Strain)])?),
        None => view,
    };
    builder.scene.set_view(view)
}
