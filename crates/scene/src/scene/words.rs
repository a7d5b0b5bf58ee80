//! Errors of a run, told to someone who has a scene file: by its objects and its keys.

use tautcloth_core::Rounded;
use tautcloth_simulation::internal::errors;
use tautcloth_simulation::{Error, ModelError, StepError, Stop, sparse};

use super::Scene;

const SHORTER_STEPS: &str = "raise substeps or lower dt under [time]";

/// # Errors
impl Scene {
    /// The message of an `error` of one of its steps, with the remedy in the keys of a scene file.
    pub fn explain(&self, error: &Error) -> String {
        match error {
            Error::Step(error) => self.explain_step(error),
            Error::Overlapping(overlaps) if self.frame() == 0 => format!(
                "things pass through each other at the start; {overlaps}\nmove them apart, or under [contact] set \
                 push_apart to a greater depth in m, or ignore_overlaps = true; contact = false lets everything pass"
            ),
            Error::Overlapping(overlaps) => format!(
                "after frame {}, fixed nodes were let go inside something; {overlaps}\nchange their motion or their release",
                self.frame()
            ),
            Error::Sparse(sparse::Error::OverMemoryLimit { bytes, limit, .. }) => {
                errors::over_memory_limit(*bytes, *limit).to_string()
            }
            Error::Model(ModelError::InvalidValue { problem, .. })
                if problem.allowed.ends_with("shorter steps") =>
            {
                format!("{error}: {SHORTER_STEPS}")
            }
            _ => error.to_string(),
        }
    }

    fn explain_step(&self, error: &StepError) -> String {
        match error {
            StepError::NotConverged { time, dt, node, stiffness, report, .. } => {
                let when = match dt {
                    0.0 => "no equilibrium was found: with small increments of load".into(),
                    _ => format!(
                        "the step failed at {} s: even in parts of {dt:.2e} s",
                        Rounded(*time)
                    ),
                };
                let (stop, node) = (report.stop, self.name_node(*node));
                let stiffness = if stop == Stop::TooStiff {
                    format!(", with {stiffness:.1e} N/m")
                } else {
                    String::new()
                };
                format!(
                    "{when} the solver {stop}, most of all at {node}{stiffness}; {}",
                    self.remedy(stop)
                )
            }
            StepError::NoEquilibrium { node, force, .. } => format!(
                "there is no equilibrium: about {force:.2e} N near {} stays unbalanced however far it moves; hold the \
                 object with fixed, [[fix]] or [[pin]], or balance its loads",
                self.name_node(*node)
            ),
            StepError::Squeezed { time, objects, position: at, .. } => format!(
                "at {} s there is no room between \"{}\" near ({:.4}, {:.4}, {:.4}) m; stop their motion sooner, make them \
                 thinner, or let two of them pass with the key passing under [contact]",
                Rounded(*time),
                objects.join("\" and \""),
                at.x,
                at.y,
                at.z
            ),
            StepError::Unsupported { integrator, subject, .. } => format!(
                "the integrator {:?} cannot treat {subject}, explicitly; under [time] choose an implicit one, such as \"bdf2\"",
                integrator.name()
            ),
            StepError::BlewUp { integrator, time, stable_dt, .. } => format!(
                "the integrator {:?} blew up by {} s; under [time] set substeps = {:.0}, which is stable for that long, or \
                 choose an implicit one, such as \"bdf2\"",
                integrator.name(),
                Rounded(*time),
                (self.dt / stable_dt).ceil()
            ),
            StepError::CannotCollide { .. } => {
                format!(
                    "{error}: under [time], set integrator to \"auto\", \"backward-euler\", \"bdf2\" or \"tr-bdf2\""
                )
            }
            _ => error.to_string(),
        }
    }

    fn remedy(&self, stop: Stop) -> String {
        let or_shorter =
            if self.is_static() { String::new() } else { format!(", or {SHORTER_STEPS}") };
        match stop {
            Stop::TooStiff => {
                "lower the stiffness there, or hold what is to be rigid with fixed, a rod or a body"
                    .into()
            }
            Stop::Singular | Stop::NotFinite => "narrow the range of masses and stiffnesses".into(),
            Stop::RoundLimit => format!("raise max_rounds under [solver]{or_shorter}"),
            Stop::TooFast | Stop::Blocked => {
                format!("raise max_halvings under [solver]{or_shorter}")
            }
            Stop::Circling => {
                format!("lessen the wind or the pressure that makes it flutter{or_shorter}")
            }
            _ => format!(
                "make sure that it has mass or support, raise max_iterations under [solver]{or_shorter}"
            ),
        }
    }

    /// The solver numbers the nodes of all objects together.
    pub(crate) fn name_node(&self, node: usize) -> String {
        let named = self.objects.iter().find_map(|object| {
            let vertex = object.nodes().iter().position(|&own| own == node);
            let of_body = object.body().filter(|body| body.nodes().contains(&node));
            vertex
                .map(|vertex| format!("node {vertex} of {:?}", object.name()))
                .or(of_body.map(|_| format!("the body {:?}", object.name())))
        });
        named.unwrap_or_else(|| format!("node {node}"))
    }
}
