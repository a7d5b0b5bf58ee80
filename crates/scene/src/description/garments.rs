//! What garments, and the characters that wear them, have of their own.

use super::{List, Material, Part, Selection};

table! {
    /// The material of some faces of a cloth.
    PartMaterial {
        /// The faces: panels, labels or groups, in whose names a `*` stands for anything.
        part: List<Part>,
        /// Their fabric. What it leaves out is as in the rest of the cloth.
        material: Option<Material>,
    }
}

table! {
    /// Changes a fabric where it is painted. The values hold at the full weight.
    Paint {
        /// The nodes that are painted: all by default.
        nodes: Selection,
        /// The channel of the vertex colours that has their weights, which are otherwise 1.
        weight: Option<Channel>,
        /// The factor on the stiffness in stretch.
        stretch: Option<f64>,
        /// The factor on the stiffness in bending.
        bending: Option<f64>,
        /// The factor on the lengths at rest.
        shrink: Option<f64>,
        /// What is added to `stretch_damping`, in s.
        damping: Option<f64>,
    }
}

choice! {
    /// One channel of the colours of a mesh's vertices.
    Channel {
        "red" Red,
        "green" Green,
        "blue" Blue,
        "alpha" Alpha,
    }
}

forms! {
    /// Which animation of a glTF file is played.
    Clip, "a name, true or false" {
        /// The one of this name.
        Text => Named(String),
        /// The first, or none.
        Boolean => First(bool),
    }
}

forms! {
    /// When a bag is sealed, so that its gas follows Boyle's law.
    Sealed, "a time, true or false" {
        /// From the start, or never.
        Boolean => FromStart(bool),
        /// At this time, in s.
        Number => At(f64),
    }
}
