//! The objects of a scene: cloth, paper, networks, bodies and obstacles.

use tautcloth_simulation::Assignment;

use super::{
    BendingModel, Clip, Key, List, Material, Motion, NetworkRod, NetworkSpring, Paint, Part,
    PartMaterial, Selection, Skin, Sphere, SpringNet, Vector, Vectors,
};

/// A table that describes an object.
macro_rules! object {
    ($($table:tt)*) => {
        shared_keys! {
            table, fn object_keys -> ObjectKeys {
                /// The name of the object, by default that of its kind.
                name: Option<String>,
                /// The unit of its shape.
                unit: Option<Unit>,
                /// The axis of its shape that is turned up.
                up: Option<Up>,
                /// The factor on its shape.
                scale: Option<f64>,
                /// Its turn about the origin, after scaling.
                rotate: Option<Rotation>,
                /// Its move after that, in m.
                translate: Option<Vector>,
                /// How it takes part in contact.
                skin: Option<Skin>,
                /// Whether it is in the results.
                write: Option<bool>,
                /// Whether its OBJ frames and point caches undo `unit`, `up` and `scale`.
                write_as_input: Option<bool>,
            }
            $($table)*
        }
    };
}

/// A table that describes cloth or paper.
macro_rules! sheet {
    ($($table:tt)*) => {
        shared_keys! {
            object, fn sheet_keys -> SheetKeys {
                /// The fabric of the sheet.
                material: Option<Material>,
                /// A name for its model of bending, which changes nothing.
                bending_model: Option<BendingModel>,
                /// The direction of its warp in the world.
                warp_along: Option<Vector>,
                /// Whether it wants to be flat, and not as it is given.
                flat_at_rest: Option<bool>,
                /// The nodes that are held in place.
                fixed: Selection,
                /// The border nodes that are held in place and in slope.
                clamped: Selection,
                /// Its velocity at the start, in m/s.
                velocity: Option<Vector>,
                /// Its viscous stress over its elastic one in stretching, in s.
                stretch_damping: Option<f64>,
                /// Its viscous stress over its elastic one in bending, in s.
                bend_damping: Option<f64>,
                /// Whether all its nodes have the same mass.
                equal_masses: Option<bool>,
            }
            $($table)*
        }
    };
}

object!(@view);
sheet!(@view);

choice! {
    /// A unit of length.
    Unit -> f64 {
        "m" Metre => 1.0,
        "cm" Centimetre => 0.01,
        "mm" Millimetre => 0.001,
        "in" Inch => 0.0254,
        "ft" Foot => 0.3048,
    }
}

choice! {
    /// The axis that is up in a file.
    Up {
        "y" Y,
        "z" Z,
    }
}

forms! {
    /// A turn.
    Rotation, "a vector or a table" {
        /// About this vector, by its length in rad.
        List => Vector(Vector),
        /// About an axis, in degrees.
        Table => Degrees(Degrees),
    }
}

forms! {
    /// A mesh.
    Shape, "a path or a table" {
        /// That of a file, whose path is relative to the scene's folder.
        Text => File(String),
        /// One that is written out.
        Table => Polygons(Polygons),
    }
}

impl Shape {
    pub(crate) fn path(&self) -> Option<&str> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

impl From<&str> for Shape {
    fn from(path: &str) -> Self {
        Self::File(path.into())
    }
}

table! {
    /// The vertices and the faces of a mesh.
    Polygons {
        /// The position of each vertex.
        vertices: Vec<Vector>,
        /// The vertices of each face, from 0, anticlockwise as seen from its front.
        faces: Vec<Vec<usize>>,
    }
}

table! {
    /// A turn in degrees.
    Degrees {
        /// The axis, by default z.
        axis: Option<Vector>,
        /// The angle, anticlockwise as seen from the tip of the axis.
        degrees: f64,
    }
}

sheet! {
    /// A sheet of fabric or of springs. It needs a `grid`, a `mesh` or a `pattern`.
    Cloth {
        /// Its shape, as a flat rectangle.
        grid: Option<Grid>,
        /// Its mesh.
        mesh: Option<Shape>,
        /// The path of its sewing pattern, a specification file of GarmentCode.
        pattern: Option<String>,
        /// The length of the edges that the pattern is meshed with, in m.
        edge_length: Option<f64>,
        /// The faces of the mesh that are taken: all by default.
        part: List<Part>,
        /// Which borders of the mesh are joined.
        weld: Option<Weld>,
        /// The seam that the loose edges of the mesh become.
        sew: Option<Sew>,
        /// Its springs, if it is a net and no fabric.
        springs: Option<SpringNet>,
        /// Its creases.
        creases: List<Crease>,
        /// Its shape at rest: `"uv"` for its texture coordinates, or the path of a mesh with the same faces.
        rest: Option<String>,
        /// The length of one unit of its texture coordinates, in m.
        uv_scale: Option<f64>,
        /// The factor on all its lengths at rest.
        shrink: Option<f64>,
        /// The angle of its warp from the u axis of its texture, in degrees.
        grain: Option<f64>,
        /// The materials of some of its panels or groups.
        materials: List<PartMaterial>,
        /// What is painted on it.
        paint: List<Paint>,
        /// Whether it is put on the obstacles and settles before the first frame.
        dress: Option<bool>,
        /// Its place in the order of dressing, where the lowest goes on first.
        layer: Option<usize>,
        /// The path of a mesh that has its vertices as they are to start, in the world, such as a saved dressed state.
        start: Option<String>,
    }
}

table! {
    /// A rectangle in the x-y plane, with a corner at the origin.
    Grid {
        /// The numbers of nodes along x and y.
        nodes: [usize; 2],
        /// The lengths of its sides, in m.
        size: [f64; 2],
    }
}

forms! {
    /// Which border vertices of a mesh become one node.
    Weld, "a distance, true or false" {
        /// Those at one place, or none.
        Boolean => Coincident(bool),
        /// Those within this distance, in m.
        Number => Within(f64),
    }
}

table! {
    /// The stitches along the loose edges of a mesh.
    Sew {
        /// Of each stitch, in N/m.
        stiffness: Option<f64>,
        /// When they begin and end to close, in s.
        closing: Option<[f64; 2]>,
    }
}

/// A table that describes a crease.
macro_rules! crease {
    ($($table:tt)*) => {
        shared_keys! {
            table, fn crease_keys -> CreaseKeys {
                /// The angle that the crease wants, in rad: its present one by default.
                rest_angle: Option<f64>,
                /// That angle over time.
                keys: Option<Vec<Key>>,
                /// Whether the angle comes to rest at each key.
                eased: Option<bool>,
                /// How far the crease bends before it stays bent, in rad.
                yield_angle: Option<f64>,
            }
            $($table)*
        }
    };
}

crease!(@view);

crease! {
    /// A crease along a path of edges.
    Crease {
        /// The nodes of the path.
        nodes: Selection,
        /// Its stiffness per length, in N m/rad per m.
        stiffness: f64,
    }
}

crease! {
    /// A crease of one edge, between any two wings.
    Hinge {
        /// The name of the object, unless the scene has only one besides obstacles.
        object: Option<String>,
        /// The two nodes of the edge.
        edge: Selection,
        /// The two nodes at the tips of the wings.
        wings: Selection,
        /// The moment per angle, in N m/rad.
        stiffness: f64,
        /// The moment per rate of turning, in N m s/rad.
        damping: Option<f64>,
    }
}

sheet! {
    /// A sheet that folds along a crease pattern.
    Paper {
        /// The path of its FOLD file, relative to the scene's folder.
        pattern: String,
        /// The frame of that file: by default the first with coordinates.
        frame: Option<usize>,
        /// How it folds.
        fold: Option<Fold>,
        /// How long a fold by one fraction takes, in s.
        fold_time: Option<f64>,
        /// The stiffness of its creases per length, in N m/rad per m.
        crease_stiffness: Option<f64>,
        /// How far a crease bends before it stays bent, in rad.
        yield_angle: Option<f64>,
    }
}

forms! {
    /// How paper folds.
    Fold, "a number or a list of tables" {
        /// Every crease eases to this fraction of its full angle.
        Number => Fraction(f64),
        /// Each step takes over its edges at its first key.
        List | Table => Steps(List<FoldStep>),
    }
}

table! {
    /// One step of a sequence of folds.
    FoldStep {
        /// The edges that fold: all mountains and valleys by default.
        edges: Option<Edges>,
        /// The fraction of the full angle over time.
        keys: Option<Vec<Key>>,
        /// Whether the fraction comes to rest at each key.
        eased: Option<bool>,
    }
}

forms! {
    /// Some edges of a crease pattern.
    Edges, "a name or a list of whole numbers" {
        /// Those of a kind.
        Text => Named(NamedEdges),
        /// Those of these numbers in the file, from 0.
        Number | List => Numbered(List<usize>),
    }
}

choice! {
    /// The kinds of edge that fold.
    NamedEdges -> &'static [Assignment] {
        "all" All => &[Assignment::Mountain, Assignment::Valley],
        "mountains" Mountains => &[Assignment::Mountain],
        "valleys" Valleys => &[Assignment::Valley],
    }
}

object! {
    /// Point masses, with springs and rods between them.
    Network {
        /// The position of each node.
        nodes: Vec<Vector>,
        /// The mass of each node or [one](List::one) for all, in kg.
        masses: List<f64>,
        /// The velocity of the nodes at the start, in m/s.
        velocity: Option<Vectors>,
        /// The nodes that are held in place.
        fixed: Selection,
        /// Its springs.
        springs: List<NetworkSpring>,
        /// Its rods.
        rods: List<NetworkRod>,
        /// Whether its links collide, or only its nodes.
        collide: Option<Collide>,
        /// The radius of what collides, in m.
        radius: Option<f64>,
    }
}

choice! {
    /// The parts of a network that collide.
    Collide {
        "edges" Edges,
        "nodes" Nodes,
    }
}

object! {
    /// A rigid body. It needs a `cuboid`, a `sphere` or a `mesh`.
    Body {
        /// The lengths of its sides, as a box.
        cuboid: Option<Vector>,
        /// Its radius, as a ball.
        sphere: Option<f64>,
        /// Its mesh.
        mesh: Option<Shape>,
        /// The faces of the mesh that are taken: all by default.
        part: List<Part>,
        /// Which borders of the mesh are joined.
        weld: Option<Weld>,
        /// Its mass, in kg.
        mass: Option<f64>,
        /// Its density in kg/m³, if it has no `mass`.
        density: Option<f64>,
        /// Its velocity at the start, in m/s.
        velocity: Option<Vector>,
        /// Its angular velocity at the start, in rad/s.
        angular_velocity: Option<Vector>,
        /// Whether it is held in place.
        fixed: Option<bool>,
    }
}

object! {
    /// A shape that nothing pushes. It needs one of the keys from `sphere` to `mesh`.
    Obstacle {
        /// Its shape, as a ball.
        sphere: Option<Sphere>,
        /// Its shape, as all that is behind a plane.
        plane: Option<Plane>,
        /// Its height, as a level floor.
        floor: Option<f64>,
        /// Its shape, as a capsule.
        capsule: Option<Capsule>,
        /// Its shape, as a box.
        cuboid: Option<Cuboid>,
        /// Its mesh.
        mesh: Option<Shape>,
        /// The faces of the mesh that are taken: all by default.
        part: List<Part>,
        /// The path of the point cache that its vertices follow, or of a sequence of meshes with a `*` in it.
        cache: Option<String>,
        /// The frames of that in a second.
        fps: Option<f64>,
        /// The animation of its glTF file that it plays: by default the first.
        animation: Option<Clip>,
        /// Its morphs, slides and turns.
        motion: List<Motion>,
    }
}

table! {
    /// A plane.
    Plane {
        /// A point of it.
        point: Vector,
        /// The direction toward its free side.
        normal: Vector,
    }
}

table! {
    /// All the points within a radius of a segment.
    Capsule {
        /// One end of the segment.
        from: Vector,
        /// The other end.
        to: Vector,
        /// The radius.
        radius: f64,
    }
}

table! {
    /// A box along the axes.
    Cuboid {
        /// Its centre, by default the origin.
        centre: Option<Vector>,
        /// The lengths of its sides.
        sides: Vector,
    }
}
