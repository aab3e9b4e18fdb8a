//! A joint's axes, angles and range.
//!
//! A joint's frame has x along the bone, and y the way that it bends. Its angles are twist about x, sideways about y
//! and bend about z, in radians, and turn the bone in that order.

use glam::{EulerRot, Mat3, Quat, Vec3};

/// What a joint is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum JointKind {
    /// It keeps its pose in a ragdoll, as a finger or a collarbone does.
    Fixed,
    /// One of those that share the spine's range.
    Spine,
    /// One of those that share the neck's range.
    Neck,
    /// A hip or a shoulder.
    Ball,
    /// A knee or an elbow.
    Hinge,
    /// The joint after a leg's hinge.
    Ankle,
    /// The joint after an arm's hinge.
    Wrist,
    /// A joint of a tail. Short bones share one.
    Tail,
    /// Any other. It bends evenly, if its bone is long enough for a body.
    #[default]
    Flexible,
}

impl JointKind {
    /// Every kind, in the order of its number.
    pub const ALL: [Self; 9] = [
        Self::Fixed,
        Self::Spine,
        Self::Neck,
        Self::Ball,
        Self::Hinge,
        Self::Ankle,
        Self::Wrist,
        Self::Tail,
        Self::Flexible,
    ];

    /// Its name in the manual.
    pub fn name(self) -> &'static str {
        ["fixed", "spine", "neck", "ball", "hinge", "ankle", "wrist", "tail", "flexible"][self as usize]
    }
}

/// The least and the greatest of each angle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AngleRange {
    /// The least twist, sideways angle and bend.
    pub lower: Vec3,
    /// The greatest.
    pub upper: Vec3,
}

impl AngleRange {
    /// From how far it bends, bends back, goes to the positive and the negative side, and twists, in degrees.
    pub fn from_degrees(degrees: [f32; 5]) -> Self {
        let [bend, back, out, inward, twist] = degrees.map(f32::to_radians);
        Self { lower: -Vec3::new(twist, inward, back), upper: Vec3::new(twist, out, bend) }
    }

    /// The inverse of [`Self::from_degrees`].
    pub fn to_degrees(self) -> [f32; 5] {
        [self.upper.z, -self.lower.z, self.upper.y, -self.lower.y, self.upper.x].map(|angle| angle.to_degrees() + 0.0)
    }

    /// The least range that holds both it and `angles`.
    pub fn including(self, angles: Vec3) -> Self {
        Self { lower: self.lower.min(angles), upper: self.upper.max(angles) }
    }

    /// Wider by `margin` at both ends.
    pub fn widened(self, margin: f32) -> Self {
        Self { lower: self.lower - margin, upper: self.upper + margin }
    }

    /// The rotation with each of its angles brought into the range.
    pub fn clamp(self, rotation: Quat) -> Quat {
        let angles = self.angles_of(rotation);
        let clamped = angles.clamp(self.lower, self.upper);
        if clamped == angles { rotation } else { rotation_from(clamped) }
    }

    /// A rotation's angles, with the bend within half a turn of the range's middle.
    pub fn angles_of(self, rotation: Quat) -> Vec3 {
        let middle = self.lower.z.midpoint(self.upper.z);
        angles_of(Quat::from_rotation_z(-middle) * rotation) + Vec3::Z * middle
    }

    /// With its two sides swapped if `sign` is negative.
    pub fn with_side(self, sign: f32) -> Self {
        let [a, b] = [self.lower.y * sign, self.upper.y * sign];
        Self { lower: self.lower.with_y(a.min(b)), upper: self.upper.with_y(a.max(b)) }
    }

    pub(super) fn scaled(self, factor: f32) -> Self {
        Self { lower: self.lower * factor, upper: self.upper * factor }
    }
}

/// A bone's joint with its parent, in model space.
#[derive(Clone, Copy, Debug, Default)]
pub struct Joint {
    /// What it is.
    pub kind: JointKind,
    /// Its frame on the parent, where all angles are zero.
    pub frame: Quat,
    /// Its frame on the bone, at rest.
    pub own_frame: Quat,
    /// How far it goes.
    pub range: AngleRange,
    /// The sign of a sideways angle that leads away from the body, or for a shoulder forward.
    pub outward: f32,
    /// The angles that its muscles' own stretch draws it to, if that matters.
    pub relaxed: Option<Vec3>,
    /// The bone whose rotation the range holds for. For a neck it is the head, whatever the bones between do.
    pub last_bone: usize,
}

impl Joint {
    /// Keeps it within a swing and a twist of the rest pose. A flexible joint takes all of those.
    pub(crate) fn narrow_to_cone(&mut self, [swing, twist]: [f32; 2]) {
        let (at_rest, span) = (angles_of(self.frame.inverse() * self.own_frame), Vec3::new(twist, swing, swing).abs());
        let [lower, upper] = [at_rest - span, at_rest + span].map(|end| match self.kind {
            JointKind::Flexible => end,
            _ => end.clamp(self.range.lower, self.range.upper),
        });
        self.range = AngleRange { lower, upper };
    }
}

/// The angles of a rotation within a joint's frame.
pub fn angles_of(rotation: Quat) -> Vec3 {
    let (bend, side, twist) = rotation.to_euler(EulerRot::ZYX);
    Vec3::new(twist, side, bend)
}

/// The rotation within a joint's frame that has these angles.
pub fn rotation_from(angles: Vec3) -> Quat {
    Quat::from_euler(EulerRot::ZYX, angles.z, angles.y, angles.x)
}

/// The frame with x along `along`, and y as near to `toward` as it can be.
pub(super) fn frame_of(along: Vec3, toward: Vec3) -> Quat {
    let x = along.normalize_or(Vec3::Y);
    let across = toward.normalize_or_zero().reject_from_normalized(x);
    let y = if across.length() > 1e-3 { across.normalize() } else { x.any_orthonormal_vector() };
    Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize()
}
