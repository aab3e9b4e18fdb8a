//! Makes the nodes of a ragdoll.

use std::sync::LazyLock;

use glam::{Affine3A, Vec3};
use godot::classes::rigid_body_3d::{CenterOfMassMode, FreezeMode};
use godot::classes::{CollisionShape3D, ConvexPolygonShape3D, PhysicsMaterial, ProjectSettings, RigidBody3D, Shape3D};
use godot::prelude::*;
use setpiece_dismember::piece::{AuthoredLayout, BodyLayout, MIN_BODY_MASS, RagdollLayout};
use setpiece_dismember::{MassProperties, RagdollPart, RagdollPlan, RagdollPose, STANDING_STRENGTH, SpatialVelocity};

use super::authored_bodies::AuthoredBody;
use super::joints::RagdollJoint;
use super::marker::PART;
use crate::dismember::piece::Piece;
use crate::dismember::shapes;
use crate::util::convert::ToEngine;
use crate::util::nodes::Handle;
use crate::util::report;

/// Flesh does not roll far.
pub const ANGULAR_DAMP: f32 = 3.0;

/// What a ragdoll's bodies take over from the character.
#[derive(Clone, Copy)]
pub struct BodySettings {
    pub layer: u32,
    pub mask: u32,
    /// The density that gives it its mass, in kg/m³.
    pub density: f32,
    /// The density that it floats by, which leaves its mass alone. `None` if it does not float.
    pub density_in_water: Option<f32>,
    /// The DismemberableSkeleton that it came from.
    pub source: Option<Handle<Node>>,
}

impl BodySettings {
    /// The node that warnings name: the character, or if that is gone the limb that `body` is part of.
    pub fn owner(&self, body: &Gd<RigidBody3D>) -> Option<Gd<Node>> {
        self.source.and_then(Handle::get).or_else(|| body.get_parent())
    }

    pub fn warn(&self, body: &Gd<RigidBody3D>, topic: &'static str, message: impl std::fmt::Display) {
        if let Some(node) = self.owner(body) {
            report::warning_once(&node, topic, message);
        }
    }
}

/// The bodies of a new ragdoll, in the order of its plan's parts.
pub struct RagdollNodes {
    pub plan: RagdollPlan,
    pub bodies: Vec<Gd<RigidBody3D>>,
    pub joints: Vec<RagdollJoint>,
    /// A point inside each body's shape, in its own space.
    pub cores: Vec<Vec3>,
    pub masses: Vec<MassProperties>,
    pub pose: RagdollPose,
}

impl RagdollNodes {
    /// Adds bodies to `parent` for the piece as it is posed. `velocities` and `strengths` have each bone's.
    pub fn new(
        piece: &Piece,
        settings: BodySettings,
        velocities: &[SpatialVelocity],
        strengths: &[f32],
        parent: &mut Gd<Node3D>,
    ) -> Self {
        // An authored joint's limits would keep a strong one from following the animation.
        let layout_of = |own: &AuthoredBody| {
            let joint_offset = own.layout.joint_offset.filter(|_| strengths[own.layout.bone] < STANDING_STRENGTH);
            AuthoredLayout { joint_offset, ..own.layout }
        };
        let authored: Vec<_> = piece.view.authored_bodies.iter().map(layout_of).collect();
        let RagdollLayout { plan, bodies: layouts, pose, is_too_light } =
            piece.ragdoll_layout(settings.density, &authored);
        let (mut bodies, mut joints, mut cores) = (Vec::<Gd<RigidBody3D>>::new(), Vec::new(), Vec::new());
        for (part, layout) in plan.parts.iter().zip(&layouts) {
            let own = layout.authored.map(|index| &piece.view.authored_bodies[index]);
            let mut body = new_body(part, layout, own, settings, velocities[layout.bone]);
            body.set_name(&piece.anatomy().rig.names[layout.bone]);
            part.overlaps.iter().for_each(|&other| body.add_collision_exception_with(&bodies[other]));
            parent.add_child(&body);
            let own_shape = own.and_then(|_| shapes::of_body(&body).next());
            cores.push(own_shape.map_or(part.hull.center, |shape| shape.center()));
            if let Some(mass) = own.map(|own| own.layout.mass).filter(|&mass| mass < MIN_BODY_MASS) {
                let message = format_args!(
                    "The PhysicalBone3D of '{}' has a mass of {mass} kg, so its copy gets {MIN_BODY_MASS} kg. Give it at least that.",
                    body.get_name()
                );
                settings.warn(&body, "own mass", message);
            }
            if let Some(layout) = layout.joint {
                let range = pose.links[bodies.len()].range;
                let authored = own.filter(|_| range.is_none()).and_then(|own| own.joint.clone());
                joints.push(RagdollJoint::new(bodies.len(), authored, layout, range.unwrap_or_default()));
            }
            bodies.push(body);
        }
        if is_too_light {
            let message = format_args!(
                "`mass` is too small for its limbs and ragdoll, whose parts get {MIN_BODY_MASS} kg each. Raise it, and your impulses with it."
            );
            settings.warn(&bodies[0], "mass", message);
        }
        Self { plan, pose, bodies, joints, cores, masses: layouts.iter().map(|layout| layout.mass).collect() }
    }
}

fn new_body(
    part: &RagdollPart,
    layout: &BodyLayout,
    own: Option<&AuthoredBody>,
    settings: BodySettings,
    velocity: SpatialVelocity,
) -> Gd<RigidBody3D> {
    let mut body = RigidBody3D::new_alloc();
    let mut add_shape = |shape: &Gd<Shape3D>, transform: Affine3A| {
        let mut node = CollisionShape3D::new_alloc();
        node.set_shape(shape);
        node.set_transform(transform.to_engine());
        body.add_child(&node);
    };
    if let Some((own, transform)) = own.zip(layout.authored_shapes) {
        own.shapes.iter().for_each(|(shape, offset)| add_shape(shape, transform * *offset));
        let mut material = PhysicsMaterial::new_gd();
        material.set_friction(own.friction);
        material.set_bounce(own.bounce);
        body.set_physics_material_override(&material);
    } else {
        let mut hull = ConvexPolygonShape3D::new_gd();
        let core = setpiece_dismember::ConvexPart::core_round(part.hull.center);
        hull.set_points(&part.hull.corners.iter().copied().chain(core).map(ToEngine::to_engine).collect());
        add_shape(&hull.upcast(), Affine3A::IDENTITY);
    }

    let velocity = velocity.at(part.transform.transform_point3(part.hull.center));
    body.set_meta(PART, &true.to_variant());
    body.set_as_top_level(true);
    body.set_transform(part.transform.to_engine());
    body.set_collision_layer(settings.layer);
    body.set_collision_mask(settings.mask);
    body.set_mass(layout.mass.mass);
    body.set_inertia(layout.mass.inertia.to_engine());
    body.set_center_of_mass_mode(CenterOfMassMode::CUSTOM);
    body.set_center_of_mass(part.hull.center.to_engine());
    // That of Godot Physics takes nearly all the speed from a body that is near a moving one.
    body.set_use_continuous_collision_detection(!is_godot_physics());
    body.set_angular_damp(ANGULAR_DAMP);
    body.set_freeze_mode(FreezeMode::KINEMATIC);
    body.set_linear_velocity(velocity.linear.to_engine());
    body.set_angular_velocity(velocity.angular.to_engine());
    body
}

pub fn is_godot_physics() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        let engine = ProjectSettings::singleton().get_setting_with_override("physics/3d/physics_engine");
        matches!(engine.to_string().as_str(), "DEFAULT" | "GodotPhysics3D")
    });
    *ANSWER
}
