//! One MeshInstance3D of a character or a limb.

use std::rc::Rc;

use godot::classes::{BoneAttachment3D, Material, Mesh, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use setpiece_dismember::{Binding, SkinnedMesh};

use super::source_mesh::SourceMesh;
use crate::convert::{ToEngine, ToGlam};
use crate::meshes;
use crate::nodes::{self, Handle};

#[derive(Clone)]
pub struct Part {
    pub node: Handle<MeshInstance3D>,
    pub source: Rc<SourceMesh>,
    pub binding: Binding,
    /// What carries it, if it is not skinned. Such a part is never cut.
    pub holder: Option<Handle<BoneAttachment3D>>,
    /// What is left of it.
    pub geometry: Rc<SkinnedMesh>,
    /// The mesh that the node shows, unless the user has given it another.
    pub shown: Gd<Mesh>,
}

impl Part {
    /// `None` unless `skeleton` moves the node's mesh, by a skin or by an attachment.
    pub fn read(node: &Gd<MeshInstance3D>, skeleton: &Gd<Skeleton3D>) -> Option<Self> {
        let mesh = node.get_mesh().filter(|mesh| mesh.get_surface_count() > 0)?;
        let skin =
            meshes::read_skin(node).filter(|(moved_by, _)| moved_by == skeleton).map(|(_, binds)| Binding(binds));
        let rigid = rigid_binding(node, skeleton);
        if skin.is_none() && rigid.is_none() {
            return None;
        }
        let source = SourceMesh::of(&mesh);
        let (binding, holder) = match skin {
            Some(binding) if source.is_skinned() => (binding, None),
            _ => rigid.map(|(binding, holder)| (binding, Some(holder)))?,
        };
        let is_sound = source.bind_count <= binding.0.len()
            && source.whole.surfaces.iter().all(|surface| surface.vertex_count() > 0);
        is_sound.then(|| Self {
            node: Handle::new(node),
            geometry: Rc::clone(&source.whole),
            source,
            binding,
            holder,
            shown: mesh,
        })
    }

    pub fn is_visible(&self) -> bool {
        self.node.get().is_some_and(|node| node.is_visible_in_tree())
    }

    /// Shows `geometry` in place of what was left, on a mesh of its own unless it is the whole.
    pub fn show(&mut self, geometry: Rc<SkinnedMesh>, cap_material: &Gd<Material>) {
        if Rc::ptr_eq(&geometry, &self.geometry) {
            return;
        }
        let is_whole = Rc::ptr_eq(&geometry, &self.source.whole);
        let mesh = if is_whole { self.source.mesh.clone() } else { self.source.build(&geometry, cap_material) };
        if let Some(mut node) = self.node.get().filter(|node| node.get_mesh().as_ref() == Some(&self.shown)) {
            node.set_mesh(&mesh);
        }
        (self.geometry, self.shown) = (geometry, mesh);
    }

    /// A twin on `skeleton` that looks the same, with none of the node's scripts or children.
    pub fn copy_onto(&self, skeleton: &mut Gd<Skeleton3D>) -> Option<Self> {
        let original = self.node.get()?;
        let mut twin = original.duplicate_node_ex().flags(godot::classes::node::DuplicateFlags::from_ord(0)).done();
        twin.get_children().iter_shared().for_each(Gd::free);
        twin.set_unique_name_in_owner(false);
        let mut holder = None;
        if self.holder.is_some() {
            let (bone, to_bone) = self.binding.0[0];
            let mut attachment = BoneAttachment3D::new_alloc();
            // Named first: on a skeleton it would read the pose, which outside the tree then sticks.
            attachment.set_bone_name(&skeleton.get_bone_name(bone as i32));
            skeleton.add_child(&attachment);
            twin.set_transform(to_bone.to_engine());
            twin.set_visible(original.is_visible_in_tree());
            attachment.add_child(&twin);
            holder = Some(Handle::new(&attachment));
        } else {
            let skin = original.get_skin_reference().and_then(|reference| reference.get_skin());
            twin.set_skin(skin.or_else(|| original.get_skin()).as_ref());
            twin.set_transform(Transform3D::IDENTITY);
            twin.set_skeleton_path("..");
            skeleton.add_child(&twin);
        }
        Some(Self { node: Handle::new(&twin), holder, ..self.clone() })
    }
}

fn rigid_binding(node: &Gd<MeshInstance3D>, skeleton: &Gd<Skeleton3D>) -> Option<(Binding, Handle<BoneAttachment3D>)> {
    let mut to_bone = node.get_transform();
    for ancestor in nodes::ancestors(node) {
        let ancestor = ancestor.try_cast::<Node3D>().ok()?;
        if let Ok(holder) = ancestor.clone().try_cast::<BoneAttachment3D>()
            && nodes::parent::<Skeleton3D>(&holder).as_ref() == Some(skeleton)
        {
            let bone = Some(holder.get_bone_idx()).filter(|bone| (0..skeleton.get_bone_count()).contains(bone))?;
            return Some((Binding(vec![(bone as usize, to_bone.to_glam())]), Handle::new(&holder)));
        }
        to_bone = ancestor.get_transform() * to_bone;
    }
    None
}
