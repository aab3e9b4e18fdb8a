use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{Vec2, Vec3, Vec3Swizzles};
use godot::classes::physics_server_3d::ShapeType;
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionObject3D, ConcavePolygonShape3D, ConvexPolygonShape3D, CylinderShape3D,
    HeightMapShape3D, PhysicsServer3D, ProjectSettings, Shape3D, SphereShape3D, WorldBoundaryShape3D,
};
use godot::init::GdextBuild;
use godot::prelude::*;

use crate::util::convert::{ToGlam, field};

/// A 3D collision shape about its own origin. Its arrays are the engine's, and are not copied.
#[derive(Clone, PartialEq)]
pub enum Geometry3D {
    /// By its whole size.
    Cuboid(Vector3),
    /// Along y, and as high as its ends. A ball is one of no height.
    Capsule {
        radius: f32,
        height: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    ConvexHull(PackedVector3Array),
    /// Three corners for each triangle, clockwise from the front.
    TriMesh(PackedVector3Array),
    /// Rows along x, a unit apart. NaN is a hole.
    HeightField {
        width: usize,
        heights: PackedFloat32Array,
    },
    /// All that is behind the plane.
    HalfSpace(Plane),
}

impl Geometry3D {
    /// `None` for a shape with no surface, such as a separation ray.
    pub fn of_resource(shape: Gd<Shape3D>) -> Option<Self> {
        Some(match_class! { shape,
            it @ BoxShape3D => Self::Cuboid(it.get_size()),
            it @ SphereShape3D => Self::Capsule { radius: it.get_radius(), height: 0.0 },
            it @ CapsuleShape3D => Self::Capsule { radius: it.get_radius(), height: it.get_height() },
            it @ CylinderShape3D => Self::Cylinder { radius: it.get_radius(), height: it.get_height() },
            it @ ConvexPolygonShape3D => Self::ConvexHull(it.get_points()),
            it @ ConcavePolygonShape3D => Self::TriMesh(it.get_faces()),
            it @ HeightMapShape3D => Self::HeightField { width: it.get_map_width() as usize, heights: it.get_map_data() },
            it @ WorldBoundaryShape3D => Self::half_space(it.get_plane()),
            _ => return None,
        })
    }

    /// For a shape that only the physics server has.
    pub fn of_rid(shape: Rid) -> Option<Self> {
        let server = PhysicsServer3D::singleton();
        let data = server.shape_get_data(shape);
        let fields = || data.try_to::<VarDictionary>().ok();
        Some(match server.shape_get_type(shape) {
            ShapeType::BOX => Self::Cuboid(data.try_to::<Vector3>().ok()? * 2.0),
            ShapeType::SPHERE => Self::Capsule { radius: data.try_to().ok()?, height: 0.0 },
            ShapeType::CAPSULE => {
                fields().map(|it| Self::Capsule { radius: field(&it, "radius"), height: field(&it, "height") })?
            }
            ShapeType::CYLINDER => {
                fields().map(|it| Self::Cylinder { radius: field(&it, "radius"), height: field(&it, "height") })?
            }
            ShapeType::CONVEX_POLYGON => Self::ConvexHull(data.try_to().ok()?),
            ShapeType::CONCAVE_POLYGON => Self::TriMesh(field(&fields()?, "faces")),
            ShapeType::HEIGHTMAP => fields().map(|it| Self::HeightField {
                width: field::<u32>(&it, "width") as usize,
                heights: field(&it, "heights"),
            })?,
            ShapeType::WORLD_BOUNDARY => Self::half_space(data.try_to().ok()?),
            _ => return None,
        })
    }

    /// The enabled shapes of a node, each with its transform to the node's space. The node need not be in the tree.
    pub fn of_node(node: &Gd<CollisionObject3D>) -> Vec<(Self, Transform3D)> {
        let mut shapes = Vec::new();
        for owner in node.clone().get_shape_owners().as_slice().iter().map(|&owner| owner as u32) {
            let count = if node.is_shape_owner_disabled(owner) { 0 } else { node.shape_owner_get_shape_count(owner) };
            let own = (0..count).filter_map(|index| Self::of_resource(node.shape_owner_get_shape(owner, index)?));
            shapes.extend(own.map(|shape| (shape, node.shape_owner_get_transform(owner))));
        }
        shapes
    }

    /// Points whose convex hull it is. A round shape gets 16 sides. `None` for one that is not convex and finite.
    pub fn corners(&self) -> Option<Vec<Vec3>> {
        let ring = |radius: f32, y: f32| {
            (0..16_u8).map(move |step| (Vec2::from_angle(TAU * f32::from(step) / 16.0) * radius).extend(y).xzy())
        };
        Some(match *self {
            Self::Cuboid(size) => {
                (0..8).map(|corner| Aabb::new(-size / 2.0, size).get_corner(corner).to_glam()).collect()
            }
            Self::Cylinder { radius, height } => {
                ring(radius, -height / 2.0).chain(ring(radius, height / 2.0)).collect()
            }
            Self::Capsule { radius, height } => {
                let arcs = [0.0_f32, 0.52, 1.05, 1.5].into_iter().flat_map(|angle| [(angle, -1.0), (angle, 1.0)]);
                let shaft = (height / 2.0 - radius).max(0.0);
                arcs.flat_map(|(angle, side)| ring(radius * angle.cos(), side * (shaft + radius * angle.sin())))
                    .collect()
            }
            Self::ConvexHull(ref points) => points.as_slice().iter().map(|point| point.to_glam()).collect(),
            Self::TriMesh(_) | Self::HeightField { .. } | Self::HalfSpace(_) => return None,
        })
    }

    /// Whether it is a mesh or a height field that is not empty.
    pub fn is_mesh(&self) -> bool {
        matches!(self, Self::TriMesh(corners) if !corners.is_empty()) || matches!(self, Self::HeightField { .. })
    }

    /// Before Godot 4.7, Jolt takes a plane's `d` with the opposite sign.
    fn half_space(plane: Plane) -> Self {
        let is_reversed = uses_jolt() && GdextBuild::before_api("4.7");
        Self::HalfSpace(Plane { d: if is_reversed { -plane.d } else { plane.d }, ..plane })
    }
}

pub fn uses_jolt() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        ProjectSettings::singleton().get_setting_with_override("physics/3d/physics_engine").to_string()
            == "Jolt Physics"
    });
    *ANSWER
}
