//! Hangs stiff cloth from two of its nodes, lets it swing for a second, and films it.
//!
//! ```text
//! cargo run --release --example hanging_cloth              # a square sheet
//! cargo run --release --example hanging_cloth -- FILE.obj  # any mesh
//! ```

mod layout;

use std::path::Path;
use std::process::ExitCode;

use tautcloth::{Cloth, Colouring, Film, Gravity, Mesh, Simulation, View};

const STIFFNESS: f64 = 1e6;
const FRAMES: usize = 30;
const DT: f64 = 1.0 / 30.0;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let is_flag = |argument: &std::ffi::OsString| argument.to_string_lossy().starts_with('-');
    if arguments.len() > 1 || arguments.iter().any(is_flag) {
        eprintln!("usage: hanging_cloth [FILE.obj]");
        return ExitCode::from(2);
    }
    match run(arguments.first().map(Path::new)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(file: Option<&Path>) -> Result<(), Box<dyn std::error::Error>> {
    let cloth = match file {
        Some(file) => layout::hang(&Mesh::load_obj(file)?)?,
        // Held in from its corners, so that it falls into folds.
        None => Cloth::grid([40, 40], [1.0, 1.0])
            .shear_stiffness(3.0)
            .bend_stiffness(1.0)
            .fixed([5 * 40 + 9, 5 * 40 + 30]),
    };
    let mut sim = Simulation::new();
    let cloth = sim.add_cloth(cloth.stiffness(STIFFNESS))?;
    sim.add(Gravity::earth())?;
    println!("{} nodes, {STIFFNESS:e} N/m, {FRAMES} frames of 1/30 s", sim.nodes().len());
    cloth.warnings().iter().for_each(|warning| println!("warning: {warning}"));

    let folder =
        Path::new("out").join(file.and_then(Path::file_stem).unwrap_or("hanging_cloth".as_ref()));
    std::fs::create_dir_all(&folder)
        .map_err(|e| format!("cannot make {}: {e}", folder.display()))?;
    let mut film = Film::new();
    let (mut steps, mut factorisations, mut seconds) = (0, 0, 0.0);
    for frame in 0..=FRAMES {
        if frame > 0 {
            let report = sim.advance(DT)?;
            println!("frame {frame:2}/{FRAMES}  {report}");
            steps += report.steps;
            factorisations += report.factorisations;
            seconds += report.timings.total.as_secs_f64();
        }
        film.record(&sim)?;
        cloth.mesh(&sim)?.save_obj(folder.join(format!("cloth_{frame:04}.obj")))?;
    }
    println!(
        "{steps} steps and {factorisations} factorisations in {seconds:.1} s; largest strain at the end {:.1e}",
        cloth.strains(&sim)?.into_iter().fold(0.0, f64::max),
    );

    let animation = folder.join("cloth.gif");
    film.save_gif(&animation, View::new())?;
    film.save_png(folder.join("strain.png"), View::new().colouring(Colouring::Strain))?;
    println!("Wrote {}, with strain.png and the OBJ frames beside it", animation.display());
    Ok(())
}
