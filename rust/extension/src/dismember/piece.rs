//! The nodes that show a piece, and pieces as scripts meet them.

use std::cell::Cell;
use std::rc::Rc;

use glam::{Affine3A, Quat, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use setpiece_dismember::blood::Bleeding;
use setpiece_dismember::piece::{Geometry, PieceHit, PieceMeshes, PieceView, Severed};
use setpiece_dismember::save::Donor;
use setpiece_dismember::{Anatomy, BoneHit, BonePoint, BoundMesh, Hints, Region, Rig};

use super::effect::{EffectInstance, EffectSettings};
use super::gore::{self, Decals, Look, Opening};
use super::meshes::MeshSet;
use super::origin::Origin;
use super::physics::AuthoredBody;
use super::{limits, overrides, rig};
use crate::util::background::BackgroundTask;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes::{self, Handle};

/// The most cuts and wounds of one piece that bleed at once.
const MAX_OPENINGS: usize = 8;

pub type Piece = setpiece_dismember::piece::Piece<PieceNodes>;

/// A character's own skeleton and meshes, or a limb's copies. A graft's skeleton is an internal child of its host's.
pub struct PieceNodes {
    pub skeleton: Handle<Skeleton3D>,
    pub origin: Rc<Origin>,
    pub anatomy: Rc<BackgroundTask<Anatomy>>,
    /// The rig's PhysicalBone3D set, if it has one.
    pub authored_bodies: Rc<[AuthoredBody]>,
    pub meshes: MeshSet,
    /// What the anatomy is worked out with. Asking that would wait for it.
    hints: Hints,
    effects: Vec<EffectInstance>,
    /// Each bleeds for as long as it is held here.
    openings: Vec<(BonePoint, Rc<()>)>,
    decals: Decals,
    /// Where a ray has last met it.
    pub last_hit: Cell<Option<BoneHit>>,
    /// The bones that a limb's skeleton has to pose: its own, and those that pull at its skin.
    posed_bones: Vec<usize>,
}

impl PieceView for PieceNodes {
    fn anatomy(&self) -> &Anatomy {
        &self.anatomy
    }

    fn meshes(&self) -> PieceMeshes<'_> {
        self.meshes.list(&self.anatomy)
    }

    fn grafted_props(&self) -> Vec<(BoundMesh<'_>, Affine3A)> {
        self.meshes.grafted_props()
    }

    fn mesh_name(&self, index: usize) -> Option<String> {
        self.meshes.name(index)
    }

    fn is_from(&self, character: &Self) -> bool {
        self.origin.skeleton == character.skeleton
    }

    fn show(&mut self, geometry: Geometry, region: &Region) {
        self.meshes.show(geometry, region, &self.anatomy);
        if self.skeleton != self.origin.skeleton {
            self.choose_posed_bones(region);
        }
    }

    fn set_deferred(&mut self, is_deferred: bool) {
        self.meshes.set_deferred(is_deferred);
    }

    fn copy_limb(&self, geometry: Geometry, region: &Region) -> Self {
        let anatomy = self.anatomy();
        let mut skeleton = rig::flat_copy(&anatomy.rig);
        let meshes = self.meshes.copy_onto(&mut skeleton, geometry, region, anatomy);
        let mut copy = self.with(Handle::new(&skeleton), meshes);
        copy.choose_posed_bones(region);
        copy
    }

    fn set_host(&mut self, host: Option<&Self>) {
        self.set_parent(host.and_then(|host| Some(host.skeleton.get()?.upcast())));
    }

    fn close_faces(&mut self, is_closed: impl Fn(BonePoint) -> bool) {
        self.effects.retain(|effect| !is_closed(effect.location));
        self.openings.retain(|(location, _)| !is_closed(*location));
        self.decals.remove_stains(is_closed);
    }

    fn discard(self) {
        if let Some(skeleton) = self.skeleton.get() {
            nodes::discard(skeleton);
        }
    }
}

impl PieceNodes {
    pub fn set_parent(&self, parent: Option<Gd<Node>>) {
        let Some(skeleton) = self.skeleton.get() else { return };
        if let Some(mut old) = skeleton.get_parent() {
            old.remove_child(&skeleton);
        }
        if let Some(mut parent) = parent {
            overrides::add_helper(&mut parent, &skeleton);
        }
    }

    /// Has its anatomy worked out anew, if the user now says something else of it. Returns whether it does.
    pub fn set_hints(&mut self, hints: Hints) -> bool {
        let Some(skeleton) = (hints != self.hints).then(|| self.skeleton.get()).flatten() else { return false };
        self.anatomy = self.meshes.anatomy(Rig { hints: hints.clone(), ..rig::read(&skeleton) });
        self.hints = hints;
        true
    }

    fn choose_posed_bones(&mut self, region: &Region) {
        let anatomy = self.anatomy();
        let root = region.root_bone(anatomy);
        let mut is_posed: Vec<bool> = (0..anatomy.bones.len()).map(|bone| anatomy.is_in_limb(bone, root)).collect();
        for mesh in self.meshes().shown() {
            mesh.current.binds().for_each(|bind| is_posed[mesh.binding.bone(bind)] = true);
        }
        self.posed_bones = (0..is_posed.len()).filter(|&bone| is_posed[bone]).collect();
    }

    fn with(&self, skeleton: Handle<Skeleton3D>, meshes: MeshSet) -> Self {
        Self {
            skeleton,
            origin: Rc::clone(&self.origin),
            anatomy: Rc::clone(&self.anatomy),
            authored_bodies: Rc::clone(&self.authored_bodies),
            meshes,
            hints: self.hints.clone(),
            effects: Vec::new(),
            openings: Vec::new(),
            decals: Decals::default(),
            last_hit: Cell::new(None),
            posed_bones: Vec::new(),
        }
    }
}

/// The whole character of a skeleton, or why there is none.
pub fn read(skeleton: &Gd<Skeleton3D>, look: Look) -> Result<Piece, String> {
    limits::check(skeleton)?;
    let mut meshes = MeshSet::new(look);
    meshes.scan(&rig::model_root(skeleton), skeleton);
    if meshes.is_empty() {
        return Err(limits::NO_MESH.into());
    }
    let rig = rig::read(skeleton);
    let pose = rig.rest.clone();
    let view = PieceNodes {
        skeleton: Handle::new(skeleton),
        origin: Rc::new(Origin::new(skeleton)),
        anatomy: meshes.anatomy(rig),
        authored_bodies: Rc::default(),
        meshes,
        hints: Hints::default(),
        effects: Vec::new(),
        openings: Vec::new(),
        decals: Decals::default(),
        last_hit: Cell::new(None),
        posed_bones: Vec::new(),
    };
    Ok(Piece::new(view, pose))
}

/// A piece that shares a character's nodes, only to copy limbs from.
pub fn pattern(character: &Piece) -> Piece {
    Piece::new(character.view.with(character.view.skeleton, character.view.meshes.clone()), character.pose.clone())
}

/// Says where a limb's character is, unless that is `character`.
pub fn donor_of(character: &Piece) -> impl Fn(&PieceNodes) -> Option<Donor> + use<> {
    let own = character.view.skeleton;
    move |limb| (limb.origin.skeleton != own).then(|| limb.origin.donor())
}

/// Has the fresh cuts and wounds of a piece and its grafts bleed into a level, and starts an effect on each cut.
pub fn start_effects(piece: &mut Piece, settings: Option<&EffectSettings>, level: &Gd<Node>) {
    piece.grafts.iter_mut().for_each(|attached| start_effects(&mut attached.piece, settings, level));
    let (faces, wounds) = (std::mem::take(&mut piece.fresh_faces), std::mem::take(&mut piece.fresh_wounds));
    let Some(skeleton) = piece.view.skeleton.get() else { return };
    for face in faces {
        if let Some(settings) = settings.filter(|it| !it.is_gore || gore::is_gore_enabled()) {
            let effect = EffectInstance::start(settings, skeleton.clone(), piece.anatomy(), piece.scale(), &face);
            piece.view.effects.push(effect);
        }
        let radius = face.rim.radius.unwrap_or(0.02 * piece.anatomy().size);
        bleed(
            piece,
            face.cut.location,
            [face.rim.center, face.outward()],
            (radius, settings.map_or(0.0, |it| it.seconds)),
            level,
        );
        if piece.view.meshes.look.shown_liquid().is_some() {
            piece.view.decals.add_stain(face);
        }
    }
    for wound in wounds.into_iter().filter(|wound| !wound.is_on_prop) {
        let location = piece.anatomy().bone_point(wound.bone, wound.position);
        bleed(
            piece,
            location,
            [wound.position, wound.normal],
            (0.6 * (wound.radius * wound.reach()).sqrt(), 0.5),
            level,
        );
    }
}

/// From the end of the frame, so that a limb that is grafted at once never bleeds. The opening is in model space.
fn bleed(
    piece: &mut Piece,
    location: BonePoint,
    [center, outward]: [Vec3; 2],
    (radius, jet_seconds): (f32, f32),
    level: &Gd<Node>,
) {
    let look = &piece.view.meshes.look;
    let Some(liquid) = look.shown_liquid() else { return };
    let frame = Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Y, outward), center);
    let (is_open, world_pose, radius) = (Rc::new(()), piece.pose[location.bone], radius * piece.scale());
    let opening = Opening {
        skeleton: piece.view.skeleton,
        bone: location.bone as i32,
        pose: world_pose,
        frame: piece.anatomy().rig.rest[location.bone].inverse() * frame,
        is_gore: look.is_flesh,
        is_open: Rc::downgrade(&is_open),
    };
    piece.view.openings.drain(..piece.view.openings.len().saturating_sub(MAX_OPENINGS - 1));
    piece.view.openings.push((location, is_open));
    nodes::later(level, move |mut level| {
        if let Some(skeleton) = opening.skeleton.get().filter(|_| opening.is_open.strong_count() > 0) {
            let pose = nodes::transform_3d(&skeleton).to_glam().inverse() * opening.pose;
            gore::bleed(&mut level, Opening { pose, ..opening.clone() }, Bleeding::new(liquid, radius, jet_seconds));
        }
    });
}

/// Brings the decals of a piece and its grafts up to date. Returns false outside the tree, where that has to wait.
pub fn show_decals(piece: &mut Piece) -> bool {
    let Piece { view: PieceNodes { skeleton, meshes, anatomy, decals, .. }, wounds, grafts, .. } = piece;
    let Some(skeleton) = skeleton.get().filter(|skeleton| skeleton.is_inside_tree()) else { return false };
    if !wounds.is_empty() || !decals.is_empty() {
        decals.update(wounds, &meshes.skins(anatomy), (anatomy, &meshes.look), &mut skeleton.upcast());
    }
    grafts.iter_mut().for_each(|attached| _ = show_decals(&mut attached.piece));
    true
}

/// For when gore has been turned on or off.
pub fn follow_gore(piece: &mut Piece) {
    piece.view.meshes.draw();
    piece.grafts.iter_mut().for_each(|attached| follow_gore(&mut attached.piece));
    show_decals(piece);
}

/// Shows a character's attachments on the grafts that have replaced their bones, and hides those that have none.
pub fn place_attachments(character: &mut Piece) {
    let lost = character.view.meshes.lost_attachments();
    let places: Vec<_> = lost.iter().map(|lost| character.grafted_transform(lost.bone, lost.point)).collect();
    character.view.meshes.place_attachments(&places);
}

/// Gives the limbs that have just come off copies of the character's attachments that were shown on them.
pub fn hand_over_attachments(character: &Piece, limbs: &mut [Severed<PieceNodes>]) {
    for lost in character.view.meshes.lost_attachments() {
        if let Some(place) = lost.place().filter(|_| character.grafted_transform(lost.bone, lost.point).is_none())
            && let Some((limb, (_, address))) = (limbs.iter_mut())
                .filter_map(|it| it.limb.nearest_bone(place.translation.into()).map(|near| (&mut it.limb, near)))
                .min_by(|a, b| a.1.0.total_cmp(&b.1.0))
        {
            let Piece { pose, view, .. } = limb.at_mut(&address.path);
            let on_bone = pose[address.bone].inverse() * place;
            view.meshes.borrow_attachment(&character.view.meshes, lost.node, (address.bone, on_bone), &view.anatomy);
        }
    }
}

/// Poses the skeletons of a limb and its grafts, given the global transform of its parent node.
pub fn show_pose(limb: &Piece, parent_to_world: Affine3A) {
    let to_world = limb.model_to_world(limb.root_bone()) * limb.view.origin.to_model;
    let (local, to_skeleton) = (parent_to_world.inverse() * to_world, to_world.inverse());
    if let Some(mut skeleton) = limb.view.skeleton.get()
        && local.is_finite()
        && to_skeleton.is_finite()
    {
        skeleton.set_transform(local.to_engine());
        for &bone in limb.view.posed_bones.iter().filter(|&&bone| limb.pose[bone].is_finite()) {
            rig::set_flat_pose(&mut skeleton, bone, to_skeleton * limb.pose[bone]);
        }
    }
    limb.grafts.iter().for_each(|attached| show_pose(&attached.piece, to_world));
}

/// The result of `pick`, as scripts get it.
pub fn pick(piece: &Piece, from: Vector3, to: Vector3) -> VarDictionary {
    let Some(PieceHit { path, hit }) = piece.pick([from.to_glam(), to.to_glam()]) else { return VarDictionary::new() };
    piece.at(&path).view.last_hit.set(Some(hit));
    vdict! {
        "bone" => &StringName::from(&piece.name_of(&path, hit.location.bone)),
        "along" => hit.location.along,
        "position" => from.lerp(to, hit.fraction),
        "normal" => hit.normal.to_engine(),
        "is_prop" => hit.is_prop,
    }
}
