//! The ground that a root's `ground_source` gives, as height maps round the water.

use std::cell::Cell;

use glam::{DAffine3, DVec3, IVec2, Vec3Swizzles};
use godot::prelude::*;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use setpiece_physics::Area;
use setpiece_waterfall_3d::{BodyId, CollisionWorld, Part, Shape, SurfaceProperties};

use crate::util::nodes::Handle;
use crate::util::report;

/// The ground is asked for in squares of so many steps of this many metres.
const STEPS: i32 = 32;
const SPACING: f32 = 0.5;
const CHUNK_SIZE: f32 = STEPS as f32 * SPACING;
/// An area that needs more squares, such as that of a sea, gets none.
const MAX_CHUNKS_PER_AREA: i64 = 256;

thread_local! {
    static IS_ASKING: Cell<bool> = const { Cell::new(false) };
}

/// Whether a ground source is running, while the water cannot be asked.
pub fn is_asking() -> bool {
    IS_ASKING.get()
}

/// The sources of a world. Roots with the same one share it.
#[derive(Default)]
pub struct GroundSources(Vec<Source>);

struct Source {
    callable: Callable,
    roots: Vec<Handle<Node>>,
    body: BodyId,
    /// `None` where there is no ground.
    chunks: IndexMap<IVec2, Option<Part>, FxBuildHasher>,
}

impl GroundSources {
    /// Gives a root a source, whose ground is asked for anew. One that is not valid takes it away.
    pub fn set(&mut self, root: Handle<Node>, callable: &Callable, colliders: &mut CollisionWorld) {
        self.0.iter_mut().for_each(|source| source.roots.retain(|other| *other != root));
        if let Some(source) = self.0.iter_mut().find(|source| source.callable == *callable) {
            source.roots.push(root);
            source.chunks.clear();
        } else if callable.is_valid() {
            let (callable, chunks) = (callable.clone(), IndexMap::default());
            self.0.push(Source { callable, roots: vec![root], body: add_body(colliders), chunks });
        }
        self.0.extract_if(.., |source| source.roots.is_empty()).for_each(|source| colliders.remove_body(source.body));
    }

    /// For a shift of the origin, after which the sources answer in the new coordinates.
    pub fn forget(&mut self, colliders: &mut CollisionWorld) {
        for source in &mut self.0 {
            colliders.remove_body(source.body);
            source.body = add_body(colliders);
            source.chunks.clear();
        }
    }

    /// Asks for the ground under these areas, where it is not known.
    pub fn load(&mut self, areas: &[Area], colliders: &mut CollisionWorld) {
        for source in &mut self.0 {
            let mut missing: Vec<IVec2> = keys(areas).filter(|key| !source.chunks.contains_key(key)).collect();
            missing.sort_unstable_by_key(|key| key.to_array());
            missing.dedup();
            if !missing.is_empty() {
                source.ask(&missing);
                source.publish(colliders);
            }
        }
    }

    /// Drops the ground that none of these areas needs.
    pub fn retain(&mut self, areas: &[Area], colliders: &mut CollisionWorld) {
        for source in &mut self.0 {
            let wanted: FxHashSet<IVec2> = keys(areas).collect();
            source.chunks.retain(|key, _| wanted.contains(key));
            source.publish(colliders);
        }
    }
}

fn add_body(colliders: &mut CollisionWorld) -> BodyId {
    let body = colliders.add_body(DAffine3::IDENTITY);
    colliders.set_surface(body, SurfaceProperties { catches: Some(true), ..SurfaceProperties::default() }, u32::MAX);
    colliders.set_overrules_height_maps(body);
    body
}

fn keys(areas: &[Area]) -> impl Iterator<Item = IVec2> {
    let ranges = areas.iter().map(|area| area.map(|corner| (corner.xz() / CHUNK_SIZE).floor().as_ivec2()));
    let count =
        |[low, high]: &[IVec2; 2]| (high.as_i64vec2() - low.as_i64vec2() + 1).min(glam::I64Vec2::splat(1 << 20));
    let small = ranges.filter(move |range| count(range).element_product() <= MAX_CHUNKS_PER_AREA);
    small.flat_map(|[low, high]| (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z))))
}

impl Source {
    fn ask(&mut self, keys: &[IVec2]) {
        let points = |key: &IVec2| {
            let first = key * STEPS;
            let point = move |x: i32, z: i32| Vector3::new((first.x + x) as f32, 0.0, (first.y + z) as f32) * SPACING;
            (0..=STEPS).flat_map(move |z| (0..=STEPS).map(move |x| point(x, z)))
        };
        let positions: PackedVector3Array = keys.iter().flat_map(points).collect();
        IS_ASKING.set(true);
        let answer =
            if self.callable.is_valid() { self.callable.call(&[positions.to_variant()]) } else { Variant::nil() };
        IS_ASKING.set(false);
        let heights = answer.try_to_relaxed::<PackedFloat32Array>().unwrap_or_default();
        if heights.len() != positions.len() {
            let message = format_args!(
                "`ground_source` returned {} heights for {} positions, so there is no ground there. It must take a \
                 PackedVector3Array, and return a PackedFloat32Array with a height or NAN for each position.",
                heights.len(),
                positions.len()
            );
            self.roots[0].get().inspect(|root| report::warning_once(root, "ground_source", message));
            return self.chunks.extend(keys.iter().map(|key| (*key, None)));
        }
        for (key, heights) in keys.iter().zip(heights.as_slice().chunks(positions.len() / keys.len())) {
            let middle = (key.as_dvec2() + 0.5) * f64::from(CHUNK_SIZE);
            let transform = DAffine3::from_translation(DVec3::new(middle.x, 0.0, middle.y))
                * DAffine3::from_scale(DVec3::new(SPACING.into(), 1.0, SPACING.into()));
            let heights = heights.iter().map(|&height| if height.abs() < 1e7 { height } else { f32::NAN });
            let shape = Shape::heightfield(STEPS as usize + 1, heights.collect());
            self.chunks.insert(*key, shape.map(|shape| Part { shape, transform }));
        }
    }

    fn publish(&self, colliders: &mut CollisionWorld) {
        colliders.set_parts(self.body, &self.chunks.values().flatten().cloned().collect::<Vec<_>>());
    }
}
