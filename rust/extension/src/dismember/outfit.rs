//! All the meshes of one piece, kept in the shape of its region.

use std::collections::HashMap;
use std::rc::Rc;

use glam::Vec3;
use godot::classes::node::ProcessMode;
use godot::classes::{BoneAttachment3D, Material, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use setpiece_dismember::{Anatomy, Binding, Cut, Knife, Region, Rig, Side, SkinnedMesh};

use super::part::Part;
use crate::nodes::{self, Handle};

pub struct Outfit {
    parts: Vec<Part>,
    pub cap_material: Gd<Material>,
    /// Attachments that left with a limb, with the process mode that they had.
    hidden: HashMap<Handle<BoneAttachment3D>, ProcessMode>,
}

/// What a cut would free. Making it changes nothing.
pub struct Offcut {
    /// The index of each part that the cut reaches, and what of it leaves.
    shares: Vec<(usize, Rc<SkinnedMesh>)>,
    pub rim: Vec<[Vec3; 2]>,
    pub leaves_nothing: bool,
}

impl Outfit {
    pub fn new(cap_material: Gd<Material>) -> Self {
        Self { parts: Vec::new(), cap_material, hidden: HashMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// The parts that are on the piece.
    fn worn(&self) -> impl Iterator<Item = (usize, &Part)> {
        let is_hidden = |part: &Part| part.holder.is_some_and(|holder| self.hidden.contains_key(&holder));
        self.parts.iter().enumerate().filter(move |(_, part)| !is_hidden(part) && !part.geometry.is_empty())
    }

    pub fn meshes(&self) -> impl Iterator<Item = (&SkinnedMesh, &Binding)> {
        let is_shown = |part: &Part| part.node.get().is_some_and(|node| node.is_visible());
        self.worn().filter(move |(_, part)| is_shown(part)).map(|(_, part)| (&*part.geometry, &part.binding))
    }

    /// Rigid parts count as the body only where no skin is above them, as on a robot. A sword or
    /// a helmet would make its limb seem longer than it is.
    pub fn anatomy(&self, rig: Rig) -> Anatomy {
        let shown =
            || self.worn().map(|(_, part)| part).filter(|part| part.node.get().is_some_and(|node| node.is_visible()));
        let skin = Anatomy::new(
            rig,
            shown().filter(|part| part.holder.is_none()).map(|part| (&*part.geometry, &part.binding)),
        );
        let is_body = |part: &&Part| {
            part.holder.is_none() || skin.lineage(part.binding.0[0].0).all(|bone| !skin.bones[bone].has_flesh())
        };
        if shown().filter(is_body).all(|part| part.holder.is_none()) {
            return skin;
        }
        Anatomy::new(skin.rig.clone(), shown().filter(is_body).map(|part| (&*part.geometry, &part.binding)))
    }

    pub fn has_rigid_part_on(&self, bone: usize) -> bool {
        self.worn().any(|(_, part)| part.holder.is_some() && part.binding.0[0].0 == bone)
    }

    pub fn visible_meshes(&self) -> impl Iterator<Item = (&SkinnedMesh, &Binding)> {
        self.worn().filter(|(_, part)| part.is_visible()).map(|(_, part)| (&*part.geometry, &part.binding))
    }

    /// Takes in meshes that were added, swapped or freed, such as armour and weapons, looking
    /// below `root`. Returns whether there were any.
    pub fn scan(&mut self, root: &Node, skeleton: &Gd<Skeleton3D>) -> bool {
        let mut nodes: Vec<Gd<MeshInstance3D>> = self.parts.iter().filter_map(|part| part.node.get()).collect();
        let found = nodes::descendants::<MeshInstance3D>(root);
        nodes.extend(found.into_iter().filter(|node| self.parts.iter().all(|part| part.node != Handle::new(node))));
        let keep_or_read = |node: &Gd<MeshInstance3D>| {
            // A prop is read each time, since it may have moved on its bone.
            let is_unchanged = |part: &&Part| {
                part.node == Handle::new(node) && part.holder.is_none() && node.get_mesh().as_ref() == Some(&part.shown)
            };
            self.parts.iter().find(is_unchanged).cloned().or_else(|| Part::read(node, skeleton))
        };
        let parts: Vec<Part> = nodes.iter().filter_map(keep_or_read).collect();
        let identity = |part: &Part| (part.node, part.shown.instance_id());
        let has_changed = !parts.iter().map(identity).eq(self.parts.iter().map(identity));
        self.parts = parts;
        has_changed
    }

    /// `None` if nothing would leave.
    pub fn offcut(&self, cut: Cut, anatomy: &Anatomy) -> Option<Offcut> {
        let mut offcut = Offcut { shares: Vec::new(), rim: Vec::new(), leaves_nothing: true };
        for (index, part) in self.worn() {
            let share = match part.holder {
                Some(holder) => self.takes_holder(cut, holder, anatomy).then(|| Rc::clone(&part.geometry)),
                None => match Knife::new(cut, anatomy, &part.binding).carve(&part.geometry, Side::Limb) {
                    Some(carving) => {
                        offcut.rim.extend(carving.rim);
                        Some(Rc::new(carving.mesh)).filter(|mesh| !mesh.is_empty())
                    }
                    None => Some(Rc::clone(&part.geometry)),
                },
            };
            offcut.leaves_nothing &= share.as_ref().is_some_and(|share| Rc::ptr_eq(share, &part.geometry));
            offcut.shares.extend(share.map(|share| (index, share)));
        }
        (!offcut.shares.is_empty()).then_some(offcut)
    }

    /// Moves the offcut to a new outfit on `skeleton`. Attachments follow in [`Self::fit_attachments`].
    pub fn split(&mut self, offcut: Offcut, cut: Cut, anatomy: &Anatomy, skeleton: &mut Gd<Skeleton3D>) -> Self {
        let mut limb = Self::new(self.cap_material.clone());
        for (index, share) in offcut.shares {
            let part = &mut self.parts[index];
            if let Some(mut twin) = part.copy_onto(skeleton) {
                twin.show(share, &self.cap_material);
                limb.parts.push(twin);
            }
            if part.holder.is_none() {
                part.show(carved(&part.geometry, &part.binding, cut, anatomy), &self.cap_material);
            }
        }
        limb
    }

    /// Cuts a character's skinned parts afresh from their originals.
    pub fn recut(&mut self, region: &Region, anatomy: &Anatomy) {
        for part in self.parts.iter_mut().filter(|part| part.holder.is_none()) {
            let cut = |mesh: Rc<SkinnedMesh>, stump: &setpiece_dismember::Wound| {
                carved(&mesh, &part.binding, stump.cut, anatomy)
            };
            let geometry = region.stumps.iter().fold(Rc::clone(&part.source.whole), cut);
            part.show(geometry, &self.cap_material);
        }
    }

    /// Hides and stops the attachments of the bones that are gone, and brings back the others.
    pub fn fit_attachments(&mut self, skeleton: &Gd<Skeleton3D>, region: &Region, anatomy: &Anatomy) {
        for mut attachment in nodes::children::<BoneAttachment3D>(skeleton) {
            let holder = Handle::new(&attachment);
            let is_gone = region.stumps.iter().any(|stump| self.takes_holder(stump.cut, holder, anatomy));
            let mode = if is_gone && attachment.is_visible() {
                self.hidden.entry(holder).or_insert(attachment.get_process_mode());
                ProcessMode::DISABLED
            } else if !is_gone && let Some(mode) = self.hidden.remove(&holder) {
                mode
            } else {
                continue;
            };
            attachment.set_process_mode(mode);
            attachment.set_visible(!is_gone);
        }
    }

    /// An attachment goes whole, with the middle of its first mesh.
    fn takes_holder(&self, cut: Cut, holder: Handle<BoneAttachment3D>, anatomy: &Anatomy) -> bool {
        match self.parts.iter().find(|part| part.holder == Some(holder)) {
            Some(part) => Knife::new(cut, anatomy, &part.binding).side_of_whole(&part.geometry) == Side::Limb,
            None => (holder.get().and_then(|holder| usize::try_from(holder.get_bone_idx()).ok()))
                .is_some_and(|bone| bone < anatomy.bones.len() && cut.takes(Cut { bone, along: 0.0 }, anatomy)),
        }
    }
}

fn carved(mesh: &Rc<SkinnedMesh>, binding: &Binding, cut: Cut, anatomy: &Anatomy) -> Rc<SkinnedMesh> {
    Knife::new(cut, anatomy, binding)
        .carve(mesh, Side::Body)
        .map_or_else(|| Rc::clone(mesh), |carving| Rc::new(carving.mesh))
}
