//! Strips that sag, bend, roll up and buckle.

use std::ops::Range;

use tautcloth::{
    AngleSpring, AngleSprings, Axis, Cloth, Fabric, Force, Forces, Mesh, Moment, Moments, Plot,
    Result, Rod, Rods, Shell, Simulation, Stretch, Vec3,
};

use crate::case::*;
use crate::common::*;

/// A strip along x from the origin, with its nodes numbered as in a grid.
struct Strip {
    cells: [usize; 2],
    size: [f64; 2],
    cut: Cut,
}

impl Strip {
    fn new(case: &Case, cells: [usize; 2], cut: Cut) -> Self {
        Self { cells, size: [case.given("length"), case.given("width")], cut }
    }

    fn cloth(&self, fabric: Fabric) -> Result<Cloth<Shell>> {
        let mesh: Mesh = cut_grid(self.cells, self.size, self.cut)?;
        Ok(Cloth::from_mesh(mesh).fabric(fabric))
    }

    fn column(&self, column: usize) -> impl Iterator<Item = usize> + use<> {
        let [columns, rows] = self.cells;
        (0..=rows).map(move |row| row * (columns + 1) + column)
    }

    fn tip(&self) -> impl Iterator<Item = usize> + use<> {
        self.column(self.cells[0])
    }

    fn mean(&self, sim: &Simulation, column: usize) -> Vec3 {
        self.column(column).map(|node| position(sim, node)).sum::<Vec3>()
            / (self.cells[1] + 1) as f64
    }

    /// `force` spread evenly along the tip.
    fn end_load(&self, force: Vec3) -> Forces {
        let (tip, share): (Vec<usize>, _) = (self.tip().collect(), 0.5 / self.cells[1] as f64);
        tip.windows(2).flatten().map(|&node| Force::new(node, share * force)).collect()
    }
}

fn solid(case: &Case) -> Result<Fabric> {
    let (stretch, thickness) = (case.given("E") * case.given("h"), case.given("h"));
    Ok(Fabric::new(1.0, Stretch::isotropic(stretch, 0.0)?, stretch * thickness * thickness / 12.0))
}

/// The drop over the reach, the reach and the drop, in the given row of the case.
fn sag(case: &Case, strip: &Strip, row: usize) -> Result<[f64; 3]> {
    let stretch = Stretch::isotropic(case.given("membrane_stiffness"), 0.0)?;
    let cloth =
        strip.cloth(Fabric::new(case.given("area_density"), stretch, case.list("given/D")[row]))?;
    let mut sim = under_gravity(cloth.clamped(strip.column(0)))?;
    settle(&mut sim)?;
    let tip = strip.mean(&sim, strip.cells[0]) / strip.size[0];
    Ok([-tip.z / tip.x, tip.x, -tip.z])
}

/// Compares these `rows` of the case, and returns each one's weight and its drop over its reach.
fn heavy_cantilever(cut: Cut, cells: usize, rows: Range<usize>) -> Result<Vec<[f64; 2]>> {
    let case = Case::named("heavy_cantilever");
    let (strip, weights) = (Strip::new(&case, [cells, cells / 10], cut), case.list("given/gamma"));
    let tips = rows.clone().map(|row| sag(&case, &strip, row)).collect::<Result<Vec<_>>>()?;
    let expected = rows
        .clone()
        .flat_map(|row| ["H_over_W", "W_over_L", "H_over_L"].map(|name| case.expected(name)[row]));
    let what = format!(
        "Γ from {} to {}, {cut:?} mesh of {cells}",
        weights[rows.start],
        weights[rows.end - 1]
    );
    case.relative(&what, tips.as_flattened(), &expected.collect::<Vec<_>>(), case.tolerance("rel"));
    Ok(rows.zip(tips).map(|(row, tip)| [weights[row], tip[0]]).collect())
}

#[test]
fn heavy_cantilever_with_rising_diagonals() -> Result<()> {
    let case = Case::named("heavy_cantilever");
    let exact = case.list("given/gamma").into_iter().zip(case.expected("H_over_W")).map(Into::into);
    let plot = Plot::new("Heavy cantilever", "weight over stiffness, Γ", "drop over reach")
        .log_x()
        .log_y();
    let measured = heavy_cantilever(Cut::Rising, 100, 0..13)?;
    save(plot.curve("exact", exact).marks("measured", measured), "heavy_cantilever")
}

#[test]
#[ignore = "slow"]
fn heavy_cantilever_with_alternating_diagonals() -> Result<()> {
    heavy_cantilever(Cut::Alternating, 100, 0..13).map(drop)
}

#[test]
#[ignore = "slow"]
fn heavy_cantilever_on_an_irregular_mesh() -> Result<()> {
    heavy_cantilever(Cut::Irregular, 100, 0..13).map(drop)
}

/// No edge of this mesh runs across the strip, so it has to narrow where it bends.
#[test]
#[ignore = "slow"]
fn heavy_cantilever_on_a_staggered_mesh() -> Result<()> {
    heavy_cantilever(Cut::Staggered, 100, 0..13).map(drop)
}

#[test]
fn the_limpest_cantilever_folds_beside_its_clamp_on_a_staggered_mesh() -> Result<()> {
    heavy_cantilever(Cut::Staggered, 100, 12..13).map(drop)
}

/// Compares the moves of the tip of a clamped strip, which `load` loads by a fraction.
fn bend_cantilever(
    name: &'static str,
    title: &str,
    load: impl Fn(&Case, &Strip, &mut Simulation, f64) -> Result<()>,
) -> Result<()> {
    let case = Case::named(name);
    let (strip, fractions) =
        (Strip::new(&case, [32, 2], Cut::Rising), case.list("given/load_fractions"));
    let mut tips = Vec::new();
    for &fraction in &fractions {
        let mut sim = Simulation::new();
        sim.add_cloth(strip.cloth(solid(&case)?)?.clamped(strip.column(0)))?;
        load(&case, &strip, &mut sim, fraction)?;
        settle(&mut sim)?;
        tips.push(strip.mean(&sim, 32));
    }
    let mut plot = Plot::new(title, "share of the load", "move of the tip (m)");
    let moves: [Vec<f64>; 2] = [
        tips.iter().map(|tip| strip.size[0] - tip.x).collect(),
        tips.iter().map(|tip| tip.z).collect(),
    ];
    for ((key, way), measured) in [("u", "back"), ("w", "across")].into_iter().zip(moves) {
        case.absolute(
            &format!("move of the tip {way}"),
            &measured,
            &case.expected(key),
            case.tolerance("abs"),
        );
        let against_load = |values: Vec<f64>| fractions.iter().copied().zip(values).map(Into::into);
        plot = plot.curve(&format!("{way}, exact"), against_load(case.expected(key)));
        plot = plot.marks(&format!("{way}, measured"), against_load(measured));
    }
    save(plot, name)
}

#[test]
fn cantilever_end_shear() -> Result<()> {
    bend_cantilever(
        "cantilever_end_shear",
        "Cantilever under an end load",
        |case, strip, sim, fraction| {
            sim.add(strip.end_load(fraction * case.given("max_load") * Vec3::z())).map(drop)
        },
    )
}

#[test]
fn cantilever_roll_up() -> Result<()> {
    bend_cantilever(
        "cantilever_roll_up",
        "Cantilever rolled up by a moment",
        |case, strip, sim, fraction| {
            let (tip, each): (Vec<usize>, _) = (
                strip.tip().collect(),
                fraction * case.given("max_moment") / strip.cells[1] as f64,
            );
            sim.add(Moments::new(
                tip.windows(2).map(|edge| Moment::new([edge[1], edge[0]], edge[0] - 1, each)),
            ))
            .map(drop)
        },
    )
}

/// The least load under which `pressed` leaves its line, found within a twentieth of `near`.
fn buckling_load(near: f64, pressed: impl Fn(f64) -> Result<Simulation>) -> Result<f64> {
    let (mut low, mut high) = (0.95 * near, 1.05 * near);
    for _ in 0..13 {
        let load = 0.5 * (low + high);
        let mut sim = pressed(load)?;
        settle(&mut sim)?;
        let up = sim.nodes().dimension() - 1;
        *if sim.nodes().positions().iter().any(|at| at[up].abs() > 1e-6) {
            &mut high
        } else {
            &mut low
        } = load;
    }
    Ok(0.5 * (low + high))
}

#[test]
fn euler_buckling() -> Result<()> {
    let case = Case::named("euler_buckling");
    let strip = Strip::new(&case, [32, 2], Cut::Rising);
    let pressed = |ends: &str, load: f64| -> Result<Simulation> {
        let (mut sim, cloth) = (Simulation::new(), strip.cloth(solid(&case)?)?);
        sim.add_cloth(match ends {
            "pinned_pinned" => cloth.fixed(strip.column(0)),
            "clamped_free" => cloth.clamped(strip.column(0)),
            _ => cloth.clamped(strip.column(0).chain(strip.tip())),
        })?;
        for node in strip.tip().filter(|_| ends != "clamped_free") {
            sim.nodes_mut().release(node)?;
            [Axis::Y, Axis::Z]
                .into_iter()
                .try_for_each(|axis| sim.nodes_mut().fix_axis(node, axis))?;
        }
        sim.add(strip.end_load(-load * Vec3::x()))?;
        Ok(sim)
    };
    for ends in ["pinned_pinned", "clamped_free", "clamped_clamped"] {
        let load = buckling_load(case.expected(ends)[0], |load| pressed(ends, load))?;
        case.relative(
            &format!("load, {}", ends.replace('_', " and ")),
            &[load],
            &case.expected(ends),
            case.tolerance("load_rel"),
        );
    }
    let mut shapes = (Vec::new(), Vec::new());
    for ratio in case.list("given/load_ratios") {
        let mut sim = pressed("pinned_pinned", ratio * case.expected("pinned_pinned")[0])?;
        settle(&mut sim)?;
        shapes.extend([(strip.mean(&sim, 16).z.abs(), strip.mean(&sim, 32).x)]);
    }
    let expected = [case.expected("mid_deflection"), case.expected("end_distance")].concat();
    case.absolute(
        "bow and span when buckled",
        &[shapes.0, shapes.1].concat(),
        &expected,
        case.tolerance("shape_abs"),
    );
    Ok(())
}

#[test]
fn euler_buckling_of_rigid_links() -> Result<()> {
    let case = Case::named("euler_buckling");
    let (links, expected) = (case.given("links") as usize, case.expected("discrete_pinned_pinned"));
    let length = case.given("length") / links as f64;
    let load = buckling_load(expected[0], |load| {
        let mut sim = Simulation::planar();
        (0..=links)
            .try_for_each(|node| sim.add_node([node as f64 * length, 0.0], 1.0).map(drop))?;
        sim.nodes_mut().fix(0)?;
        sim.nodes_mut().fix_axis(links, Axis::Y)?;
        let joint = |at: usize| {
            AngleSpring::straight(sim.nodes(), [at - 1, at, at + 1], case.given("EI") / length)
        };
        sim.add((1..links).map(joint).collect::<Result<AngleSprings, _>>()?)?;
        sim.add(Rods::new((0..links).map(|link| Rod::new(link, link + 1, length))))?;
        sim.add(Force::on_each([links], [-load, 0.0]))?;
        Ok(sim)
    })?;
    case.relative(
        "load on rods and angle springs",
        &[load],
        &expected,
        case.tolerance("discrete_load_rel"),
    );
    Ok(())
}
