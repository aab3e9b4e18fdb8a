//! The joint nodes of a ragdoll.

use glam::Vec3;
use godot::classes::generic6_dof_joint_3d::{Flag, Param};
use godot::classes::{ClassDb, Generic6DofJoint3D, Joint3D, RigidBody3D};
use godot::prelude::*;
use setpiece_dismember::piece::JointLayout;
use setpiece_dismember::{AngleRange, LONG_STEP};

use super::authored_bodies::AuthoredJoint;
use super::parts::is_godot_physics;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes::Handle;

/// Limits that are closing are handed to the engine in steps of this many radians, as it rebuilds the joint for each.
const LIMIT_STEP: f32 = 0.04;
/// Godot Physics measures Euler angles, which fail at a right angle to the side.
const MAX_SIDEWAYS: f32 = 1.45;
const MAX_ANGLE: f32 = 3.1;

/// The joint between two bodies. Its node can be made once both are in the tree.
pub struct RagdollJoint {
    node: Option<Handle<Joint3D>>,
    pub body: usize,
    /// With none, it is a joint of six degrees of freedom that keeps to the anatomy's range.
    authored: Option<AuthoredJoint>,
    layout: JointLayout,
    /// The bend at which the node has its zero.
    middle: f32,
    /// With none it turns freely, for a muscle holds it.
    limits: Option<AngleRange>,
    has_long_steps: bool,
}

impl RagdollJoint {
    pub fn new(body: usize, authored: Option<AuthoredJoint>, layout: JointLayout, range: AngleRange) -> Self {
        Self {
            node: None,
            body,
            authored,
            layout,
            middle: range.lower.z.midpoint(range.upper.z),
            limits: None,
            has_long_steps: false,
        }
    }

    /// A joint node takes the pose that it finds for its zero, so the body is turned there meanwhile.
    pub fn make(&mut self, bodies: &[Handle<RigidBody3D>]) {
        self.free();
        let [Some(above), Some(mut body)] = [self.layout.parent, self.body].map(|index| bodies[index].get()) else {
            return;
        };
        let Some(mut joint) = self.new_node() else { return };
        joint.set_transform(self.layout.transform.to_engine().orthonormalized());
        joint.set_node_a(&format!("../../{}", above.get_name()));
        joint.set_node_b("..");
        let posed = body.get_transform();
        body.set_transform((above.get_transform().to_glam() * self.layout.neutral).to_engine().orthonormalized());
        self.node = Some(Handle::new(&joint));
        body.add_child(&joint);
        body.set_transform(posed);
    }

    /// `is_final` has even a small change take effect.
    pub fn set_limits(&mut self, limits: AngleRange, is_final: bool) {
        let step = if is_final { 0.0 } else { LIMIT_STEP };
        let is_near =
            |old: AngleRange| old.lower.abs_diff_eq(limits.lower, step) && old.upper.abs_diff_eq(limits.upper, step);
        if !self.limits.is_some_and(is_near) {
            self.limits = Some(limits);
            if let Some(mut node) = self.own_node() {
                self.write_limits(&mut node, limits);
            }
        }
    }

    /// Says how many seconds the next physics step takes.
    pub fn set_step(&mut self, dt: f32) {
        if std::mem::replace(&mut self.has_long_steps, dt > LONG_STEP) != self.has_long_steps
            && let Some(mut node) = self.own_node()
        {
            self.write_stiffness(&mut node);
        }
    }

    /// Its node, unless that is a copy of an authored joint.
    fn own_node(&self) -> Option<Gd<Generic6DofJoint3D>> {
        self.node.filter(|_| self.authored.is_none())?.get()?.try_cast().ok()
    }

    /// The limits of Godot Physics are too soft for a heavy body by default, and overshoot in long steps. Jolt warns of
    /// these settings.
    fn write_stiffness(&self, node: &mut Gd<Generic6DofJoint3D>) {
        if is_godot_physics() {
            set_params(node, Param::ANGULAR_LIMIT_SOFTNESS, Vec3::splat(0.9));
            set_params(node, Param::ANGULAR_ERP, Vec3::splat(if self.has_long_steps { 0.1 } else { 0.3 }));
            set_params(node, Param::LINEAR_RESTITUTION, Vec3::splat(if self.has_long_steps { 0.3 } else { 0.5 }));
        }
    }

    pub fn free(&self) {
        if let Some(node) = self.node.and_then(Handle::get) {
            node.free();
        }
    }

    fn new_node(&self) -> Option<Gd<Joint3D>> {
        if let Some(authored) = &self.authored {
            let mut node = ClassDb::singleton().instantiate(authored.class).try_to::<Gd<Joint3D>>().ok()?;
            authored.settings.iter().for_each(|(name, value)| node.set(name, value));
            return Some(node);
        }
        let mut node = Generic6DofJoint3D::new_alloc();
        match self.limits {
            Some(limits) => self.write_limits(&mut node, limits),
            None => {
                node.set_flag_x(Flag::ENABLE_ANGULAR_LIMIT, false);
                node.set_flag_y(Flag::ENABLE_ANGULAR_LIMIT, false);
                node.set_flag_z(Flag::ENABLE_ANGULAR_LIMIT, false);
            }
        }
        self.write_stiffness(&mut node);
        Some(node.upcast())
    }

    /// Both engines count a joint's angles clockwise.
    fn write_limits(&self, node: &mut Gd<Generic6DofJoint3D>, limits: AngleRange) {
        let most = Vec3::new(MAX_ANGLE, MAX_SIDEWAYS, MAX_ANGLE);
        let [lower, upper] = [limits.upper, limits.lower].map(|end| (Vec3::Z * self.middle - end).clamp(-most, most));
        set_params(node, Param::ANGULAR_LOWER_LIMIT, lower);
        set_params(node, Param::ANGULAR_UPPER_LIMIT, upper);
    }
}

/// Sets those of the three axes that differ.
fn set_params(node: &mut Gd<Generic6DofJoint3D>, param: Param, values: Vec3) {
    if node.get_param_x(param) != values.x {
        node.set_param_x(param, values.x);
    }
    if node.get_param_y(param) != values.y {
        node.set_param_y(param, values.y);
    }
    if node.get_param_z(param) != values.z {
        node.set_param_z(param, values.z);
    }
}
