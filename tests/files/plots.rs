//! Plots, and what films show of bodies, liquid and traces.

use tautcloth::{Body, Film, Liquid, Plot, Result, Simulation, View};

use crate::common::*;

#[test]
fn a_plot_keeps_its_labels_as_text_and_its_points_in_order() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plot.svg");
    let plot = Plot::new("<script>&\u{0}", "x", "y")
        .log_y()
        .marks("a", [[0.0, 1.0], [1.0, 10.0], [2.0, 100.0]]);
    plot.save_svg(&path)?;
    let svg = std::fs::read_to_string(path).unwrap();
    assert!(svg.contains("&lt;script&gt;&amp;") && !svg.contains("<script") && !svg.contains('\0'));
    // Equal ratios are equal steps up the page.
    let height = |mark: &str| mark.split('"').next().unwrap().parse::<f64>().unwrap();
    let heights: Vec<f64> = svg.split("cy=\"").skip(1).map(height).collect();
    assert!(heights[0] > heights[1] + 100.0);
    assert_close(heights[0] - heights[1], heights[1] - heights[2], 1.0);
    Ok(())
}

#[test]
fn a_plot_takes_any_finite_range_and_names_a_bad_point() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let save = |plot: Plot| plot.save_svg(folder.path().join("plot.svg"));
    let plot = || Plot::new("", "", "");
    for [low, high] in
        [[0.0, 0.0], [1.0, 1.0], [1e-300, 2e-300], [-1e150, 1e150], [1e9, 1e9 + 1e-7]]
    {
        save(plot().curve("", [[low, low], [high, high]]))?;
    }
    save(plot().log_x().curve("", [[1e-300, 0.0], [1e300, 0.0]]))?;
    assert_refused(save(plot()), &["no points"]);
    assert_refused(
        save(plot().curve("wild", [[0.0, 0.0], [1.0, f64::NAN]])),
        &["point 1 of \"wild\""],
    );
    assert_refused(save(plot().log_x().marks("low", [[0.0, 1.0]])), &["point 0", "more than zero"]);
    Ok(())
}

#[test]
fn a_film_shows_a_body_its_liquid_and_its_trace() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let picture = |wet: bool, traced: bool| -> Result<Vec<u8>> {
        let (mut sim, mut film) = (Simulation::new(), Film::new());
        let body = sim.add_body(Body::cuboid([1.0; 3]).velocity([3.0, 0.0, 0.0]))?;
        if wet {
            sim.add(body.buoyancy(Liquid::new(0.0, 0.0)))?;
        }
        if traced {
            film.trace(body.centre());
        }
        (0..2).try_for_each(|_| sim.step(1.0).and_then(|_| film.record(&sim)))?;
        film.save_png(folder.path().join("body.png"), View::new().size(96, 96))?;
        Ok(std::fs::read(folder.path().join("body.png")).unwrap())
    };
    let plain = picture(false, false)?;
    assert!(plain != picture(true, false)? && plain != picture(false, true)?);
    let mut film = Film::new();
    film.trace(3);
    assert_refused(film.record(&Simulation::new()), &["node 3"]);
    Ok(())
}
