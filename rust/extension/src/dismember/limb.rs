use std::cell::RefCell;
use std::rc::Rc;

use glam::{Affine3A, Quat};
use godot::classes::{CollisionShape3D, INode3D, PhysicsBody3D, PhysicsShapeQueryParameters3D, RigidBody3D};
use godot::prelude::*;

use super::piece::Piece;
use super::ragdoll::{Matter, Ragdoll};
use crate::convert::{ToEngine, ToGlam};
use crate::nodes::{self, Handle};
use crate::report;

/// Also lets bodies that were added along with the limb enter the physics space first.
const TICKS_BETWEEN_CHECKS: u8 = 5;

/// A limb that [method DismemberableSkeleton.sever] has cut off: a jointed ragdoll, whose origin is at the cut.
///
/// Its [RigidBody3D] nodes and joints are its children. Free it when it is no longer wanted.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct SeveredLimb {
    /// The bone at which it was cut, by its name on the rig that it first came from.
    #[var(no_set)]
    source_bone: StringName,

    /// Apart from the node, so that it is not borrowed while the scene changes. `None` once attached.
    loose: Rc<RefCell<Option<Loose>>>,
    base: Base<Node3D>,
}

struct Loose {
    piece: Piece,
    ragdoll: Ragdoll,
    matter: Matter,
    /// The bodies that it passes through until it is clear of them.
    ignored: Vec<Handle<PhysicsBody3D>>,
    /// Ticks until it next checks whether it is clear of them.
    ticks_to_check: u8,
    /// What carries it, and the limb's rotation relative to that.
    holder: Option<(Handle<Node3D>, Quat)>,
}

/// Where a new limb goes, and what it starts with.
pub struct Launch {
    pub parent: Gd<Node>,
    pub matter: Matter,
    pub velocity: Vector3,
    pub ignored: Vec<Gd<PhysicsBody3D>>,
}

#[godot_api]
impl INode3D for SeveredLimb {
    fn physics_process(&mut self, seconds: f64) {
        let loose = Rc::clone(&self.loose);
        let mut node = self.base_mut();
        if let Ok(mut loose) = loose.try_borrow_mut()
            && let Some(loose) = &mut *loose
        {
            loose.follow_holder();
            loose.follow_bodies(&mut node);
            loose.ragdoll.settle(seconds as f32);
            loose.stop_ignoring_cleared_bodies(&node);
        }
    }
}

#[godot_api]
impl SeveredLimb {
    /// The limb that a collider belongs to, such as the [code]collider[/code] of a ray's hit; null if none.
    #[func]
    fn from_collider(collider: Option<Gd<Object>>) -> Option<Gd<Self>> {
        nodes::parent(&*collider?.try_cast::<RigidBody3D>().ok()?)
    }

    /// Its global centre of mass.
    #[func]
    fn get_center_of_mass(&self) -> Vector3 {
        self.with_loose(|loose| loose.ragdoll.center_of_mass().to_engine()).unwrap_or_default()
    }

    /// Pushes the whole limb, in N·s and global axes.
    #[func]
    fn apply_impulse(&self, impulse: Vector3) {
        if report::require_finite(&self.base(), "impulse", impulse.length().is_finite()) {
            self.with_loose(|loose| {
                let kick = impulse / loose.ragdoll.mass();
                for mut body in loose.ragdoll.bodies() {
                    let velocity = body.get_linear_velocity();
                    body.set_linear_velocity(velocity + kick);
                }
            });
        }
    }

    /// Has [param node] carry it by its cut end, until [method release]. The rest dangles.
    #[func]
    fn hold(&self, node: Option<Gd<Node3D>>) {
        let Some(node) = node.filter(|node| node.is_inside_tree() && !self.base().is_ancestor_of(node)) else {
            return report::error(
                &self.base(),
                "`hold` needs a Node3D that is in the tree and is not part of the limb.",
            );
        };
        self.with_loose(|loose| {
            let turn = rigid(node.get_global_transform()).unwrap_or_default().inverse() * loose.ragdoll.frame();
            loose.holder = Some((Handle::new(&node), turn.to_scale_rotation_translation().1));
            loose
                .ignore(nodes::ancestors(&node).chain([node.clone().upcast()]).filter_map(|node| node.try_cast().ok()));
        });
    }

    /// Lets it fall again.
    #[func]
    fn release(&self) {
        self.with_loose(Loose::release);
    }

    /// As [method DismemberableSkeleton.pick], on this limb.
    #[func]
    fn pick(&self, from: Vector3, to: Vector3) -> VarDictionary {
        let loose = self.loose.try_borrow().ok();
        loose.as_deref().and_then(Option::as_ref).map(|loose| loose.piece.pick_named(from, to)).unwrap_or_default()
    }

    /// Cuts this limb again and returns the part that comes off; null on error.
    #[func(gd_self)]
    fn sever(this: Gd<Self>, bone: StringName, #[opt(default = 0.0)] along: f32) -> Option<Gd<Self>> {
        let loose = Rc::clone(&this.bind().loose);
        let Some(parent) = this.get_parent() else {
            report::error(&this, "It is not in the scene yet. Cut it again in a later frame.");
            return None;
        };
        let (piece, launch) = borrow_loose(&loose, &this, |loose| {
            let severed =
                loose.piece.sever_named(&bone, along).map_err(|message| report::error(&this, message)).ok()?;
            let velocity = loose.ragdoll.bodies().next().map(|body| body.get_linear_velocity()).unwrap_or_default();
            let mut node = this.clone().upcast();
            loose.ragdoll.discard();
            loose.ragdoll = Ragdoll::new(&loose.piece, loose.matter, velocity, &mut node);
            loose.show(&mut node);
            let still_ignored: Vec<_> = loose.ignored.drain(..).filter_map(Handle::get).collect();
            loose.ignore(still_ignored.iter().cloned());
            let ignored = loose.ragdoll.bodies().map(Gd::upcast).chain(still_ignored).collect();
            Some((severed.piece, Launch { parent, matter: loose.matter, velocity, ignored }))
        })??;
        Some(Self::launch(piece, launch))
    }

    pub(super) fn launch(piece: Piece, mut launch: Launch) -> Gd<Self> {
        let mut limb = Self::new_alloc();
        let mut node = limb.clone().upcast::<Node3D>();
        node.set_as_top_level(true);
        piece.move_under(&node);
        limb.bind_mut().source_bone = piece.name_of(&[], piece.region.root_bone());
        let ragdoll = Ragdoll::new(&piece, launch.matter, launch.velocity, &mut node);
        let mut loose = Loose {
            piece,
            ragdoll,
            matter: launch.matter,
            ignored: Vec::new(),
            ticks_to_check: TICKS_BETWEEN_CHECKS,
            holder: None,
        };
        loose.show(&mut node);
        loose.ignore(launch.ignored.into_iter());
        limb.bind().loose.replace(Some(loose));

        // A parent takes no children while those that it has are becoming ready.
        if launch.parent.is_node_ready() {
            launch.parent.add_child(&limb);
        } else {
            let parent = Handle::new(&launch.parent);
            nodes::later(&limb, move |limb| match parent.get() {
                Some(mut parent) if limb.get_parent().is_none() => parent.add_child(&limb),
                Some(_) => {}
                None => limb.free(),
            });
        }
        limb
    }

    /// Gives up its piece, to be attached, and frees itself. `None` if it has none to give.
    pub(super) fn surrender(this: &Gd<Self>) -> Option<Piece> {
        let loose = this.bind().loose.try_borrow_mut().ok()?.take()?;
        loose.ragdoll.discard();
        this.clone().queue_free();
        Some(loose.piece)
    }

    fn with_loose<R>(&self, action: impl FnOnce(&mut Loose) -> R) -> Option<R> {
        borrow_loose(&self.loose, &self.base(), action)
    }
}

fn borrow_loose<R>(loose: &RefCell<Option<Loose>>, node: &Node, action: impl FnOnce(&mut Loose) -> R) -> Option<R> {
    let result = loose.try_borrow_mut().ok().and_then(|mut loose| loose.as_mut().map(action));
    if result.is_none() {
        report::error(
            node,
            "It holds no limb: it was attached, is being cut, or did not come from `sever`. Use a limb that `sever` returned.",
        );
    }
    result
}

/// The transform without its scale; `None` if that leaves nothing.
fn rigid(transform: Transform3D) -> Option<Affine3A> {
    let transform = Some(transform.to_glam())
        .filter(|transform| transform.is_finite() && transform.matrix3.determinant().is_normal())?;
    let (_, rotation, position) = transform.to_scale_rotation_translation();
    Some(Affine3A::from_rotation_translation(rotation.normalize(), position))
}

impl Loose {
    fn show(&mut self, node: &mut Gd<Node3D>) {
        node.set_transform(self.ragdoll.frame().to_engine());
        self.ragdoll.carry(&mut self.piece);
    }

    fn follow_bodies(&mut self, node: &mut Gd<Node3D>) {
        let placed = node.get_transform();
        let was_moved_by_user = !placed.to_glam().abs_diff_eq(self.ragdoll.frame(), 1e-4);
        if was_moved_by_user && let Some(frame) = rigid(placed) {
            self.ragdoll.teleport(frame);
        }
        if self.ragdoll.read_frames() || was_moved_by_user {
            self.show(node);
        }
    }

    fn follow_holder(&mut self) {
        let Some((holder, turn)) = self.holder else { return };
        match holder
            .get()
            .filter(|holder| holder.is_inside_tree())
            .and_then(|holder| rigid(holder.get_global_transform()))
        {
            Some(frame) => self.ragdoll.pin(Some(frame * Affine3A::from_quat(turn))),
            None => self.release(),
        }
    }

    fn release(&mut self) {
        self.holder = None;
        self.ragdoll.pin(None);
    }

    fn ignore(&mut self, others: impl Iterator<Item = Gd<PhysicsBody3D>>) {
        for other in others {
            if !self.ignored.contains(&Handle::new(&other)) {
                self.ragdoll.bodies().for_each(|mut body| body.add_collision_exception_with(&other));
                self.ignored.push(Handle::new(&other));
            }
        }
    }

    fn stop_ignoring_cleared_bodies(&mut self, node: &Gd<Node3D>) {
        if self.ignored.is_empty() || self.holder.is_some() {
            return;
        }
        self.ticks_to_check = self.ticks_to_check.checked_sub(1).unwrap_or(TICKS_BETWEEN_CHECKS);
        if self.ticks_to_check > 0 {
            return;
        }
        let Some(mut space) = node.get_world_3d().and_then(|world| world.get_direct_space_state()) else { return };
        let mut touched: Vec<Variant> = Vec::new();
        let mut query = PhysicsShapeQueryParameters3D::new_gd();
        query.set_exclude(&self.ragdoll.bodies().map(|body| body.get_rid()).collect());
        for shape in self.ragdoll.bodies().flat_map(|body| nodes::children::<CollisionShape3D>(&body)) {
            query.set_shape(shape.get_shape().as_ref());
            query.set_transform(shape.get_global_transform());
            touched.extend(space.intersect_shape(&query).iter_shared().filter_map(|hit| hit.get("collider_id")));
        }
        for other in
            self.ignored.extract_if(.., |other| !touched.contains(&other.id().to_variant())).filter_map(Handle::get)
        {
            self.ragdoll.bodies().for_each(|mut body| body.remove_collision_exception_with(&other));
        }
    }
}
