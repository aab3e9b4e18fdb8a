//! The methods for wounds, and the switch for gore.

use godot::prelude::*;
use setpiece_dismember::BonePoint;

use super::{DismemberableSkeleton, GROUP};
use crate::dismember::character::Character;
use crate::dismember::cuts::{self, Stab};
use crate::dismember::limb::SeveredLimb;
use crate::dismember::ticks::OFF_MAIN_THREAD;
use crate::dismember::{budget, gore, piece, rig};
use crate::util::nodes::Handle;

#[godot_api(secondary)]
impl DismemberableSkeleton {
    /// Makes a bullet hole where something that moves in [param direction] meets the skin at or near a global
    /// [param position]. With [param slash], the global vector from one end to the other, it is a gash of twice
    /// [param radius] in width. Returns whether there was skin.
    #[func(gd_self)]
    fn wound(
        this: Gd<Self>,
        position: Vector3,
        direction: Vector3,
        #[opt(default = 0.02)] radius: f32,
        #[opt(default = Vector3::ZERO)] slash: Vector3,
    ) -> bool {
        Self::stab(&this, |_| Stab::new(position, direction, radius, slash).map(Some))
    }

    /// Turns blood, wounds and cut flesh on or off in the whole game, at once. It starts as the project setting
    /// [code]setpiece/dismemberment/gore[/code] says.
    #[func]
    fn set_gore_enabled(enabled: bool) {
        if !godot::init::is_main_thread() {
            return godot_error!("DismemberableSkeleton.set_gore_enabled: {OFF_MAIN_THREAD}");
        }
        gore::set_gore_enabled(enabled);
        if !enabled {
            gore::clear_blood(false);
        }
        let all = rig::scene_tree().map(|tree| tree.get_nodes_in_group(GROUP)).unwrap_or_default();
        for character in all.iter_shared().filter_map(|node| node.try_cast::<Self>().ok()) {
            character.bind().follow_settings();
        }
        budget::limbs()
            .iter()
            .for_each(|limb| _ = SeveredLimb::with_limb(limb, |it| piece::follow_gore(&mut it.piece)));
    }

    /// What [method set_gore_enabled] has set.
    #[func]
    fn is_gore_enabled() -> bool {
        gore::is_gore_enabled()
    }

    /// Removes all blood and oil from floors, walls, air and water.
    #[func]
    fn clear_blood() {
        gore::clear_blood(true);
    }

    /// Makes the wound that `find` gives, if any.
    pub(super) fn stab(this: &Gd<Self>, find: impl FnOnce(&mut Character) -> Result<Option<Stab>, String>) -> bool {
        let source = Handle::new(this).upcast();
        let change = Self::ask_in_tree(this, |character| {
            Ok(find(character)?.and_then(|stab| character.wound(|piece| stab.make(piece))))
        });
        let is_made = change.is_some();
        cuts::announce(Some(source), None, change);
        is_made
    }

    /// Leaves the wound of `damage`: where a ray has last met that bone, or else on its front.
    pub(super) fn wound_bone(this: &Gd<Self>, bone: &StringName, along: f32) {
        let radius = this.bind().wound_radius;
        let find = |character: &mut Character| {
            character.update_pose(false);
            let address = character.piece.find(&bone.to_string())?;
            let (piece, along) = (character.piece.at(&address.path), along.clamp(0.0, 1.0));
            let (anatomy, to_world) = (piece.anatomy(), piece.model_to_world(address.bone));
            let picked = piece.view.last_hit.get().filter(|hit| hit.location.bone == address.bone);
            let (point, normal) = picked.map(|hit| (hit.at_rest, hit.normal_at_rest)).unwrap_or_else(|| {
                let location =
                    BonePoint { bone: anatomy.owner(address.bone), along: if along > 0.0 { along } else { 0.5 } };
                let axis = anatomy.bones[location.bone].axis;
                let front = anatomy.plan.forward().reject_from_normalized(axis);
                (anatomy.position_of(location), if front.length() > 0.3 { front } else { anatomy.plan.up() })
            });
            let position = to_world.transform_point3(point);
            let direction = to_world.transform_vector3(-normal).try_normalize();
            Ok(direction.map(|direction| Stab { position, direction, radius, slash: glam::Vec3::ZERO }))
        };
        if radius > 0.0 && this.is_inside_tree() {
            Self::stab(this, find);
        }
    }
}
