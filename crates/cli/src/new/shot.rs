//! The scene that dresses a body.

use std::path::{Path, PathBuf};

use tautcloth::{Animation, Mesh, SewingPattern, Vec3};

use super::{name_of, path_from, quoted};
use crate::failure::Result;
use crate::scene::has_extension;

/// The frames a second of a shot whose animation states no rate, and the frames of one that has no animation.
const FRAME_RATE: f64 = 24.0;
const STILL_FRAMES: f64 = 6.0;

#[derive(clap::Args)]
pub struct Character {
    /// Dress this body in it: a mesh, or a glTF file, whose animation plays
    #[arg(long, value_name = "BODY", requires = "from")]
    pub on: Option<PathBuf>,
    /// The body's animation: PC2, MDD, or meshes such as 'frames/*.obj' [default: a PC2 or MDD file of the body's name]
    #[arg(long, value_name = "FILE", requires = "on")]
    cache: Option<PathBuf>,
    /// The frames a second of the shot, and of the cache [default: 24]
    #[arg(long, value_name = "N", requires = "on")]
    fps: Option<f64>,
}

/// The unit of a mesh with its length in m, and whether y is up in it.
#[derive(Clone, Copy)]
struct Axes((&'static str, f64), bool);

impl Axes {
    fn of(mesh: &Mesh, is_y_up: bool) -> Self {
        Self(mesh.likely_unit().unwrap_or(("m", 1.0)), is_y_up)
    }

    /// The middle of a `mesh` in the world.
    fn middle(self, mesh: &Mesh) -> Vec3 {
        let (Self((_, metres), is_y_up), [low, high]) = (self, mesh.bounds());
        let at = metres * low.lerp(&high, 0.5);
        if is_y_up { Vec3::new(at.x, -at.z, at.y) } else { at }
    }

    fn lines(self) -> String {
        let (unit, up) = (self.0.0, if self.1 { "y" } else { "z" });
        format!(
            "unit = \"{unit}\"               # of the file: m, cm, mm, in or ft\nup = \"{up}\"                 # the axis that is up in the file\n"
        )
    }
}

impl Character {
    /// A scene in a `folder` that puts some `garments` on a `body`.
    pub fn shot(&self, garments: &[PathBuf], body: &Path, folder: &Path) -> Result<String> {
        let (mesh, is_gltf) =
            (Mesh::load(body)?, ["glb", "gltf"].iter().any(|it| has_extension(body, it)));
        // A body that stands is taller than it is deep.
        let [low, high] = mesh.bounds();
        let axes = Axes::of(&mesh, is_gltf || (high - low).y >= (high - low).z);

        let beside =
            ["pc2", "mdd"].map(|it| body.with_extension(it)).into_iter().find(|it| it.is_file());
        let (cache, fps) =
            (self.cache.clone().or(beside.filter(|_| !is_gltf)), self.fps.unwrap_or(FRAME_RATE));
        if !(1e-3..=1e6).contains(&fps) {
            return Err(crate::Failure::Input(format!(
                "--fps is {fps}, but must be from 0.001 to 1000000"
            )));
        }
        let (mut lines, mut animation) = (axes.lines(), None);
        if let Some(cache) = &cache {
            let own = Animation::load(cache)?;
            own.require_fit(&mesh)?;
            lines += &format!("cache = {}\n", path_from(folder, cache)?);
            let is_timed = own.has_own_times() && self.fps.is_none();
            lines += &if is_timed {
                String::new()
            } else {
                format!("fps = {fps}                 # of the cache\n")
            };
            animation = Some(if is_timed { own } else { own.frame_rate(fps)? });
        } else if Animation::is_in_gltf(body) {
            animation = Some(Animation::load(body)?);
        } else {
            lines += "# cache = \"walk.pc2\"     # its animation: PC2, MDD or \"frames/*.obj\", with fps = 25\n";
        }

        let (mut names, mut cloths) = (vec![quoted("body")], String::new());
        for (layer, garment) in garments.iter().enumerate() {
            let name = Some(name_of(garment))
                .filter(|name| names.iter().all(|it| !it.eq_ignore_ascii_case(name)));
            names.push(name.unwrap_or_else(|| quoted(&format!("layer {layer}"))));
            let shape = shape(garment, (&mesh, axes), folder)?;
            cloths += &format!(
                include_str!("garment.toml"),
                name = names[layer + 1],
                shape = shape,
                layer = layer
            );
        }
        Ok(format!(
            include_str!("shot.toml"),
            dt = fps.recip(),
            frames = animation.map_or(STILL_FRAMES, |it| (it.duration() * fps).round()),
            cloths = cloths,
            first = names[1],
            path = path_from(folder, body)?,
            lines = lines,
        ))
    }
}

/// The lines that give a `garment` its shape on a `body` with some `axes`.
fn shape(garment: &Path, (body, axes): (&Mesh, Axes), folder: &Path) -> Result<String> {
    if has_extension(garment, "json") {
        let pattern = SewingPattern::load(garment)?;
        let (path, length) = (path_from(folder, garment)?, pattern.edge_length());
        pattern.panels(length)?;
        return Ok(format!(
            "pattern = {path}\nedge_length = {length}       # of its triangles; half of it takes about eight times as long\n"
        ));
    }
    let mesh = Mesh::load(garment)?;
    let [same, other] = [axes.1, !axes.1].map(|is_y_up| Axes::of(&mesh, is_y_up));
    let distance = |own: Axes| (own.middle(&mesh) - axes.middle(body)).xy().norm();
    let own = if 2.0 * distance(other) < distance(same) { other } else { same };
    let more = match (mesh.threads().is_empty(), mesh.corner_uvs().all(|uv| uv.is_some())) {
        (false, _) => "sew = {}                 # its loose edges are seams\n",
        (true, true) => {
            "# rest = \"uv\"            # rest as its flat pattern, if its texture coordinates are that; see uv_scale\n"
        }
        (true, false) => "",
    };
    Ok(format!("mesh = {}\n{}{more}", path_from(folder, garment)?, own.lines()))
}
