//! The choices that a user makes about a picture.

use crate::{Error, Vec3};

/// What the colour of cloth and springs shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Colouring {
    /// One colour for the front of the cloth and another for its back.
    #[default]
    Sides,
    /// The size of the strain, on a scale that fits 99% of the values, in up to 64 frames spread over the film.
    Strain,
    /// The size of the strain, on a scale from zero to this: 0.01 is 1%.
    StrainUpTo(f64),
}

/// How a scene is seen. The camera is orthographic, and frames everything unless it is told what to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct View {
    pub(crate) size: [usize; 2],
    pub(crate) azimuth: f64,
    pub(crate) elevation: f64,
    pub(crate) colouring: Colouring,
    pub(crate) framing: Option<(Vec3, f64)>,
}

impl Default for View {
    fn default() -> Self {
        Self {
            size: [640, 480],
            azimuth: 0.9,
            elevation: 0.35,
            colouring: Colouring::default(),
            framing: None,
        }
    }
}

impl View {
    /// 640 by 480 pixels, from the side and a little above.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the width and height in pixels, each from 16 to 8192.
    pub fn size(self, width: usize, height: usize) -> Self {
        Self { size: [width, height], ..self }
    }

    /// Sets where the camera stands, in rad. At zero it looks along +y with z up; `azimuth` takes
    /// it anticlockwise about z, and `elevation` raises it. A planar scene ignores both.
    pub fn angles(self, azimuth: f64, elevation: f64) -> Self {
        Self { azimuth, elevation, ..self }
    }

    /// Fixes the camera: it has `centre` in the middle and `span` across the shorter side, and stands `span` from there, all in m.
    pub fn framing(self, centre: [f64; 3], span: f64) -> Self {
        Self { framing: Some((centre.into(), span)), ..self }
    }

    /// Sets what colour shows.
    pub fn colouring(self, colouring: Colouring) -> Self {
        Self { colouring, ..self }
    }

    /// About how much memory painting takes: the pictures that choose a palette, and one with its shadow.
    #[doc(hidden)]
    pub fn bytes_to_paint(&self) -> u64 {
        (30 * self.size[0] * self.size[1]) as u64
    }

    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), Error> {
        let require = |holds: bool, parameter, value, allowed| {
            holds.then_some(()).ok_or(Error::InvalidView { parameter, value, allowed })
        };
        for (side, pixels) in ["width", "height"].into_iter().zip(self.size) {
            require((16..=8192).contains(&pixels), side, pixels as f64, "from 16 to 8192 pixels")?;
        }
        require(self.azimuth.is_finite(), "azimuth", self.azimuth, "finite")?;
        require(self.elevation.is_finite(), "elevation", self.elevation, "finite")?;
        if let Some((centre, span)) = self.framing {
            centre
                .iter()
                .try_for_each(|&it| require(it.abs() <= 1e9, "the centre", it, "within 1e9 m"))?;
            require((1e-6..=1e9).contains(&span), "the span", span, "from 1e-6 to 1e9 m")?;
        }
        match self.colouring {
            Colouring::StrainUpTo(top) => require(
                top.is_finite() && top > 0.0,
                "the top strain",
                top,
                "finite and above zero",
            ),
            _ => Ok(()),
        }
    }
}
