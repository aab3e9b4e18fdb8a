//! Gives a prop's bodies the shapes, the mass and the motion of their pieces.

use glam::{Affine3A, Vec3};
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::rigid_body_3d::CenterOfMassMode;
use godot::classes::{
    ClassDb, CollisionShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D, Engine, PhysicsBody3D, PhysicsServer3D,
    RigidBody3D, Shape3D,
};
use godot::prelude::*;
use setpiece_dismember::piece::MIN_BODY_MASS;
use setpiece_dismember::solid::SolidPiece;
use setpiece_dismember::{Kdop, SpatialVelocity, rigid};

use crate::dismember::overrides;
use crate::dismember::physics::is_godot_physics;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes;

/// On the shapes that a cut has added.
const ADDED: &str = "_setpiece_prop_part_1";
const IS_CUT: &str = "_setpiece_cut_prop_1";
/// Under Godot Physics a piece has the inertia of a box with sides of at least this, in metres. A smaller one never rests.
const MIN_SIDE: f32 = 0.25;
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
        point: rigid(nodes::transform_3d(&body).to_glam()).transform_point3(center),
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

/// Gives a body the shapes of a piece. Its own are disabled until [`restore`]. Returns a point inside the largest.
pub fn set_shapes(body: &mut Gd<PhysicsBody3D>, piece: &SolidPiece, to_body: Affine3A) -> Vec3 {
    body.get_children().iter_shared().filter(|child| child.has_meta(ADDED)).for_each(Gd::free);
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
    follow_shapes(body);
    let boxes = hulls.iter().map(|corners| (corners.iter().copied().collect::<Kdop>().center_and_size().1, corners));
    let largest = boxes.max_by(|a, b| a.0.element_product().total_cmp(&b.0.element_product()));
    largest.map_or(piece.center, |(_, corners)| corners.iter().sum::<Vec3>() / corners.len() as f32)
}

/// Gives a body at `place` the mass of a piece, and the motion that that had.
pub fn set_motion(
    body: &mut Gd<RigidBody3D>,
    piece: &SolidPiece,
    density: f32,
    (place, velocity): (Affine3A, SpatialVelocity),
) {
    let mass = (density * piece.volume).clamp(MIN_BODY_MASS.min(1000.0 * density), 1e9);
    let squares = is_godot_physics().then(|| piece.size().max(Vec3::splat(MIN_SIDE)).powf(2.0));
    let inertia = squares.map_or(Vec3::ZERO, |squares| mass / 12.0 * (squares.element_sum() - squares));
    let values = [
        ("mass", mass.to_variant()),
        ("inertia", inertia.to_engine().to_variant()),
        // It has to be put back before its mode is.
        ("center_of_mass", body.get_center_of_mass().to_variant()),
        ("center_of_mass_mode", CenterOfMassMode::CUSTOM.to_variant()),
    ];
    overrides::apply(body, &values);
    values.iter().for_each(|(property, value)| body.set(*property, value));
    body.set_center_of_mass(piece.center.to_engine());
    apply_mass(&body.clone().upcast());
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

/// Marks the user's body as cut, and with it any copy that is made of it.
pub fn mark_as_cut(body: &mut Gd<PhysicsBody3D>) {
    body.set_meta(IS_CUT, &true.to_variant());
}

pub fn is_cut(body: &Gd<PhysicsBody3D>) -> bool {
    body.has_meta(IS_CUT)
}

/// Has the copy of a piece keep its shapes and its mass as its own.
pub fn adopt(body: &mut Gd<PhysicsBody3D>) {
    for mut shape in body.get_children().iter_shared().filter(|child| child.has_meta(ADDED)) {
        shape.remove_meta(ADDED);
        overrides::forget(body);
    }
}

/// Undoes all that these have done to the user's body.
pub fn restore(body: &mut Gd<PhysicsBody3D>) {
    if !is_cut(body) {
        return;
    }
    body.remove_meta(IS_CUT);
    for mut child in body.get_children().iter_shared() {
        if child.has_meta(ADDED) {
            child.free();
        } else if child.is_class("Floater") {
            overrides::revert(&mut child);
        }
    }
    overrides::revert(body);
    follow_shapes(body);
    apply_mass(body);
}

/// Disables the body's own shapes if it has a piece's, and enables them if not.
fn follow_shapes(body: &Gd<PhysicsBody3D>) {
    let follow = |body: Gd<PhysicsBody3D>| {
        let (added, own): (Vec<_>, Vec<_>) = body.get_children().iter_shared().partition(|it| it.has_meta(ADDED));
        for mut shape in
            own.into_iter().filter(|it| it.is_class("CollisionShape3D") || it.is_class("CollisionPolygon3D"))
        {
            match added.is_empty() {
                true => overrides::revert(&mut shape),
                false => overrides::apply(&mut shape, &[("disabled", true.to_variant())]),
            }
        }
    };
    // Godot Physics refuses that in an area's or a body's signal.
    if is_godot_physics() && Engine::singleton().is_in_physics_frame() && body.is_inside_tree() {
        nodes::later(body, follow);
    } else {
        follow(body.clone());
    }
}

/// Godot Physics takes a new mass at its next step, or when the mode is set. An impulse may come sooner.
fn apply_mass(body: &Gd<PhysicsBody3D>) {
    if let Some(body) = as_free(body).filter(|_| is_godot_physics()) {
        let mode = if body.is_lock_rotation_enabled() { BodyMode::RIGID_LINEAR } else { BodyMode::RIGID };
        PhysicsServer3D::singleton().body_set_mode(body.get_rid(), mode);
    }
}
