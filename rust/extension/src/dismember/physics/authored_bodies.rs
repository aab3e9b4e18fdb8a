//! A rig's own PhysicalBone3D set, which a ragdoll copies.

use std::rc::Rc;

use glam::Affine3A;
use godot::classes::physical_bone_3d::JointType;
use godot::classes::{CollisionShape3D, PhysicalBone3D, Shape3D, Skeleton3D};
use godot::prelude::*;
use setpiece_dismember::piece::AuthoredLayout;
use setpiece_dismember::{SpatialVelocity, scale_of};

use crate::dismember::overrides;

use crate::util::convert::ToGlam;
use crate::util::nodes::{self, Handle};

/// A class of joint node, and values for its properties.
#[derive(Clone)]
pub struct AuthoredJoint {
    pub class: &'static str,
    pub settings: Vec<(String, Variant)>,
}

/// What one PhysicalBone3D says of its bone.
pub struct AuthoredBody {
    pub layout: AuthoredLayout,
    /// `None` if it has no joint, a pin or a cone. Those bend every way alike, so it gets the anatomy's.
    pub joint: Option<AuthoredJoint>,
    pub shapes: Vec<(Gd<Shape3D>, Affine3A)>,

    pub friction: f32,
    pub bounce: f32,
}

/// The PhysicalBone3D nodes of a character.
#[derive(Default)]
pub struct PhysicalBones {
    nodes: Vec<(Handle<PhysicalBone3D>, usize)>,
}

impl PhysicalBones {
    pub fn read(&mut self, skeleton: &Gd<Skeleton3D>, pose: &[Affine3A]) -> Rc<[AuthoredBody]> {
        let found = nodes::walk(skeleton, |node| node.is_class("PhysicalBoneSimulator3D"))
            .filter_map(|node| node.try_cast().ok());
        let with_bone = |node: Gd<PhysicalBone3D>| {
            Some((Handle::new(&node), usize::try_from(node.get_bone_id()).ok().filter(|&bone| bone < pose.len())?))
        };
        self.nodes = found.filter_map(with_bone).collect();
        let bodies =
            self.nodes.iter().filter_map(|&(node, bone)| Some(AuthoredBody::read(&node.get()?, bone, pose[bone])));
        bodies.filter(|body| !body.shapes.is_empty()).collect()
    }

    /// Stops those of the bones that the character has lost from colliding, and brings back the others.
    pub fn fit(&self, is_gone: impl Fn(usize) -> bool) {
        for &(handle, bone) in &self.nodes {
            let Some(mut node) = handle.get() else { continue };
            if is_gone(bone) {
                overrides::apply(&mut node, &["collision_layer", "collision_mask"].map(|name| (name, 0.to_variant())));
            } else {
                overrides::revert(&mut node);
            }
        }
    }

    /// How the bone's body moves, if the user is simulating it.
    pub fn velocity_of(&self, bone: usize) -> Option<SpatialVelocity> {
        let node = self
            .nodes
            .iter()
            .find(|node| node.1 == bone)?
            .0
            .get()
            .filter(|node| node.clone().is_simulating_physics())?;
        let (linear, angular) = (node.get_linear_velocity().to_glam(), node.get_angular_velocity().to_glam());
        Some(SpatialVelocity { point: node.get_global_position().to_glam(), linear, angular })
    }
}

impl AuthoredBody {
    fn read(node: &Gd<PhysicalBone3D>, bone: usize, pose: Affine3A) -> Self {
        let shapes = nodes::children::<CollisionShape3D>(node).into_iter().filter(|shape| !shape.is_disabled());
        let joint = read_joint(node);
        let joint_offset = joint.as_ref().map(|_| node.get_joint_offset().to_glam());
        let span = |name: &str| {
            node.get(&format!("joint_constraints/{name}_span")).try_to::<f32>().ok().filter(|it| it.is_finite())
        };
        let spans = || Some([span("swing")?, span("twist")?].map(f32::to_radians));
        let cone = (node.get_joint_type() == JointType::CONE).then(spans).flatten();
        let offset = node.get_body_offset().to_glam();
        Self {
            layout: AuthoredLayout { bone, offset, joint_offset, cone, mass: node.get_mass(), scale: scale_of(pose) },
            joint,
            shapes: shapes.filter_map(|shape| Some((shape.get_shape()?, shape.get_transform().to_glam()))).collect(),
            friction: node.get_friction(),
            bounce: node.get_bounce(),
        }
    }
}

fn read_joint(node: &Gd<PhysicalBone3D>) -> Option<AuthoredJoint> {
    let plain = |from: &str, to: &str| (to.to_string(), node.get(&format!("joint_constraints/{from}")));
    // A bone's angles are in degrees, and a joint node's in radians.
    let angle = |from: &str, to: &str| {
        (to.to_string(), plain(from, to).1.try_to::<f32>().unwrap_or(0.0).to_radians().to_variant())
    };
    let (class, settings) = match node.get_joint_type() {
        JointType::HINGE => {
            let limits =
                ["lower", "upper"].map(|end| angle(&format!("angular_limit_{end}"), &format!("angular_limit/{end}")));
            ("HingeJoint3D", [&limits[..], &[plain("angular_limit_enabled", "angular_limit/enable")]].concat())
        }
        JointType::SLIDER => {
            let limits = ["lower", "upper"].map(|end| {
                let rotation = angle(&format!("angular_limit_{end}"), &format!("angular_limit/{end}_angle"));
                [rotation, plain(&format!("linear_limit_{end}"), &format!("linear_limit/{end}_distance"))]
            });
            ("SliderJoint3D", limits.concat())
        }
        JointType::TYPE_6DOF => {
            let limits = ["x", "y", "z"].map(|axis| {
                let [lower, upper] = ["lower", "upper"].map(|end| {
                    angle(&format!("{axis}/angular_limit_{end}"), &format!("angular_limit_{axis}/{end}_angle"))
                });
                [
                    lower,
                    upper,
                    plain(&format!("{axis}/angular_limit_enabled"), &format!("angular_limit_{axis}/enabled")),
                ]
            });
            ("Generic6DOFJoint3D", limits.concat())
        }
        _ => return None,
    };
    Some(AuthoredJoint { class, settings })
}
