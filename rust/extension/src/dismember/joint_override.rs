use godot::classes::Skeleton3D;
use godot::prelude::*;
use setpiece_dismember::{AngleRange, JointHint, JointKind};

use super::rig;
use crate::util::convert::ToGlam;
use crate::util::report;
use crate::util::setters::{apply, godot_api_with_setters};

/// Overrules what a [DismemberableSkeleton] has worked out for one joint.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct JointOverride {
    /// The bone that turns about the joint, such as the shin for a knee.
    #[export]
    bone: StringName,

    /// What the joint is. A fixed one keeps its pose in a ragdoll.
    #[export(enum = (Automatic = 0, Fixed = 1, Spine = 2, Neck = 3, Ball = 4, Hinge = 5, Ankle = 6, Wrist = 7, Tail = 8, Flexible = 9))]
    #[var(set)]
    kind: i64,

    /// The way that the bone's far end moves as it bends, in the model's axes at rest. With zero, that is worked out.
    #[export]
    #[var(set)]
    bend_direction: Vector3,

    /// Whether the five angles below replace the range of its kind.
    #[export_group(name = "Range")]
    #[export]
    has_range: bool,

    /// How far it bends.
    #[export(range = (0.0, 170.0, 1.0, suffix = "°"))]
    #[var(set)]
    #[init(val = 45.0)]
    bend: f32,

    /// How far it bends the other way.
    #[export(range = (0.0, 170.0, 1.0, suffix = "°"))]
    #[var(set)]
    bend_back: f32,

    /// How far it goes sideways, away from the body; for a shoulder, forward.
    #[export(range = (0.0, 80.0, 1.0, suffix = "°"))]
    #[var(set)]
    outward: f32,

    /// How far it goes to the other side.
    #[export(range = (0.0, 80.0, 1.0, suffix = "°"))]
    #[var(set)]
    inward: f32,

    /// How far it twists either way.
    #[export(range = (0.0, 170.0, 1.0, suffix = "°"))]
    #[var(set)]
    twist: f32,

    base: Base<Resource>,
}

#[apply(godot_api_with_setters)]
impl JointOverride {
    setters! {
        set_kind(kind: i64, 0..=9);
        set_bend(bend: f32, 0.0..=170.0);
        set_bend_back(bend_back: f32, 0.0..=170.0);
        set_outward(outward: f32, 0.0..=80.0);
        set_inward(inward: f32, 0.0..=80.0);
        set_twist(twist: f32, 0.0..=170.0);
    }

    /// For [member kind].
    #[constant]
    const KIND_AUTOMATIC: i64 = 0;

    /// For [member kind].
    #[constant]
    const KIND_FIXED: i64 = 1;

    /// For [member kind].
    #[constant]
    const KIND_SPINE: i64 = 2;

    /// For [member kind].
    #[constant]
    const KIND_NECK: i64 = 3;

    /// For [member kind].
    #[constant]
    const KIND_BALL: i64 = 4;

    /// For [member kind].
    #[constant]
    const KIND_HINGE: i64 = 5;

    /// For [member kind].
    #[constant]
    const KIND_ANKLE: i64 = 6;

    /// For [member kind].
    #[constant]
    const KIND_WRIST: i64 = 7;

    /// For [member kind].
    #[constant]
    const KIND_TAIL: i64 = 8;

    /// For [member kind].
    #[constant]
    const KIND_FLEXIBLE: i64 = 9;

    #[func]
    fn set_bend_direction(&mut self, direction: Vector3) {
        match direction.is_finite() {
            true => self.bend_direction = direction,
            false => report::resource_error(
                &self.base(),
                "`bend_direction` is NaN or infinite, so it was ignored. Give finite numbers.",
            ),
        }
    }
}

impl JointOverride {
    /// What it says of a skeleton, or why it says nothing.
    pub fn hint(&self, skeleton: &Gd<Skeleton3D>) -> Result<JointHint, String> {
        let bone = rig::bone_named_in("joint_overrides", &self.bone.to_string(), skeleton)?;
        let degrees = [self.bend, self.bend_back, self.outward, self.inward, self.twist];
        Ok(JointHint {
            bone,
            kind: (self.kind as usize).checked_sub(1).map(|index| JointKind::ALL[index]),
            bend_direction: self.bend_direction.to_glam(),
            range: self.has_range.then(|| AngleRange::from_degrees(degrees)),
        })
    }
}
