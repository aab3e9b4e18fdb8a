//! Reads what a body displaces from the scene.

use glam::{Affine3A, DVec3, Vec3};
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
    /// Its box shows most edits without a read-back.
    Mesh(Gd<Mesh>, Aabb),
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
        let as_shown = || {
            let shows_it = |instance: &Gd<MeshInstance3D>| instance.get_mesh().as_ref() == Some(mesh);
            let instance = nodes::descendants(body).into_iter().find(shows_it)?;
            let between = nodes::ancestors(&instance).take_while(|node| node.instance_id() != body.instance_id());
            let transforms = between.filter_map(|node| node.try_cast::<Node3D>().ok()).map(|node| node.get_transform());
            Some(transforms.fold(instance.get_transform(), |below, above| above * below))
        };
        let transform = (floater == Transform3D::IDENTITY).then(as_shown).flatten().unwrap_or(floater);
        Self(vec![(Shape::Mesh(mesh.clone(), mesh.get_aabb()), transform.to_glam())])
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
            Self::Mesh(mesh, _) => {
                let mut triangles: Vec<Triangle> = Vec::new();
                for surface in (0..mesh.get_surface_count()).map(|index| meshes::read_surface(mesh, index)) {
                    let corners = points(&surface.positions);
                    triangles
                        .extend(surface.triangles.iter().map(|triangle| triangle.map(|index| corners[index as usize])));
                }
                Solid::mesh(&triangles)
            }
        }
    }
}
