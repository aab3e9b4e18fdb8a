//! Keeps a ragdoll's bodies from tunnelling through floors and walls.
//!
//! Physics engines push a body out of a surface only while its middle is in front of that, and their continuous collision
//! detection misses a body that spins, is pulled by a joint or already touches. So after each step a ray follows each
//! body's *core*, a point inside its shape. If one has crossed a surface, the ragdoll is put back in front of it as a
//! whole, which keeps its joints together.

use glam::{Affine3A, Vec3};

use crate::{ContactMaterial, RagdollPlan, SpatialVelocity, SurfaceHit};

/// No ray is cast until a core is this far from where the last one ended, in metres.
const MIN_TRAVEL: f32 = 0.003;
/// A body that has moved this much farther than its speed explains was teleported, in metres.
const MAX_DRIFT: f32 = 0.2;
/// The most surfaces that a ragdoll is shifted off in one tick: three make a corner.
const MAX_SHIFTS: usize = 4;
/// When one body is stopped, the others may go on toward that surface at this speed, in m/s.
const MAX_APPROACH: f32 = 4.0;
/// A body is lifted by itself, without the others, if it is no deeper than gravity takes it in this many ticks.
const MAX_FALL_TICKS: f32 = 2.0;

/// How to tell which side of a surface a body belongs on, if it starts partly inside.
pub enum SweepStart {
    /// The side of the character's trunk.
    Attached {
        /// Points from there to the first body, through the character's joints.
        path: Vec<Vec3>,
        /// A body that lies deeper than this is left there.
        max_depth: f32,
    },
    /// The upper side.
    Loose,
}

/// One of a ragdoll's bodies, at a transform that is being tried.
#[derive(Clone, Copy, Debug)]
pub struct SweptBody {
    /// Its index in the ragdoll.
    pub index: usize,
    /// From its own space to the world's.
    pub transform: Affine3A,
    /// A point inside its shape, in its own space.
    pub core: Vec3,
}

/// A ragdoll's bodies and their surroundings, as a physics engine has them.
pub trait SweepScene {
    /// The first surface between two points that should have stopped the body. `from` is where it was `dt` seconds
    /// ago, and a moving surface is judged by where it was then.
    fn cast(&mut self, body: &SweptBody, from: Vec3, to: Vec3, dt: f32) -> Option<SurfaceHit>;

    /// How far a body's shapes reach from its core along a unit vector.
    fn extent(&self, body: &SweptBody, direction: Vec3) -> f32;

    /// A body's linear velocity.
    fn velocity(&self, index: usize) -> Vec3;

    /// Sets a body's linear velocity.
    fn set_velocity(&mut self, index: usize, velocity: Vec3);

    /// Puts a body at its transform.
    fn set_transform(&mut self, body: &SweptBody);

    /// How a body slides and bounces.
    fn material(&self, index: usize) -> ContactMaterial;

    /// The strength of gravity, in m/s².
    fn gravity(&self) -> f32;
}

/// Follows the bodies of one ragdoll from tick to tick.
pub struct Sweep {
    /// Where each was when it was last known to be clear.
    bodies: Vec<SweptBody>,
    parents: Vec<Option<usize>>,
    /// Until the first sweep from there.
    start: Option<SweepStart>,
    /// No part of the ragdoll gets farther from the first body.
    reach: f32,
    /// How far its fastest body was lately moving in a tick.
    stride: f32,
}

/// A body whose core has gone through a surface.
#[derive(Clone, Copy)]
struct Crossing {
    index: usize,
    surface: SurfaceHit,
}

impl SweptBody {
    /// Its core, in world space.
    pub fn position(&self) -> Vec3 {
        self.transform.transform_point3(self.core)
    }

    fn translate(&mut self, offset: Vec3, scene: &mut impl SweepScene) {
        self.transform = Affine3A::from_translation(offset) * self.transform;
        scene.set_transform(self);
    }
}

impl Sweep {
    /// `cores` has a point for each of the plan's parts, in that part's space.
    pub fn new(plan: &RagdollPlan, cores: &[Vec3], start: SweepStart) -> Self {
        let body = |index: usize| SweptBody { index, transform: plan.parts[index].transform, core: cores[index] };
        Self {
            bodies: (0..cores.len()).map(body).collect(),
            parents: plan.parts.iter().map(|part| part.parent).collect(),
            start: Some(start),
            reach: plan.reach(),
            stride: 0.0,
        }
    }

    /// For a single body, which is clear of all surfaces at `transform`.
    pub fn of_body(transform: Affine3A, core: Vec3, reach: f32) -> Self {
        Self {
            bodies: vec![SweptBody { index: 0, transform, core }],
            parents: vec![None],
            start: None,
            reach,
            stride: 0.0,
        }
    }

    /// Starts afresh from bodies that were put at `transforms`, and did not travel there.
    pub fn restart(&mut self, transforms: &[Affine3A]) {
        self.bodies = self.bodies_at(transforms);
        self.start = Some(SweepStart::Loose);
    }

    /// Follows a shift of the bodies together with their surroundings.
    pub fn shift(&mut self, shift: Affine3A) {
        self.bodies.iter_mut().for_each(|body| body.transform = shift * body.transform);
        if let Some(SweepStart::Attached { path, .. }) = &mut self.start {
            path.iter_mut().for_each(|point| *point = shift.transform_point3(*point));
        }
    }

    /// Whether bodies at `transforms` need a [`Self::run`].
    pub fn is_due(&self, transforms: &[Affine3A]) -> bool {
        self.start.is_some() || self.travel(transforms) >= MIN_TRAVEL
    }

    /// Checks a step of `dt` seconds that has taken the bodies to `transforms`, and corrects those and the scene.
    /// Returns whether it had to.
    pub fn run(&mut self, transforms: &mut [Affine3A], scene: &mut impl SweepScene, dt: f32) -> bool {
        let speed = (0..transforms.len()).map(|index| scene.velocity(index).length()).fold(0.0, f32::max);
        self.stride = (speed * dt).max(self.stride / 2.0);
        // A body can be thrown and stopped within one step, so its speed may never be seen.
        if self.travel(transforms) > 2.0 * self.stride.max(SpatialVelocity::MAX_SPEED * dt) + MAX_DRIFT {
            self.restart(transforms);
        }
        let origins = self.origins(scene);
        self.bodies.iter_mut().for_each(|body| body.transform = transforms[body.index]);
        let is_corrected = correct(&mut self.bodies, &origins, scene, dt);
        self.bodies.iter().for_each(|body| transforms[body.index] = body.transform);
        is_corrected
    }

    fn bodies_at(&self, transforms: &[Affine3A]) -> Vec<SweptBody> {
        self.bodies.iter().zip(transforms).map(|(body, &transform)| SweptBody { transform, ..*body }).collect()
    }

    /// The farthest that any core has moved.
    fn travel(&self, transforms: &[Affine3A]) -> f32 {
        let travel = |body: &SweptBody| body.position().distance(transforms[body.index].transform_point3(body.core));
        self.bodies.iter().map(travel).fold(0.0, f32::max)
    }

    /// Where each core's ray starts: where it last was, or in front of the surface that it started behind.
    fn origins(&mut self, scene: &mut impl SweepScene) -> Vec<Vec3> {
        let surfaces = match self.start.take() {
            None => return self.bodies.iter().map(SweptBody::position).collect(),
            Some(SweepStart::Attached { path, max_depth }) => self.surfaces_on_path(scene, &path, max_depth),
            Some(SweepStart::Loose) => self.surfaces_above(scene),
        };
        let in_front = |surface: SurfaceHit| surface.point + surface.normal * MIN_TRAVEL;
        surfaces
            .into_iter()
            .zip(&self.bodies)
            .map(|(surface, body)| surface.map_or(body.position(), in_front))
            .collect()
    }

    /// For each core, the surface that lies between it and the height of the ragdoll's top.
    fn surfaces_above(&self, scene: &mut impl SweepScene) -> Vec<Option<SurfaceHit>> {
        let tops = self.bodies.iter().map(|body| body.position().y + scene.extent(body, Vec3::Y));
        let top = tops.fold(f32::MIN, f32::max);
        let above = |body: &SweptBody| {
            let core = body.position();
            scene.cast(body, core.with_y(top.min(core.y + 2.0 * self.reach)), core, 0.0)
        };
        self.bodies.iter().map(above).collect()
    }

    /// For each core, the surface that lies between it and the start of `path`, if it is just behind that.
    fn surfaces_on_path(&self, scene: &mut impl SweepScene, path: &[Vec3], max_depth: f32) -> Vec<Option<SurfaceHit>> {
        let mut crossed: Vec<Option<SurfaceHit>> = Vec::new();
        for (body, parent) in self.bodies.iter().zip(&self.parents) {
            let mut points = parent.map_or_else(|| path.to_vec(), |parent| vec![self.bodies[parent].position()]);
            points.extend([body.transform.translation.into(), body.position()]);
            let inherited = parent.and_then(|parent| crossed[parent]);
            crossed.push(inherited.or_else(|| points.windows(2).find_map(|leg| scene.cast(body, leg[0], leg[1], 0.0))));
        }
        let over_core = |(surface, body): (Option<SurfaceHit>, &SweptBody)| {
            let (surface, core) = (surface?, body.position());
            let height = (surface.depth_of(core) + scene.extent(body, surface.normal)).min(max_depth);
            (surface.depth_of(core) > -MIN_TRAVEL)
                .then(|| scene.cast(body, core + surface.normal * height, core, 0.0))?
        };
        crossed.into_iter().zip(&self.bodies).map(over_core).collect()
    }
}

/// Brings back the bodies whose cores have crossed a surface since they were at `origins`. Returns whether any had.
fn correct(bodies: &mut [SweptBody], origins: &[Vec3], scene: &mut impl SweepScene, dt: f32) -> bool {
    let mut shift = Vec3::ZERO;
    let mut first_crossings = Vec::new();
    for round in 0..=MAX_SHIFTS {
        let crossing = |body: &SweptBody| {
            let surface = scene.cast(body, origins[body.index], body.position() + shift, dt)?;
            Some(Crossing { index: body.index, surface })
        };
        let crossings: Vec<Crossing> = bodies.iter().filter_map(crossing).collect();
        let way_out = |&Crossing { index, surface }: &Crossing| {
            let depth = surface.depth_of(bodies[index].position() + shift);
            surface.normal * (depth + scene.extent(&bodies[index], -surface.normal))
        };
        let ways_out: Vec<Vec3> = crossings.iter().map(way_out).collect();
        let Some(&longest) = ways_out.iter().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())) else {
            if round > 0 {
                bodies.iter_mut().for_each(|body| body.translate(shift, scene));
            }
            return round > 0;
        };
        // In long steps gravity alone sinks a body that far. Lifting the others too would drop them again, for ever.
        if longest.length() < scene.gravity() * (MAX_FALL_TICKS * dt).powi(2) {
            crossings.iter().zip(ways_out).for_each(|(crossing, way)| bodies[crossing.index].translate(way, scene));
        } else {
            shift += longest;
        }
        crossings.iter().for_each(|crossing| stop(bodies.len(), crossing, scene));
        if round == 0 {
            first_crossings = crossings;
        }
    }
    // It is wedged, or lies round an edge. Each body goes back by itself.
    for Crossing { index, .. } in first_crossings {
        let back = origins[index] - bodies[index].position();
        bodies[index].translate(back, scene);
    }
    true
}

/// Gives `count` bodies the velocities that they have after one of them has hit a surface.
fn stop(count: usize, crossing: &Crossing, scene: &mut impl SweepScene) {
    let material = scene.material(crossing.index);
    for index in 0..count {
        let max_approach = if index == crossing.index { 0.0 } else { MAX_APPROACH };
        if let Some(velocity) = crossing.surface.rebound(scene.velocity(index), material, max_approach) {
            scene.set_velocity(index, velocity);
        }
    }
}
