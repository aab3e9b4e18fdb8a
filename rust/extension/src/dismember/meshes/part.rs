//! One MeshInstance3D of a character or a limb.

use std::rc::Rc;
use std::sync::Arc;

use godot::classes::{BoneAttachment3D, Mesh, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use setpiece_dismember::{Anatomy, Binding, BoundMesh, SkinnedMesh};

use super::node_copy;
use super::props::{self, Carrier};
use super::source_mesh::SourceMesh;
use super::upload::{self, Caps};
use crate::dismember::gore::{Look, Skin};
use crate::dismember::{overrides, rig};
use crate::util::convert::ToEngine;
use crate::util::nodes::{self, Handle};
use crate::util::{meshes, report};

#[derive(Clone)]
pub struct MeshPart {
    pub node: Handle<MeshInstance3D>,
    pub source: Rc<SourceMesh>,
    pub binding: Binding,
    /// What carries it, if it is not skinned to the piece's skeleton.
    pub carrier: Option<Handle<BoneAttachment3D>>,
    /// Whether it is part of a prop that has a rig of its own.
    pub is_rigged_prop: bool,
    /// What is left of it, unless that is all.
    remains: Option<Arc<SkinnedMesh>>,
    /// What the node was last given.
    drawn: Option<Arc<SkinnedMesh>>,
    /// Whether it is a prop whose attachment is hidden or on a graft. Its node then has the whole mesh.
    pub is_put_away: bool,
    /// The mesh that the node shows, unless the user has given it another.
    shown: Gd<Mesh>,
    /// Which of the source's surfaces the node has. A limb's leaves out those that it has nothing of.
    slots: Vec<usize>,
    /// Draws the cap where a `material_override` would paint over it.
    cap_node: Option<Handle<MeshInstance3D>>,
}

impl MeshPart {
    /// `None` unless `skeleton` moves the node's mesh, by a skin or by an attachment.
    pub fn read(node: &Gd<MeshInstance3D>, skeleton: &Gd<Skeleton3D>) -> Option<Self> {
        let mesh = node.get_mesh()?;
        let skin = rig::is_skinned_to(node, skeleton).then(|| meshes::read_skin(node)).flatten();
        let carrier = Carrier::of(node, skeleton);
        if skin.is_none() && carrier.is_none() {
            return None;
        }
        let source = SourceMesh::of(&mesh)?;
        let (binding, carrier) = match skin {
            Some((_, binds)) if source.bind_count > 0 => (Binding(binds), None),
            _ => (carrier.as_ref()?.bind(node, source.bind_count)?, carrier),
        };
        if binding.0.len() < source.bind_count {
            let (has, needs) = (binding.0.len(), source.bind_count);
            let message = format!(
                "Its skin has {has} binds and its mesh uses {needs}, so it is not cut. Give it the skin that was imported with the mesh."
            );
            report::warning_once(node, "binds", message);
            return None;
        }
        Some(Self {
            node: Handle::new(node),
            slots: (0..source.formats.len()).collect(),
            is_rigged_prop: carrier.as_ref().is_some_and(|carrier| carrier.is_indirect || source.bind_count > 1),
            carrier: carrier.as_ref().map(Carrier::handle),
            source,
            binding,
            remains: None,
            drawn: None,
            is_put_away: false,
            shown: mesh,
            cap_node: None,
        })
    }

    /// Catches up with the node. False if it has to be read anew.
    pub fn refresh(&mut self, skeleton: &Gd<Skeleton3D>) -> bool {
        let Some(mut node) = self.node.get() else { return false };
        let carrier = self.carrier.and_then(|_| Carrier::of(&node, skeleton));
        let binding = carrier.as_ref().and_then(|carrier| carrier.bind(&node, self.source.bind_count));
        let is_carried =
            binding.as_ref().and(carrier.as_ref().map(Carrier::handle)) == self.carrier && node.is_inside_tree();
        let shows_ours = node.get_mesh().as_ref() == Some(&self.shown);
        if is_carried && shows_ours && !self.source.is_outdated() {
            if let Some(binding) = binding {
                self.binding = binding;
            }
            return true;
        }
        self.remove_cap_node();
        if shows_ours {
            node.set_mesh(&self.source.mesh);
        }
        false
    }

    pub fn geometry(&self) -> &Arc<SkinnedMesh> {
        self.remains.as_ref().unwrap_or_else(|| &self.source.whole)
    }

    /// Whether it is a thing that the character holds or wears, which only a plane cuts.
    pub fn is_prop(&self, anatomy: &Anatomy) -> bool {
        self.is_rigged_prop || self.carrier.is_some() && anatomy.carries_props(self.binding.bone(0))
    }

    /// It is shown at the next [`Self::draw`].
    pub fn set_geometry(&mut self, geometry: Arc<SkinnedMesh>) {
        self.remains = Some(geometry).filter(|geometry| !Arc::ptr_eq(geometry, &self.source.whole));
    }

    /// Shows what is left of it, if that has changed or `is_forced`.
    pub fn draw(&mut self, look: &Look, is_forced: bool) {
        let wanted = self.remains.as_ref().filter(|_| !self.is_put_away);
        if (wanted.map(Arc::as_ptr) != self.drawn.as_ref().map(Arc::as_ptr) || (is_forced && wanted.is_some()))
            && let Some(mut node) = self.node.get().filter(|node| node.get_mesh().as_ref() == Some(&self.shown))
        {
            self.upload(&self.caps(&node, look), &mut node);
        }
    }

    pub fn skin(&self, anatomy: &Anatomy) -> Skin<'_> {
        Skin {
            node: self.node,
            geometry: self.geometry(),
            bound: BoundMesh { mesh: self.geometry(), binding: &self.binding },
            is_prop: self.is_prop(anatomy),
            upload: Box::new(|surface| upload::decal(&self.source, surface)),
        }
    }

    fn caps(&self, node: &Gd<MeshInstance3D>, look: &Look) -> Caps {
        match look.stock_cap() {
            Some(flesh) => Caps::Layered(Some(flesh.upcast()), self.source.materials_on(node, &self.slots)),
            None => Caps::Uniform(look.shown_cap()),
        }
    }

    /// A copy under `parent`, which is a skeleton or for a rigid part an attachment, that shows `geometry`.
    pub fn copy_onto(&self, mut parent: Gd<Node3D>, geometry: Arc<SkinnedMesh>, look: &Look) -> Option<Self> {
        let original = self.node.get()?;
        let mut node = node_copy::of(&original);
        let carrier = parent.clone().try_cast().ok().as_ref().map(Handle::new);
        if self.is_rigged_prop && self.source.bind_count > 0 {
            let skeleton = props::hold_pose(&mut node, &self.binding);
            parent.add_child(&skeleton);
            parent = skeleton.upcast();
        } else if self.carrier.is_some() {
            node.set_transform(self.binding.0[0].1.to_engine());
        } else {
            node.set_skin(meshes::skin_of(&original).map(|(_, skin)| skin).as_ref());
            node.set_skeleton_path("..");
        }
        let remains = Some(geometry).filter(|geometry| !Arc::ptr_eq(geometry, &self.source.whole));
        let is_kept = |&index: &usize| remains.as_ref().is_none_or(|mesh| !mesh.surfaces[self.slots[index]].is_empty());
        let kept: Vec<usize> = (0..self.slots.len()).filter(is_kept).collect();
        let mut copy = Self {
            node: Handle::new(&node),
            carrier,
            slots: kept.iter().map(|&index| self.slots[index]).collect(),
            remains,
            is_put_away: false,
            cap_node: None,
            ..self.clone()
        };
        copy.upload(&self.caps(&original, look), &mut node);
        node_copy::finish(&mut node, &original, &kept);
        if let Some(mut cap) = copy.cap_node.and_then(Handle::get) {
            node_copy::finish(&mut cap, &original, &[]);
        }
        parent.add_child(&node);
        Some(copy)
    }

    fn upload(&mut self, caps: &Caps, node: &mut Gd<MeshInstance3D>) {
        self.remove_cap_node();
        let is_overridden = node.get_material_override().is_some();
        self.drawn = self.remains.clone().filter(|_| !self.is_put_away);
        self.shown = match &self.drawn {
            Some(remains) => {
                let mut cut = upload::build(&self.source, remains, &self.slots, (!is_overridden).then_some(caps));
                overrides::set_whole_mesh(&mut cut, &self.source.mesh);
                cut
            }
            None => self.source.mesh.clone(),
        };
        node.set_mesh(&self.shown);
        if let Some(remains) = self.drawn.as_ref().filter(|remains| is_overridden && !remains.cap().is_empty()) {
            let mut cap = node_copy::of(node);
            cap.set_material_override(Gd::null_arg());
            cap.set_mesh(&upload::build(&self.source, remains, &[], Some(caps)));
            if self.source.bind_count > 0 {
                let path = node.get_skeleton_path().to_string();
                cap.set_skin(meshes::skin_of(node).map(|(_, skin)| skin).or_else(|| node.get_skin()).as_ref());
                cap.set_skeleton_path(&if path.starts_with('/') { path } else { format!("../{path}") });
            }
            node_copy::finish(&mut cap, node, &[]);
            overrides::add_helper(node, &cap);
            self.cap_node = Some(Handle::new(&cap));
        }
    }

    fn remove_cap_node(&mut self) {
        if let Some(cap) = self.cap_node.take().and_then(Handle::get) {
            nodes::discard(cap);
        }
    }
}
