//! Finds what in a scene gives light or shapes it.

use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::light_3d::BakeMode;
use godot::classes::mesh::ArrayFormat;
use godot::classes::{
    ArrayMesh, BaseMaterial3D, Light3D, Material, Mesh, MeshInstance3D, PrimitiveMesh, ShaderMaterial,
};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use setpiece_lightmap::paths::{ACTIVE_MATERIAL, CAPTURED_EMISSION, CAPTURED_LIGHT};

use crate::lightmap::scene::original;
use crate::util::nodes;

/// A node that the lightmapper visits. It comes after its parent.
pub struct BakeNode {
    pub path: String,
    pub node: Gd<Node>,
    pub parent: Option<usize>,
}

pub fn bake_nodes(root: &Gd<Node>) -> Vec<BakeNode> {
    let mut bake_nodes = vec![BakeNode { path: ".".into(), node: root.clone(), parent: None }];
    let mut next = 0;
    while let Some(parent) = bake_nodes.get(next) {
        let prefix = if next == 0 { String::new() } else { format!("{}/", parent.path) };
        // Godot takes a node with no owner for a helper.
        let children = nodes::children::<Node>(&parent.node).into_iter().filter(|child| child.get_owner().is_some());
        bake_nodes.extend(children.map(|node| BakeNode {
            path: format!("{prefix}{}", node.get_name()),
            node,
            parent: Some(next),
        }));
        next += 1;
    }
    bake_nodes
}

impl BakeNode {
    pub fn as_class<T: Inherits<Node>>(&self) -> Option<Gd<T>> {
        self.node.clone().try_cast().ok()
    }

    pub fn baked_mesh(&self) -> Option<Gd<Mesh>> {
        let mesh = self.as_class::<MeshInstance3D>().filter(|node| node.get_gi_mode() == GiMode::STATIC)?.get_mesh()?;
        let has_uv2 = match mesh.clone().try_cast::<ArrayMesh>() {
            Ok(mesh) => mesh.get_surface_count() > 0 && mesh.surface_get_format(0).is_set(ArrayFormat::TEX_UV2),
            Err(mesh) => mesh.try_cast::<PrimitiveMesh>().is_ok_and(|mesh| mesh.get_add_uv2()),
        };
        has_uv2.then(|| original(mesh))
    }

    pub fn baked_light(&self) -> Option<Gd<Light3D>> {
        self.as_class::<Light3D>()
            .filter(|light| light.get_bake_mode() != BakeMode::DISABLED && !light.is_editor_only())
    }

    /// Whether it makes meshes for the lightmapper, as a GridMap does.
    pub fn makes_bake_meshes(&self) -> bool {
        self.node.has_method("get_bake_meshes")
    }

    /// Each surface's path and material.
    pub fn materials(&self) -> Vec<(String, Gd<Material>)> {
        self.materials_by(|name| self.node.get(name))
    }

    /// The same, if the node's properties are those that `get` gives.
    pub fn materials_by(&self, get: impl Fn(&str) -> Variant) -> Vec<(String, Gd<Material>)> {
        let mesh = self.as_class::<MeshInstance3D>().and_then(|_| get("mesh").try_to::<Gd<Mesh>>().ok());
        let Some(mesh) = mesh else { return Vec::new() };
        let (count, whole) = (mesh.get_surface_count(), get("material_override").try_to::<Gd<Material>>().ok());
        let material = |at: i32| {
            let of_surface = || get(&format!("surface_material_override/{at}")).try_to().ok();
            let material = whole.clone().or_else(of_surface).or_else(|| mesh.surface_get_material(at))?;
            Some((format!("{}:{ACTIVE_MATERIAL}{at}", self.path), original(material)))
        };
        (0..if whole.is_some() { count.min(1) } else { count }).filter_map(material).collect()
    }

    /// The paths that say how it shines. A material counts only while it emits.
    pub fn emission_paths(&self) -> Vec<String> {
        if self.as_class::<Light3D>().is_some() {
            return CAPTURED_LIGHT.map(|name| format!("{}:{name}", self.path)).into();
        }
        let of_material = |(path, material): (String, Gd<Material>)| {
            let names = match material.clone().try_cast::<BaseMaterial3D>() {
                Ok(material) if material.get("emission_enabled").booleanize() => {
                    CAPTURED_EMISSION.map(String::from).into()
                }
                Err(_) if emissive_code(&material).is_some() => fadeable_properties(&material.upcast()),
                _ => Vec::new(),
            };
            names.into_iter().map(move |name| format!("{path}:{name}"))
        };
        self.materials().into_iter().flat_map(of_material).collect()
    }
}

/// The code of a material's own shader, if that emits light.
pub fn emissive_code(material: &Gd<Material>) -> Option<String> {
    let code = material.clone().try_cast::<ShaderMaterial>().ok()?.get_shader()?.get_code().to_string();
    code.contains("EMISSION").then_some(code)
}

/// The names and types of the properties that are saved, but for those of every resource or node.
pub fn stored_properties(object: &Gd<Object>) -> Vec<(String, VariantType)> {
    let stored = |property: VarDictionary| {
        let name = property.get("name")?.to_string();
        let is_stored = property.get("usage")?.try_to::<i64>().ok()? as u64 & PropertyUsageFlags::STORAGE.ord() != 0;
        let is_general = ["resource_", "metadata/", "script"].iter().any(|start| name.starts_with(start));
        (is_stored && !is_general).then_some((name, VariantType::from_ord(property.get("type")?.try_to().ok()?)))
    };
    object.get_property_list().iter_shared().filter_map(stored).collect()
}

pub fn fadeable_properties(material: &Gd<Object>) -> Vec<String> {
    let can_fade = |kind| matches!(kind, VariantType::FLOAT | VariantType::COLOR | VariantType::VECTOR3);
    stored_properties(material).into_iter().filter(|(_, kind)| can_fade(*kind)).map(|(name, _)| name).collect()
}

/// A uniform that has its default reads as null.
pub fn value_of(object: &Gd<Object>, property: &str) -> Variant {
    Some(object.get(property)).filter(|value| !value.is_nil()).unwrap_or_else(|| object.property_get_revert(property))
}
