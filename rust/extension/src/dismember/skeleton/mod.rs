mod access;
mod anatomy;
mod changes;
mod cutting;
mod damage;
mod reactions;
mod set_up;
mod state;
mod wounds;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Material, PackedScene, Skeleton3D};
use godot::prelude::*;
use setpiece_dismember::blood::Liquid;
use setpiece_dismember::save::Save;

use super::character::{CharacterSettings, MuscleSettings, Slot};
use super::effect::CutEffect;
use super::gore::Look;
use super::joint_override::JointOverride;
use super::limb::SeveredLimb;
use super::targets::Targets;
use super::{claims, overrides, piece, search};
use crate::util::convert::{ToGlam, to_linear};
use crate::util::nodes::{self, Handle};
use crate::util::report::{self, SetUp};
use crate::util::setters::{apply, godot_api_with_setters};
use crate::util::shaders;

pub(super) const NO_SKELETON: &str = "It has no Skeleton3D. Set `skeleton`, or put this node under the character.";

/// Of every such node in a running game, among which `load_state` looks for donors.
const GROUP: &str = "_setpiece_characters";

const OIL_COLOR: Color = Color::from_rgb(0.09, 0.065, 0.035);

/// Cuts, wounds, grafts and pushes any skinned character, while its animation goes on.
///
/// Bones go by name. A graft's bones are named [code]"stump/bone"[/code].
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct DismemberableSkeleton {
    /// The character's skeleton. With none: the first one at or under the parent that moves a body, and no prop.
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

    /// From 0, limp, to 1, following the animation. Under 1 the character has physics bodies, and under 0.5 it falls.
    #[export_group(name = "Muscles")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(get, set)]
    muscle_strength: PhantomVar<f32>,

    /// Whether it has bodies that collide with the world even at full strength.
    #[export]
    #[var(set)]
    always_powered: bool,

    /// Whether it goes limp when it emits [signal lost_balance].
    #[export]
    #[var(set)]
    falls_over: bool,

    /// The way that the rest pose faces, in the model's axes. With zero, that is worked out.
    #[export_group(name = "Anatomy")]
    #[export]
    #[var(set)]
    rest_forward: Vector3,

    /// The rest pose's up, in the model's axes. With zero, that is worked out.
    #[export]
    #[var(set)]
    rest_up: Vector3,

    /// Overrules what has been worked out for single joints.
    #[export]
    #[var(set)]
    joint_overrides: Array<Option<Gd<JointOverride>>>,

    /// The material of the cut faces. With none, they show flesh and bone, or metal if [member cut_effect] has sparks.
    #[export_group(name = "Cuts")]
    #[export]
    cap_material: Option<Gd<Material>>,

    /// The side of a cut that has this bone stays the character. With none, the side that has the hips does.
    #[export]
    #[var(set)]
    kept_bone: StringName,

    /// What comes out of cuts and wounds.
    #[export(enum = (None = 0, Blood = 1, Sparks = 2, OilAndSparks = 3))]
    #[var(set)]
    #[init(val = Self::EFFECT_BLOOD)]
    cut_effect: i64,

    /// Your own scene in place of blood or sparks. Its +Y points out of the cut. It too is off while
    /// [member cut_effect] is None.
    #[export]
    cut_scene: Option<Gd<PackedScene>>,

    /// How long an effect stays before it is freed.
    #[export(range = (0.1, 30.0, 0.1, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 3.0)]
    cut_effect_seconds: f32,

    /// The colour of its blood.
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::from_rgb(0.42, 0.02, 0.025))]
    blood_color: Color,

    /// How long its blood or oil stays on skin, floors and walls.
    #[export(range = (1.0, 600.0, 0.1, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 60.0)]
    blood_seconds: f32,

    /// The radius of the wound that [method hit] and [method damage] leave. At 0 they leave none.
    #[export(range = (0.0, 0.1, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    wound_radius: f32,

    /// The physics layers that new limbs and the character's ragdoll are on.
    #[export_group(name = "Loose limbs")]
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    limb_collision_layer: i64,

    /// The physics layers that they collide with.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    limb_collision_mask: i64,

    /// When a limb of this character makes more loose limbs than this in the whole game, the oldest go. 0 is no limit.
    #[export(range = (0.0, 200.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 32)]
    limb_budget: i64,

    /// How long a new limb stays. 0 is no limit.
    #[export(range = (0.0, 600.0, 0.1, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 60.0)]
    limb_lifetime: f32,

    /// Whether new limbs and the character's ragdoll float in a [WaterVolume]. When false, water leaves them alone.
    #[export]
    #[var(set)]
    #[init(val = true)]
    floats: bool,

    /// How dense they are in water, whatever [member mass] is. Over 1000 sinks in fresh water.
    /// A limb that is already loose has its own [member SeveredLimb.flesh_density].
    #[export(range = (1.0, 12000.0, 0.1, or_greater, suffix = "kg/m³"))]
    #[var(set)]
    #[init(val = 950.0)]
    flesh_density: f32,

    /// Health by bone name, for [method damage]. A bone's entry also takes the damage of the bones below it.
    #[export_group(name = "Health")]
    #[export]
    #[var(set)]
    limb_health: VarDictionary,

    /// The health of each bone that [member limb_health] does not cover. At 0 those cannot be hurt.
    #[export(range = (0.0, 1000.0, 0.1, or_greater))]
    #[var(set)]
    default_health: f32,

    /// Getting up may raise the strength, in a call that has only a shared borrow.
    muscles: Cell<MuscleSettings>,
    chosen_skeleton: Option<Handle<Skeleton3D>>,
    /// Apart from the node, so that it is not borrowed while the scene changes.
    character: Rc<Slot>,
    targets: OnceCell<Rc<Targets>>,
    /// A state that was loaded outside the tree, whose corpse and loose pieces are still to be made.
    waiting_save: Cell<Option<Save>>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for DismemberableSkeleton {
    fn enter_tree(&mut self) {
        if !nodes::in_editor() {
            self.base_mut().add_to_group(GROUP);
            self.follow_settings();
            nodes::later(&self.to_gd(), |this| Self::load_waiting_bodies(&this));
        }
    }

    fn ready(&mut self) {
        report::log_set_up(&self.to_gd());
        if !nodes::in_editor() {
            if let Some(skeleton) = self.find_skeleton().filter(|skeleton| !claims::is_character(skeleton)) {
                let _may_reenter = self.base_mut();
                overrides::make_whole(&skeleton);
            }
            // Loads the effect and reads the meshes now, so that the first cut does not have to.
            nodes::later(&self.to_gd(), |this| {
                this.bind().effect().scene();
                drop(Self::with_character(&this, |_| Ok(())));
            });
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

#[apply(godot_api_with_setters)]
impl DismemberableSkeleton {
    setters! {
        set_mass(mass: f32, 0.001..=1e7);
        set_spring_frequency(spring_frequency: f32, 0.01..=100.0);
        set_kept_bone(kept_bone: StringName) => check_set_up;
        set_cut_effect(cut_effect: i64, 0..=3);
        set_blood_color(blood_color: Color; blood_color.to_glam().is_finite());
        set_blood_seconds(blood_seconds: f32, 1.0..=1e6);
        set_wound_radius(wound_radius: f32, 0.0..=1e3);
        set_cut_effect_seconds(cut_effect_seconds: f32, 0.0..=1e9);
        set_limb_budget(limb_budget: i64, 0..=1_000_000);
        set_limb_lifetime(limb_lifetime: f32, 0.0..=f32::INFINITY);
        set_always_powered(always_powered: bool) => follow_settings;
        set_falls_over(falls_over: bool) => follow_settings;
        set_rest_forward(rest_forward: Vector3; rest_forward.is_finite()) => check_set_up;
        set_rest_up(rest_up: Vector3; rest_up.is_finite()) => check_set_up;
        set_joint_overrides(joint_overrides: Array<Option<Gd<JointOverride>>>) => check_set_up;
        set_floats(floats: bool) => follow_settings;
        set_flesh_density(flesh_density: f32, 1.0..=1e6) => follow_settings;
        set_default_health(default_health: f32, 0.0..=f32::INFINITY);
    }

    /// For [member cut_effect].
    #[constant]
    const EFFECT_NONE: i64 = CutEffect::None as i64;

    /// For [member cut_effect].
    #[constant]
    const EFFECT_BLOOD: i64 = CutEffect::Blood as i64;

    /// For [member cut_effect].
    #[constant]
    const EFFECT_SPARKS: i64 = CutEffect::Sparks as i64;

    /// For [member cut_effect]: oil and sparks.
    #[constant]
    const EFFECT_OIL: i64 = CutEffect::Oil as i64;

    /// It or one of its loose pieces has been cut, wounded, damaged, grafted on or made whole. A peer makes the same
    /// change with [method apply_change].
    #[signal]
    fn change_made(record: GString);

    /// [param limb] has come off, and left the stump [param bone].
    #[signal]
    fn severed(bone: StringName, limb: Gd<SeveredLimb>);

    /// A limb has been put on the stump [param bone].
    #[signal]
    fn attached(bone: StringName);

    /// The character is back in its animation after [method recover].
    #[signal]
    fn recovered();

    /// A hit was more than it could catch by stepping, or it has lost a leg or the use of one.
    #[signal]
    fn lost_balance();

    #[func]
    fn get_muscle_strength(&self) -> f32 {
        self.muscles.get().strength
    }

    #[func]
    fn set_muscle_strength(&mut self, strength: f32) {
        let mut muscles = self.muscles.get();
        report::set_in_range(&self.to_gd(), "muscle_strength", &mut muscles.strength, strength, 0.0..=1.0);
        if muscles.strength == strength {
            self.muscles.set(MuscleSettings { assignments: muscles.assignments.wrapping_add(1), ..muscles });
            self.follow_settings();
        }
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
    fn set_limb_health(&mut self, health: VarDictionary) {
        self.limb_health = health;
        report::log_set_up_again(&self.to_gd());
    }
}

impl DismemberableSkeleton {
    pub fn find_skeleton(&self) -> Option<Gd<Skeleton3D>> {
        self.get_skeleton().or_else(|| search::skeleton_in(&self.base().get_parent()?))
    }

    fn character_skeleton(&self) -> Option<Gd<Skeleton3D>> {
        self.character.try_borrow().ok()?.as_ref()?.piece.view.skeleton.get()
    }

    fn release_character(&mut self) {
        let character = self.character.try_borrow_mut().ok().and_then(|mut slot| slot.take());
        let _may_reenter = self.base_mut();
        if let Some(mut character) = character {
            character.restore();
        }
    }

    /// Later, since the character may be in the middle of a change, or an animation may set it from a worker.
    fn follow_settings(&self) {
        if self.base().is_node_ready() && !nodes::in_editor() {
            nodes::later_from_any_thread(&self.to_gd(), |this| {
                if this.bind().character_skeleton().is_some() {
                    _ = Self::with_character(&this, |character| {
                        character.update_density();
                        piece::follow_gore(&mut character.piece);
                        Ok(())
                    });
                }
            });
        }
    }

    fn config(&self) -> CharacterSettings {
        CharacterSettings {
            mass: self.mass,
            spring_frequency: self.spring_frequency,
            muscles: MuscleSettings { always_powered: self.always_powered, ..self.muscles.get() },
            falls_over: self.falls_over,
            layer: self.limb_collision_layer as u32,
            mask: self.limb_collision_mask as u32,
            density_in_water: self.floats.then_some(self.flesh_density),
            kept_bone: self.find_kept_bone(),
            source: Some(Handle::new(&self.to_gd()).upcast()),
        }
    }

    fn find_kept_bone(&self) -> Option<usize> {
        let name = Some(&self.kept_bone).filter(|name| !name.is_empty())?;
        self.find_skeleton()?.find_bone(&name.to_string()).try_into().ok()
    }

    fn check_set_up(&mut self) {
        report::log_set_up_again(&self.to_gd());
    }

    fn effect(&self) -> CutEffect {
        [CutEffect::None, CutEffect::Blood, CutEffect::Sparks, CutEffect::Oil][self.cut_effect as usize]
    }

    fn look(&self) -> Look {
        let is_flesh = self.effect().is_flesh();
        let file = if is_flesh { "effects/flesh_cap.tres" } else { "effects/metal_cap.tres" };
        let cap_material = self.cap_material.clone().or_else(|| shaders::load_own(file));
        let color = match self.effect() {
            CutEffect::Blood => Some(to_linear(self.blood_color)),
            CutEffect::Oil => Some(to_linear(OIL_COLOR)),
            _ => None,
        };
        let liquid = |color| Liquid { color, seconds: self.blood_seconds, mask: self.limb_collision_mask as u32 };
        Look {
            cap_material: cap_material.unwrap_or_else(|| shaders::material("limb_cap").upcast()),
            is_flesh,
            liquid: color.filter(|_| self.cut_scene.is_none()).map(liquid),
        }
    }

    /// That of the first such node in a scene.
    pub(super) fn look_in(root: &Gd<Node>) -> Option<Look> {
        Some(nodes::descendants::<Self>(root).first()?.bind().look())
    }
}
