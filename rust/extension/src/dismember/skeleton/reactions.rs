//! The methods that aim at a character, push it and let it fall.

use godot::classes::RigidBody3D;
use godot::prelude::*;
use setpiece_dismember::bounded_impulse;

use super::DismemberableSkeleton;
use crate::dismember::modifier::ReactionModifier;

use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes::{self, Handle};
use crate::util::report;

#[godot_api(secondary)]
impl DismemberableSkeleton {
    /// What a ray between two global points meets on the posed character: [code]bone[/code], [code]along[/code],
    /// [code]position[/code], [code]normal[/code] and [code]is_prop[/code]. Empty on a miss, or if it is hidden.
    #[func(gd_self)]
    fn pick(this: Gd<Self>, from: Vector3, to: Vector3) -> VarDictionary {
        let is_usable = report::require_finite(&this, "from` or `to", from.is_finite() && to.is_finite());
        if is_usable { Self::ask(&this, |character| Ok(character.pick(from, to))) } else { VarDictionary::new() }
    }

    /// The character whose ragdoll a collider belongs to; null if none.
    #[func]
    fn from_collider(collider: Option<Gd<Object>>) -> Option<Gd<Self>> {
        let modifier: Gd<ReactionModifier> = nodes::parent(&*collider?.try_cast::<RigidBody3D>().ok()?)?;
        let listener = modifier.bind().listener_if_limp()?;
        listener.get()?.try_cast().ok()
    }

    /// Pushes [param bone] at a global position, in N·s and global axes. It and the bones above it swing and spring back.
    #[func(gd_self)]
    fn hit(this: Gd<Self>, bone: StringName, position: Vector3, impulse: Vector3) {
        Self::push(&this, &bone, Some(position), impulse);
    }

    /// As [method hit], at the end of [param bone]: for the hand that holds a weapon.
    #[func(gd_self)]
    fn recoil(this: Gd<Self>, bone: StringName, impulse: Vector3) {
        Self::push(&this, &bone, None, impulse);
    }

    /// Lets the character go limp, blending out of its animation over [param seconds].
    #[func(gd_self)]
    fn ragdoll(this: Gd<Self>, #[opt(default = 0.1)] seconds: f32) {
        Self::ask_in_tree(&this, |character| {
            let seconds = check_seconds(seconds)?;
            if !character.is_limp() {
                character.change(|character| character.piece.check_pose())?;
                character.go_limp(seconds, Handle::new(&this).upcast());
            }
            Ok(())
        })
    }

    /// Blends from where the ragdoll lies back into the animation. Move the character to
    /// [method get_ragdoll_position] in the same frame, or it slides back to where it stood.
    #[func(gd_self)]
    fn recover(this: Gd<Self>, #[opt(default = 0.6)] seconds: f32) {
        Self::ask(&this, |character| check_seconds(seconds).map(|seconds| character.get_up(seconds)))
    }

    /// Whether it is limp: true from [method ragdoll] until [method recover].
    #[func(gd_self)]
    fn is_ragdoll(this: Gd<Self>) -> bool {
        Self::ask(&this, |character| Ok(character.is_limp()))
    }

    /// The global position of the character's hips, limp or not.
    #[func(gd_self)]
    fn get_ragdoll_position(this: Gd<Self>) -> Vector3 {
        Self::ask_in_tree(&this, |character| {
            character.update_pose(false);
            Ok(glam::Vec3::from(character.piece.pose[character.piece.root_bone()].translation).to_engine())
        })
    }

    fn push(this: &Gd<Self>, bone: &StringName, position: Option<Vector3>, impulse: Vector3) {
        if report::require_finite(this, "impulse", impulse.is_finite())
            && report::require_finite(this, "position", position.is_none_or(Vector3::is_finite))
        {
            Self::ask_in_tree(this, |character| {
                character.hit(&bone.to_string(), position.map(ToGlam::to_glam), bounded_impulse(impulse.to_glam()))
            })
        }
    }
}

fn check_seconds(seconds: f32) -> Result<f32, String> {
    Some(seconds)
        .filter(|seconds| (0.0..=1e6).contains(seconds))
        .ok_or(format!("`seconds` cannot be {seconds}. Give 0 or more."))
}
