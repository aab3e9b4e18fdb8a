use glam::{Affine2, Vec2};
use smallvec::SmallVec;

use super::PartId;

/// What a body does to water.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfaceProperties {
    /// Whether water runs along it. `None` leaves that to the emitter's `catch_all`.
    pub catches: Option<bool>,
    /// The share of arriving water that it soaks up.
    pub absorption: f32,
    /// Whether its hollows fill.
    pub pools: bool,
    /// Falls land on it, but the films and pools of other bodies pass through it.
    pub wades: bool,
    /// Whether the water's forces on it are wanted.
    pub is_pushed: bool,
    /// Whether it is made to be moved by an animation or a script.
    pub is_animated: bool,
}

impl Default for SurfaceProperties {
    fn default() -> Self {
        Self { catches: None, absorption: 0.0, pools: true, wades: false, is_pushed: false, is_animated: false }
    }
}

impl SurfaceProperties {
    /// Whether it is a part of the level: no character, area or rigid body.
    pub fn is_fixed(self) -> bool {
        !self.wades && !self.is_pushed
    }
}

#[derive(Default)]
pub(crate) struct CollisionBody {
    pub transform: Affine2,
    pub inverse: Affine2,
    /// Where it is drawn, if that is not where it is.
    pub shown: Option<Affine2>,
    pub surface: SurfaceProperties,
    /// Whether it stands for the water of a lake, which takes all that meets it.
    pub is_lake: bool,
    pub parts: SmallVec<[PartId; 1]>,
    pub motion: Option<Motion>,
}

/// A body's velocity, from its transforms, smoothed twice so that jitter does not shake the water off.
pub(crate) struct Motion {
    last: Affine2,
    /// From the world into its space, as that was one tick before.
    pub inverse_before: Affine2,
    /// Each is (x, y, spin).
    stages: [glam::Vec3; 2],
}

impl Motion {
    pub fn from_rest(last: Affine2) -> Self {
        Self { last, inverse_before: last.inverse(), stages: Default::default() }
    }

    /// Returns whether the body still moves.
    pub fn follow(&mut self, transform: Affine2, dt: f32) -> bool {
        const SMOOTHING_SECONDS: f32 = 0.07;
        /// Faster than this, in px/s and rad/s, it was put in a new place and did not travel there.
        const JUMP: glam::Vec3 = glam::Vec3::new(2500.0, 2500.0, 25.0);
        let (before, after) = (self.last.x_axis, transform.x_axis);
        let turn = before.perp_dot(after) / before.dot(after).max(1e-12);
        let measured = (transform.translation - self.last.translation).extend(turn) / dt;
        let (measured, before) =
            if measured.abs().cmplt(JUMP).all() { (measured, self.last) } else { (glam::Vec3::ZERO, transform) };
        self.inverse_before = before.inverse();
        let fraction = crate::easing::easing(dt, SMOOTHING_SECONDS);
        self.stages[0] = self.stages[0].lerp(measured, fraction);
        self.stages[1] = self.stages[1].lerp(self.stages[0], fraction);
        let has_moved = std::mem::replace(&mut self.last, transform) != transform;
        has_moved || self.stages[1].abs().cmpgt(JUMP * 1e-5).any()
    }
}

impl CollisionBody {
    pub fn velocity_at(&self, point: Vec2) -> Vec2 {
        self.motion.as_ref().filter(|_| self.is_usable()).map_or(Vec2::ZERO, |motion| {
            motion.stages[1].truncate() + motion.stages[1].z * (point - self.transform.translation).perp()
        })
    }

    pub fn is_usable(&self) -> bool {
        is_usable_transform(self.transform)
    }
}

/// Whether a body there is finite and has an area. Godot turns a scale of zero into a tiny one.
pub fn is_usable_transform(transform: Affine2) -> bool {
    transform.translation.is_finite() && (1e-4..1e12).contains(&transform.matrix2.determinant().abs())
}
