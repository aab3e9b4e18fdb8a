//! Gives a prop's bodies the shapes, the mass and the motion of their pieces.

use std::cell::RefCell;

use glam::{Affine3A, Vec3};
use godot::classes::rigid_body_3d::CenterOfMassMode;
use godot::classes::{
    ClassDb, CollisionShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D, PhysicsBody3D, RigidBody3D, Shape3D,
};
use godot::prelude::*;
use setpiece_dismember::piece::MIN_BODY_MASS;
use setpiece_dismember::solid::SolidPiece;
use setpiece_dismember::{SpatialVelocity, rigid};

use crate::dismember::overrides;
use crate::dismember::physics::is_godot_physics;
use crate::dismember::ticks::Subscription;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes::{self, Handle};
use crate::world::World;
use crate::world::schedule::Stage;
use crate::world::waters::FloatRequest;

/// On the shapes that a cut has added.
const ADDED: &str = "_setpiece_prop_part_1";
/// What a piece takes over from the body that it was cut from, where that has it.
const INHERITED: [&str; 10] = [
    "collision_layer",
    "collision_mask",
    "collision_priority",
    "physics_material_override",
    "gravity_scale",
    "linear_damp_mode",
    "linear_damp",
    "angular_damp_mode",
    "angular_damp",
    "input_ray_pickable",
];

/// The body if physics moves it.
pub fn as_free(body: &Gd<PhysicsBody3D>) -> Option<Gd<RigidBody3D>> {
    body.clone().try_cast::<RigidBody3D>().ok().filter(|body| !body.is_freeze_enabled())
}

/// How a body moves, whose pieces these are.
pub fn velocity_of(body: &Gd<PhysicsBody3D>, pieces: &[SolidPiece]) -> SpatialVelocity {
    let Some(body) = as_free(body) else { return SpatialVelocity::default() };
    let moment: Vec3 = pieces.iter().map(|piece| piece.center * piece.volume).sum();
    let center = match body.get_center_of_mass_mode() {
        CenterOfMassMode::CUSTOM => body.get_center_of_mass().to_glam(),
        _ => moment / pieces.iter().map(|piece| piece.volume).sum::<f32>(),
    };
    SpatialVelocity {
        point: rigid(body.get_global_transform().to_glam()).transform_point3(center),
        linear: body.get_linear_velocity().to_glam(),
        angular: body.get_angular_velocity().to_glam(),
    }
}

/// A body with no shapes that is set up as `original` is.
pub fn new_like(original: &Gd<PhysicsBody3D>) -> Gd<RigidBody3D> {
    let mut body = RigidBody3D::new_alloc();
    for (property, value) in INHERITED.map(|property| (property, original.get(property))) {
        if !value.is_nil() {
            body.set(property, &value);
        }
    }
    // A static body needs no mask, and its pieces would fall through the floor.
    if original.clone().try_cast::<RigidBody3D>().is_err() {
        body.set_collision_mask(original.get_collision_mask() | original.get_collision_layer() | 1);
    }
    body.set_use_continuous_collision_detection(!is_godot_physics());
    body.set_name(&format!("{}Piece", original.get_name().to_string().trim_end_matches("Piece")));
    body
}

/// Gives a body the shapes of a piece. Its own are disabled until [`restore`].
pub fn set_shapes(body: &mut Gd<PhysicsBody3D>, piece: &SolidPiece, to_body: Affine3A) {
    for mut child in body.get_children().iter_shared() {
        if child.has_meta(ADDED) {
            child.free();
        } else if child.is_class("CollisionShape3D") || child.is_class("CollisionPolygon3D") {
            overrides::apply(&mut child, &[("disabled", true.to_variant())]);
        }
    }
    let points = |points: &[Vec3]| points.iter().map(|&point| to_body.transform_point3(point).to_engine()).collect();
    let hulls = piece.convex_shapes();
    let shapes: Vec<Gd<Shape3D>> = if hulls.len() > 1 && body.is_class("StaticBody3D") {
        let mut shape = ConcavePolygonShape3D::new_gd();
        shape.set_faces(&points(piece.triangles.as_flattened()));
        vec![shape.upcast()]
    } else {
        let convex = |corners: &Vec<Vec3>| {
            let mut shape = ConvexPolygonShape3D::new_gd();
            shape.set_points(&points(corners));
            shape.upcast()
        };
        hulls.iter().map(convex).collect()
    };
    for shape in shapes {
        let mut node = CollisionShape3D::new_alloc();
        node.set_shape(&shape);
        node.set_meta(ADDED, &true.to_variant());
        body.add_child(&node);
    }
}

/// Gives a body at `place` the mass of a piece, and the motion that that had.
pub fn set_motion(
    body: &mut Gd<RigidBody3D>,
    piece: &SolidPiece,
    density: f32,
    (place, velocity): (Affine3A, SpatialVelocity),
) {
    let values = [
        ("mass", (density * piece.volume).clamp(MIN_BODY_MASS.min(1000.0 * density), 1e9).to_variant()),
        ("inertia", Vector3::ZERO.to_variant()),
        ("center_of_mass_mode", CenterOfMassMode::CUSTOM.to_variant()),
    ];
    overrides::apply(body, &values);
    values.iter().for_each(|(property, value)| body.set(*property, value));
    body.set_center_of_mass(piece.center.to_engine());
    let offset = place.transform_point3(piece.center) - velocity.point;
    body.set_linear_velocity((velocity.linear + velocity.angular.cross(offset)).to_engine());
    body.set_angular_velocity(velocity.angular.to_engine());
}

/// Has a body float by its shapes as `original` does, if that has a floater. Returns whether it has.
pub fn copy_floater(body: &mut Gd<RigidBody3D>, original: &Gd<PhysicsBody3D>) -> bool {
    let Some(mut own) = nodes::children::<Node>(original).into_iter().find(|child| child.is_class("Floater")) else {
        return false;
    };
    if body.instance_id() == original.instance_id() {
        overrides::apply(&mut own, &[("hull_mesh", Variant::nil())]);
    } else if let Ok(mut floater) = ClassDb::singleton().instantiate("Floater").try_to::<Gd<Node>>() {
        ["enabled", "density", "can_swamp"].into_iter().for_each(|property| floater.set(property, &own.get(property)));
        floater.set_name("Floater");
        body.add_child(&floater);
    }
    true
}

/// Has a body with no floater float at a density, until that is dropped. No part of it is farther than `reach` from its origin.
pub fn float(body: &Gd<RigidBody3D>, density: f32, reach: f32) -> Option<Subscription> {
    let (handle, request) = (Handle::new(body), RefCell::new(None::<(Option<InstanceId>, FloatRequest)>));
    Subscription::new(&[Stage::Advance], move |_, _| {
        let mut request = request.borrow_mut();
        let Some(body) = handle.get().filter(|body| body.is_inside_tree()) else { return *request = None };
        if request.is_none() || !body.is_sleeping() {
            let world = World::id_of(&body);
            request.take_if(|(old, _)| *old != world);
            let new = || (world, FloatRequest::new(handle.upcast(), std::slice::from_ref(&body), Some(density), reach));
            request.get_or_insert_with(new).1.update(body.get_global_position().to_glam().into());
        }
    })
}

/// Undoes all that these have done to a body.
pub fn restore(body: &mut Gd<PhysicsBody3D>, center_of_mass: Option<Vector3>) {
    for mut child in body.get_children().iter_shared() {
        if child.has_meta(ADDED) { child.free() } else { overrides::revert(&mut child) }
    }
    center_of_mass.inspect(|center| body.set("center_of_mass", &center.to_variant()));
    overrides::revert(body);
}
