//! What sheets are made of, and the skins of objects.

use tautcloth_simulation::{self as sim, Fabric};

forms! {
    /// The fabric of a sheet.
    Material, "a name or a table" {
        /// A preset as it is.
        Text => Preset(Preset),
        /// A fabric with values of its own.
        Table => Custom(CustomMaterial),
    }
}

choice! {
    /// One of the presets of [`Fabric`].
    Preset -> Fabric {
        "cotton" Cotton => Fabric::COTTON,
        "wool" Wool => Fabric::WOOL,
        "wool-lycra" WoolLycra => Fabric::WOOL_LYCRA,
        "polyester" Polyester => Fabric::POLYESTER,
        "silk" Silk => Fabric::SILK,
        "jersey" Jersey => Fabric::JERSEY,
        "denim" Denim => Fabric::DENIM,
        "canvas" Canvas => Fabric::CANVAS,
        "leather" Leather => Fabric::LEATHER,
        "paper" Paper => Fabric::PAPER,
    }
}

choice! {
    /// A [weave](sim::Woven) with measured stiffnesses.
    Woven -> sim::Woven {
        "cotton" Cotton => sim::Woven::Cotton,
        "wool" Wool => sim::Woven::Wool,
        "canvas" Canvas => sim::Woven::Canvas,
        "silk" Silk => sim::Woven::Silk,
        "denim" Denim => sim::Woven::Denim,
    }
}

table! {
    /// A fabric that starts from a preset, a weave or the sheet's default, and changes some values.
    CustomMaterial {
        /// The preset to start from.
        preset: Option<Preset>,
        /// The weave to start from.
        woven: Option<Woven>,
        /// The mass per area, in kg/m².
        area_density: Option<f64>,
        /// The stiffness in the plane of the sheet.
        stretch: Option<Stretch>,
        /// The Poisson ratio of an isotropic stretch.
        poisson: Option<f64>,
        /// The stiffness in bending.
        bending: Option<Bending>,
        /// The relative extension that no direction reaches.
        limit: Option<f64>,
    }
}

forms! {
    /// The stiffness of a fabric in its plane.
    Stretch, "a number or a table" {
        /// Young's modulus times the thickness, in N/m.
        Number => Isotropic(f64),
        /// A stiffness for each direction.
        Table => Woven(WovenStretch),
    }
}

table! {
    /// The stiffnesses of a woven fabric in its plane, in N/m.
    WovenStretch {
        /// Along the warp.
        warp: f64,
        /// Along the weft.
        weft: f64,
        /// Against a change of the angle between warp and weft.
        shear: f64,
        /// The tension along one that a strain along the other causes.
        coupling: Option<f64>,
    }
}

forms! {
    /// The stiffness of a fabric in bending.
    Bending, "a number or a table" {
        /// The same in all directions, in N m.
        Number => Isotropic(f64),
        /// A stiffness for each direction.
        Table => Woven(WovenBending),
    }
}

table! {
    /// The bending stiffnesses of a woven fabric, in N m.
    WovenBending {
        /// Along the warp.
        warp: f64,
        /// Along the weft.
        weft: f64,
        /// On the bias.
        bias: Option<f64>,
    }
}

choice! {
    /// The two models that format 1 can name. Both bend as a plate.
    BendingModel {
        "hinge" Hinge,
        "plate" Plate,
    }
}

table! {
    /// The springs of a cloth that is a net.
    SpringNet {
        /// The mass per area, in kg/m².
        area_density: Option<f64>,
        /// Of the springs along the edges, in N/m.
        stiffness: Option<f64>,
        /// Of the springs across the faces, in N/m.
        shear_stiffness: Option<f64>,
        /// Of the springs that resist bending, in N/m.
        bend_stiffness: Option<f64>,
    }
}

table! {
    /// How an object takes part in contact; see [`Skin`](sim::Skin).
    Skin {
        /// Its name in the rules of friction.
        material: Option<String>,
        /// Its name in the rules of passing.
        group: Option<String>,
        /// Its own thickness, in m.
        thickness: Option<f64>,
    }
}
