//! PLY files, as text or in either byte order. Elements and properties that are no part of the shape are skipped.
//!
//! The crate `ply-rs-bw` will not do: it refuses `nan`, 64-bit integers and names with spaces, which exporters write. It also rounds
//! text to single precision, which would change the checksum of a mesh in stored checkpoints.

mod header;

use std::io::BufRead;
use std::path::Path;

use super::text::{Lines, number, quote};
use crate::mesh::check_corner_count;
use crate::{Error, Mesh, Vec3};
use header::{Element, Encoding, Header, Scalar};

/// The most numbers in a list.
const MAX_LIST: f64 = 65_536.0;

/// The numbers of each property of one element.
type Row = Vec<Vec<f64>>;

pub(super) fn read(input: impl BufRead, path: &Path) -> Result<Mesh, Error> {
    let mut lines = Lines::new(input, path);
    let Header { encoding, elements } = Header::read(&mut lines)?;
    let encoding =
        encoding.ok_or_else(|| lines.error("the header has no format line; add one".into()))?;
    let vertices =
        elements.iter().find(|it| it.name == "vertex" && it.count > 0 && !it.properties.is_empty());
    let vertices =
        vertices.ok_or_else(|| lines.error("the header declares no vertices".into()))?.count;

    let (mut mesh, mut textured) = (Mesh::default(), Vec::new());
    for element in elements.iter().filter(|element| !element.properties.is_empty()) {
        let (role, mut row) = (
            Role::of(element).map_err(|it| lines.error(it))?,
            vec![Vec::new(); element.properties.len()],
        );
        for index in 0..element.count {
            let line = if encoding == Encoding::Text { lines.next_filled()? } else { None };
            let filled = match encoding {
                Encoding::Text => fill_from_text(element, line, &mut row),
                _ => fill(element, &mut row, |scalar| binary(&mut lines.input, scalar, encoding)),
            };
            filled
                .and_then(|()| role.add((element, &row), vertices, &mut mesh, &mut textured))
                .map_err(|problem| {
                    let problem =
                        format!("{} {index} of {}: {problem}", quote(&element.name), element.count);
                    if encoding == Encoding::Text {
                        lines.error(problem)
                    } else {
                        Error::invalid(path.display(), problem)
                    }
                })?;
        }
    }
    if mesh.uvs.is_empty() && textured.len() == vertices {
        (mesh.uvs, mesh.corner_uvs) = (textured, mesh.corners.iter().copied().map(Some).collect());
    }
    mesh.drop_broken_uvs();
    mesh.complete_colours();
    if elements.iter().any(|element| element.name == "edge" && element.find(&["v0"]).is_some()) {
        drop_sides(&mut mesh);
    }
    Ok(mesh)
}

/// CGAL lists every edge of a surface, to hold its properties. Only those that no face has are threads.
fn drop_sides(mesh: &mut Mesh) {
    let (sides, count) = (mesh.edges(), mesh.threads.len());
    mesh.threads.retain(|&[a, b]| {
        sides.binary_search_by_key(&[a.min(b), a.max(b)], |side| side.ends).is_err()
    });
    mesh.skipped.edges += count - mesh.threads.len();
}

/// What an element is to the mesh, with the places of the properties that matter.
enum Role {
    Vertex {
        xy: [usize; 2],
        z: Option<usize>,
        uv: Option<(usize, usize)>,
        colour: [Option<usize>; 4],
    },
    Face {
        corners: usize,
        uvs: Option<usize>,
    },
    Edge(Option<(usize, usize)>),
    Other,
}

impl Role {
    fn of(element: &Element) -> Result<Self, String> {
        let needed = |names: &[&str]| {
            element.find(names).ok_or_else(|| {
                format!("the element {} has no property {}; add it", element.name, names[0])
            })
        };
        Ok(match &*element.name {
            "vertex" => Self::Vertex {
                xy: [needed(&["x"])?, needed(&["y"])?],
                // meshio writes a flat mesh with x and y alone.
                z: (element.properties.len() > 2).then(|| needed(&["z"])).transpose()?,
                uv: element.find(&["s", "u", "texture_u"]).zip(element.find(&[
                    "t",
                    "v",
                    "texture_v",
                ])),
                colour: ["red", "green", "blue", "alpha"].map(|name| element.find(&[name])),
            },
            "face" => Self::Face {
                corners: needed(&["vertex_indices", "vertex_index"])?,
                uvs: element.find(&["texcoord"]),
            },
            "edge" => Self::Edge(
                [["vertex1", "vertex2"], ["v0", "v1"], ["v1", "v2"]]
                    .into_iter()
                    .find_map(|[a, b]| element.find(&[a]).zip(element.find(&[b]))),
            ),
            "tristrips" => return Err("triangle strips are not read; export plain faces".into()),
            _ => Self::Other,
        })
    }

    /// Adds a `row` to a mesh that is to have `count` vertices. Their own texture coordinates go to `textured`.
    fn add(
        &self,
        (element, row): (&Element, &Row),
        count: usize,
        mesh: &mut Mesh,
        textured: &mut Vec<[f64; 2]>,
    ) -> Result<(), String> {
        let finite = |it: f64| {
            it.is_finite().then_some(it).ok_or_else(|| format!("{it} is not finite; correct it"))
        };
        let any = |at: usize| row[at].first().copied().unwrap_or(f64::NAN);
        let single = |at: usize| finite(any(at));
        let vertex = |it: f64| {
            let exists = it.fract() == 0.0 && (0.0..count as f64).contains(&it);
            exists
                .then_some(it as usize)
                .ok_or_else(|| format!("vertex {it} does not exist; the {count} count from 0"))
        };
        match *self {
            Self::Vertex { xy: [x, y], z, uv, colour } => {
                mesh.positions.push(Vec3::new(single(x)?, single(y)?, z.map_or(Ok(0.0), single)?));
                if colour[0].is_some() {
                    mesh.colours
                        .push(colour.map(|at| at.map_or(1.0, |at| element.share(at, any(at)))));
                }
                textured.extend(uv.map(|(u, v)| [any(u), any(v)]));
            }
            Self::Face { corners, .. } if row[corners].len() < 3 => mesh.skipped.faces += 1,
            Self::Face { corners, uvs } => {
                check_corner_count(row[corners].len())?;
                let corners =
                    row[corners].iter().map(|&it| vertex(it)).collect::<Result<Vec<_>, _>>()?;
                let uvs = uvs.map(|at| &row[at]).filter(|uvs| uvs.len() == 2 * corners.len());
                let first = uvs.map(|_| mesh.uvs.len());
                mesh.uvs.extend(uvs.iter().flat_map(|uvs| uvs.as_chunks::<2>().0));
                mesh.push_face(
                    corners.iter().enumerate().map(|(at, &it)| (it, first.map(|first| first + at))),
                );
            }
            Self::Edge(Some((a, b))) => {
                mesh.threads.push([vertex(single(a)?)?, vertex(single(b)?)?])
            }
            Self::Edge(None) => mesh.skipped.edges += 1,
            Self::Other => {}
        }
        Ok(())
    }
}

fn fill(
    element: &Element,
    row: &mut Row,
    mut next: impl FnMut(Scalar) -> Result<f64, String>,
) -> Result<(), String> {
    for (property, numbers) in element.properties.iter().zip(row) {
        let length = property.length.map_or(Ok(1.0), &mut next)?;
        if length.fract() != 0.0 || !(0.0..=MAX_LIST).contains(&length) {
            return Err(format!("a list has {length} numbers, but must have from 0 to {MAX_LIST}"));
        }
        numbers.clear();
        (0..length as usize).try_for_each(|_| next(property.scalar).map(|it| numbers.push(it)))?;
    }
    Ok(())
}

fn fill_from_text(element: &Element, line: Option<String>, row: &mut Row) -> Result<(), String> {
    let line = line.ok_or(CUT_SHORT)?;
    let mut words = line.split_whitespace();
    fill(element, row, |_| {
        number(words.next().ok_or("the line has fewer numbers than the header says")?)
    })?;
    words.next().map_or(Ok(()), |_| Err("the line has more numbers than the header says".into()))
}

const CUT_SHORT: &str = "the file ends here; is it cut short?";

fn binary(input: &mut impl BufRead, scalar: Scalar, encoding: Encoding) -> Result<f64, String> {
    let (Scalar::Signed(size) | Scalar::Unsigned(size) | Scalar::Float(size)) = scalar;
    let mut bytes = [0; 8];
    input.read_exact(&mut bytes[..size]).map_err(|_| CUT_SHORT)?;
    if encoding == Encoding::Big {
        bytes[..size].reverse();
    }
    let (bits, spare) = (u64::from_le_bytes(bytes), 64 - 8 * size);
    Ok(match scalar {
        Scalar::Signed(_) => ((bits << spare).cast_signed() >> spare) as f64,
        Scalar::Unsigned(_) => bits as f64,
        Scalar::Float(4) => f32::from_bits(bits as u32).into(),
        Scalar::Float(_) => f64::from_bits(bits),
    })
}
