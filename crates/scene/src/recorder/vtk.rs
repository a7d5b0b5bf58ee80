//! VTK's XML files: an unstructured grid for each object and frame, and a collection that gives their times.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use tautcloth_simulation::{Mesh, Result, Vec3};

use super::names::PVD;
use super::{Folder, Shot};

const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

/// VTK's types of cell.
const VERTEX: u8 = 1;
const LINE: u8 = 3;
const TRIANGLE: u8 = 5;
const POLYGON: u8 = 7;
const QUAD: u8 = 9;

pub(super) fn write_frame(folder: &mut Folder, shot: &Shot) -> Result<()> {
    let (frame, mut entries) = (shot.scene.frame(), String::new());
    let moving = shot.scene.nodes_in_motion()?;
    if frame == 0 {
        entries =
            format!("{DECLARATION}<VTKFile type=\"Collection\" version=\"0.1\">\n<Collection>\n");
    }
    for (part, (stem, object)) in shot.objects().enumerate() {
        let mut fields = Vec::new();
        if let Some([strains, tensions]) = object.strains_and_tensions(shot.sim())? {
            fields.extend([("strain", 1, doubles(&strains)), ("stress", 1, doubles(&tensions))]);
        }
        fields.extend(
            object
                .velocities(shot.sim(), &moving)?
                .map(|velocities| ("velocity", 3, coordinates(&velocities))),
        );
        let (name, positions) = (format!("{stem}_{frame:04}.vtu"), object.positions(shot.sim())?);
        folder.write(&name, |out| write_grid(out, &object.start, &positions, &fields))?;
        entries += &format!(
            "<DataSet timestep=\"{:?}\" part=\"{part}\" name=\"{stem}\" file=\"{name}\"/>\n",
            shot.time(frame)
        );
    }
    folder.append(PVD, &[], entries.as_bytes(), "</Collection>\n</VTKFile>\n")
}

/// Each of the `fields` has a name, a number of components, and the bytes of its values.
fn write_grid(
    out: &mut impl Write,
    mesh: &Mesh,
    positions: &[Vec3],
    fields: &[(&str, usize, Vec<u8>)],
) -> io::Result<()> {
    let (mut corners, mut ends, mut types) = (Vec::new(), Vec::new(), Vec::new());
    let lone = mesh.lone_vertices();
    for cell in
        mesh.faces().chain(mesh.threads().iter().map(|ends| &ends[..])).chain(lone.chunks(1))
    {
        corners.extend(cell.iter().flat_map(|&vertex| (vertex as u32).to_le_bytes()));
        ends.extend((corners.len() as u64 / 4).to_le_bytes());
        types.push([VERTEX, LINE, TRIANGLE, QUAD].get(cell.len() - 1).copied().unwrap_or(POLYGON));
    }
    writeln!(
        out,
        "{DECLARATION}<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">"
    )?;
    writeln!(
        out,
        "<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<PointData>",
        positions.len(),
        types.len()
    )?;
    fields.iter().try_for_each(|(name, components, bytes)| {
        write_array(out, "Float64", name, *components, bytes)
    })?;
    writeln!(out, "</PointData>\n<Points>")?;
    write_array(out, "Float64", "Points", 3, &coordinates(positions))?;
    writeln!(out, "</Points>\n<Cells>")?;
    write_array(out, "Int32", "connectivity", 1, &corners)?;
    write_array(out, "Int64", "offsets", 1, &ends)?;
    write_array(out, "UInt8", "types", 1, &types)?;
    writeln!(out, "</Cells>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>")
}

/// The `bytes` follow their count, and both are in base 64.
fn write_array(
    out: &mut impl Write,
    kind: &str,
    name: &str,
    components: usize,
    bytes: &[u8],
) -> io::Result<()> {
    let text = BASE64_STANDARD.encode([&(bytes.len() as u64).to_le_bytes(), bytes].concat());
    writeln!(
        out,
        "<DataArray type=\"{kind}\" Name=\"{name}\" NumberOfComponents=\"{components}\" format=\"binary\">{text}</DataArray>"
    )
}

fn doubles<'a>(numbers: impl IntoIterator<Item = &'a f64>) -> Vec<u8> {
    numbers.into_iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn coordinates(vectors: &[Vec3]) -> Vec<u8> {
    doubles(vectors.iter().flatten())
}
