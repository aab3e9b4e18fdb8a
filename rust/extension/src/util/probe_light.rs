//! Lets what moves take its light from a blend's probes.
//!
//! Godot gives probe light only to meshes whose `gi_mode` is Dynamic, but new and imported ones are Static. Their flag
//! is set in the RenderingServer alone, so no scene changes. It is set only beside a blend, since a VoxelGI would
//! draw such meshes again in every frame.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::rendering_server::InstanceFlags;
use godot::classes::{GeometryInstance3D, MeshInstance3D, RenderingServer, World3D};
use godot::prelude::*;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use setpiece_lightmap::LightProbes;

use crate::util::blended_probes::BlendedProbes;
use crate::util::connections::Connections;
use crate::util::nodes::{self, Handle};

/// So many meshes are checked, in turn, for having moved into or out of a field.
const CHECKS_PER_FRAME: usize = 32;

thread_local! {
    static REGISTRY: RefCell<Registry> = RefCell::default();
}

#[derive(Default)]
struct Registry {
    fields: Vec<Rc<BlendedProbes>>,
    /// Each with the number of its [`ProbeLit`]s.
    movers: FxHashMap<InstanceId, usize>,
    /// The movers' meshes while there is a field, each with whether its flag is set.
    meshes: IndexMap<Handle<GeometryInstance3D>, bool, FxBuildHasher>,
    last_checked: usize,
    /// Only while there is a field: follows meshes as they come, go and move.
    connections: Option<Connections>,
}

/// A LightmapGI's probes, and its global transform.
pub struct PlacedProbes {
    pub light: Rc<BlendedProbes>,
    pub transform: Transform3D,
}

/// Offers a LightmapGI's probes until it is dropped.
pub struct ProbeField(Rc<BlendedProbes>);

/// Until it is dropped, a node and the meshes below it take the light of any [`ProbeField`] that they are in.
pub struct ProbeLit(Handle<Node3D>);

impl ProbeField {
    /// `bounds` is in the LightmapGI's space. Of `probes` it keeps the points, the tetrahedra and the tree.
    pub fn new(lightmap: &Gd<Node3D>, bounds: Aabb, probes: LightProbes) -> Self {
        let field = Rc::new(BlendedProbes::new(lightmap, bounds, probes));
        REGISTRY.with_borrow_mut(|registry| {
            registry.fields.push(Rc::clone(&field));
            if registry.connections.is_none() && lightmap.is_inside_tree() {
                registry.connections = Some(connect_to_tree(&lightmap.get_tree()));
            }
            let movers: Vec<Gd<Node3D>> =
                registry.movers.keys().filter_map(|&mover| Gd::try_from_instance_id(mover).ok()).collect();
            movers.iter().for_each(|mover| registry.review_all_of(mover));
        });
        Self(field)
    }

    /// Takes the blended coefficients, and a box that holds every probe whose light has changed, in the LightmapGI's
    /// space. It only keeps a reference to the array: readers do the work.
    pub fn set_light(&self, coefficients: &PackedColorArray, changed: Aabb) {
        self.0.set_light(coefficients, changed);
    }
}

impl Drop for ProbeField {
    fn drop(&mut self) {
        REGISTRY.with_borrow_mut(|registry| {
            if let Some(index) = registry.fields.iter().position(|field| Rc::ptr_eq(field, &self.0)) {
                registry.fields.remove(index);
            }
            registry.connections.take_if(|_| registry.fields.is_empty());
            let meshes: Vec<_> = registry.meshes.keys().filter_map(|mesh| mesh.get()).collect();
            meshes.iter().for_each(|mesh| registry.update(mesh));
        });
    }
}

impl ProbeLit {
    pub fn new(mover: &Gd<Node3D>) -> Self {
        REGISTRY.with_borrow_mut(|registry| {
            *registry.movers.entry(mover.instance_id()).or_default() += 1;
            registry.review_all_of(mover);
        });
        Self(Handle::new(mover))
    }
}

impl Drop for ProbeLit {
    fn drop(&mut self) {
        REGISTRY.with_borrow_mut(|registry| match registry.movers.get_mut(&self.0.id()) {
            Some(count) if *count > 1 => *count -= 1,
            _ => {
                registry.movers.remove(&self.0.id());
                self.0.get().inspect(|mover| registry.review_all_of(mover));
            }
        });
    }
}

/// The probes that have light in the world of `node`.
pub fn probes_beside<T: Inherits<Node>>(node: Handle<T>) -> Vec<PlacedProbes> {
    REGISTRY.with_borrow(|registry| {
        if registry.fields.is_empty() {
            return Vec::new();
        }
        let world = node.get().and_then(|node| node.upcast().get_viewport()?.find_world_3d());
        let place = |light: &Rc<BlendedProbes>| {
            let lightmap = lightmap_in(world.as_ref(), light).filter(|lightmap| lightmap.is_visible_in_tree())?;
            Some(PlacedProbes { light: Rc::clone(light), transform: lightmap.get_global_transform() })
        };
        let lit = registry.fields.iter().filter(|light| light.revision() > 0);
        lit.filter_map(place).filter(|placed| placed.transform.is_finite()).collect()
    })
}

impl PlacedProbes {
    pub fn global_bounds(&self) -> Aabb {
        self.transform * self.light.bounds
    }
}

fn lightmap_in(world: Option<&Gd<World3D>>, field: &BlendedProbes) -> Option<Gd<Node3D>> {
    field.lightmap.get().filter(|lightmap| lightmap.is_inside_tree() && lightmap.get_world_3d().as_ref() == world)
}

/// Godot draws a mesh black if it touches the box while its middle is outside.
fn holds(field: &BlendedProbes, mesh: &Gd<GeometryInstance3D>) -> bool {
    let Some(lightmap) = mesh.is_inside_tree().then(|| lightmap_in(mesh.get_world_3d().as_ref(), field)).flatten()
    else {
        return false;
    };
    let own = lightmap.get_global_transform().affine_inverse() * mesh.get_global_transform() * mesh.get_aabb();
    // A skinned mesh's box is that of its rest pose, which may reach through the floor that it lies on.
    let is_skinned = mesh.clone().try_cast::<MeshInstance3D>().is_ok_and(|mesh| mesh.get_skin().is_some());
    let slack = Vector3::UP * if is_skinned { own.longest_axis_size() / 2.0 } else { 0.0 };
    let Aabb { position, size } = field.bounds;
    own.center().is_finite() && Aabb::new(position - slack, size + slack).contains_point(own.center())
}

impl Registry {
    fn review_all_of(&mut self, mover: &Gd<Node3D>) {
        if !self.fields.is_empty() && mover.is_inside_tree() {
            let own = mover.clone().try_cast().ok();
            own.into_iter().chain(nodes::descendants(mover)).for_each(|mesh| self.update(&mesh));
        }
    }

    fn update(&mut self, mesh: &Gd<GeometryInstance3D>) {
        let mut line = nodes::lineage(mesh).map(|node| node.instance_id());
        if self.fields.is_empty() || self.movers.is_empty() || !line.any(|node| self.movers.contains_key(&node)) {
            return self.remove(mesh);
        }
        light(mesh, self.meshes.entry(Handle::new(mesh)).or_default(), &self.fields);
    }

    fn remove(&mut self, mesh: &Gd<GeometryInstance3D>) {
        self.meshes.swap_remove(&Handle::new(mesh)).iter_mut().for_each(|is_lit| light(mesh, is_lit, &[]));
    }

    fn poll(&mut self) {
        for _ in 0..self.meshes.len().min(CHECKS_PER_FRAME) {
            self.last_checked = (self.last_checked + 1) % self.meshes.len();
            if let Some((mesh, is_lit)) = self.meshes.get_index_mut(self.last_checked) {
                mesh.get().inspect(|mesh| light(mesh, is_lit, &self.fields));
            }
        }
    }
}

fn light(mesh: &Gd<GeometryInstance3D>, is_lit: &mut bool, fields: &[Rc<BlendedProbes>]) {
    let mode = mesh.get_gi_mode();
    let is_wanted = mode == GiMode::STATIC && fields.iter().any(|field| holds(field, mesh));
    if std::mem::replace(is_lit, is_wanted) != is_wanted {
        let (instance, is_dynamic) = (mesh.get_instance(), is_wanted || mode == GiMode::DYNAMIC);
        RenderingServer::singleton().instance_geometry_set_flag(instance, InstanceFlags::USE_DYNAMIC_GI, is_dynamic);
    }
}

fn connect_to_tree(tree: &Gd<SceneTree>) -> Connections {
    let mut connections = Connections::default();
    connections.add_for_nodes(tree, "node_added", |mesh| REGISTRY.with_borrow_mut(|registry| registry.update(&mesh)));
    connections.add_for_nodes(tree, "node_removed", |mesh| REGISTRY.with_borrow_mut(|registry| registry.remove(&mesh)));
    connections.add_before_drawing(|| REGISTRY.with_borrow_mut(Registry::poll));
    connections
}
