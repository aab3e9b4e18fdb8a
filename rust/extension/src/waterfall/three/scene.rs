//! Gives the 3D solver its colliders.

use glam::{Affine3A, DVec3, Vec3};
use godot::prelude::*;
use setpiece_physics::Area;
use setpiece_waterfall_3d::{Aabb, BodyId, CollisionWorld, FlowNetwork, Part, Shape, SurfaceProperties};

use super::ground::GroundSources;
use crate::util::convert::{ToGlam, precise_vector};
use crate::waterfall::scene::{self, Members, Mirror, Tracker};
use crate::world::colliders::{ColliderId, Space3D};
use crate::world::shapes::Geometry3D;

/// In metres. Colliders are loaded as far round the water as it goes in a step, of which the regions cover this much.
const COVERED: f64 = 2.0;
const MAX_MARGIN: f64 = 8.0;

pub type Scene = scene::Scene<CollisionWorld>;

impl Mirror for CollisionWorld {
    type Space = Space3D;
    type Shape = Shape;
    type Parts = ();

    fn prepare(geometry: &Geometry3D) -> Option<Shape> {
        match geometry {
            Geometry3D::Cuboid(size) => Shape::cuboid(precise_vector(*size)),
            &Geometry3D::Capsule { radius, height } => Shape::capsule(radius.into(), height.into()),
            &Geometry3D::Cylinder { radius, height } => Shape::cylinder(radius.into(), height.into()),
            Geometry3D::ConvexHull(points) => {
                Shape::convex_hull(&points.as_slice().iter().copied().map(precise_vector).collect::<Vec<_>>())
            }
            Geometry3D::TriMesh(corners) => {
                let triangle = |corners: &[Vector3; 3]| -> [Vec3; 3] { corners.map(Vector3::to_glam) };
                Shape::trimesh(corners.as_slice().as_chunks().0.iter().map(triangle).collect())
            }
            Geometry3D::HeightField { width, heights } => Shape::heightfield(*width, heights.to_vec()),
            Geometry3D::HalfSpace(plane) => Shape::halfspace(precise_vector(plane.normal), plane.d.into()),
        }
    }

    fn add(&mut self, transform: Affine3A) -> BodyId {
        self.add_body(transform.as_daffine3())
    }

    fn remove(&mut self, body: BodyId) {
        self.remove_body(body);
    }

    fn move_to(&mut self, body: BodyId, transform: Affine3A) {
        self.set_transform(body, transform.as_daffine3());
    }

    fn set_properties(&mut self, body: BodyId, surface: SurfaceProperties, layers: u32) {
        self.set_surface(body, surface, layers);
    }

    fn reshape(&mut self, body: BodyId, _: &mut (), (tracker, id): (&Tracker<Self>, ColliderId), _: &[Rid]) {
        let shapes = tracker.bodies_of(id).flat_map(|body| body.shapes()).filter(|it| it.transform.is_finite());
        let parts = shapes
            .filter_map(|it| Some(Part { shape: it.shape.prepared.clone()?, transform: it.transform.as_daffine3() }));
        self.set_parts(body, &parts.collect::<Vec<_>>());
    }
}

/// Where water in these areas may be after so many more steps.
pub fn with_margins(areas: impl Iterator<Item = Aabb>, steps: f64) -> Vec<Area> {
    let with_margin = |Aabb { mins, maxs }| {
        let margin = (steps * (maxs - mins).min(DVec3::splat(MAX_MARGIN)) - COVERED).max(DVec3::ZERO);
        [(mins - margin).as_vec3a(), (maxs + margin).as_vec3a()]
    };
    areas.map(with_margin).collect()
}

/// Loads the colliders in these areas.
pub fn load(
    areas: &[Area],
    members: &mut Members<CollisionWorld>,
    sources: &mut GroundSources,
    colliders: &mut CollisionWorld,
) {
    members.tracker.watch(areas.iter().copied());
    members.sync(colliders);
    sources.load(areas, colliders);
}

/// Loads the ground under the falls that end in mid-air, which the warning about `reach` names. Returns whether any is new.
pub fn load_ground(members: &mut Members<CollisionWorld>, colliders: &mut CollisionWorld, water: &FlowNetwork) -> bool {
    let rays = water.ground_rays().map(|(from, to, mask)| (from.as_vec3a(), to.as_vec3a(), mask));
    members.tracker.watch_first_hits(rays);
    members.sync(colliders)
}
