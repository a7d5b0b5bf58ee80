//! A triangle of sheet that resists stretching: the law of [`Stretch`] on Green's strain.
//!
//! Its energy is per area, so a sheet behaves alike on any mesh. A collapsed triangle opens again;
//! one with no area at rest is refused.

use nalgebra::{Matrix2, Matrix3x2, Matrix4, Vector4};
use tautcloth_core::fused::Fusion;
use tautcloth_core::{
    BadValue, ByLaw, Coordinates, Elastic, Elements, Error, Law, Nodes, Point, Strain, Vec3,
};

use super::green::{Green, Principal};
use super::stretch::StretchLaw;
use super::wrinkling::Wrinkling;
use crate::Stretch;

/// A term of membrane triangles.
pub type Membranes = Elements<Membrane, ByLaw<3, 4>>;

/// A triangle that resists stretching and shearing.
///
/// In a planar scene it is an element of a 2D solid: its area has a sign, so it resists being
/// turned inside out, and turns back if it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Membrane {
    /// Its corners.
    pub corners: [Point; 3],
    /// Its material.
    pub material: Stretch,
    /// The viscous stress over the elastic one, per rate of strain: a time in s, zero or more.
    pub damping: f64,
    pub(super) rest: Green,
    pub(super) area: f64,
    pub(super) wrinkling: Option<Wrinkling>,
}

impl Membrane {
    /// A triangle that is at rest where its `corners` now are.
    ///
    /// The warp runs along the part of `warp` that lies in the triangle, or along its first side if
    /// there is none.
    pub fn at_rest(
        nodes: &Nodes,
        corners: [impl Into<Point>; 3],
        material: Stretch,
        warp: impl Coordinates,
    ) -> Result<Self, Error> {
        let corners = corners.map(Into::into);
        let origin = nodes.position(corners[0])?;
        let sides = [nodes.position(corners[1])? - origin, nodes.position(corners[2])? - origin];
        Self::with_sides(nodes, corners, sides, material, warp.into_vec3())
    }

    /// The same for one that rests with these `sides` from its first corner, in m. The `warp` is among those.
    #[doc(hidden)]
    pub fn with_sides(
        nodes: &Nodes,
        corners: [Point; 3],
        sides: [Vec3; 2],
        material: Stretch,
        warp: Vec3,
    ) -> Result<Self, Error> {
        let cross = sides[0].cross(&sides[1]);
        let area = 0.5 * cross.norm();
        BadValue::positive("area at rest (m²)", area)
            .and(BadValue::vector("warp", warp, 3))
            .map_err(|problem| {
                problem
                    .of(format_args!("membrane ({}, {}, {})", corners[0], corners[1], corners[2]))
            })?;

        let axes = material_axes(sides, warp);
        let flat = Matrix2::from_fn(|axis, side| axes[axis].dot(&sides[side]));
        let inverse = Matrix2::new(flat.m22, -flat.m12, -flat.m21, flat.m11) / flat.determinant();
        let shape = Matrix3x2::new(-1.0, -1.0, 1.0, 0.0, 0.0, 1.0) * inverse;
        let facing = if nodes.dimension() == 2 { cross.z / (2.0 * area) } else { 0.0 };
        Ok(Self {
            corners,
            material,
            damping: 0.0,
            rest: Green { shape, facing },
            area,
            wrinkling: None,
        })
    }

    /// Lets it wrinkle, so that a mesh of such triangles does not lock. It starts to give way at a compression
    /// of `onset`, and within a few percent of strain that has levelled off at `cap`. Both are in N/m, and should be the
    /// loads that raise the wrinkles which are too fine for the mesh.
    ///
    /// Past that cap it keeps a modulus of the cap plus a `residual` (N/m), which should be a part of the sheet's
    /// weight per width: more would lock it, and with much less it is crushed.
    #[must_use]
    pub fn wrinkling(self, onset: f64, cap: f64, residual: f64) -> Self {
        let wrinkling = Wrinkling { onset, cap, residual: cap + residual, folding: 0.0 };
        Self { wrinkling: Some(wrinkling), ..self }
    }

    /// Lets its [wrinkles](Self::wrinkling) take up only 2.5% of its length. It resists more with this `modulus` in N/m, or
    /// with that of its material if that is less, so that a mesh of such triangles makes a fold instead.
    #[must_use]
    pub fn folding(self, modulus: f64) -> Self {
        Self { wrinkling: self.wrinkling.map(|it| Wrinkling { folding: modulus, ..it }), ..self }
    }

    #[inline(always)]
    pub(super) fn stretch_law(&self) -> StretchLaw<'_> {
        StretchLaw::new(&self.material, self.area, self.wrinkling)
    }

    /// Its area at rest, in m².
    pub fn rest_area(&self) -> f64 {
        self.area
    }

    /// Its two principal tensions in N/m, per length at rest, the larger first. They are those of
    /// the second Piola-Kirchhoff stress, without damping.
    pub fn principal_tensions(&self, nodes: &Nodes) -> Result<[f64; 2], Error> {
        let stress =
            self.law().stress(&self.rest.measure(&nodes.corners(self.corners)?)) / self.area;
        Ok(Principal::of(stress.x, stress.y, stress.z).values)
    }

    /// Its relative extensions along its two principal directions, the larger first.
    pub fn principal_extensions(&self, nodes: &Nodes) -> Result<[f64; 2], Error> {
        let [u, v] =
            Green::tangents(&self.rest, &nodes.corners(self.corners)?.arms()).map(Vec3::from);
        let squares = Principal::of(u.norm_squared(), v.norm_squared(), u.dot(&v)).values;
        Ok(squares.map(|square| square.max(0.0).sqrt() - 1.0))
    }

    /// The same of its fabric, which is not shortened where the triangle [wrinkles](Self::wrinkling).
    pub fn fabric_extensions(&self, nodes: &Nodes) -> Result<[f64; 2], Error> {
        let strain = self.without_wrinkles(&self.rest.measure(&nodes.corners(self.corners)?));
        let strains = Principal::of(strain.x, strain.y, 0.5 * strain.z).values;
        Ok(strains.map(|green| (1.0 + 2.0 * green).max(0.0).sqrt() - 1.0))
    }
}

/// The unit warp and weft of the triangle of two `sides`; see [`Membrane::at_rest`].
pub(crate) fn material_axes(sides: [Vec3; 2], warp: Vec3) -> [Vec3; 2] {
    let normal = sides[0].cross(&sides[1]).normalize();
    let weft = normal.cross(&warp).try_normalize(1e-9 * warp.norm());
    let weft = weft.unwrap_or_else(|| normal.cross(&sides[0]).normalize());
    [weft.cross(&normal), weft]
}

impl Elastic<3, 4> for Membrane {
    const NAME: &'static str = "membrane";
    const HAS_CAP: bool = true;

    #[inline]
    fn points(&self) -> [Point; 3] {
        self.corners
    }

    #[inline]
    fn strain(&self) -> impl Strain<3, 4> {
        self.rest
    }

    #[inline]
    fn law(&self) -> impl Law<4> {
        self.stretch_law()
    }

    #[inline]
    fn viscosity(&self) -> Option<Matrix4<f64>> {
        let whole =
            || StretchLaw::new(&self.material, self.area, None).elasticity(&Vector4::zeros());
        (self.damping > 0.0).then(|| (self.damping * whole()).fixed_resize(0.0))
    }

    /// A wrinkled direction has no more viscosity than it has stiffness, or damping would lock it again.
    fn viscosity_at(&self, strain: &Vector4<f64>) -> Option<Matrix4<f64>> {
        self.wrinkling
            .map(|_| (self.damping * self.stretch_law().elasticity(strain)).fixed_resize(0.0))
    }

    fn without_wrinkles(&self, strain: &Vector4<f64>) -> Vector4<f64> {
        let parts = self.wrinkling.and_then(|it| it.split(&self.material));
        parts.map_or(*strain, |parts| parts.capped.elastic_strain(strain.xyz()).push(strain.w))
    }

    fn fusion(membranes: &[Self]) -> Option<Box<dyn Fusion + '_>> {
        super::fused::fusion(membranes)
    }

    fn has_barrier(&self) -> bool {
        self.material.limit.is_some()
    }

    fn validate(&self, _: &Nodes) -> Result<(), BadValue> {
        BadValue::non_negative("damping (s)", self.damping)?;
        if let Some(Wrinkling { onset, cap, residual, folding }) = self.wrinkling {
            BadValue::non_negative("the cap on compression (N/m)", cap)?;
            BadValue::require(
                (0.0..=cap).contains(&onset),
                "the onset of wrinkles (N/m)",
                onset,
                "from 0 to the cap",
            )?;
            BadValue::non_negative("the residual modulus (N/m)", residual - cap)?;
            BadValue::non_negative("the modulus of folding (N/m)", folding)?;
        }
        self.material.validate()
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
