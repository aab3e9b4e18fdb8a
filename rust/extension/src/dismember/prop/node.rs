use std::cell::RefCell;
use std::rc::Rc;

use glam::{Affine3A, Vec3, Vec3A};
use godot::classes::{INode3D, Material, PhysicsBody3D, RigidBody3D};
use godot::global::Error;
use godot::prelude::*;
use setpiece_dismember::save::{PieceId, SaveError};
use setpiece_dismember::solid::{SolidChange, SolidPiece, SolidRecord, SolidSave};
use setpiece_dismember::{Blade, MovingPart, SpatialVelocity, rigid};

use super::family::{self, Family, Member, PropSettings, Start};
use super::{NO_MESH, bodies, meshes};
use crate::dismember::cuts;
use crate::dismember::ticks::OFF_MAIN_THREAD;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::monitor::{self, Effect};
use crate::util::nodes::{self, Handle};
use crate::util::report::{self, SetUp};
use crate::util::setters::{apply, godot_api_with_setters};

const NO_BODY: &str = "Its parent is no physics body. Put it under a RigidBody3D or a StaticBody3D.";

/// Lets the body above it be cut along any plane, whatever its meshes are.
///
/// The body stays as one of the pieces. The others are new [RigidBody3D] nodes beside it, which can be cut again.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct CuttableProp {
    /// The material of the cut faces. With none, each has the material and the colour of the surface round it.
    #[export]
    cap_material: Option<Gd<Material>>,

    /// What gives the pieces of a static body their mass. Those of a rigid body share its mass.
    #[export(range = (1.0, 20000.0, 0.1, or_greater, suffix = "kg/m³"))]
    #[var(set)]
    #[init(val = 600.0)]
    density: f32,

    /// Whether the pieces float in water even if the body has no [Floater].
    #[export]
    #[init(val = true)]
    floats: bool,

    /// The global direction in which a static body is held. The piece at that end stays in place.
    #[export]
    #[var(set)]
    #[init(val = Vector3::DOWN)]
    support_direction: Vector3,

    /// When more pieces than this have come off the prop, the oldest are freed. 0 is no limit.
    #[export(range = (0.0, 200.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 32)]
    piece_budget: i64,

    /// Apart from the node, so that they are not borrowed while the scene changes.
    member: Rc<RefCell<Member>>,
    family: Rc<RefCell<Family>>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for CuttableProp {
    fn enter_tree(&mut self) {
        if self.family.try_borrow().is_ok_and(|family| family.waiting_state.is_some()) {
            nodes::later(&self.to_gd(), |this| {
                let waiting = this.bind().family.borrow_mut().waiting_state.take();
                if let Some(text) = waiting {
                    Self::load_state(this, text);
                }
            });
        }
    }

    fn ready(&mut self) {
        if self.member.try_borrow().is_ok_and(|member| member.id.is_none()) {
            report::log_set_up(&self.to_gd());
            // Reads the meshes now, so that the first cut does not have to.
            nodes::later(&self.to_gd(), |this| _ = Self::with_body(&this, |_, _, _| Ok(())));
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

impl SetUp for CuttableProp {
    fn faults(&self) -> Vec<String> {
        match nodes::parent::<PhysicsBody3D>(&self.base()) {
            Some(body) => Vec::from_iter(meshes::nodes_of(&body).is_empty().then(|| NO_MESH.into())),
            None => vec![NO_BODY.into()],
        }
    }
}

#[apply(godot_api_with_setters)]
impl CuttableProp {
    setters! {
        set_density(density: f32, 0.01..=1e6);
        set_support_direction(support_direction: Vector3; support_direction.is_finite());
        set_piece_budget(piece_budget: i64, 0..=1_000_000);
    }

    /// It, or a piece that has come off it, has been cut. [param pieces] are the new bodies.
    #[signal]
    fn pieces_made(pieces: Array<Gd<RigidBody3D>>);

    /// It, or a piece that has come off it, has been cut or made whole. A peer makes the same change with [method apply_change].
    #[signal]
    fn change_made(record: GString);

    /// The node under a collider, such as that of a ray's hit; null if none.
    #[func]
    fn from_collider(collider: Option<Gd<Object>>) -> Option<Gd<Self>> {
        nodes::children(&*collider?.try_cast::<PhysicsBody3D>().ok()?).into_iter().next()
    }

    /// Cuts the body wherever a global plane crosses it, and returns the pieces that can move. If the body is rigid, it
    /// is the first of them. A plane that misses or only grazes gives none.
    #[func(gd_self)]
    fn cut(this: Gd<Self>, plane: Plane) -> Array<Gd<RigidBody3D>> {
        Self::cut_with(&this, |_, _, bounds| Ok(Some(cuts::blade_of(plane)?).filter(|it| it.may_touch(bounds, 0.0))))
    }

    /// As [method cut], for a blade whose global ends have moved since the last frame. A part is cut through in the
    /// frame in which the blade passes its middle.
    #[func(gd_self)]
    fn cut_swept(
        this: Gd<Self>,
        hilt_before: Vector3,
        tip_before: Vector3,
        hilt: Vector3,
        tip: Vector3,
    ) -> Array<Gd<RigidBody3D>> {
        Self::cut_with(&this, |member, transform, [min, max]| {
            let (swing, size) =
                (cuts::swing_of([hilt_before, tip_before, hilt, tip])?, min.distance(max).clamp(1.0, 2.0));
            let part = MovingPart { transform, center: Some(min.midpoint(max).into()) };
            let blade = swing.may_touch([min, max], 0.25 * size).then(|| member.swings.follow(swing, &[part], size));
            Ok(blade.flatten().filter(|blade| blade.may_touch([min, max], 0.25 * size)))
        })
    }

    /// The bodies that have come off the prop's first body and off each other, oldest first.
    #[func]
    fn get_pieces(&self) -> Array<Gd<RigidBody3D>> {
        self.family.try_borrow().map(|family| family.bodies().map(|(.., body)| body).collect()).unwrap_or_default()
    }

    /// Makes the first body whole where it lies, and frees its pieces. It works outside the tree too.
    #[func(gd_self)]
    fn restore_all(this: Gd<Self>) {
        let handle = Handle::new(&this);
        if let Some(mut this) = Self::restore(&this).then(|| handle.get()).flatten() {
            this.emit_signal("change_made", &[SolidRecord::Restore.write().to_variant()]);
        }
    }

    /// Makes the change that a peer's [signal change_made] has given. On error nothing changes.
    #[func(gd_self)]
    fn apply_change(this: Gd<Self>, record: GString) -> Error {
        let (change, drag) = match SolidRecord::read(&record.to_string()) {
            Ok(SolidRecord::Cut { cut, drag }) => (cut, Vec3::from(drag)),
            Ok(SolidRecord::Restore) => return if Self::restore(&this) { Error::OK } else { Error::ERR_INVALID_DATA },
            Err(cause) => {
                report::error(&this, cuts::refused(cause));
                return Error::ERR_PARSE_ERROR;
            }
        };
        let family = Rc::clone(&this.bind().family);
        let target = family.try_borrow().ok().and_then(|family| match &change.piece {
            Some(id) => family.bodies().find(|(own, ..)| *own == id)?.1.try_cast().ok(),
            None => family.head.map_or(Some(this.clone()), |head| head.get()?.try_cast().ok()),
        });
        let Some(target) = target else { return Error::ERR_DOES_NOT_EXIST };
        let repeat = |body: &Gd<PhysicsBody3D>, member: &mut Member| {
            Ok(Some((member.meshes.solid(body, false).repeat(&change).map_err(cuts::refused)?, change.clone(), drag)))
        };
        Self::divide(&target, false, repeat).map_or(Error::ERR_INVALID_DATA, |_| Error::OK)
    }

    /// Its cuts and where its pieces lie, as text. Empty on error.
    #[func(gd_self)]
    fn save_state(this: Gd<Self>) -> GString {
        let save = Self::on_head(&this, |body, _, family| {
            if let Some(text) = &family.waiting_state {
                return Ok(text.to_string());
            }
            let pieces = family.bodies().map(|(id, _, body)| (Some(id.clone()), nodes::transform_3d(&body).to_glam()));
            let save = SolidSave::new(
                family.cuts.clone(),
                [(None, nodes::transform_3d(body).to_glam())].into_iter().chain(pieces),
            );
            save.write().map_err(|cause| format!("The state cannot be saved: {cause}. Call `restore_all` first."))
        });
        GString::from(&save.unwrap_or_default())
    }

    /// Replaces its cuts and pieces with those in a text from [method save_state]. On error nothing changes.
    #[func(gd_self)]
    fn load_state(this: Gd<Self>, text: GString) -> Error {
        let refused = |cause: SaveError| {
            format!("The state was not loaded: {cause}. Give what `save_state` returned for this prop.")
        };
        let Ok(save) = SolidSave::read(&text.to_string()).map_err(|cause| report::error(&this, refused(cause))) else {
            return Error::ERR_PARSE_ERROR;
        };
        let settings = this.bind().settings();
        let made = Self::on_head(&this, |body, member, family| {
            let whole = member.meshes.solid(body, true);
            let mut bodies = save.replay(whole.clone()).map_err(refused)?.into_iter();
            member.restore(body);
            family.forget_cuts();
            if !body.is_inside_tree() {
                family.waiting_state = Some(text.clone());
                return Ok((Vec::new(), None));
            }
            family.cuts.clone_from(&save.cuts);
            let start =
                Start { velocity: SpatialVelocity::default(), ..Start::new(body, &[whole.measured()], &settings) };
            let own = bodies.next();
            let split_off = |(id, piece, place): (Option<_>, _, _)| {
                Some(member.split_off(body, (id?, &piece), Start { place, ..start }, &settings))
            };
            let made: Vec<_> = bodies.filter_map(split_off).collect();
            if let Some((_, piece, place)) = own {
                bodies::as_free(body).into_iter().for_each(|mut body| body.set_global_transform(place.to_engine()));
                save.cuts.first().inspect(|_| member.shrink_to(body, &piece, start, &settings));
            }
            Ok((made, family::parent_for(body)))
        });
        made.map_or(Error::ERR_INVALID_DATA, |(made, parent)| {
            Self::add_pieces(&this, made, parent);
            Error::OK
        })
    }
}

impl CuttableProp {
    fn settings(&self) -> PropSettings {
        PropSettings {
            cap_material: self.cap_material.clone(),
            density: self.density,
            floats: self.floats,
            support: self.support_direction.to_glam().normalize_or_zero(),
            budget: self.piece_budget as usize,
        }
    }

    fn with_body<R>(
        this: &Gd<Self>,
        action: impl FnOnce(&mut Gd<PhysicsBody3D>, &mut Member, &mut Family) -> Result<R, String>,
    ) -> Result<R, String> {
        if !godot::init::is_main_thread() {
            return Err(OFF_MAIN_THREAD.into());
        }
        let _timed = monitor::time(Effect::Dismemberment);
        if nodes::in_editor() {
            return Err("It works only in a running game.".into());
        }
        let mut body = nodes::parent::<PhysicsBody3D>(this).ok_or(NO_BODY)?;
        if !nodes::transform_3d(&body).to_glam().inverse().is_finite() {
            return Err("Its body is scaled to nothing or has NaN in its transform. Mend that first.".into());
        }
        let (member, family) = (Rc::clone(&this.bind().member), Rc::clone(&this.bind().family));
        let (Ok(mut member), Ok(mut family)) = (member.try_borrow_mut(), family.try_borrow_mut()) else {
            return Err("It is in the middle of another change. Make this call with `call_deferred`.".into());
        };
        // The body may be a copy of one that was cut, or of a piece.
        if family.head.is_none() && bodies::is_cut(&body) {
            bodies::restore(&mut body);
            meshes::make_whole(&body);
        } else if family.head.is_none() {
            bodies::adopt(&mut body);
        }
        family.head.get_or_insert(Handle::new(this).upcast());
        member.meshes.scan(&body)?;
        action(&mut body, &mut member, &mut family)
    }

    /// Runs an action that only the first body's node can do, and reports its error.
    fn on_head<R>(
        this: &Gd<Self>,
        action: impl FnOnce(&mut Gd<PhysicsBody3D>, &mut Member, &mut Family) -> Result<R, String>,
    ) -> Option<R> {
        let result = Self::with_body(this, |body, member, family| match member.id {
            Some(_) => Err("It is on a piece. Make this call on the prop that the piece came from.".into()),
            None => action(body, member, family),
        });
        result.map_err(|message| report::error(this, message)).ok()
    }

    /// `blade` is given what is cut, with the corners of its box.
    fn cut_with(
        this: &Gd<Self>,
        blade: impl FnOnce(&mut Member, Affine3A, [Vec3A; 2]) -> Result<Option<Blade>, String>,
    ) -> Array<Gd<RigidBody3D>> {
        let support = this.bind().settings().support;
        let cut = |body: &Gd<PhysicsBody3D>, member: &mut Member| {
            let (place, bounds) = (rigid(body.get_global_transform().to_glam()), member.meshes.bounds());
            let Some(blade) = blade(member, place, bounds)?.and_then(|it| it.transform_by(place.inverse())) else {
                return Ok(None);
            };
            let support =
                if bodies::as_free(body).is_some() { Vec3::ZERO } else { place.inverse().transform_vector3(support) };
            let Some((made, cut, pieces)) = member.meshes.solid(body, false).cut(&blade, support) else {
                return Ok(None);
            };
            member.swings.note_cut();
            Ok(Some((made, SolidChange { piece: member.id.clone(), id: PieceId::random(), cut, pieces }, blade.drag())))
        };
        Self::divide(this, true, cut).unwrap_or_default()
    }

    /// Returns whether it could.
    fn restore(this: &Gd<Self>) -> bool {
        let restore = |body: &mut Gd<PhysicsBody3D>, member: &mut Member, family: &mut Family| {
            member.restore(body);
            family.forget_cuts();
            Ok(())
        };
        Self::on_head(this, restore).is_some()
    }

    /// Makes the pieces that `cut` gives, and returns those that can move. With `is_own`, peers are told.
    fn divide(
        this: &Gd<Self>,
        is_own: bool,
        cut: impl FnOnce(&Gd<PhysicsBody3D>, &mut Member) -> Result<Option<(Vec<SolidPiece>, SolidChange, Vec3)>, String>,
    ) -> Option<Array<Gd<RigidBody3D>>> {
        let (settings, handle) = (this.bind().settings(), Handle::new(this));
        let made = Self::with_body(this, |body, member, family| {
            if !body.is_inside_tree() {
                return Err("It can be cut only in the tree. Add its body first.".into());
            }
            let Some((pieces, change, drag)) = cut(body, member)? else { return Ok(None) };
            let start = Start::new(body, &pieces, &settings);
            let dragged =
                Start { velocity: SpatialVelocity { linear: start.velocity.linear + drag, ..start.velocity }, ..start };
            let others = pieces.iter().enumerate().skip(1);
            let made: Vec<_> = others
                .map(|(index, it)| member.split_off(body, (change.id.nth(index), it), dragged, &settings))
                .collect();
            member.shrink_to(body, &pieces[0], start, &settings);
            if settings.budget > 0 {
                family.keep_newest(settings.budget.saturating_sub(made.len()).max(member.id.is_some().into()));
            }
            let record = SolidRecord::Cut { cut: change.clone(), drag: drag.into() }.write();
            family.record(change);
            Ok(Some((
                made,
                record,
                family::parent_for(body),
                bodies::as_free(body).map(|it| Handle::new(&it)),
                family.head,
            )))
        });
        let Some((made, record, parent, own, head)) = made.map_err(|message| report::error(this, message)).ok()? else {
            return Some(Array::new());
        };
        let new = Self::add_pieces(this, made, parent);
        let living = |bodies: &mut dyn Iterator<Item = Handle<RigidBody3D>>| {
            bodies.filter_map(Handle::get).collect::<Array<_>>()
        };
        let head = head.unwrap_or(handle.upcast());
        head.get()
            .filter(|_| is_own)
            .into_iter()
            .for_each(|mut head| _ = head.emit_signal("change_made", &[record.to_variant()]));
        for mut node in [head].into_iter().chain(Some(handle.upcast()).filter(|it| *it != head)).filter_map(Handle::get)
        {
            node.emit_signal("pieces_made", &[living(&mut new.iter().copied()).to_variant()]);
        }
        Some(living(&mut own.into_iter().chain(new)))
    }

    /// Gives new bodies nodes like this one, and adds them to the scene.
    fn add_pieces(
        this: &Gd<Self>,
        made: Vec<(Gd<RigidBody3D>, Member)>,
        parent: Option<Gd<Node>>,
    ) -> Vec<Handle<RigidBody3D>> {
        let mut bodies = Vec::new();
        for (mut body, member) in made {
            let (own, id) = (this.bind(), member.id.clone());
            let Self { density, floats, support_direction, piece_budget, .. } = *own;
            let (cap_material, member, family) =
                (own.cap_material.clone(), Rc::new(RefCell::new(member)), Rc::clone(&own.family));
            let mut node = Gd::from_init_fn(|base| Self {
                cap_material,
                density,
                floats,
                support_direction,
                piece_budget,
                member,
                family,
                base,
            });
            node.set_name("CuttableProp");
            own.family.borrow_mut().pieces.extend(id.map(|id| (id, Handle::new(&node).upcast())));
            body.add_child(&node);
            bodies.push(Handle::new(&body));
        }
        let parent = parent.as_ref().map(Handle::new);
        bodies.iter().filter_map(|body| body.get()).for_each(|body| nodes::add_when_ready(parent, &body));
        bodies
    }
}
