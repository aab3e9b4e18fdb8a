use std::rc::Rc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Material, MeshInstance3D, Skeleton3D};
use godot::global::Error;
use godot::prelude::*;

use super::character::{Character, Slot};
use super::limb::SeveredLimb;
use crate::convert::{ToEngine, ToGlam};
use crate::nodes::{self, Handle};
use crate::report::{self, SetUp};
use crate::shaders;

const NO_SKELETON: &str = "It has no Skeleton3D. Set `skeleton`, or put this node under the character.";
const NO_MESH: &str =
    "Its skeleton moves no mesh. Give it a skinned MeshInstance3D, or meshes on BoneAttachment3D nodes.";

/// Severs, grafts and pushes the limbs of any skinned character, while its animation goes on.
///
/// Bones go by name. A graft's bones are named [code]"stump/bone"[/code].
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct DismemberableSkeleton {
    /// The character's skeleton. With none: the parent, else the first one under the parent.
    #[export]
    #[var(get, set)]
    skeleton: PhantomVar<Option<Gd<Skeleton3D>>>,

    /// The material of the cut faces. With none, they show flesh and bone.
    #[export]
    cap_material: Option<Gd<Material>>,

    /// The whole character's mass. Limbs take their share of it, and it resists hits.
    #[export(range = (0.1, 1000.0, 0.1, or_greater, suffix = "kg"))]
    #[var(set)]
    #[init(val = 70.0)]
    mass: f32,

    /// How fast bones spring back from a hit.
    #[export(range = (0.1, 10.0, 0.1, suffix = "Hz"))]
    #[var(set)]
    #[init(val = 1.8)]
    spring_frequency: f32,

    /// The physics layers that new limbs are on.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    limb_collision_layer: u32,

    /// The physics layers that new limbs collide with.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    limb_collision_mask: u32,

    chosen_skeleton: Option<Handle<Skeleton3D>>,
    default_cap_material: Option<Gd<Material>>,
    /// Apart from the node, so that it is not borrowed while the scene changes.
    character: Rc<Slot>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for DismemberableSkeleton {
    fn ready(&mut self) {
        report::log_set_up(&self.to_gd());
        if !nodes::in_editor() {
            // Reads the meshes now, so that the first cut does not have to.
            nodes::later(&self.to_gd(), |this| drop(Self::with_character(&this, |_| Ok(()))));
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        // Not on leaving the tree: a character that is pooled or re-parented keeps its cuts.
        if what == Node3DNotification::UNPARENTED {
            self.release_character();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

#[godot_api]
impl DismemberableSkeleton {
    /// [param limb] has come off, and left the stump [param bone].
    #[signal]
    fn severed(bone: StringName, limb: Gd<SeveredLimb>);

    /// A limb has been put on the stump [param bone].
    #[signal]
    fn attached(bone: StringName);

    /// Cuts through [param bone] and returns the loose limb; null on error. [param along] is how far down
    /// the bone, from 0 at its joint to 1.
    #[func(gd_self)]
    fn sever(mut this: Gd<Self>, bone: StringName, #[opt(default = 0.0)] along: f32) -> Option<Gd<SeveredLimb>> {
        let (layer, mask, mass) = {
            let node = this.bind();
            (node.limb_collision_layer, node.limb_collision_mask, node.mass)
        };
        let (severed, launch) = Self::try_to(&this, |character| {
            if !character.piece.pose.iter().all(|bone| bone.is_finite()) || !character.piece.scale().is_normal() {
                return Err(
                    "The character is scaled to nothing or has NaN in its pose. Mend that before cutting it.".into()
                );
            }
            let launch = character.launch(layer, mask, mass).ok_or(NO_SKELETON)?;
            Ok((character.piece.sever_named(&bone, along)?, launch))
        })?;
        let limb = SeveredLimb::launch(severed.piece, launch);
        let handle = Handle::new(&limb);
        this.emit_signal("severed", &[severed.stump.to_variant(), limb.to_variant()]);
        handle.get()
    }

    /// Puts [param limb] on the open stump [param bone], where it moves with this character, and frees the limb's node.
    #[func(gd_self)]
    fn attach(mut this: Gd<Self>, limb: Option<Gd<SeveredLimb>>, bone: StringName) -> Error {
        let mut code = Error::ERR_UNCONFIGURED;
        let stump = Self::try_to(&this, |character| {
            let (path, stump) = character.piece.find_open_stump(&bone).map_err(|(error, message)| {
                code = error;
                message
            })?;
            code = Error::ERR_INVALID_PARAMETER;
            let piece = limb
                .as_ref()
                .and_then(SeveredLimb::surrender)
                .ok_or("`limb` is null or already attached. Use one that `sever` returned.")?;
            character.piece.at_mut(&path).attach(piece, stump);
            Ok(character.piece.name_of(&path, stump.cut.bone))
        });
        let Some(stump) = stump else { return code };
        this.emit_signal("attached", &[stump.to_variant()]);
        Error::OK
    }

    /// Makes the character whole again and removes its grafts. Loose limbs stay where they are.
    #[func(gd_self)]
    fn restore_all(this: Gd<Self>) {
        Self::try_to(&this, |character| {
            character.restore();
            Ok(())
        });
    }

    /// Whether the bone, or its far end, is gone, with no graft in its place.
    #[func(gd_self)]
    fn is_severed(this: Gd<Self>, bone: StringName) -> bool {
        Self::ask(&this, |character| Ok(character.piece.is_severed(&character.piece.find(&bone)?)))
    }

    /// The stumps that [method attach] takes.
    #[func(gd_self)]
    fn get_stumps(this: Gd<Self>) -> Array<StringName> {
        Self::ask(&this, |Character { piece, .. }| {
            Ok(piece.open_stumps().iter().map(|(path, stump)| piece.name_of(path, stump.cut.bone)).collect())
        })
    }

    /// The global centre of an open stump.
    #[func(gd_self)]
    fn get_stump_position(this: Gd<Self>, bone: StringName) -> Vector3 {
        let position = Self::try_to(&this, |Character { piece, .. }| {
            let (path, stump) = piece.find_open_stump(&bone).map_err(|(_, message)| message)?;
            Ok(piece.at(&path).wound_position(&stump).to_engine())
        });
        position.unwrap_or_default()
    }

    /// What a ray between two global points meets on the posed character: [code]bone[/code], [code]along[/code],
    /// [code]position[/code] and [code]normal[/code]. Empty on a miss.
    #[func(gd_self)]
    fn pick(this: Gd<Self>, from: Vector3, to: Vector3) -> VarDictionary {
        Self::try_to(&this, |character| Ok(character.piece.pick_named(from, to))).unwrap_or_default()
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

    #[func]
    fn get_skeleton(&self) -> Option<Gd<Skeleton3D>> {
        self.chosen_skeleton?.get()
    }

    #[func]
    fn set_skeleton(&mut self, skeleton: Option<Gd<Skeleton3D>>) {
        self.chosen_skeleton = skeleton.as_ref().map(Handle::new);
        if self.character_skeleton().is_some_and(|old| Some(old) != self.find_skeleton()) {
            self.release_character();
        }
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_mass(&mut self, mass: f32) {
        report::set_in_range(&self.to_gd(), "mass", &mut self.mass, mass, 0.001..=1e7);
    }

    #[func]
    fn set_spring_frequency(&mut self, hertz: f32) {
        report::set_in_range(&self.to_gd(), "spring_frequency", &mut self.spring_frequency, hertz, 0.01..=100.0);
    }

    fn push(this: &Gd<Self>, bone: &StringName, position: Option<Vector3>, impulse: Vector3) {
        let (mass, frequency) = (this.bind().mass, this.bind().spring_frequency);
        let is_usable = report::require_finite(this, "impulse", impulse.is_finite())
            && report::require_finite(this, "position", position.is_none_or(Vector3::is_finite));
        if is_usable {
            Self::try_to(this, |character| {
                let address = character.piece.find(bone)?;
                let piece = character.piece.at(&address.path);
                if character.piece.is_severed(&address) && !piece.region.has_bone(address.bone, &piece.anatomy) {
                    return Err(format!("'{bone}' is severed, so it cannot be pushed. Check `is_severed` first."));
                }
                let end =
                    piece.model_to_world(address.bone).transform_point3(piece.anatomy.point_along(address.bone, 1.0));
                let leader = character.piece.leader(&address).unwrap_or(0);
                character.hit(leader, position.map_or(end, ToGlam::to_glam), impulse.to_glam(), mass, frequency);
                Ok(())
            });
        }
    }

    fn find_skeleton(&self) -> Option<Gd<Skeleton3D>> {
        self.get_skeleton().or_else(|| nodes::nearby(&self.base()))
    }

    fn character_skeleton(&self) -> Option<Gd<Skeleton3D>> {
        self.character.try_borrow().ok()?.as_ref()?.piece.skeleton.get()
    }

    fn release_character(&mut self) {
        let character = self.character.try_borrow_mut().ok().and_then(|mut slot| slot.take());
        let _may_reenter = self.base_mut();
        character.into_iter().for_each(|mut character| character.restore());
    }

    /// Runs an operation on the character as the scene has it now, and reports its error.
    fn try_to<R>(this: &Gd<Self>, operation: impl FnOnce(&mut Character) -> Result<R, String>) -> Option<R> {
        let result = Self::with_character(this, |character| {
            character.refresh();
            let result = operation(character);
            character.settle();
            result
        });
        result.map_err(|message| report::error(this, message)).ok()
    }

    /// For a question that needs no pose.
    fn ask<R: Default>(this: &Gd<Self>, question: impl FnOnce(&mut Character) -> Result<R, String>) -> R {
        Self::with_character(this, question).map_err(|message| report::error(this, message)).unwrap_or_default()
    }

    fn with_character<R>(
        this: &Gd<Self>,
        action: impl FnOnce(&mut Character) -> Result<R, String>,
    ) -> Result<R, String> {
        if nodes::in_editor() {
            return Err("It cuts only in a running game, so that no cut is saved into a scene.".into());
        }
        let skeleton = {
            let node = this.bind();
            node.character_skeleton().or_else(|| node.find_skeleton()).ok_or(NO_SKELETON)?
        };
        if !skeleton.is_inside_tree() {
            return Err("The character is not in the scene tree. Add it first.".into());
        }
        let shared = Rc::clone(&this.bind().character);
        let mut slot = shared
            .try_borrow_mut()
            .map_err(|_| "It is in the middle of another change. Make this call with `call_deferred`.")?;
        let cap_material = this.clone().bind_mut().cap_material_or_default();
        slot.take_if(|character| !character.fits(&skeleton)).into_iter().for_each(|mut outdated| outdated.restore());
        if slot.is_none() {
            *slot = Character::new(&skeleton, cap_material.clone(), Rc::downgrade(&shared));
        }
        let character = slot.as_mut().ok_or(NO_MESH)?;
        character.piece.outfit.cap_material = cap_material;
        action(character)
    }

    fn cap_material_or_default(&mut self) -> Gd<Material> {
        let default = || shaders::material("limb_cap").upcast();
        self.cap_material.clone().unwrap_or_else(|| self.default_cap_material.get_or_insert_with(default).clone())
    }
}

impl SetUp for DismemberableSkeleton {
    fn faults(&self) -> Vec<String> {
        let Some(skeleton) = self.find_skeleton() else { return vec![NO_SKELETON.into()] };
        let moves = |mesh: &Gd<MeshInstance3D>| {
            skeleton.is_ancestor_of(mesh)
                || mesh.get_node_or_null(&mesh.get_skeleton_path()) == Some(skeleton.clone().upcast())
        };
        let has_mesh = nodes::descendants(&super::character::model_root(&skeleton)).iter().any(moves);
        (!has_mesh).then(|| NO_MESH.into()).into_iter().collect()
    }
}
