//! What a hull is made of, as the scene has it. That is cheap to read, unlike the hull, which bodies share.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3, Vec3Swizzles};
use godot::classes::Mesh;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use setpiece_buoyancy::{Dimensions, Hull, Solid};
use smallvec::SmallVec;

use crate::convert::ToGlam;
use crate::meshes;

/// So many hulls that no body uses are kept, since props come and go.
const SPARE_HULLS: usize = 64;
/// A mesh with more gives no hull.
pub const MOST_TRIANGLES: usize = 1_000_000;

thread_local! {
    static HULLS: RefCell<Hulls> = RefCell::default();
}

#[derive(Default)]
struct Hulls {
    /// By their shapes' hash, each with the mesh that it was made from.
    built: FxHashMap<u64, (Arc<Hull>, Option<InstanceId>)>,
    in_use_at_last_count: usize,
}

pub enum Shape {
    Cuboid(Vec3),
    Capsule {
        radius: f32,
        height: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    Convex(PackedVector3Array),
    Concave(PackedVector3Array),
    /// A convex polygon, in x and y.
    Prism(Vec<Vec3>),
    /// If it is skinned, with each bind's transform in the rest pose.
    Mesh(Gd<Mesh>, Vec<Affine3A>),
}

pub struct HullShapes {
    /// Each with its transform to the body's space.
    pub shapes: SmallVec<[(Shape, Affine3A); 2]>,
    pub dimensions: Dimensions,
}

/// For when the mesh was edited.
pub fn forget_hulls_of(mesh: InstanceId) {
    HULLS.with_borrow_mut(|hulls| hulls.built.retain(|_, (_, source)| *source != Some(mesh)));
}

impl HullShapes {
    /// Takes in the body's own scale.
    pub fn scaled(mut self, scale: Vec3) -> Self {
        // A scale that is worked out from a turning body wavers in its last digits.
        let scale = Affine3A::from_scale(scale.abs().map(|part| f32::from_bits((part.to_bits() + 0x200) & !0x3ff)));
        self.shapes.iter_mut().for_each(|(_, transform)| *transform = scale * *transform);
        self
    }

    pub fn hull(&self) -> Arc<Hull> {
        let key = self.fingerprint();
        let known = HULLS.with_borrow(|hulls| hulls.built.get(&key).map(|(hull, _)| Arc::clone(hull)));
        known.unwrap_or_else(|| {
            let solids =
                self.shapes.iter().map(|(shape, transform)| shape.solid().transformed(transform.as_daffine3()));
            let hull = Arc::new(Hull::new(solids.collect(), self.dimensions));
            let mesh = self.shapes.iter().find_map(|(shape, _)| match shape {
                Shape::Mesh(mesh, _) => Some(mesh.instance_id()),
                _ => None,
            });
            HULLS.with_borrow_mut(|hulls| hulls.insert(key, &hull, mesh));
            hull
        })
    }

    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.dimensions as u8).hash(&mut hasher);
        for (shape, transform) in &self.shapes {
            std::mem::discriminant(shape).hash(&mut hasher);
            let mut add = |numbers: &[f32]| bytemuck::cast_slice::<f32, u8>(numbers).hash(&mut hasher);
            add(&transform.to_cols_array());
            match shape {
                Shape::Cuboid(size) => add(size.as_ref()),
                Shape::Capsule { radius, height } | Shape::Cylinder { radius, height } => add(&[*radius, *height]),
                Shape::Convex(points) | Shape::Concave(points) => {
                    Variant::from(points.clone()).hash_u32().hash(&mut hasher)
                }
                Shape::Prism(points) => add(bytemuck::cast_slice(points)),
                Shape::Mesh(mesh, rest_skin) => {
                    rest_skin.iter().for_each(|bind| add(&bind.to_cols_array()));
                    // A primitive mesh tells of its edits only at the end of the frame.
                    add(mesh.get_aabb().size.to_glam().as_ref());
                    mesh.instance_id().hash(&mut hasher);
                }
            }
        }
        hasher.finish()
    }
}

impl Hulls {
    fn insert(&mut self, key: u64, hull: &Arc<Hull>, mesh: Option<InstanceId>) {
        if self.built.len() > 2 * self.in_use_at_last_count + SPARE_HULLS {
            self.built.retain(|_, (hull, _)| Arc::strong_count(hull) > 1);
            self.in_use_at_last_count = self.built.len();
        }
        self.built.insert(key, (Arc::clone(hull), mesh));
    }
}

impl Shape {
    fn solid(&self) -> Solid {
        let points = |points: &PackedVector3Array| -> Vec<DVec3> {
            points.as_slice().iter().map(|point| point.to_glam().as_dvec3()).collect()
        };
        match self {
            Self::Cuboid(size) => Solid::cuboid(size.as_dvec3()),
            Self::Capsule { radius, height } => Solid::capsule((*radius).into(), (*height).into()),
            Self::Cylinder { radius, height } => Solid::cylinder((*radius).into(), (*height).into()),
            Self::Convex(corners) => Solid::convex(&points(corners)),
            Self::Concave(faces) => Solid::mesh(points(faces).as_chunks().0),
            Self::Prism(outline) => {
                Solid::prism(&outline.iter().map(|point| point.xy().as_dvec2()).collect::<Vec<_>>())
            }
            Self::Mesh(mesh, _) if meshes::count_triangles(mesh) > MOST_TRIANGLES => Solid::mesh(&[]),
            Self::Mesh(mesh, rest_skin) => Solid::mesh(&meshes::read_triangles(mesh, rest_skin)),
        }
    }
}
