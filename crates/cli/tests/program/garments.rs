//! From a sewing pattern to a shot.

use std::fs;

use crate::Place;

#[test]
fn a_pattern_is_dressed_on_a_figure_and_saved_as_a_start() {
    let place =
        Place::with(&[("dress.json", include_str!("../../../../examples/dance/dress.json"))]);
    fs::write(place.path("figure.glb"), include_bytes!("../../../../examples/dance/figure.glb"))
        .unwrap();
    place.fails("new shot.toml --from dress.json", 2, &["--on"]);
    place.call("new shot.toml --from dress.json --on figure.glb", 0);
    let coarse = "shot.toml --set cloth.dress.edge_length=0.06";
    place.call(&format!("dress {coarse}"), 0);

    let saved = fs::read_to_string(place.path("dressed/dress.obj")).unwrap();
    let heights = saved
        .lines()
        .filter(|it| it.starts_with("v "))
        .map(|it| it.rsplit(' ').next().unwrap().parse().unwrap());
    // The figure's shoulders are at 1.41 m beside the arms, and its neck begins at 1.45 m.
    assert!((1.41..1.46).contains(&heights.fold(0.0, f64::max)));
    let start = "--set cloth.start=dressed/dress.obj --frames 2 --format obj";
    assert_eq!(place.call(&format!("run {coarse} {start}"), 0)["frames"], 2);
    place.fails(&format!("run shot.toml {start} --out other"), 2, &["vertices", "edge_length"]);
    place.fails("run shot.toml --set contact.friction", 2, &["PATH=VALUE"]);
}
