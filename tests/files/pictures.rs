//! Pictures, decoded again and measured.

use std::collections::HashSet;
use std::fs::File;
use std::io::BufReader;

use tautcloth::{Cloth, Colouring, Film, Mesh, Result, Simulation, View};

use crate::common::*;

const SIDE: usize = 200;

struct Picture(Vec<u8>);

impl Picture {
    fn of(sim: &Simulation, view: View) -> Result<Self> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("picture.png");
        let mut film = Film::new();
        film.record(sim)?;
        film.save_png(&path, view.size(SIDE, SIDE))?;
        let file = BufReader::new(File::open(path).unwrap());
        let mut pixels = vec![0; 3 * SIDE * SIDE];
        png::Decoder::new(file).read_info().unwrap().next_frame(&mut pixels).unwrap();
        Ok(Self(pixels))
    }

    fn at(&self, x: usize, y: usize) -> [u8; 3] {
        [0, 1, 2].map(|channel| self.0[3 * (y * SIDE + x) + channel])
    }
}

fn is_red([r, g, b]: [u8; 3]) -> bool {
    r > 120 && r / 3 * 2 > g.max(b)
}

fn is_blue([r, _, b]: [u8; 3]) -> bool {
    b > 100 && b / 3 * 2 > r
}

fn is_yellow([r, g, b]: [u8; 3]) -> bool {
    r > 240 && g > 200 && b < 30
}

#[test]
fn a_planar_triangle_is_upright_antialiased_and_pinned() -> Result<()> {
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.3, 0.0], [0.0, 1.0, 0.0]];
    let mut sim = Simulation::planar();
    sim.add_cloth(Cloth::from_mesh(Mesh::new(corners, [[0, 1, 2]])?).fixed([2]))?;
    let picture = Picture::of(&sim, View::new())?;
    // The unit square fills the picture but for a margin of 14 pixels.
    assert!(is_yellow(picture.at(14, 14)) && !is_yellow(picture.at(14, 185)));
    assert!(is_red(picture.at(150, 130)) && !is_red(picture.at(150, 70)));
    let lower_edge = (30..170).flat_map(|x| (130..190).map(move |y| (x, y)));
    let shades: HashSet<_> = lower_edge.map(|(x, y)| picture.at(x, y)).collect();
    assert!(shades.len() >= 6, "{shades:?}");
    Ok(())
}

#[test]
fn both_sides_are_lit_and_the_nearer_sheet_hides_the_other() -> Result<()> {
    let mut sim = Simulation::new();
    sim.add_cloth(sheet(3, 1.0))?;
    assert!(is_red(Picture::of(&sim, View::new().angles(0.3, 1.4))?.at(100, 100)));
    assert!(is_blue(Picture::of(&sim, View::new().angles(0.3, -1.4))?.at(100, 100)));

    let turned_over =
        Mesh::grid([2, 2], [1.0, 1.0])?.transformed(|at| [at.y, at.x, -0.1].into())?;
    sim.add_cloth(Cloth::from_mesh(turned_over))?;
    for elevation in [1.4, -1.4] {
        assert!(is_red(Picture::of(&sim, View::new().angles(0.3, elevation))?.at(100, 100)));
    }
    Ok(())
}

#[test]
fn strain_brightens_the_stretched_end() -> Result<()> {
    let mut sim = Simulation::planar();
    sim.add_cloth(Cloth::grid([5, 2], [1.0, 1.0]))?;
    sim.nodes_mut().set_position(4, [1.05, 0.0])?;
    sim.nodes_mut().set_position(9, [1.05, 1.0])?;
    for colouring in [Colouring::Strain, Colouring::StrainUpTo(0.3)] {
        let picture = Picture::of(&sim, View::new().colouring(colouring))?;
        assert!(is_blue(picture.at(40, 90)) && picture.at(178, 90)[0] > 2 * picture.at(40, 90)[0]);
        assert!(is_blue(picture.at(73, 191)), "the legend starts at no strain");
    }
    Ok(())
}

#[test]
fn a_gif_has_every_frame_in_real_time() -> Result<()> {
    let (mut sim, mut film) = (net(5, 1e4)?, Film::new());
    for _ in 0..7 {
        film.record(&sim)?;
        sim.step(FRAME)?;
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("film.gif");
    film.save_gif(&path, View::new().size(120, 90))?;
    let decoder = gif::DecodeOptions::new().read_info(File::open(path).unwrap()).unwrap();
    assert_eq!((decoder.width(), decoder.height()), (120, 90));
    let frames: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();
    assert_eq!(frames.iter().map(|frame| &frame.buffer).collect::<HashSet<_>>().len(), 7);
    assert_eq!(frames[..6].iter().map(|frame| frame.delay).sum::<u16>(), 20);

    film.save_png_frames(folder.path().join("still"), View::new().size(32, 32))?;
    assert!(folder.path().join("still_0006.png").exists());
    Ok(())
}

#[test]
fn odd_scenes_draw_and_bad_requests_are_refused() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let (path, view) = (folder.path().join("odd.gif"), View::new().size(16, 16));
    assert_refused(Film::new().save_gif(&path, view), &["no frames"]);
    assert_refused(Film::new().save_png(&path, view), &["no frames"]);

    let (mut sim, mut film) = (Simulation::new(), Film::new());
    for far in [0.0, 1e-300, 1e308, -1e308] {
        film.record(&sim)?;
        film.save_gif(&path, view.colouring(Colouring::Strain))?;
        sim.add_node([far; 3], 1.0)?;
    }
    assert_refused(film.save_gif(&path, view.size(100_000, 20)), &["width", "8192"]);
    assert_refused(film.save_gif(&path, view.angles(f64::NAN, 0.0)), &["azimuth", "NaN"]);
    assert_refused(film.save_png(&path, view.colouring(Colouring::StrainUpTo(0.0))), &["strain"]);
    assert_refused(film.save_png(path.join("x.png"), view), &["cannot write", "x.png"]);
    Ok(())
}
