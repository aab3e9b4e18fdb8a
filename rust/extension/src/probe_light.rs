//! Lets what moves take its light from a blend's probes.
//!
//! Godot gives probe light only to meshes whose `gi_mode` is Dynamic, but new and imported ones are Static. Their flag
//! is set in the RenderingServer alone, so no scene changes. It is set only beside a blend, since a VoxelGI would
//! draw such meshes again in every frame.

use std::cell::RefCell;

use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::rendering_server::InstanceFlags;
use godot::classes::{GeometryInstance3D, RenderingServer};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::connections::Connections;
use crate::nodes::{self, Handle};

thread_local! {
    static REGISTER: RefCell<Register> = RefCell::default();
}

#[derive(Default)]
struct Register {
    fields: Vec<Field>,
    /// Each with the number of its [`ProbeLit`]s.
    movers: FxHashMap<InstanceId, usize>,
    lit: FxHashSet<Handle<GeometryInstance3D>>,
    /// Only while there is a field: follows meshes as they come and go.
    census: Option<Connections>,
}

/// A LightmapGI, and the box of its probes in its own space.
#[derive(Clone, Copy, PartialEq)]
struct Field(Handle<Node3D>, Aabb);

/// Offers a LightmapGI's probes until it is dropped.
pub struct ProbeField(Field);

/// Until it is dropped, a node and the meshes below it take the light of any [`ProbeField`] that they are in.
pub struct ProbeLit(Handle<Node3D>);

impl ProbeField {
    pub fn new(lightmap: &Gd<Node3D>, bounds: Aabb) -> Self {
        let field = Field(Handle::new(lightmap), bounds);
        REGISTER.with_borrow_mut(|register| {
            register.fields.push(field);
            if register.census.is_none() && lightmap.is_inside_tree() {
                register.census = Some(start_census(&lightmap.get_tree()));
            }
            let movers: Vec<Gd<Node3D>> =
                register.movers.keys().filter_map(|&mover| Gd::try_from_instance_id(mover).ok()).collect();
            movers.iter().for_each(|mover| register.review_all_of(mover));
        });
        Self(field)
    }
}

impl Drop for ProbeField {
    fn drop(&mut self) {
        REGISTER.with_borrow_mut(|register| {
            if let Some(index) = register.fields.iter().position(|field| *field == self.0) {
                register.fields.remove(index);
            }
            register.census.take_if(|_| register.fields.is_empty());
            let lit: Vec<_> = register.lit.iter().filter_map(|mesh| mesh.get()).collect();
            lit.iter().for_each(|mesh| register.review(mesh));
        });
    }
}

impl ProbeLit {
    pub fn new(mover: &Gd<Node3D>) -> Self {
        REGISTER.with_borrow_mut(|register| {
            *register.movers.entry(mover.instance_id()).or_default() += 1;
            register.review_all_of(mover);
        });
        Self(Handle::new(mover))
    }
}

impl Drop for ProbeLit {
    fn drop(&mut self) {
        REGISTER.with_borrow_mut(|register| match register.movers.get_mut(&self.0.id()) {
            Some(count) if *count > 1 => *count -= 1,
            _ => {
                register.movers.remove(&self.0.id());
                self.0.get().inspect(|mover| register.review_all_of(mover));
            }
        });
    }
}

/// The middle of the largest part of a global box that has probes, in the world of `node`.
pub fn probed_middle(node: Handle<Node3D>, area: Aabb) -> Option<Vector3> {
    REGISTER.with_borrow(|register| {
        let parts = register.fields.iter().filter_map(|field| {
            let lightmap = field.lightmap_beside(&*node.get()?)?;
            (lightmap.get_global_transform() * field.1).intersect(area)
        });
        parts.max_by(|a, b| a.volume().total_cmp(&b.volume())).map(Aabb::center)
    })
}

impl Field {
    fn lightmap_beside(self, node: &Node3D) -> Option<Gd<Node3D>> {
        let lightmap = self.0.get().filter(|lightmap| lightmap.is_inside_tree() && node.is_inside_tree())?;
        (lightmap.get_world_3d() == node.get_world_3d()).then_some(lightmap)
    }
}

impl Register {
    fn review_all_of(&mut self, mover: &Gd<Node3D>) {
        if !self.fields.is_empty() && mover.is_inside_tree() {
            let own = mover.clone().try_cast().ok();
            own.into_iter().chain(nodes::descendants(mover)).for_each(|mesh| self.review(&mesh));
        }
    }

    fn review(&mut self, mesh: &Gd<GeometryInstance3D>) {
        let mut line = [mesh.instance_id()].into_iter().chain(nodes::ancestors(mesh).map(|node| node.instance_id()));
        let is_lit = !self.movers.is_empty()
            && mesh.get_gi_mode() == GiMode::STATIC
            && line.any(|node| self.movers.contains_key(&node))
            && self.fields.iter().any(|field| field.lightmap_beside(mesh).is_some());
        self.set_lit(mesh, is_lit);
    }

    fn set_lit(&mut self, mesh: &Gd<GeometryInstance3D>, is_lit: bool) {
        let handle = Handle::new(mesh);
        let has_changed = if is_lit { self.lit.insert(handle) } else { self.lit.remove(&handle) };
        if has_changed {
            RenderingServer::singleton().instance_geometry_set_flag(
                mesh.get_instance(),
                InstanceFlags::USE_DYNAMIC_GI,
                is_lit || mesh.get_gi_mode() == GiMode::DYNAMIC,
            );
        }
    }
}

fn start_census(tree: &Gd<SceneTree>) -> Connections {
    let mut census = Connections::default();
    census.add_for_nodes(tree, "node_added", |mesh| REGISTER.with_borrow_mut(|register| register.review(&mesh)));
    census.add_for_nodes(tree, "node_removed", |mesh| {
        REGISTER.with_borrow_mut(|register| register.set_lit(&mesh, false));
    });
    census
}
