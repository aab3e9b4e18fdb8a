//! The nodes that show a piece, and pieces as scripts meet them.

use std::rc::Rc;

use glam::Affine3A;
use godot::classes::{Material, Skeleton3D};
use godot::prelude::*;
use setpiece_dismember::piece::{CutRequest, Geometry, PieceHit, PieceMeshes, PieceView, Severed};
use setpiece_dismember::{Anatomy, BonePoint, BoundMesh, CutFace, Hints, Region, Rig};

use super::effect::{EffectInstance, EffectSettings};
use super::meshes::MeshSet;
use super::origin::Origin;
use super::physics::AuthoredBody;
use super::{limits, overrides, rig};
use crate::util::background::BackgroundTask;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes::{self, Handle};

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
            posed_bones: Vec::new(),
        }
    }
}

/// The whole character of a skeleton, or why there is none.
pub fn read(skeleton: &Gd<Skeleton3D>, cap_material: Gd<Material>) -> Result<Piece, String> {
    limits::check(skeleton)?;
    let mut meshes = MeshSet::new(cap_material);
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
        posed_bones: Vec::new(),
    };
    Ok(Piece::new(view, pose))
}

/// A piece that shares a character's nodes, only to copy limbs from.
pub fn pattern(character: &Piece) -> Piece {
    Piece::new(character.view.with(character.view.skeleton, character.view.meshes.clone()), character.pose.clone())
}

pub fn plane_request(plane: Plane) -> CutRequest {
    CutRequest::Plane(plane.normal.to_glam().extend(-plane.d))
}

/// Starts an effect on both sides of a fresh cut.
pub fn start_effects(piece: &mut Piece, severed: &mut Severed<PieceNodes>, settings: Option<&EffectSettings>) {
    let start = |piece: &Piece, face: &Option<CutFace>| {
        Some(EffectInstance::start(
            settings?,
            piece.view.skeleton.get()?,
            piece.anatomy(),
            piece.scale(),
            face.as_ref()?,
        ))
    };
    let (host, limb) = (piece.at_mut(&severed.path), &mut severed.limb);
    host.view.effects.extend(start(host, &severed.faces[0]));
    limb.view.effects.extend(start(limb, &severed.faces[1]));
}

/// Shows a character's attachments on the grafts that have replaced their bones, and hides those that have none.
pub fn place_attachments(character: &mut Piece) {
    let lost = character.view.meshes.lost_attachments();
    let places: Vec<_> = lost.iter().map(|lost| character.grafted_transform(lost.bone, lost.point)).collect();
    character.view.meshes.place_attachments(&places);
}

/// Gives a limb that has just come off copies of the character's attachments that were shown on it.
pub fn hand_over_attachments(character: &Piece, limb: &mut Piece) {
    for lost in character.view.meshes.lost_attachments() {
        if let Some(place) = lost.place().filter(|_| character.grafted_transform(lost.bone, lost.point).is_none())
            && let Some(address) = limb.nearest_bone(place.translation.into())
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
    vdict! {
        "bone" => &StringName::from(&piece.name_of(&path, hit.location.bone)),
        "along" => hit.location.along,
        "position" => from.lerp(to, hit.fraction),
        "normal" => hit.normal.to_engine(),
        "is_prop" => hit.is_prop,
    }
}
