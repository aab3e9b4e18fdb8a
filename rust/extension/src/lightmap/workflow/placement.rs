//! Where a pose puts the nodes that are baked.

use std::cell::OnceCell;

use godot::classes::{GridMap, Light3D, LightmapProbe, Mesh};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::bake_node::BakeNode;
use super::{BakeScene, PropertyValues};
use crate::util::nodes;

/// For each of the bake's nodes, its transform from the scene's root. `None` while it is hidden.
pub type Places = Vec<Option<Transform3D>>;

pub struct Placer<'a> {
    scene: &'a BakeScene,
    /// The user's own values, where a blender shows others.
    pub own: PropertyValues,
    indices: FxHashMap<&'a str, usize>,
    /// Each Node3D's own transform and visibility.
    locals: Vec<Option<(Transform3D, bool)>>,
    lights: Vec<usize>,
    bounds: OnceCell<Vec<Option<Aabb>>>,
}

impl<'a> Placer<'a> {
    pub fn new(scene: &'a BakeScene) -> Self {
        let overridden =
            scene.blenders().into_iter().flat_map(|blender| blender.bind().output.driver.overrides.own_values());
        let own = overridden.filter_map(|(setting, value)| {
            let node = setting.owner.node.get().filter(|node| node.is_inside_tree())?;
            Some((format!("{}{}", scene.path_to(&node), setting.property), value))
        });
        let local = |entry: &BakeNode| entry.as_class::<Node3D>().map(|node| (node.get_transform(), node.is_visible()));
        let mut placer = Self {
            scene,
            own: own.collect(),
            indices: scene.bake_nodes.iter().map(|entry| entry.path.as_str()).zip(0..).collect(),
            locals: scene.bake_nodes.iter().map(local).collect(),
            lights: (0..scene.bake_nodes.len())
                .filter(|node| scene.bake_nodes[*node].as_class::<Light3D>().is_some())
                .collect(),
            bounds: OnceCell::new(),
        };
        placer.locals = placer.locals_in(&placer.own);
        placer
    }

    /// The place among the bake's nodes of that at a path.
    pub fn index_of(&self, path: &str) -> Option<usize> {
        self.indices.get(path).copied()
    }

    pub fn lights(&self) -> &[usize] {
        &self.lights
    }

    pub fn places(&self, pose: &PropertyValues) -> Places {
        self.compose(self.locals_in(pose))
    }

    /// As [`Self::places`], but a light that is only switched off has its place too.
    pub fn places_with_lights(&self, pose: &PropertyValues) -> Places {
        let mut locals = self.locals_in(pose);
        for &light in &self.lights {
            locals[light] = locals[light].map(|(transform, _)| (transform, true));
        }
        self.compose(locals)
    }

    /// The place of a node that is not under the root. `None` while it is hidden.
    pub fn outside_place(&self, entry: &BakeNode, pose: &PropertyValues) -> Option<Transform3D> {
        let value = |name: &str| self.value(entry, name, pose);
        let global = |node: Option<Gd<Node3D>>| node.map(|node| node.get_global_transform()).unwrap_or_default();
        let parent = nodes::parent::<Node3D>(&entry.node);
        let is_shown =
            value("visible").booleanize() && parent.as_ref().is_none_or(|parent| parent.is_visible_in_tree());
        let from_world = global(self.scene.root.clone().try_cast().ok()).affine_inverse();
        Some(from_world * global(parent) * value("transform").try_to::<Transform3D>().ok().filter(|_| is_shown)?)
    }

    /// A node's property in a pose.
    pub fn value(&self, entry: &BakeNode, name: &str, pose: &PropertyValues) -> Variant {
        let path = format!("{}:{name}", entry.path);
        pose.get(&path).or_else(|| self.own.get(&path)).cloned().unwrap_or_else(|| entry.node.get(name))
    }

    /// In its own space, the box of a node's baked meshes, or a probe's point.
    pub fn bounds(&self, node: usize) -> Option<Aabb> {
        let bounds = |entry: &BakeNode| match entry.baked_mesh() {
            Some(mesh) => Some(mesh.get_aabb()),
            None if entry.makes_bake_meshes() => {
                Some(entry.as_class().and_then(grid_bounds).unwrap_or(Aabb::default().grow(1e9)))
            }
            None => entry.as_class::<LightmapProbe>().map(|_| Aabb::default()),
        };
        self.bounds.get_or_init(|| self.scene.bake_nodes.iter().map(bounds).collect())[node]
    }

    fn locals_in(&self, pose: &PropertyValues) -> Vec<Option<(Transform3D, bool)>> {
        let mut locals = self.locals.clone();
        for ((node, name), value) in pose.iter().filter_map(|(path, value)| Some((path.split_once(':')?, value))) {
            let local =
                matches!(name, "transform" | "visible").then(|| locals[self.index_of(node)?].as_mut()).flatten();
            match (local, name) {
                (Some((_, is_visible)), "visible") => *is_visible = value.booleanize(),
                (Some((transform, _)), _) => *transform = value.try_to().unwrap_or(*transform),
                (None, _) => {}
            }
        }
        locals
    }

    fn compose(&self, locals: Vec<Option<(Transform3D, bool)>>) -> Places {
        let mut places = Places::with_capacity(locals.len());
        for (entry, local) in self.scene.bake_nodes.iter().zip(locals) {
            places.push(match entry.parent.zip(local) {
                Some((parent, (transform, is_visible))) => {
                    places[parent].filter(|_| is_visible).map(|above| above * transform)
                }
                None => Some(Transform3D::IDENTITY),
            });
        }
        places
    }
}

fn grid_bounds(grid: Gd<GridMap>) -> Option<Aabb> {
    let meshes = grid.get("baked_meshes").try_to::<VarArray>().ok()?;
    meshes.iter_shared().filter_map(|mesh| Some(mesh.try_to::<Gd<Mesh>>().ok()?.get_aabb())).reduce(Aabb::merge)
}

/// The space that a lamp lights, and the nodes that it is made of.
pub struct Reach {
    boxes: Vec<Aabb>,
    all: Aabb,
    own: Vec<usize>,
}

impl Reach {
    pub fn new(corners: &[[[f32; 3]; 2]], own: Vec<usize>) -> Self {
        let corners = corners.iter().map(|corners| corners.map(Vector3::from_array));
        let boxes: Vec<Aabb> = corners.map(|[min, max]| Aabb::new(min, max - min).abs()).collect();
        Self { all: boxes.iter().copied().reduce(Aabb::merge).unwrap_or_default(), boxes, own }
    }

    /// Whether a node counts for the lamp while it is at `place`.
    pub fn has(&self, placer: &Placer, node: usize, place: Option<Transform3D>) -> bool {
        let touches = |(place, bounds): (Transform3D, Aabb)| {
            let bounds = place * bounds;
            self.all.intersects(bounds) && self.boxes.iter().any(|area| area.intersects(bounds))
        };
        self.own.contains(&node) || place.zip(placer.bounds(node)).is_some_and(touches)
    }
}
