mod cutting;

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::{PhysicsBody3D, RigidBody3D};
use godot::prelude::*;
use setpiece_dismember::bounded_impulse;
use setpiece_dismember::piece::PieceView;
use setpiece_dismember::save::{PieceId, SavedLoose};

use super::budget;
use super::detached::{DetachedLimb, LimbSpawn};
use super::piece::{self, Piece};
use super::ticks::{OFF_MAIN_THREAD, Subscription};
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::monitor::{self, Effect};
use crate::util::nodes::{self, Handle};
use crate::util::report;
use crate::world::schedule::{Stage, Time};

const FADING_SECONDS: f32 = 0.4;
/// Limbs that came off less than this long before may still lie where a new one does.
const FRESH_SECONDS: f32 = 0.25;

/// A limb that [method DismemberableSkeleton.sever] has cut off: a jointed ragdoll, whose origin is at the cut.
///
/// Its children are its [RigidBody3D] nodes. It frees itself when its time is up or there are too many limbs.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct SeveredLimb {
    /// The bone at which it was cut, by its name on the rig that it first came from.
    #[var(no_set)]
    source_bone: StringName,

    /// The seconds that it has left, which stand still while it is held. 0 is no limit.
    #[var(set)]
    lifetime: f32,

    /// If true, it neither ages nor counts toward [member DismemberableSkeleton.limb_budget].
    #[var]
    persistent: bool,

    /// How dense it is in water, in kg/m³; at 0, water leaves it alone. It starts as its character's.
    #[var(set)]
    flesh_density: f32,

    age: f32,
    /// From 1 down to 0, once it has expired.
    fading_size: Option<f32>,
    /// Apart from the node, so that it is not borrowed while the scene changes. `None` once attached.
    detached: Rc<RefCell<Option<DetachedLimb>>>,
    _ticks: Option<Subscription>,
    base: Base<Node3D>,
}

#[godot_api]
impl SeveredLimb {
    /// Its time is up, or it is over the budget. It now shrinks away and frees itself.
    #[signal]
    fn expired();

    /// The limb that a collider belongs to, such as the [code]collider[/code] of a ray's hit; null if none.
    #[func]
    fn from_collider(collider: Option<Gd<Object>>) -> Option<Gd<Self>> {
        nodes::parent(&*collider?.try_cast::<RigidBody3D>().ok()?)
    }

    /// Its global centre of mass.
    #[func(gd_self)]
    fn get_center_of_mass(this: Gd<Self>) -> Vector3 {
        Self::with_limb(&this, |detached| detached.ragdoll.center_of_mass().to_engine()).unwrap_or_default()
    }

    /// In kilograms.
    #[func(gd_self)]
    fn get_mass(this: Gd<Self>) -> f32 {
        Self::with_limb(&this, |detached| detached.ragdoll.mass()).unwrap_or_default()
    }

    /// Pushes the whole limb, in N·s and global axes.
    #[func(gd_self)]
    fn apply_impulse(this: Gd<Self>, impulse: Vector3) {
        if report::require_finite(&this, "impulse", impulse.is_finite()) {
            Self::with_limb(&this, |detached| detached.ragdoll.apply_impulse(bounded_impulse(impulse.to_glam())));
        }
    }

    /// Has [param node] carry it by its cut end, until [method release]. The rest dangles.
    #[func(gd_self)]
    fn hold(this: Gd<Self>, node: Option<Gd<Node3D>>) {
        let is_outside = |node: &Gd<Node3D>| node.instance_id() != this.instance_id() && !this.is_ancestor_of(node);
        match node.filter(|node| node.is_inside_tree() && is_outside(node)) {
            Some(node) => _ = Self::with_limb(&this, |detached| detached.hold(&node)),
            None => report::error(&this, "`hold` needs a Node3D that is in the tree and is not part of the limb."),
        }
    }

    /// Lets it fall again.
    #[func(gd_self)]
    fn release(this: Gd<Self>) {
        Self::with_limb(&this, DetachedLimb::release);
    }

    /// As [method DismemberableSkeleton.pick], on this limb.
    #[func(gd_self)]
    fn pick(this: Gd<Self>, from: Vector3, to: Vector3) -> VarDictionary {
        let is_usable = report::require_finite(&this, "from` or `to", from.is_finite() && to.is_finite());
        let is_attached = this.bind().detached.try_borrow().is_ok_and(|detached| detached.is_none());
        let pick = || Self::with_limb(&this, |detached| piece::pick(&detached.piece, from, to));
        (is_usable && !is_attached).then(pick).flatten().unwrap_or_default()
    }

    #[func]
    fn set_lifetime(&mut self, seconds: f32) {
        report::set_in_range(&self.to_gd(), "lifetime", &mut self.lifetime, seconds, 0.0..=f32::INFINITY);
    }

    #[func]
    fn set_flesh_density(&mut self, density: f32) {
        report::set_in_range(&self.to_gd(), "flesh_density", &mut self.flesh_density, density, 0.0..=1e6);
        if density > 0.0 && density < 1.0 {
            let message = format_args!(
                "`flesh_density` is {density} kg/m³, so it floats as if that were 1. Give 1 or more, or 0 to have water leave it alone."
            );
            report::warning_once(&self.to_gd(), "flesh_density", message);
        }
    }

    fn density_in_water(&self) -> Option<f32> {
        (self.flesh_density > 0.0).then_some(self.flesh_density.max(1.0))
    }

    /// The pieces of one cut, in order.
    pub(super) fn spawn_all(spawns: impl IntoIterator<Item = LimbSpawn>) -> Vec<Option<Handle<Self>>> {
        spawns.into_iter().map(Self::spawn).collect()
    }

    /// `None` if a script frees it as it enters the tree.
    pub(super) fn spawn(mut spawn: LimbSpawn) -> Option<Handle<Self>> {
        // A script may have freed anything since the cut, as an earlier piece entered the tree.
        if !spawn.parent.is_instance_valid() || !spawn.level.is_instance_valid() {
            spawn.piece.view.discard();
            return None;
        }
        spawn.ignored.retain(Gd::is_instance_valid);
        let _timed = monitor::time(Effect::Dismemberment);
        let (parent, budget) = (Handle::new(&spawn.parent), spawn.settings.budget);
        let mut limb = Self::new_alloc();
        limb.set_as_top_level(true);
        let handle = Handle::new(&limb);
        let mut fields = limb.bind_mut();
        let cut = spawn.piece.region.root().or(spawn.piece.region.faces.last());
        let source_bone = cut.map_or(spawn.piece.root_bone(), |face| face.cut.location.bone);
        fields.source_bone = StringName::from(&spawn.piece.name_of(&[], source_bone));
        fields.lifetime = spawn.settings.lifetime;
        fields.flesh_density = spawn.body_settings.density_in_water.unwrap_or(0.0);
        fields._ticks = Subscription::new(&[Stage::Advance, Stage::Apply, Stage::Draw], move |stage, time| {
            Self::tick(handle, stage, time);
        });
        drop(fields);
        let detached = DetachedLimb::new(spawn, &mut limb.clone().upcast());
        Self::exclude_from_fresh_limbs(&detached.ragdoll.bodies().map(Gd::upcast).collect::<Vec<_>>(), &detached.piece);
        limb.bind().detached.replace(Some(detached));
        budget::register(&limb, budget);

        nodes::add_when_ready(Some(parent), &limb);
        let detached = Rc::clone(&handle.get()?.bind().detached);
        if let Some(detached) = detached.try_borrow_mut().ok()?.as_mut() {
            detached.ragdoll.join();
        }
        handle.get().map(|_| handle)
    }

    /// Has the fresh limbs near a piece pass through its new bodies until they are clear.
    pub(super) fn exclude_from_fresh_limbs(bodies: &[Gd<PhysicsBody3D>], piece: &Piece) {
        let (center, reach) = (piece.pose[piece.root_bone()].translation, piece.size() * 0.6);
        for limb in budget::limbs() {
            let limb = limb.bind();
            if limb.age < FRESH_SECONDS
                && let Ok(mut detached) = limb.detached.try_borrow_mut()
                && let Some(detached) = detached
                    .as_mut()
                    .filter(|detached| detached.ragdoll.transform().translation.distance(center) < reach)
            {
                detached.ignore(bodies.iter().cloned());
            }
        }
    }

    fn look<R>(this: &Gd<Self>, look: impl FnOnce(&DetachedLimb) -> R) -> Option<R> {
        this.bind().detached.try_borrow().ok()?.as_ref().map(look)
    }

    /// What peers know it by.
    pub(super) fn id(this: &Gd<Self>) -> Option<PieceId> {
        Self::look(this, |detached| detached.id.clone())
    }

    /// The node of the character that it came off.
    pub(super) fn source(this: &Gd<Self>) -> Option<Handle<Node>> {
        Self::look(this, |detached| detached.ragdoll.settings.source)?
    }

    pub(super) fn is_held(this: &Gd<Self>) -> bool {
        Self::look(this, DetachedLimb::is_held).unwrap_or(false)
    }

    /// The middle and the radius of a sphere that holds it.
    pub(super) fn sphere(this: &Gd<Self>) -> Option<(glam::Vec3A, f32)> {
        Self::look(this, |detached| (detached.ragdoll.transform().translation, 1.3 * detached.ragdoll.reach))
    }

    /// For a save of its `character`. `None` if it is fading, or lost in space.
    pub(super) fn save(this: &Gd<Self>, character: &Piece) -> Option<SavedLoose> {
        let Self { age, lifetime, persistent, fading_size: None, .. } = *this.bind() else { return None };
        let clear = Self::look(this, DetachedLimb::is_clear)?;
        Self::with_limb(this, |DetachedLimb { piece, id, ragdoll, .. }| {
            let velocity = Some(ragdoll.mean_velocity()).filter(|it| it.is_finite()).unwrap_or_default().to_array();
            let pose = Some(piece.save_pose()).filter(|pose| pose.read(piece.anatomy()).is_ok())?;
            let (limb, lifetime) = (piece.save_limb(&piece::donor_of(character)), lifetime.min(f32::MAX));
            Some(SavedLoose {
                id: id.clone(),
                limb,
                pose,
                velocity,
                clear,
                asleep: ragdoll.is_asleep(),
                age,
                lifetime,
                persistent,
            })
        })?
    }

    /// For one that has been loaded.
    pub(super) fn resume(&mut self, saved: &SavedLoose, age: f32) {
        (self.age, self.lifetime, self.persistent) = (age, saved.lifetime, saved.persistent);
    }

    pub(super) fn age(&self) -> f32 {
        self.age
    }

    /// Looks at its piece. `None` if it has none.
    pub(super) fn with_piece<R>(this: &Gd<Self>, look: impl FnOnce(&Piece) -> R) -> Option<R> {
        Self::look(this, |detached| look(&detached.piece))
    }

    /// Gives up its piece, to be attached, and frees itself. `None` if it has none to give.
    pub(super) fn take_piece(this: &Gd<Self>) -> Option<Piece> {
        let detached = this.bind().detached.try_borrow_mut().ok()?.take()?;
        detached.ragdoll.discard();
        this.clone().queue_free();
        Some(detached.piece)
    }

    pub(super) fn can_expire(&self) -> bool {
        !self.persistent
            && self
                .detached
                .try_borrow()
                .is_ok_and(|detached| detached.as_ref().is_some_and(|detached| !detached.is_held()))
    }

    pub(super) fn is_fading(&self) -> bool {
        self.fading_size.is_some()
    }

    pub(super) fn start_fading(&mut self) {
        self.fading_size = Some(1.0);
        self.base_mut().call_deferred("emit_signal", &["expired".to_variant()]);
    }

    fn tick(this: Handle<Self>, stage: Stage, time: Time) -> Option<()> {
        let mut this =
            this.get().filter(|this| this.is_inside_tree() && (stage == Stage::Draw || this.can_process()))?;
        let mut fields = this.bind_mut();
        if stage == Stage::Advance {
            fields.advance_age(time.dt as f32);
        }
        let (shared, density, size) =
            (Rc::clone(&fields.detached), fields.density_in_water(), fields.fading_size.unwrap_or(1.0));
        drop(fields);
        let mut node = this.upcast::<Node3D>();
        if size <= 0.0 {
            node.queue_free();
            return None;
        }
        let mut guard = shared.try_borrow_mut().ok()?;
        let detached = guard.as_mut()?;
        detached.ragdoll.set_density_in_water(density);
        detached.follow_scene(&mut node);
        detached.refresh_decals();
        match stage {
            Stage::Advance => detached.follow_step(&mut node, time, size),
            Stage::Apply => detached.prepare_step(&mut node, time),
            _ => {}
        }
        Some(())
    }

    fn advance_age(&mut self, dt: f32) {
        self.age += dt;
        if let Some(size) = &mut self.fading_size {
            *size -= dt / FADING_SECONDS;
        } else if self.lifetime > 0.0 && self.can_expire() {
            self.lifetime = (self.lifetime - dt).max(0.0);
            if self.lifetime == 0.0 {
                self.start_fading();
            }
        }
    }

    pub(super) fn with_limb<R>(this: &Gd<Self>, action: impl FnOnce(&mut DetachedLimb) -> R) -> Option<R> {
        if !godot::init::is_main_thread() {
            report::error(this, OFF_MAIN_THREAD);
            return None;
        }
        let _timed = monitor::time(Effect::Dismemberment);
        let shared = Rc::clone(&this.bind().detached);
        let mut guard = shared.try_borrow_mut().ok();
        let Some(detached) = guard.as_mut().and_then(|detached| detached.as_mut()) else {
            let cause = "It holds no limb: it was attached, is being cut, or did not come from `sever`.";
            report::error(this, format_args!("{cause} Use a limb that `sever` returned."));
            return None;
        };
        detached.ragdoll.set_density_in_water(this.bind().density_in_water());
        detached.follow_scene(&mut this.clone().upcast());
        Some(action(detached))
    }
}
