//! The tables `time`, `solver` and `view`.

use tautcloth_simulation::internal::Internals;
use tautcloth_simulation::{Colouring, Integrator, Result};
use tautcloth_solver::validate_step;

use super::{Builder, Given, set};
use crate::description::{self, Solver, Time, View};
use crate::document::Place;

const MAX_SUBSTEPS: usize = 1_000_000;

pub(super) fn time(builder: &mut Builder, table: &Time, at: Place) -> Result<()> {
    let scene = &mut builder.scene;
    scene.dt = at.key("dt").positive(table.dt.unwrap_or(scene.dt))?;
    scene.substeps = at.key("substeps").within(table.substeps.unwrap_or(1), 1..=MAX_SUBSTEPS)?;
    validate_step(scene.dt / scene.substeps as f64)?;
    match table.integrator.map(|name| name.meaning()) {
        Some(Some(integrator)) => scene.sim.settings_mut().integrator = integrator,
        Some(None) => scene.substeps = 0,
        None => {}
    }
    if scene.collides {
        let vetted = scene.sim.settings().integrator.require_vetted_moves();
        vetted.map_err(|error| at.key("integrator").error(scene.explain(&error.into())))?;
    }
    scene.set_frames(if scene.is_static() { 1 } else { table.frames.unwrap_or(scene.frames) })?;
    scene.sim.settings_mut().accuracy = table.accuracy;
    set(&mut scene.sim.settings_mut().tolerance, table.tolerance);
    Ok(scene.sim.settings().validate()?)
}

pub(super) fn solver(builder: &mut Builder, table: &Solver, at: Place) -> Result<()> {
    let settings = builder.sim().settings_mut();
    if settings.integrator != Integrator::Imex {
        at.refuse(&["explicit"], "is only for the integrator \"imex\"")?;
    }
    set(&mut settings.method, table.method.map(|name| name.meaning()));
    set(&mut settings.explicit_steps, table.explicit_steps);
    set(&mut settings.size_tolerance, table.size_tolerance);
    set(&mut settings.static_tolerance, table.static_tolerance);
    set(&mut settings.max_iterations, table.max_iterations);
    set(&mut settings.max_rounds, table.max_rounds);
    set(
        &mut settings.max_halvings,
        table.max_halvings.map(|count| count.try_into().unwrap_or(u32::MAX)),
    );
    set(&mut settings.check_derivatives, table.check_derivatives);
    set(&mut settings.cholesky.backend, table.backend.map(|name| name.meaning()));
    set(&mut settings.cholesky.memory_limit, table.memory_limit);
    Ok(settings.validate()?)
}

/// The key `explicit` of `solver`, which names terms, and so is applied after them.
pub(super) fn explicit(builder: &mut Builder, table: &Solver, at: Place) -> Result<()> {
    for (name, at) in at.key("explicit").each(&table.explicit) {
        if !builder.sim().make_explicit(name) {
            return Err(at.unknown(name, builder.scene.sim.term_names().iter().map(String::as_str)));
        }
    }
    Ok(())
}

pub(super) fn view(builder: &mut Builder, table: &View, at: Place) -> Result<()> {
    builder.refuse_idle(at.dimension() == 2, at, &["angles"], "in a planar scene")?;
    let colouring = match table.colouring {
        Some(description::Colouring::StrainUpTo(most)) => {
            Some(Colouring::StrainUpTo(at.key("colouring").positive(most)?))
        }
        Some(description::Colouring::Scheme(name)) => Some(name.meaning()),
        None => None,
    };
    let view = (builder.scene.view)
        .given(table.size, |view, [width, height]| view.size(width, height))
        .given(table.angles, |view, [azimuth, elevation]| view.angles(azimuth, elevation))
        .given(colouring, |view, colouring| view.colouring(colouring));
    builder.scene.set_view(view)
}
