//! Reads what a body displaces from the scene.

use glam::{Affine3A, DVec3, Vec3};
use godot::classes::mesh::ArrayType;
use godot::classes::{
    BoxShape3D, CapsuleShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D, CylinderShape3D, Mesh, MeshInstance3D,
    PhysicsBody3D, Shape3D, SphereShape3D,
};
use godot::prelude::*;
use setpiece_buoyancy::{Hull, Solid, Triangle};

use crate::convert::ToGlam;
use crate::{meshes, nodes};

#[derive(PartialEq)]
enum Shape {
    Cuboid(Vec3),
    Sphere(f32),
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
    Mesh {
        mesh: Gd<Mesh>,
        /// Shows most edits without a read-back.
        bounds: Aabb,
        /// If it is skinned, each bind's transform in the rest pose.
        rest_skin: Vec<Affine3A>,
    },
}

/// A hull's shapes in the body's space: cheap to read and to compare, unlike the hull itself.
#[derive(Default)]
pub struct HullShapes(Vec<(Shape, Affine3A)>);

impl HullShapes {
    pub fn of_body(body: &Gd<PhysicsBody3D>) -> Self {
        let owners = body.clone().get_shape_owners();
        let enabled =
            owners.as_slice().iter().map(|&owner| owner as u32).filter(|&owner| !body.is_shape_owner_disabled(owner));
        let shapes = enabled.flat_map(|owner| {
            (0..body.shape_owner_get_shape_count(owner))
                .filter_map(move |index| read_shape(body.shape_owner_get_shape(owner, index)?))
                .map(move |shape| (shape, body.shape_owner_get_transform(owner).to_glam()))
        });
        Self(shapes.collect())
    }

    /// Imported models are often scaled and turned by their nodes, so an unmoved floater takes the
    /// mesh as the body shows it.
    pub fn of_mesh(mesh: &Gd<Mesh>, body: &Gd<PhysicsBody3D>, floater: Transform3D) -> Self {
        let shows_it = |instance: &Gd<MeshInstance3D>| instance.get_mesh().as_ref() == Some(mesh);
        let instance = nodes::descendants(body).into_iter().find(shows_it).filter(|_| floater == Transform3D::IDENTITY);
        let transform = instance.as_ref().map_or(floater, |instance| {
            let between = nodes::ancestors(instance).take_while(|node| node.instance_id() != body.instance_id());
            let transforms = between.filter_map(|node| node.try_cast::<Node3D>().ok()).map(|node| node.get_transform());
            transforms.fold(instance.get_transform(), |below, above| above * below)
        });
        let rest_skin = instance.as_ref().and_then(meshes::read_skin).map_or(Vec::new(), |(skeleton, binds)| {
            binds.iter().map(|&(bone, bind)| skeleton.get_bone_global_rest(bone as i32).to_glam() * bind).collect()
        });
        Self(vec![(Shape::Mesh { mesh: mesh.clone(), bounds: mesh.get_aabb(), rest_skin }, transform.to_glam())])
    }

    pub fn matches(&self, other: &Self) -> bool {
        let same = |(a, b): (&(Shape, Affine3A), &(Shape, Affine3A))| a.0 == b.0 && a.1.abs_diff_eq(b.1, 1e-6);
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(same)
    }

    pub fn build(&self) -> Hull {
        Hull::new(self.0.iter().map(|(shape, transform)| shape.solid().transformed(transform.as_daffine3())).collect())
    }
}

fn read_shape(shape: Gd<Shape3D>) -> Option<Shape> {
    Some(match_class! { shape,
        cuboid @ BoxShape3D => Shape::Cuboid(cuboid.get_size().to_glam()),
        sphere @ SphereShape3D => Shape::Sphere(sphere.get_radius()),
        capsule @ CapsuleShape3D => Shape::Capsule { radius: capsule.get_radius(), height: capsule.get_height() },
        cylinder @ CylinderShape3D => Shape::Cylinder { radius: cylinder.get_radius(), height: cylinder.get_height() },
        convex @ ConvexPolygonShape3D => Shape::Convex(convex.get_points()),
        concave @ ConcavePolygonShape3D => Shape::Concave(concave.get_faces()),
        _ => return None,
    })
}

impl Shape {
    fn solid(&self) -> Solid {
        let points = |points: &PackedVector3Array| -> Vec<DVec3> {
            points.as_slice().iter().map(|p| p.to_glam().as_dvec3()).collect()
        };
        match self {
            Self::Cuboid(size) => Solid::cuboid(size.as_dvec3()),
            Self::Sphere(radius) => Solid::sphere((*radius).into()),
            Self::Capsule { radius, height } => Solid::capsule((*radius).into(), (*height).into()),
            Self::Cylinder { radius, height } => Solid::cylinder((*radius).into(), (*height).into()),
            Self::Convex(corners) => Solid::convex(&points(corners)),
            Self::Concave(faces) => Solid::mesh(points(faces).as_chunks().0),
            Self::Mesh { mesh, rest_skin, .. } => {
                let mut triangles: Vec<Triangle> = Vec::new();
                for surface in (0..mesh.get_surface_count()).map(|index| meshes::read_surface(mesh, index)) {
                    let corners = skinned(points(&surface.positions), &surface.arrays, rest_skin);
                    triangles
                        .extend(surface.triangles.iter().map(|triangle| triangle.map(|index| corners[index as usize])));
                }
                Solid::mesh(&triangles)
            }
        }
    }
}

fn skinned(mut points: Vec<DVec3>, arrays: &VarArray, skin: &[Affine3A]) -> Vec<DVec3> {
    let binds: PackedInt32Array = meshes::slot(arrays, ArrayType::BONES);
    let weights: PackedFloat32Array = meshes::slot(arrays, ArrayType::WEIGHTS);
    let per_vertex = weights.len() / points.len().max(1);
    if per_vertex > 0 && !skin.is_empty() {
        let influences = binds.as_slice().chunks(per_vertex).zip(weights.as_slice().chunks(per_vertex));
        for (point, (binds, weights)) in points.iter_mut().zip(influences) {
            let moved = |(&bind, &weight): (&i32, &f32)| {
                Some(skin.get(bind as usize)?.transform_point3(point.as_vec3()) * weight)
            };
            // The engine stores weights in 16 bits, so they do not quite add up to 1.
            *point =
                (binds.iter().zip(weights).filter_map(moved).sum::<Vec3>() / weights.iter().sum::<f32>()).as_dvec3();
        }
    }
    points
}
