//! The live controls, and how they reach the terms of a scene.

use tautcloth::nalgebra::Rotation3;
use tautcloth::{
    Drag, Element, Elements, Gravity, Handle, Hinge, Integrator, Membrane, NonlinearSpring, Plates,
    Response, Result, Scene, Simulation, Spring, Term, Vec3,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Knobs {
    /// That of the stiffest spring or membrane in N/m, if there is one. The others that resist stretch keep in step.
    pub stiffness: Option<f64>,
    /// The name of each family, and whether it is on.
    pub families: Vec<(String, bool)>,
    /// Drag on top of the scene's own, in 1/s.
    pub damping: f64,
    /// How far gravity is turned from the scene's own, and toward which heading, in degrees.
    pub tilt: f64,
    pub heading: f64,
    pub dt: f64,
    pub integrator: Integrator,
    /// The fraction that creases are folded by, in place of their keys.
    pub fold: Option<f64>,
    pub checks_derivatives: bool,
}

/// Sets the elements of a term to a multiple of the stiffness that they came with.
type Scale = Box<dyn Fn(&mut Simulation, f64) -> Result<()> + Send>;

struct Family {
    name: String,
    /// Its largest, if it resists stretch.
    stiffness: Option<f64>,
    scale: Scale,
}

pub struct Wiring {
    families: Vec<Family>,
    gravity: Vec<(Handle<Gravity>, Vec3)>,
    drag: Handle<Drag>,
    /// The knobs as the scene has them.
    pub start: Knobs,
}

impl Wiring {
    pub fn new(scene: &mut Scene) -> Result<Self> {
        let (dt, sim) = (scene.dt(), scene.simulation_mut());
        // The shear and bend springs of cloth keep their softness.
        let soft = sim.shear_and_bend_springs();
        let mut families = families_of(sim, &soft, |it: &Spring| Some(it.stiffness), scale_spring);
        families.extend(families_of(
            sim,
            &[],
            |it: &NonlinearSpring| Some(tangent(it)),
            scale_nonlinear,
        ));
        families.extend(families_of(
            sim,
            &[],
            |it: &Membrane| Some(it.material.warp),
            scale_membrane,
        ));
        families.extend(families_of(sim, &[], |_: &Hinge| None, scale_hinge));
        families.extend(plate_families(sim));
        let start = Knobs {
            stiffness: families
                .iter()
                .filter_map(|family| family.stiffness)
                .reduce(f64::max)
                .filter(|&it| it > 0.0),
            families: families.iter().map(|family| (family.name.clone(), true)).collect(),
            damping: 0.0,
            tilt: 0.0,
            heading: 0.0,
            dt,
            integrator: sim.settings().integrator,
            fold: None,
            checks_derivatives: false,
        };
        let gravity = sim
            .terms::<Gravity>()
            .map(|(handle, gravity)| (handle, gravity.acceleration))
            .collect();
        Ok(Self { families, gravity, drag: sim.add(Drag::new(0.0))?, start })
    }

    pub fn apply(&self, knobs: &Knobs, scene: &mut Scene) -> Result<()> {
        scene.set_dt(knobs.dt)?;
        knobs.fold.map_or(Ok(()), |fraction| scene.set_fold(fraction))?;
        let sim = scene.simulation_mut();
        let factor =
            knobs.stiffness.zip(self.start.stiffness).map_or(1.0, |(wanted, own)| wanted / own);
        for (family, &(_, is_on)) in self.families.iter().zip(&knobs.families) {
            (family.scale)(sim, f64::from(is_on) * family.stiffness.map_or(1.0, |_| factor))?;
        }
        let axis = match sim.nodes().dimension() {
            2 => Vec3::z(),
            _ => Rotation3::new(knobs.heading.to_radians() * Vec3::z()) * -Vec3::y(),
        };
        for &(handle, own) in &self.gravity {
            sim.term_mut(handle)?.acceleration =
                Rotation3::new(knobs.tilt.to_radians() * axis) * own;
        }
        sim.term_mut(self.drag)?.rate = knobs.damping;
        sim.settings_mut().integrator = knobs.integrator;
        Ok(())
    }
}

fn families_of<E: Element<Kind> + Clone, Kind: 'static>(
    sim: &Simulation,
    soft: &[Handle<Elements<E, Kind>>],
    stiffness: fn(&E) -> Option<f64>,
    scale: fn(&mut E, &E, f64),
) -> Vec<Family> {
    let family = |(handle, term): (Handle<Elements<E, Kind>>, &Elements<E, Kind>)| {
        let (name, own) = (term.name().to_string(), Vec::from_iter(term.iter().cloned()));
        let stiffness =
            own.iter().filter_map(stiffness).reduce(f64::max).filter(|_| !soft.contains(&handle));
        let scale: Scale = Box::new(move |sim, factor| {
            sim.term_mut(handle).map(|term| {
                term.iter_mut().zip(&own).for_each(|(element, own)| scale(element, own, factor))
            })
        });
        Family { name, stiffness, scale }
    };
    sim.terms::<Elements<E, Kind>>().filter(|(_, term)| !term.is_empty()).map(family).collect()
}

fn plate_families(sim: &Simulation) -> impl Iterator<Item = Family> {
    sim.terms::<Plates>().filter(|(_, term)| term.element_count(sim.nodes()) > 0).map(
        |(handle, term)| {
            let own = term.clone();
            let scale: Scale = Box::new(move |sim, factor| {
                sim.term_mut(handle).map(|term| term.scale_from(&own, factor))
            });
            Family { name: term.name().into(), stiffness: None, scale }
        },
    )
}

fn scale_spring(spring: &mut Spring, own: &Spring, factor: f64) {
    (spring.stiffness, spring.damping) =
        (factor * own.stiffness, if factor > 0.0 { own.damping } else { 0.0 });
}

fn scale_hinge(hinge: &mut Hinge, own: &Hinge, factor: f64) {
    (hinge.stiffness, hinge.damping) = (factor * own.stiffness, factor * own.damping);
}

fn scale_membrane(membrane: &mut Membrane, own: &Membrane, factor: f64) {
    let (now, own) = (&mut membrane.material, own.material);
    [now.warp, now.weft, now.coupling, now.shear] =
        [own.warp, own.weft, own.coupling, own.shear].map(|it| factor * it);
}

fn scale_nonlinear(spring: &mut NonlinearSpring, own: &NonlinearSpring, factor: f64) {
    spring.response = match own.response {
        Response::Cubic { linear, cubic } => {
            Response::Cubic { linear: factor * linear, cubic: factor * cubic }
        }
        Response::Rubber { c1, c2, area } => {
            Response::Rubber { c1: factor * c1, c2: factor * c2, area }
        }
        Response::TensionOnly { stiffness } => {
            Response::TensionOnly { stiffness: factor * stiffness }
        }
        other => other,
    };
}

/// Its stiffness at the first pull, in N/m.
fn tangent(spring: &NonlinearSpring) -> f64 {
    match spring.response {
        Response::Cubic { linear: stiffness, .. } | Response::TensionOnly { stiffness } => {
            stiffness
        }
        Response::Rubber { c1, c2, area } => 6.0 * area * (c1 + c2) / spring.rest_length,
        _ => 0.0,
    }
}
