//! The tables that a scene has only once: `time`, `solver`, `view` and `contact`.

use serde::{Deserialize, Serialize};
use tautcloth_simulation as sim;

use super::List;

table! {
    /// The frames of a scene.
    Time {
        /// The length of a frame, in s.
        dt: Option<f64>,
        /// How many frames follow the start.
        frames: Option<usize>,
        /// The steps of a frame.
        substeps: Option<usize>,
        /// How each step is taken.
        integrator: Option<Integrator>,
        /// How far one step of `auto` may misplace an object, in m.
        accuracy: Option<f64>,
        /// The error of velocity that a step may leave, in m/s.
        tolerance: Option<f64>,
    }
}

choice! {
    /// An [integrator](sim::Integrator), or statics, whose one frame is the equilibrium.
    Integrator -> Option<sim::Integrator> {
        "backward-euler" BackwardEuler => Some(sim::Integrator::BackwardEuler),
        "bdf2" Bdf2 => Some(sim::Integrator::Bdf2),
        "implicit-midpoint" ImplicitMidpoint => Some(sim::Integrator::ImplicitMidpoint),
        "tr-bdf2" TrBdf2 => Some(sim::Integrator::TrBdf2),
        "imex" Imex => Some(sim::Integrator::Imex),
        "explicit-euler" ExplicitEuler => Some(sim::Integrator::ExplicitEuler),
        "symplectic-euler" SymplecticEuler => Some(sim::Integrator::SymplecticEuler),
        "verlet" Verlet => Some(sim::Integrator::Verlet),
        "explicit-midpoint" ExplicitMidpoint => Some(sim::Integrator::ExplicitMidpoint),
        "rk4" Rk4 => Some(sim::Integrator::Rk4),
        "auto" Auto => Some(sim::Integrator::Auto),
        "static" Static => None,
    }
}

table! {
    /// The rest of the solver's [settings](sim::Settings).
    Solver {
        /// The variant of Newton's method.
        method: Option<Method>,
        /// The move that a step may leave, as a share of an object's size.
        size_tolerance: Option<f64>,
        /// The move that statics may leave, as a share of an object's size.
        static_tolerance: Option<f64>,
        /// The most Newton iterations of one minimisation.
        max_iterations: Option<usize>,
        /// The most rounds of the outer loop.
        max_rounds: Option<usize>,
        /// How often a step that fails may be halved.
        max_halvings: Option<usize>,
        /// Whether each step checks its derivatives.
        check_derivatives: Option<bool>,
        /// Whether `auto` may take explicit steps.
        explicit_steps: Option<bool>,
        /// The code that factorises.
        backend: Option<Backend>,
        /// The memory that the whole run may take, in bytes.
        memory_limit: Option<u64>,
        /// The names of the terms that IMEX treats explicitly.
        explicit: List<String>,
    }
}

choice! {
    /// A [variant](sim::Method) of Newton's method.
    Method -> sim::Method {
        "carried-stress" CarriedStress => sim::Method::CarriedStress,
        "textbook" Textbook => sim::Method::Textbook,
    }
}

choice! {
    /// A [backend](sim::sparse::Backend) of the sparse Cholesky factorisation.
    Backend -> sim::sparse::Backend {
        "multifrontal" Multifrontal => sim::sparse::Backend::Multifrontal,
        "faer" Faer => sim::sparse::Backend::Faer,
    }
}

table! {
    /// How pictures are taken.
    View {
        /// The width and the height, in pixels.
        size: Option<[usize; 2]>,
        /// The azimuth and the elevation of the camera, in rad.
        angles: Option<[f64; 2]>,
        /// What the colours show.
        colouring: Option<Colouring>,
    }
}

forms! {
    /// What the colours of a picture show.
    Colouring, "a name or a number" {
        /// One of the named schemes.
        Text => Scheme(Scheme),
        /// Strain, with this at the top of the scale.
        Number => StrainUpTo(f64),
    }
}

choice! {
    /// A named [colouring](sim::Colouring).
    Scheme -> sim::Colouring {
        "sides" Sides => sim::Colouring::Sides,
        "strain" Strain => sim::Colouring::Strain,
    }
}

forms! {
    /// Whether things collide, or by which rules.
    Collisions, "true, false or a table" {
        /// Whether they do, by the default rules.
        Boolean => Switch(bool),
        /// They do, by these rules.
        Table => Rules(Contact),
    }
}

table! {
    /// The rules of [contact](sim::Contact).
    Contact {
        /// How far apart two sheets rest, in m.
        thickness: Option<f64>,
        /// Coulomb's coefficient.
        friction: Option<f64>,
        /// The coefficient of restitution.
        restitution: Option<f64>,
        /// Whether an object collides with itself. In a file the key is `self`.
        #[serde(rename = "self")]
        self_contact: Option<bool>,
        /// The speed at which a contact that holds may give as its load changes, in m/s.
        creep: Option<f64>,
        /// The friction of pairs of materials.
        friction_between: List<FrictionBetween>,
        /// The restitution of pairs of materials.
        restitution_between: List<RestitutionBetween>,
        /// Groups that do not collide.
        passing: Option<Passing>,
        /// The deepest overlap that is cleared at the start, in m.
        push_apart: Option<f64>,
        /// Whether other overlaps are left alone until they separate.
        ignore_overlaps: Option<bool>,
        /// Whether the run stops where obstacles leave no room. By default they yield.
        stop_at_pinch: Option<bool>,
    }
}

table! {
    /// The friction of one pair of materials.
    FrictionBetween {
        /// The names of two objects, or of the materials of their skins.
        materials: [String; 2],
        /// Coulomb's coefficient.
        friction: f64,
    }
}

table! {
    /// The restitution of one pair of materials.
    RestitutionBetween {
        /// The names of two objects, or of the materials of their skins.
        materials: [String; 2],
        /// The coefficient of restitution.
        restitution: f64,
    }
}

/// The names of objects, or of the groups of their skins, that do not collide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "passing needs a list of 2 names, or a list of such lists")]
pub enum Passing {
    /// One pair.
    Pair([String; 2]),
    /// Any number of pairs.
    Pairs(Vec<[String; 2]>),
}
