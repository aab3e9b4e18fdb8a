//! One property's values in the states that give it, and the blend of those.

use glam::{Affine3A, Quat};
use godot::prelude::*;
use setpiece_lightmap::{Contribution, blend_values, lerp_transform, screw_transform};

use crate::lightmap::state::StateSettings;
use crate::util::convert::{ToEngine, ToGlam};

type TransformLerp = fn(Affine3A, Affine3A, f32) -> Option<Affine3A>;

/// A property's value in one state.
#[derive(Clone)]
pub enum Key {
    /// The scene's own value.
    Own,
    Value(Variant),
}

/// A state, or one end of a door.
#[derive(Clone, Copy, PartialEq)]
pub struct Pose {
    pub state: usize,
    pub is_shut: bool,
}

struct DoorKeys {
    state: usize,
    shut: Key,
    open: Key,
}

/// A property's values in the states that have a say in it.
#[derive(Default)]
pub struct Keys {
    values: Vec<(usize, Key)>,
    doors: Vec<DoorKeys>,
}

impl Keys {
    pub fn new<'a>(states: impl Iterator<Item = &'a StateSettings>, key_in: impl Fn(Pose) -> Option<Key>) -> Self {
        let mut keys = Self::default();
        for settings in states {
            let state = settings.index;
            let open = key_in(Pose { state, is_shut: false });
            if !settings.is_door {
                keys.values.extend(open.map(|key| (state, key)));
                continue;
            }
            let shut = key_in(Pose { state, is_shut: true });
            if let Some(open) = open.or_else(|| shut.clone()) {
                keys.doors.push(DoorKeys { state, shut: shut.unwrap_or_else(|| open.clone()), open });
            }
        }
        keys
    }

    /// The states that its blend depends on.
    pub fn states(&self) -> impl Iterator<Item = usize> {
        self.values.iter().map(|(state, _)| *state).chain(self.doors.iter().map(|door| door.state))
    }

    pub fn of_state(&self, state: usize) -> Option<&Key> {
        self.values.iter().find(|(other, _)| *other == state).map(|(_, key)| key)
    }

    /// `value_of` tells what a state's key stands for. Doors leave the other states no say.
    pub fn blend<'a>(
        &'a self,
        contributions: &[Contribution],
        value_of: impl Fn(usize, &'a Key) -> Option<&'a Variant>,
    ) -> Option<Variant> {
        let Some(first) = self.doors.first() else {
            let values =
                self.values.iter().filter_map(|(state, key)| Some((value_of(*state, key)?, contributions[*state])));
            return blend_values(values, |from, to, t| lerp(from, to, t, lerp_transform));
        };
        let mut result = value_of(first.state, &first.shut)?.clone();
        for door in &self.doors {
            let (open, t) = (value_of(door.state, &door.open)?, contributions[door.state].weight.min(1.0));
            if t > 0.0 {
                result = lerp(&result, open, t, screw_transform).unwrap_or(if t > 0.5 { open.clone() } else { result });
            }
        }
        Some(result)
    }

    /// Each value that occurs, with the share that it would have if such values could be averaged.
    pub fn shares<'a>(&'a self, contributions: &[Contribution], own: Option<&'a Variant>) -> Vec<(&'a Variant, f32)> {
        let of_doors = self.doors.iter().flat_map(|door| [&door.shut, &door.open]);
        let mut shares: Vec<(&Variant, f32)> = Vec::new();
        let [zero, one] = [0.0, 1.0].map(|share| share.to_variant());
        for value in self.values.iter().map(|(_, key)| key).chain(of_doors).filter_map(|key| key.or_own(own)) {
            if shares.iter().all(|(other, _)| *other != value) {
                let share =
                    self.blend(contributions, |_, key| Some(if key.or_own(own)? == value { &one } else { &zero }));
                shares.push((value, share.and_then(|share| share.try_to().ok()).unwrap_or(0.0)));
            }
        }
        shares
    }
}

impl Key {
    pub fn or_own<'a>(&'a self, own: Option<&'a Variant>) -> Option<&'a Variant> {
        match self {
            Self::Own => own,
            Self::Value(value) => Some(value),
        }
    }
}

/// Interpolates two values, colours in linear light. `None` for what can only switch.
fn lerp(from: &Variant, to: &Variant, t: f32, of_transforms: TransformLerp) -> Option<Variant> {
    fn pair<T: FromGodot + ToGodot>(
        from: &Variant,
        to: &Variant,
        t: f32,
        mix: impl Fn(T, T) -> Option<T>,
    ) -> Option<Variant> {
        let (from, end) = (from.try_to().ok()?, to.try_to::<T>().ok()?);
        Some(if t >= 1.0 { end } else { mix(from, end)? }.to_variant())
    }
    let transform =
        |a: Transform3D, b: Transform3D| of_transforms(a.to_glam(), b.to_glam(), t).map(ToEngine::to_engine);
    match to.get_type() {
        VariantType::FLOAT => pair(from, to, t, |a: f32, b| Some(a + (b - a) * t)),
        VariantType::VECTOR2 => pair(from, to, t, |a: Vector2, b| Some(a.lerp(b, t))),
        VariantType::VECTOR3 => pair(from, to, t, |a: Vector3, b| Some(a.lerp(b, t))),
        VariantType::VECTOR4 => pair(from, to, t, |a: Vector4, b| Some(a.lerp(b, t))),
        VariantType::COLOR => pair(from, to, t, |a: Color, b| {
            Some(a.srgb_to_linear().lerp(b.srgb_to_linear(), t.into()).linear_to_srgb())
        }),
        VariantType::QUATERNION => pair(from, to, t, |a: Quaternion, b| {
            let [a, b] = [a, b].map(|q| Quat::from_xyzw(q.x, q.y, q.z, q.w).normalize());
            let q = a.slerp(b, t);
            q.is_finite().then(|| Quaternion::new(q.x, q.y, q.z, q.w))
        }),
        VariantType::BASIS => pair(from, to, t, |a: Basis, b| {
            transform(Transform3D::new(a, Vector3::ZERO), Transform3D::new(b, Vector3::ZERO)).map(|mix| mix.basis)
        }),
        VariantType::TRANSFORM3D => pair(from, to, t, transform),
        _ => None,
    }
}
