//! The mesh nodes of a prop's body.

use std::rc::Rc;
use std::sync::Arc;

use godot::classes::{ArrayMesh, CollisionObject3D, Material, Mesh, MeshInstance3D, PhysicsBody3D};
use godot::prelude::*;
use setpiece_dismember::solid::Solid;
use setpiece_dismember::{SkinnedMesh, rigid};

use crate::dismember::limits::MAX_TRIANGLES;
use crate::dismember::meshes::upload::{self, Caps};
use crate::dismember::meshes::{SourceMesh, node_copy};
use crate::dismember::overrides;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::meshes;
use crate::util::nodes::{self, Handle};

#[derive(Clone)]
struct Part {
    node: Handle<MeshInstance3D>,
    source: Rc<SourceMesh>,
    /// What is left of it, unless that is all.
    remains: Option<Arc<SkinnedMesh>>,
    /// The mesh that the node shows, unless the user has given it another.
    shown: Gd<Mesh>,
}

#[derive(Clone, Default)]
pub struct PropMeshes(Vec<Part>);

/// The visible meshes of a body: those below it, and the one above it that an import has made it for.
pub fn nodes_of(body: &Gd<PhysicsBody3D>) -> Vec<Gd<MeshInstance3D>> {
    let is_entered =
        |node: &Gd<Node>| node.clone().try_cast::<CollisionObject3D>().is_err() && !node.is_class("Skeleton3D");
    let below = nodes::walk(body, is_entered).filter_map(|node| node.try_cast::<MeshInstance3D>().ok());
    let own: Vec<_> = below.filter(|mesh| mesh.is_visible() && mesh.get_mesh().is_some()).collect();
    if own.is_empty() { nodes::parent::<MeshInstance3D>(body).into_iter().collect() } else { own }
}

/// Gives the copy of a cut body its whole meshes.
pub fn make_whole(body: &Gd<PhysicsBody3D>) {
    nodes_of(body).iter_mut().for_each(overrides::show_whole_mesh);
}

impl PropMeshes {
    /// Catches up with the meshes that the body has now.
    pub fn scan(&mut self, body: &Gd<PhysicsBody3D>) -> Result<(), String> {
        let known = std::mem::take(&mut self.0);
        let mut triangles = 0;
        for (node, mesh) in nodes_of(body).into_iter().filter_map(|node| node.get_mesh().map(|mesh| (node, mesh))) {
            let is_current = |part: &&Part| {
                part.node == Handle::new(&node)
                    && part.shown == mesh
                    && (part.remains.is_some() || !part.source.is_outdated())
            };
            if let Some(part) = known.iter().find(is_current) {
                self.0.push(part.clone());
                continue;
            }
            triangles += meshes::count_triangles(&mesh);
            if triangles > MAX_TRIANGLES {
                self.0 = known;
                return Err(format!(
                    "Its meshes have over {MAX_TRIANGLES} triangles, so it cannot be cut. Use simpler ones."
                ));
            }
            self.0.extend(SourceMesh::of(&mesh).map(|source| Part {
                node: Handle::new(&node),
                source,
                remains: None,
                shown: mesh,
            }));
        }
        if self.0.is_empty() { Err(super::NO_MESH.into()) } else { Ok(()) }
    }

    /// The corners of a box round it in the world.
    pub fn bounds(&self) -> [glam::Vec3A; 2] {
        let boxes =
            self.0.iter().filter_map(|part| part.node.get()).map(|it| it.get_global_transform() * it.get_aabb());
        let bounds = boxes.reduce(Aabb::merge).unwrap_or_default();
        [bounds.position, bounds.end()].map(|corner| corner.to_glam().into())
    }

    /// What is left, or with `is_whole` what it had, in the space of the body without its scale.
    pub fn solid(&self, body: &Gd<PhysicsBody3D>, is_whole: bool) -> Solid {
        let place = nodes::transform_3d(body).to_glam();
        // Far from the origin, global transforms are too coarse to give every peer the same cut.
        let unscale = glam::Affine3A::from_mat3(((rigid(place).inverse() * place).matrix3).into());
        let mesh = |part: &Part| {
            let own = part.node.get().and_then(|node| nodes::transform_to(&node.upcast(), &body.clone().upcast()));
            let geometry = part.remains.as_ref().filter(|_| !is_whole).unwrap_or_else(|| &part.source.whole);
            (Arc::clone(geometry), unscale * own.unwrap_or_else(|| body.get_transform().affine_inverse()).to_glam())
        };
        Solid { meshes: self.0.iter().map(mesh).collect() }
    }

    /// Shows a piece of [`Self::solid`].
    pub fn show(&mut self, solid: &Solid, cap_material: Option<&Gd<Material>>) {
        for (part, (geometry, _)) in self.0.iter_mut().zip(&solid.meshes) {
            let is_same = Arc::ptr_eq(geometry, part.remains.as_ref().unwrap_or_else(|| &part.source.whole));
            if let Some(node) = part.node.get().filter(|_| !is_same) {
                part.draw(geometry, &node, node.clone(), cap_material);
            }
        }
    }

    /// Adds copies to a new body, which show a piece of [`Self::solid`].
    pub fn copy_onto(&self, body: &mut Gd<Node>, solid: &Solid, cap_material: Option<&Gd<Material>>) -> Self {
        let copy = |(part, (geometry, transform)): (&Part, &(Arc<SkinnedMesh>, glam::Affine3A))| {
            let original = part.node.get().filter(|_| !geometry.is_empty())?;
            let mut node = node_copy::of(&original);
            let mut copy = Part { node: Handle::new(&node), ..part.clone() };
            copy.draw(geometry, &original, node.clone(), cap_material);
            node_copy::finish(&mut node, &original, &Vec::from_iter(0..part.source.formats.len()));
            node.set_transform(transform.to_engine());
            body.add_child(&node);
            Some(copy)
        };
        Self(self.0.iter().zip(&solid.meshes).filter_map(copy).collect())
    }

    /// Shows the whole meshes again.
    pub fn restore(&mut self) {
        for part in self.0.iter_mut().filter(|part| part.remains.is_some()) {
            if let Some(mut node) = part.node.get().filter(|node| node.get_mesh().as_ref() == Some(&part.shown)) {
                node.set_mesh(&part.source.mesh);
                overrides::revert(&mut node);
            }
            part.remains = None;
            part.shown = part.source.mesh.clone();
        }
    }
}

impl Part {
    /// `original` has the materials, and may be `node` itself.
    fn draw(
        &mut self,
        geometry: &Arc<SkinnedMesh>,
        original: &Gd<MeshInstance3D>,
        mut node: Gd<MeshInstance3D>,
        cap_material: Option<&Gd<Material>>,
    ) {
        let slots = Vec::from_iter(0..self.source.formats.len());
        let materials = self.source.materials_on(original, &slots);
        self.remains = Some(Arc::clone(geometry)).filter(|geometry| !Arc::ptr_eq(geometry, &self.source.whole));
        self.shown = self.source.mesh.clone();
        if self.remains.is_some() {
            let caps =
                cap_material.map_or_else(|| Caps::Layered(None, materials.clone()), |it| Caps::Uniform(it.clone()));
            let mut mesh = upload::build(&self.source, geometry, &slots, Some(&caps)).cast::<ArrayMesh>();
            // An override would paint over the caps, so the surfaces take it.
            (0..).zip(&materials).for_each(|(surface, material)| mesh.surface_set_material(surface, material.as_ref()));
            if cap_material.is_some() && node.get_material_override().is_some() {
                overrides::apply(&mut node, &[("material_override", Variant::nil())]);
            }
            self.shown = mesh.upcast();
            overrides::set_whole_mesh(&mut self.shown, &self.source.mesh);
        }
        node.set_mesh(&self.shown);
    }
}
