//! The methods that aim at a character, push it and let it fall.

use godot::classes::{RigidBody3D, World3D};
use godot::prelude::*;
use setpiece_dismember::bounded_impulse;

use super::DismemberableSkeleton;
use crate::dismember::character::GET_UP_SECONDS;
use crate::dismember::cuts::Stab;
use crate::dismember::modifier::ReactionModifier;
use crate::dismember::targets::Targets;
use crate::dismember::ticks::OFF_MAIN_THREAD;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::monitor::{self, Effect};
use crate::util::nodes;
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

    /// As [method pick], on the nearest of all characters and loose limbs in a world, which it gives as [code]target[/code].
    #[func]
    fn pick_any(world: Option<Gd<World3D>>, from: Vector3, to: Vector3) -> VarDictionary {
        Self::pick_any_except(world, from, to, None)
    }

    /// As [method pick_any], but nothing at or below [param exclude], such as the shooter, is hit.
    #[func]
    fn pick_any_except(
        world: Option<Gd<World3D>>,
        from: Vector3,
        to: Vector3,
        exclude: Option<Gd<Node>>,
    ) -> VarDictionary {
        let fault = match world {
            _ if !godot::init::is_main_thread() => OFF_MAIN_THREAD,
            Some(world) if from.distance_to(to).is_finite() => {
                let _timed = monitor::time(Effect::Dismemberment);
                return Targets::get().pick(&world, [from.to_glam(), to.to_glam()], exclude.as_ref());
            }
            _ => "It needs a world, such as `get_world_3d()`, and two finite points.",
        };
        godot_error!("DismemberableSkeleton.pick_any: {fault}");
        VarDictionary::new()
    }

    /// The character whose ragdoll a collider belongs to; null if none.
    #[func]
    fn from_collider(collider: Option<Gd<Object>>) -> Option<Gd<Self>> {
        let modifier: Gd<ReactionModifier> = nodes::parent(&*collider?.try_cast::<RigidBody3D>().ok()?)?;
        let source = modifier.bind().ragdoll().and(modifier.bind().source)?;
        source.get()?.try_cast().ok()
    }

    /// Pushes [param bone] at a global position, in N·s and global axes. The whole body moves by that momentum: it
    /// flinches, staggers, or emits [signal lost_balance]. With a [member wound_radius] it leaves a wound.
    #[func(gd_self)]
    fn hit(this: Gd<Self>, bone: StringName, position: Vector3, impulse: Vector3) {
        let (handle, radius) = (nodes::Handle::new(&this), this.bind().wound_radius);
        if let Some(stab) = Stab::new(position, impulse, radius, Vector3::ZERO).ok().filter(|_| this.is_inside_tree()) {
            Self::stab(&this, |character| Ok(character.piece.find(&bone.to_string()).ok().map(|_| stab)));
        }
        handle.get().inspect(|this| Self::push(this, &bone, Some(position), impulse));
    }

    /// As [method hit], at the end of [param bone]: for the hand that holds a weapon.
    #[func(gd_self)]
    fn recoil(this: Gd<Self>, bone: StringName, impulse: Vector3) {
        Self::push(&this, &bone, None, impulse);
    }

    /// Lets the character go limp, blending out of its animation over [param seconds].
    #[func(gd_self)]
    fn ragdoll(this: Gd<Self>, #[opt(default = 0.1)] seconds: f32) {
        Self::ask_in_tree(&this, |character| character.fall(check_seconds(seconds)?))
    }

    /// Gets up from where the ragdoll lies: into a get-up animation that starts in this frame, or else over its knees.
    /// Move the character to [method get_ragdoll_transform] first, or it slides back to where it stood as it rises.
    #[func(gd_self)]
    fn recover(this: Gd<Self>, #[opt(default = GET_UP_SECONDS)] seconds: f32) {
        Self::ask(&this, |character| check_seconds(seconds).map(|seconds| character.recover(seconds)))
    }

    /// Gives [param bone] and all below it a fraction of [member muscle_strength], from 0 for limp to 1.
    #[func(gd_self)]
    fn set_muscle_strength_from(this: Gd<Self>, bone: StringName, strength: f32) {
        Self::ask(&this, |character| match (0.0..=1.0).contains(&strength) {
            true => character.set_strength_from(&bone.to_string(), strength),
            false => Err(format!("`strength` cannot be {strength}, so it stays as it is. Give a value from 0 to 1.")),
        })
    }

    /// The fraction of [member muscle_strength] that [param bone] has.
    #[func(gd_self)]
    fn get_muscle_strength_at(this: Gd<Self>, bone: StringName) -> f32 {
        Self::ask(&this, |character| character.strength_at(&bone.to_string()))
    }

    /// Whether it lies on its back, and not on its belly.
    #[func(gd_self)]
    fn is_face_up(this: Gd<Self>) -> bool {
        Self::ask_in_tree(&this, |character| Ok(character.is_face_up()))
    }

    /// The global transform for the character's physics body, or with none for this node's parent, to get up where the
    /// ragdoll lies. It is upright and on the ground, and faces the head from the belly and the feet from the back.
    #[func(gd_self)]
    fn get_ragdoll_transform(this: Gd<Self>) -> Transform3D {
        Self::ask_in_tree(&this, |character| Ok(character.ragdoll_transform(nodes::parent(&this))))
    }

    /// Whether it is down: from [method ragdoll] until [method recover], and while it is too weak to stand.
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
            let (position, impulse) = (position.map(ToGlam::to_glam), bounded_impulse(impulse.to_glam()));
            if Self::ask_in_tree(this, |character| character.hit(&bone.to_string(), position, impulse)) {
                this.clone().emit_signal("lost_balance", &[]);
            }
        }
    }
}

fn check_seconds(seconds: f32) -> Result<f32, String> {
    Some(seconds)
        .filter(|seconds| (0.0..=1e6).contains(seconds))
        .ok_or(format!("`seconds` cannot be {seconds}. Give a value from 0 to 1,000,000."))
}
