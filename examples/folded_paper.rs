//! A card is folded nearly flat and opened again five times, and ends where it began.

use tautcloth::{Cloth, Fabric, Film, Keys, Simulation, View};

const SIDE: usize = 9;
const FOLDS: usize = 5;
const FRAMES_A_FOLD: usize = 40;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut sim, mut film) = (Simulation::new(), Film::new());
    let card = Cloth::grid([SIDE, SIDE], [0.2, 0.2]).fabric(Fabric::PAPER).bend_damping(0.05);
    let held = (0..SIDE * SIDE).filter(|node| node % SIDE < 2);
    let card =
        sim.add_cloth(card.fixed(held).crease((0..SIDE).map(|row| row * SIDE + SIDE / 2), 0.2))?;
    let (fold, start) = (card.creases()[0], card.positions(&sim)?.to_vec());

    let angles = [0.0, 175.0_f64.to_radians()];
    let keys =
        Keys::new((0..=2 * FOLDS).map(|second| (second as f64, angles[second % 2])))?.eased();
    sim.term_mut(fold)?.iter_mut().for_each(|crease| crease.key_rest_angle(keys.clone()));

    for frame in 1..=FOLDS * FRAMES_A_FOLD {
        sim.advance(2.0 / FRAMES_A_FOLD as f64)?;
        film.record(&sim)?;
        if frame % FRAMES_A_FOLD == FRAMES_A_FOLD / 2 {
            println!("folded to {:.1}°", sim.term(fold)?.get(0)?.angle(sim.nodes())?.to_degrees());
        }
    }
    (0..FRAMES_A_FOLD).try_for_each(|_| sim.advance(2.0 / FRAMES_A_FOLD as f64).map(drop))?;
    let drift = card.positions(&sim)?.iter().zip(&start).map(|(now, then)| (now - then).norm());
    println!("At rest again, it is within {:.0e} m of where it began", drift.fold(0.0, f64::max));

    std::fs::create_dir_all("out")?;
    film.save_gif("out/folded_paper.gif", View::new().size(400, 300).angles(0.35, 0.45))?;
    println!("Wrote out/folded_paper.gif");
    Ok(())
}
