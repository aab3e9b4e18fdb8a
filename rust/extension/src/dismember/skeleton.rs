use std::rc::Rc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Material, MeshInstance3D, PackedScene, Skeleton3D};
use godot::global::Error;
use godot::prelude::*;
use setpiece_dismember::save::Save;

use super::character::{Build, Character, Slot};
use super::effect::{CutEffect, Splash};
use super::health::{self, Health};
use super::limb::SeveredLimb;
use super::loose::Heritage;
use super::piece::Piece;
use super::severing::Stroke;
use super::{rig, saving};
use crate::convert::{ToEngine, ToGlam};
use crate::nodes::{self, Handle};
use crate::report::{self, SetUp};
use crate::shaders;

const NO_SKELETON: &str = "It has no Skeleton3D. Set `skeleton`, or put this node under the character.";
const NO_MESH: &str =
    "Its skeleton moves no mesh. Give it a skinned MeshInstance3D, or meshes on BoneAttachment3D nodes.";
/// Of every such node in a running game, among which `load_state` looks for donors.
const GROUP: &str = "_setpiece_characters";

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

    /// The whole character's mass. Limbs take their share of it, and it resists hits.
    #[export(range = (0.1, 1000.0, 0.1, or_greater, suffix = "kg"))]
    #[var(set)]
    #[init(val = 70.0)]
    mass: f32,

    /// How fast muscles pull a bone back after a hit.
    #[export(range = (0.1, 10.0, 0.1, suffix = "Hz"))]
    #[var(set)]
    #[init(val = 2.2)]
    spring_frequency: f32,

    /// The material of the cut faces. With none, they show flesh and bone, or metal if [member cut_effect] is sparks.
    #[export_group(name = "Cuts")]
    #[export]
    cap_material: Option<Gd<Material>>,

    /// What sprays from both sides of a cut.
    #[export]
    cut_effect: CutEffect,

    /// Your own scene in place of blood or sparks. Its +Y points out of the cut. It too is off while
    /// [member cut_effect] is None.
    #[export]
    cut_scene: Option<Gd<PackedScene>>,

    /// How long an effect stays before it is freed.
    #[export(range = (0.1, 30.0, 0.1, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 3.0)]
    cut_effect_seconds: f32,

    /// The physics layers that new limbs and the character's ragdoll are on.
    #[export_group(name = "Loose limbs")]
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    limb_collision_layer: u32,

    /// The physics layers that they collide with.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    limb_collision_mask: u32,

    /// When a limb of this character makes more loose limbs than this in the whole game, the oldest go. 0 is no limit.
    #[export(range = (0.0, 200.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 32)]
    limb_budget: i32,

    /// How long a new limb stays. 0 is no limit.
    #[export(range = (0.0, 600.0, 0.1, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 60.0)]
    limb_lifetime: f32,

    /// Health by bone name, for [method damage]. A bone's entry also takes the damage of the bones below it.
    #[export_group(name = "Health")]
    #[export]
    limb_health: VarDictionary,

    /// The health of each bone that [member limb_health] does not cover. At 0 those cannot be hurt.
    #[export(range = (0.0, 1000.0, 0.1, or_greater))]
    #[var(set)]
    default_health: f32,

    chosen_skeleton: Option<Handle<Skeleton3D>>,
    /// The addon's own cap material and scene for a `cut_effect`, which are kept loaded.
    stock: Option<(CutEffect, Gd<Material>, Option<Gd<PackedScene>>)>,
    /// Apart from the node, so that it is not borrowed while the scene changes.
    character: Rc<Slot>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for DismemberableSkeleton {
    fn enter_tree(&mut self) {
        if !nodes::in_editor() {
            self.base_mut().add_to_group(GROUP);
        }
    }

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

    /// The character is back in its animation after [method recover].
    #[signal]
    fn recovered();

    /// Cuts through [param bone] and returns the loose limb; null on error. [param along] is how far down
    /// the bone, from 0 at its joint to 1.
    #[func(gd_self)]
    fn sever(this: Gd<Self>, bone: StringName, #[opt(default = 0.0)] along: f32) -> Option<Gd<SeveredLimb>> {
        Self::cut(this, &bone, Stroke::Along(along))
    }

    /// Cuts along a global plane, through [param bone] or else the first bone below it that the plane crosses.
    /// Nothing else that the plane crosses is cut. Returns the loose limb; null on error.
    #[func(gd_self)]
    fn slice(this: Gd<Self>, bone: StringName, plane: Plane) -> Option<Gd<SeveredLimb>> {
        Self::cut(this, &bone, Stroke::Plane(plane))
    }

    /// Whether [method sever] would work. It logs nothing.
    #[func(gd_self)]
    fn can_sever(this: Gd<Self>, bone: StringName, #[opt(default = 0.0)] along: f32) -> bool {
        let plan = Self::with_character(&this, |character| {
            character.rescan();
            character.repose(false);
            character.piece.plan(&bone, Stroke::Along(along))
        });
        plan.is_ok()
    }

    /// Puts [param limb], a [SeveredLimb], on the open stump [param bone], where it moves with this character,
    /// and frees the limb's node.
    #[func(gd_self)]
    fn attach(mut this: Gd<Self>, limb: Variant, bone: StringName) -> Error {
        let mut code = Error::ERR_UNCONFIGURED;
        let attach = |character: &mut Character| {
            let (path, stump) = character.piece.find_open_stump(&bone).map_err(|(error, message)| {
                code = error;
                message
            })?;
            code = Error::ERR_INVALID_PARAMETER;
            let piece = (limb.try_to().ok().as_ref().and_then(SeveredLimb::surrender))
                .ok_or("`limb` is null, freed or already attached. Use a SeveredLimb that `sever` returned.")?;
            character.piece.at_mut(&path).attach(piece, &stump);
            Ok(character.piece.name_of(&path, stump.cut.place.bone))
        };
        let Some(stump) = Self::try_to(&this, |character| character.change(attach)) else { return code };
        this.emit_signal("attached", &[stump.to_variant()]);
        Error::OK
    }

    /// Makes the character whole again, with no grafts, damage or ragdoll. Loose limbs stay where they are.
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
        Self::ask(&this, |Character { piece, .. }| Ok(piece.is_severed(&piece.find(&bone)?)))
    }

    /// The stumps that [method attach] takes.
    #[func(gd_self)]
    fn get_stumps(this: Gd<Self>) -> Array<StringName> {
        Self::ask(&this, |Character { piece, .. }| {
            Ok(piece.open_stumps().iter().map(|(path, stump)| piece.name_of(path, stump.cut.place.bone)).collect())
        })
    }

    /// The global centre of an open stump.
    #[func(gd_self)]
    fn get_stump_position(this: Gd<Self>, bone: StringName) -> Vector3 {
        Self::ask(&this, |character| {
            character.repose(false);
            let (path, stump) = character.piece.find_open_stump(&bone).map_err(|(_, message)| message)?;
            Ok(character.piece.at(&path).wound_position(&stump).to_engine())
        })
    }

    /// What a ray between two global points meets on the posed character: [code]bone[/code], [code]along[/code],
    /// [code]position[/code] and [code]normal[/code]. Empty on a miss.
    #[func(gd_self)]
    fn pick(this: Gd<Self>, from: Vector3, to: Vector3) -> VarDictionary {
        let is_usable = report::require_finite(&this, "from` or `to", from.is_finite() && to.is_finite());
        if is_usable { Self::ask(&this, |character| Ok(character.pick(from, to))) } else { VarDictionary::new() }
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
        Self::ask(&this, |character| {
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
        Self::ask(&this, |character| {
            character.repose(false);
            Ok(glam::Vec3::from(character.piece.pose[character.piece.root_bone()].translation).to_engine())
        })
    }

    /// Takes [param amount] off the health of the limb that [param bone] is part of; a negative amount heals it.
    /// At zero the limb is severed and returned: at [param along] if the health is that bone's own.
    #[func(gd_self)]
    fn damage(
        this: Gd<Self>,
        bone: StringName,
        amount: f32,
        #[opt(default = 0.0)] along: f32,
    ) -> Option<Gd<SeveredLimb>> {
        report::require_finite(&this, "amount", !amount.is_nan()).then_some(())?;
        let health = this.bind().health();
        let spent = Self::ask(&this, |Character { piece, damage, .. }| {
            if piece.is_gone(&piece.find(&bone)?) {
                return Err(format!("'{bone}' is severed, so it cannot be hurt. Check `is_severed` first."));
            }
            let Some((limb, full)) = health.limb_of(piece, &bone)? else { return Ok(None) };
            let taken = damage.get(&limb.to_string()).unwrap_or(&0.0) + amount;
            if taken < full {
                damage.insert(limb.to_string(), taken.max(0.0));
            }
            Ok((taken >= full).then_some(limb))
        })?;
        Self::cut(this, &spent, Stroke::Along(if spent == bone { along } else { 0.0 }))
    }

    /// What is left to the limb that [param bone] is part of: 0 if it is gone, and [constant @GDScript.INF] if it has no health.
    #[func(gd_self)]
    fn get_health(this: Gd<Self>, bone: StringName) -> f32 {
        let health = this.bind().health();
        Self::ask(&this, |Character { piece, damage, .. }| {
            let left =
                |(limb, full): (StringName, f32)| (full - damage.get(&limb.to_string()).unwrap_or(&0.0)).max(0.0);
            Ok(if piece.is_gone(&piece.find(&bone)?) {
                0.0
            } else {
                health.limb_of(piece, &bone)?.map_or(f32::INFINITY, left)
            })
        })
    }

    /// The character's cuts, grafts and damage as text, for a saved game or another peer. Empty on error.
    #[func(gd_self)]
    fn save_state(this: Gd<Self>) -> GString {
        Self::ask(&this, |Character { piece, damage, .. }| {
            let text = Save { character: saving::save(piece), damage: damage.clone() }.write();
            Ok(GString::from(
                &text.map_err(|cause| format!("The state cannot be saved: {cause}. Take some limbs off first."))?,
            ))
        })
    }

    /// Replaces its cuts, grafts and damage with those in a text from [method save_state]. No signal is emitted,
    /// and no loose limb or effect appears. On error nothing changes.
    #[func(gd_self)]
    fn load_state(this: Gd<Self>, text: GString) -> Error {
        let refused = |cause: String| {
            format!("The state was not loaded: {cause}. Give what `save_state` returned for this character.")
        };
        let save = match Save::read(&text.to_string()) {
            Ok(save) => save,
            Err(cause) => {
                report::error(&this, refused(cause));
                return Error::ERR_PARSE_ERROR;
            }
        };
        let living = |accepts: &dyn Fn(&Piece) -> bool| {
            let others = this.get_tree().get_nodes_in_group(GROUP);
            others.iter_shared().filter_map(|node| node.try_cast().ok()).find_map(|other| {
                let pattern = Self::with_character(&other, |character| {
                    accepts(&character.piece).then(|| character.rescan()).ok_or("")?;
                    Ok(character.piece.pattern())
                });
                pattern.ok()
            })
        };
        let load = |character: &mut Character| {
            saving::load(&mut character.piece, &save.character, &living).map_err(refused)?;
            character.damage = save.damage;
            Ok(())
        };
        Self::try_to(&this, |character| character.change(load)).map_or(Error::ERR_INVALID_DATA, |()| Error::OK)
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

    #[func]
    fn set_cut_effect_seconds(&mut self, seconds: f32) {
        report::set_in_range(&self.to_gd(), "cut_effect_seconds", &mut self.cut_effect_seconds, seconds, 0.0..=1e9);
    }

    #[func]
    fn set_limb_budget(&mut self, count: i32) {
        let mut budget = self.limb_budget as f32;
        report::set_in_range(&self.to_gd(), "limb_budget", &mut budget, count as f32, 0.0..=1e6);
        self.limb_budget = budget as i32;
    }

    #[func]
    fn set_limb_lifetime(&mut self, seconds: f32) {
        report::set_in_range(&self.to_gd(), "limb_lifetime", &mut self.limb_lifetime, seconds, 0.0..=f32::INFINITY);
    }

    #[func]
    fn set_default_health(&mut self, health: f32) {
        report::set_in_range(&self.to_gd(), "default_health", &mut self.default_health, health, 0.0..=f32::INFINITY);
    }
}

fn check_seconds(seconds: f32) -> Result<f32, String> {
    Some(seconds)
        .filter(|seconds| (0.0..=1e6).contains(seconds))
        .ok_or(format!("`seconds` cannot be {seconds}. Give 0 or more."))
}

impl DismemberableSkeleton {
    fn cut(mut this: Gd<Self>, bone: &StringName, stroke: Stroke) -> Option<Gd<SeveredLimb>> {
        let (budget, lifetime, splash) = {
            let mut node = this.bind_mut();
            let scene = node.stock().1.map(|stock| node.cut_scene.clone().unwrap_or(stock));
            (
                node.limb_budget as usize,
                node.limb_lifetime,
                scene.map(|scene| Splash { scene, seconds: node.cut_effect_seconds }),
            )
        };
        let heritage = |matter| Heritage { matter, budget, lifetime, splash };
        let (stump, launch) = Self::try_to(&this, |character| character.sever(bone, stroke, heritage))?;
        let (owner, limb) = (Handle::new(&this), SeveredLimb::launch(launch)?);
        let handle = Handle::new(&limb);
        owner.get()?.emit_signal("severed", &[stump.to_variant(), limb.to_variant()]);
        handle.get()
    }

    fn push(this: &Gd<Self>, bone: &StringName, position: Option<Vector3>, impulse: Vector3) {
        if report::require_finite(this, "impulse", impulse.length().is_finite())
            && report::require_finite(this, "position", position.is_none_or(Vector3::is_finite))
        {
            Self::ask(this, |character| character.hit(bone, position.map(ToGlam::to_glam), impulse.to_glam()))
        }
    }

    fn health(&self) -> Health {
        Health { of_limbs: self.limb_health.clone(), of_others: self.default_health }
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

    /// Runs an operation on the character, and reports its error.
    fn try_to<R>(this: &Gd<Self>, operation: impl FnOnce(&mut Character) -> Result<R, String>) -> Option<R> {
        Self::with_character(this, operation).map_err(|message| report::error(this, message)).ok()
    }

    fn ask<R: Default>(this: &Gd<Self>, operation: impl FnOnce(&mut Character) -> Result<R, String>) -> R {
        Self::try_to(this, operation).unwrap_or_default()
    }

    fn with_character<R>(
        this: &Gd<Self>,
        action: impl FnOnce(&mut Character) -> Result<R, String>,
    ) -> Result<R, String> {
        if nodes::in_editor() {
            return Err("It cuts only in a running game, so that no cut is saved into a scene.".into());
        }
        let shared = Rc::clone(&this.bind().character);
        let busy = "It is in the middle of another change. Make this call with `call_deferred`.";
        let skeleton = this.bind().character_skeleton();
        let mut slot = shared.try_borrow_mut().map_err(|_| busy)?;
        let skeleton = skeleton.or_else(|| this.bind().find_skeleton()).ok_or(NO_SKELETON)?;
        if !skeleton.is_inside_tree() || !this.is_inside_tree() {
            return Err("The character is not in the scene tree. Add it first.".into());
        }
        let cap_material = this.clone().bind_mut().cap_material_or_stock();
        slot.take_if(|character| !character.fits(&skeleton)).into_iter().for_each(|mut outdated| outdated.restore());
        if slot.is_none() {
            *slot = Character::new(&skeleton, cap_material.clone(), Rc::downgrade(&shared));
        }
        let character = slot.as_mut().ok_or(NO_MESH)?;
        character.piece.outfit.cap_material = cap_material;
        character.build = this.bind().build();
        action(character)
    }

    fn build(&self) -> Build {
        Build {
            mass: self.mass,
            spring_frequency: self.spring_frequency,
            layer: self.limb_collision_layer,
            mask: self.limb_collision_mask,
        }
    }

    fn stock(&mut self) -> (Gd<Material>, Option<Gd<PackedScene>>) {
        let effect = self.cut_effect;
        self.stock.take_if(|stock| stock.0 != effect);
        let (_, material, scene) = self.stock.get_or_insert_with(|| {
            let file = if effect == CutEffect::Sparks { "effects/metal_cap.tres" } else { "effects/flesh_cap.tres" };
            (effect, shaders::load_own(file).unwrap_or_else(|| shaders::material("limb_cap").upcast()), effect.scene())
        });
        (material.clone(), scene.clone())
    }

    fn cap_material_or_stock(&mut self) -> Gd<Material> {
        let (stock, _) = self.stock();
        self.cap_material.clone().unwrap_or(stock)
    }

    /// That of the first such node in a scene.
    pub(super) fn cap_material_in(root: &Gd<Node>) -> Option<Gd<Material>> {
        Some(nodes::descendants::<Self>(root).first_mut()?.bind_mut().cap_material_or_stock())
    }
}

impl SetUp for DismemberableSkeleton {
    fn faults(&self) -> Vec<String> {
        let Some(skeleton) = self.find_skeleton() else { return vec![NO_SKELETON.into()] };
        let mut faults = Vec::new();
        let mut has_mesh = false;
        for mesh in
            nodes::walk(&rig::model_root(&skeleton), |_| true).filter_map(|node| node.try_cast::<MeshInstance3D>().ok())
        {
            let is_skinned = mesh.get_node_or_null(&mesh.get_skeleton_path()) == Some(skeleton.clone().upcast());
            has_mesh |= is_skinned || skeleton.is_ancestor_of(&mesh);
            let offset = nodes::place_3d(&skeleton).affine_inverse() * nodes::place_3d(&mesh);
            if is_skinned
                && mesh.get_skin().is_some()
                && offset.is_finite()
                && !offset.to_glam().abs_diff_eq(glam::Affine3A::IDENTITY, 0.01)
            {
                faults.push(format!(
                    "The skinned mesh '{}' does not lie where its skeleton does, so limbs would jump. Reset its transform, and move the skeleton.",
                    mesh.get_name()
                ));
            }
        }
        for (bone, health) in self.limb_health.iter_shared() {
            if skeleton.find_bone(&bone.to_string()) < 0 || health::number(&health).is_none_or(|health| health <= 0.0) {
                faults.push(format!(
                    "`limb_health` has {health} for '{bone}'. Give a bone of the skeleton, and a number above 0."
                ));
            }
        }
        faults.extend((!has_mesh).then(|| NO_MESH.into()));
        faults
    }
}
