//! All the meshes of one piece.

use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use glam::Affine3A;
use godot::classes::{BoneAttachment3D, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use setpiece_dismember::piece::{Geometry, PieceMesh, PieceMeshes};
use setpiece_dismember::{Anatomy, BonePoint, BoundMesh, Region, Rig};

use super::attachments::{self, Attachments, LostAttachment};
use super::part::MeshPart;
use super::props::Carrier;
use crate::dismember::gore::{Look, Skin};
use crate::dismember::motion;
use crate::util::background::BackgroundTask;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes::{self, Handle};
use crate::util::shared::Shared;

thread_local! {
    /// By a hash of all that goes into one.
    static ANATOMIES: Shared<u64, BackgroundTask<Anatomy>> = Shared::default();
}

#[derive(Clone)]
pub struct MeshSet {
    parts: Vec<MeshPart>,
    attachments: Attachments,
    pub look: Look,
    /// Whether more cuts follow, so that drawing can wait.
    is_deferred: bool,
    /// Whether its caps were drawn with gore off.
    is_censored: bool,
}

impl MeshSet {
    pub fn new(look: Look) -> Self {
        Self {
            parts: Vec::new(),
            attachments: Attachments::default(),
            is_deferred: false,
            is_censored: look.is_censored(),
            look,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn mesh_nodes(&self) -> impl Iterator<Item = Gd<MeshInstance3D>> {
        self.parts.iter().filter_map(|part| part.node.get())
    }

    /// Takes in meshes that were added, swapped or freed, such as armour and weapons, looking
    /// below `root`. Returns whether there were any.
    pub fn scan(&mut self, root: &Node, skeleton: &Gd<Skeleton3D>) -> bool {
        let before = self.parts.len();
        let outdated: Vec<MeshPart> = self.parts.extract_if(.., |part| !part.refresh(skeleton)).collect();
        let known = self.attachments.all.iter().filter_map(|(attachment, _)| Some(attachment.get()?.upcast::<Node>()));
        let mut found: Vec<Gd<Node>> =
            outdated.iter().filter_map(|part| Some(part.node.get()?.upcast())).chain(known).collect();
        found.retain(|node| node.is_inside_tree());
        let is_entered = |node: &Gd<Node>| {
            !node.is_class("Skeleton3D")
                || node.instance_id() == skeleton.instance_id()
                || node.is_ancestor_of(skeleton)
                || Carrier::of(node, skeleton).is_some()
        };
        let elsewhere = found.iter().filter(|node| !root.is_ancestor_of(*node));
        let below: Vec<Gd<Node>> = elsewhere.flat_map(|node| nodes::walk(node, is_entered)).collect();
        found.extend(below.into_iter().chain(nodes::walk(root, is_entered)));
        self.attachments.skeleton = Some(Handle::new(skeleton));
        let former = std::mem::take(&mut self.attachments.all);
        for node in found {
            match_class! { node,
                node @ MeshInstance3D => if self.parts.iter().all(|part| part.node != Handle::new(&node)) {
                    self.parts.extend(MeshPart::read(&node, skeleton));
                },
                node @ BoneAttachment3D => if self.attachments.all.iter().all(|known| known.0 != Handle::new(&node)) {
                    self.attachments.all.extend(attachments::bone_of(&node, skeleton).map(|bone| (Handle::new(&node), bone)));
                },
                _ => {}
            }
        }
        !outdated.is_empty() || self.parts.len() != before || former != self.attachments.all
    }

    /// Shared by all that have the same rig and meshes.
    pub fn anatomy(&self, rig: Rig) -> Rc<BackgroundTask<Anatomy>> {
        let parts = || self.parts.iter().filter(|part| !part.is_rigged_prop && self.is_shown(part));
        let mut hasher = std::hash::DefaultHasher::new();
        (&rig.names, &rig.parents, &rig.hints).hash(&mut hasher);
        parts().for_each(|part| Rc::as_ptr(&part.source).hash(&mut hasher));
        for (bone, transform) in
            parts().flat_map(|part| part.binding.0.iter().copied()).chain(rig.rest.iter().copied().enumerate())
        {
            (bone, transform.to_cols_array().map(f32::to_bits)).hash(&mut hasher);
        }
        let make = || {
            let skeleton = self.attachments.skeleton.and_then(Handle::get);
            let rig = Rig { motion: skeleton.as_ref().map(motion::sample).unwrap_or_default(), ..rig };
            let shown_parts: Vec<_> = parts().map(|part| (part.source.whole.clone(), part.binding.clone())).collect();
            Rc::new(BackgroundTask::new(move || {
                Anatomy::new(
                    rig,
                    &shown_parts.iter().map(|(mesh, binding)| BoundMesh { mesh, binding }).collect::<Vec<_>>(),
                )
            }))
        };
        ANATOMIES.with(|anatomies| anatomies.get_or_make(hasher.finish(), make))
    }

    fn is_shown(&self, part: &MeshPart) -> bool {
        part.node.get().is_some_and(|node| self.attachments.would_show(node.upcast()))
    }

    pub fn list<'a>(&'a self, anatomy: &'a Anatomy) -> PieceMeshes<'a> {
        let list = self.parts.iter().map(|part| PieceMesh {
            whole: &part.source.whole,
            current: part.geometry(),
            binding: &part.binding,
            prop: match part.carrier {
                Some(carrier) if part.is_prop(anatomy) => Some(self.bone_point(carrier, part.binding.bone(0), anatomy)),
                _ => None,
            },
            is_rigged_prop: part.is_rigged_prop,
            is_visible: self.is_shown(part),
        });
        PieceMeshes { anatomy, list: list.collect() }
    }

    pub fn name(&self, index: usize) -> Option<String> {
        Some(self.parts[index].node.get()?.get_name().to_string())
    }

    /// Shows the geometry, and hides and stops the attachments of what the region has lost.
    pub fn show(&mut self, geometry: Geometry, region: &Region, anatomy: &Anatomy) {
        self.parts.iter_mut().zip(geometry).for_each(|(part, mesh)| part.set_geometry(mesh));
        let mut lost = Vec::new();
        for (node, bone) in self.attachments.all.clone() {
            let point = self.bone_point(node, bone, anatomy);
            let is_bare = || self.parts_on(node).all(|part| part.geometry().is_empty());
            let keeps_some = || self.parts_on(node).any(|part| !part.geometry().is_empty() && self.is_shown(part));
            let is_gone = match region.is_divided() {
                true => !region.contains(point, anatomy) && !keeps_some(),
                false => region.has_lost(point, anatomy) || (!region.contains(point, anatomy) && is_bare()),
            };
            for part in self.parts.iter_mut().filter(|part| part.carrier == Some(node)) {
                part.is_put_away = is_gone && part.is_prop(anatomy);
            }
            if is_gone && !self.is_part_of_limb(node, bone, anatomy) {
                lost.push(LostAttachment::new(node, bone, point));
            } else {
                self.attachments.set_gone(node, is_gone);
            }
        }
        self.attachments.set_lost(lost);
        self.draw();
    }

    pub fn set_deferred(&mut self, is_deferred: bool) {
        self.is_deferred = is_deferred;
        self.draw();
    }

    /// Shows the meshes that have changed, and all caps if gore has been turned on or off.
    pub fn draw(&mut self) {
        if !self.is_deferred {
            let is_switched = std::mem::replace(&mut self.is_censored, self.look.is_censored()) != self.is_censored;
            self.parts.iter_mut().for_each(|part| part.draw(&self.look, is_switched));
        }
    }

    /// The meshes that can have decals.
    pub fn skins(&self, anatomy: &Anatomy) -> Vec<Skin<'_>> {
        self.parts.iter().filter(|part| !part.geometry().is_empty()).map(|part| part.skin(anatomy)).collect()
    }

    /// The attachments whose bones are gone, and which a graft may carry.
    pub fn lost_attachments(&self) -> &[LostAttachment] {
        self.attachments.lost()
    }

    /// Gives each of those its global transform on a graft, or with `None` hides it.
    pub fn place_attachments(&mut self, places: &[Option<Affine3A>]) {
        self.attachments.place(places);
    }

    /// The meshes that those show on a graft, each with its attachment's global transform.
    pub fn grafted_props(&self) -> Vec<(BoundMesh<'_>, Affine3A)> {
        let placed = self.attachments.lost().iter().filter_map(|lost| Some((lost.node, lost.place()?)));
        let props = placed.flat_map(|(node, place)| {
            let shown = self.parts_on(node).filter(|part| self.is_shown(part));
            shown.map(move |part| (BoundMesh { mesh: &part.source.whole, binding: &part.binding }, place))
        });
        props.collect()
    }

    /// Adds a copy of an attachment of another rig's set, at a transform on one of its own bones.
    pub fn borrow_attachment(
        &mut self,
        lender: &Self,
        handle: Handle<BoneAttachment3D>,
        (bone, on_bone): (usize, Affine3A),
        anatomy: &Anatomy,
    ) {
        let Some(mut skeleton) = self.attachments.skeleton.and_then(Handle::get).filter(|_| on_bone.is_finite()) else {
            return;
        };
        let attachment = self.attachments.add_copy(&lender.attachments, handle, &mut skeleton, &anatomy.rig, bone);
        for mut part in lender.parts_on(handle).filter(|part| lender.is_shown(part)).cloned() {
            part.binding.0.iter_mut().for_each(|bind| *bind = (bone, on_bone * bind.1));
            let whole = Arc::clone(&part.source.whole);
            self.parts.extend(part.copy_onto(attachment.clone().upcast(), whole, &self.look));
        }
        lender.attachments.copy_visuals(handle, on_bone.to_engine(), &attachment);
    }

    /// A new set on `skeleton` that shows the geometry of a limb.
    pub fn copy_onto(
        &self,
        skeleton: &mut Gd<Skeleton3D>,
        geometry: Geometry,
        region: &Region,
        anatomy: &Anatomy,
    ) -> Self {
        let mut copy = Self::new(self.look.clone());
        copy.attachments.skeleton = Some(Handle::new(skeleton));
        let shown_parts: Vec<_> =
            self.parts.iter().zip(geometry).filter(|(part, mesh)| !mesh.is_empty() && self.is_shown(part)).collect();
        let mut copy_parts = |carrier: Option<Handle<BoneAttachment3D>>, parent: Gd<Node3D>| {
            let parts = shown_parts.iter().filter(|(part, _)| part.carrier == carrier);
            copy.parts
                .extend(parts.filter_map(|(part, mesh)| part.copy_onto(parent.clone(), Arc::clone(mesh), &self.look)));
        };
        copy_parts(None, skeleton.clone().upcast());
        for &(handle, bone) in &self.attachments.all {
            let goes_along = region.contains(self.bone_point(handle, bone, anatomy), anatomy);
            let is_needed = goes_along || shown_parts.iter().any(|(part, _)| part.carrier == Some(handle));
            if !is_needed || handle.get().is_none() {
                continue;
            }
            let attachment = copy.attachments.add_copy(&self.attachments, handle, skeleton, &anatomy.rig, bone);
            copy_parts(Some(handle), attachment.clone().upcast());
            if goes_along {
                self.attachments.copy_visuals(handle, Transform3D::IDENTITY, &attachment);
            }
        }
        copy
    }

    fn parts_on(&self, attachment: Handle<BoneAttachment3D>) -> impl Iterator<Item = &MeshPart> {
        self.parts.iter().filter(move |part| part.carrier == Some(attachment))
    }

    /// Whether an attachment was shaped for its own limb, and would show through another. That holds for a rigid part
    /// of the body, and for what the model came with on its head or round a bone, such as a helmet or a gauntlet.
    fn is_part_of_limb(&self, attachment: Handle<BoneAttachment3D>, bone: usize, anatomy: &Anatomy) -> bool {
        let model = self.attachments.skeleton.and_then(|skeleton| skeleton.get()?.get_owner());
        let (flesh, to_bone) = (&anatomy.bones[bone], anatomy.rig.rest[bone].inverse());
        let is_on_head = anatomy.plan.head.is_some_and(|head| anatomy.is_in_limb(bone, head));
        let encloses_bone = |part: &MeshPart| {
            let (to_mesh, bounds) = (part.binding.0[0].1.inverse() * to_bone, part.source.mesh.get_aabb());
            let inner =
                flesh.hull.corners.iter().map(|corner| to_mesh.transform_point3(corner.midpoint(flesh.hull.center)));
            flesh.has_flesh() && inner.into_iter().all(|point| bounds.contains_point(point.to_engine()))
        };
        let is_imported =
            |part: &MeshPart| model.is_some() && part.node.get().is_some_and(|it| it.get_owner() == model);
        self.parts_on(attachment)
            .filter(|part| self.is_shown(part))
            .any(|part| !part.is_prop(anatomy) || (is_imported(part) && (is_on_head || encloses_bone(part))))
    }

    /// An attachment goes whole, with the middle of its first prop or else with its first node. One that
    /// carries a part of the body stays for as long as any of its bone does.
    fn bone_point(&self, carrier: Handle<BoneAttachment3D>, bone: usize, anatomy: &Anatomy) -> BonePoint {
        let on_bone = match self.parts.iter().find(|part| part.carrier == Some(carrier)) {
            Some(part) if !part.is_prop(anatomy) => None,
            Some(part) => Some(part.binding.0[0].1.transform_point3(part.source.mesh.get_aabb().center().to_glam())),
            None => carrier
                .get()
                .and_then(|carrier| Some(nodes::children::<Node3D>(&carrier).first()?.get_position().to_glam())),
        };
        anatomy.bone_point(bone, anatomy.rig.rest[bone].transform_point3(on_bone.unwrap_or_default()))
    }
}
