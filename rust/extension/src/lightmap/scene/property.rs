//! A property of the scene that a state gives a value for.

use godot::classes::{
    BaseMaterial3D, Camera3D, Light3D, LightmapGi, MeshInstance3D, ReflectionProbe, WorldEnvironment,
};
use godot::prelude::*;
use setpiece_lightmap::paths::{ACTIVE_MATERIAL, is_spatial};

use super::copies::original;
use crate::util::convert::field;
use crate::util::nodes::Handle;

/// The node itself, or which of its resources.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum PropertySlot {
    Node,
    /// The material that a mesh's surface is drawn with.
    Surface(i32),
    /// The resource in this property of the node.
    Resource(StringName),
}

/// The object that has a property: a node, or one of its resources.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PropertyOwner {
    pub node: Handle<Node>,
    pub slot: PropertySlot,
}

/// One property of one object of the scene. It may lead through further resources, as `:sky:radiance_size` does.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PropertyRef {
    pub owner: PropertyOwner,
    pub property: NodePath,
}

/// The bits of `LightmapBlender.follows`.
#[derive(Clone, Copy, PartialEq)]
pub enum FollowKind {
    Lights = 1,
    Emission = 2,
    ReflectionProbes = 4,
    Environment = 8,
    Visibility = 16,
    Transforms = 32,
    Other = 64,
}

/// The node whose descendants a LightmapGI bakes. States' paths start here.
pub fn root_of(lightmap: &Gd<LightmapGi>) -> Gd<Node> {
    lightmap
        .get_parent()
        .filter(|_| lightmap.get_scene_file_path().is_empty())
        .unwrap_or_else(|| lightmap.clone().upcast())
}

/// The node that a path such as `Lamp:material/0:emission` names, and the names after it.
pub fn split<'a>(root: &Gd<Node>, path: &'a str) -> Option<(Gd<Node>, Vec<&'a str>)> {
    let (node, names) =
        path.split_once(':').filter(|(node, names)| !node.is_empty() && !names.split(':').any(str::is_empty))?;
    Some((root.get_node_or_null(node)?, names.split(':').collect()))
}

/// The entry for `name` in the object's list of properties.
pub fn declaration(object: &Gd<Object>, name: &StringName) -> Option<VarDictionary> {
    let name = GString::from(name);
    object.get_property_list().iter_shared().find(|property| field::<GString>(property, "name") == name)
}

impl PropertySlot {
    /// The slot that a path's first name stands for, if more names follow it.
    fn named(node: &Gd<Node>, name: &str) -> Option<Self> {
        if let Some(surface) = name.strip_prefix(ACTIVE_MATERIAL) {
            return surface.parse().ok().map(Self::Surface);
        }
        let value = node.get(name);
        if !matches!(value.get_type(), VariantType::OBJECT | VariantType::NIL) {
            return Some(Self::Node);
        }
        let surface = match name {
            "material_override" => Some(0),
            _ => name.strip_prefix("surface_material_override/").and_then(|surface| surface.parse().ok()),
        };
        let is_drawn = |surface: &i32| {
            let drawn = PropertyOwner::new(node, Self::Surface(*surface)).object();
            drawn.is_some_and(|drawn| drawn.to_variant() == value)
        };
        Some(surface.filter(is_drawn).map_or_else(|| Self::Resource(name.into()), Self::Surface))
    }
}

impl PropertyOwner {
    pub fn new<T: Inherits<Node>>(node: &Gd<T>, slot: PropertySlot) -> Self {
        Self { node: Handle::new(&node.clone().upcast()), slot }
    }

    pub fn setting(&self, property: &str) -> PropertyRef {
        PropertyRef { owner: self.clone(), property: format!(":{property}").as_str().into() }
    }

    /// The user's own object, and never a copy that is drawn in its place.
    pub fn object(&self) -> Option<Gd<Object>> {
        let node = self.node.get()?;
        let resource: Gd<Resource> = match &self.slot {
            PropertySlot::Node => return Some(node.upcast()),
            PropertySlot::Resource(name) => node.get(name).try_to().ok()?,
            &PropertySlot::Surface(surface) => {
                let node = node.try_cast::<MeshInstance3D>().ok()?;
                (0..node.get_surface_override_material_count()).contains(&surface).then_some(())?;
                node.get_active_material(surface)?.upcast()
            }
        };
        Some(original(resource).upcast())
    }

    /// Whether it is the Environment or the CameraAttributes of a WorldEnvironment or a camera.
    pub fn is_environment(&self) -> bool {
        let (PropertySlot::Resource(name), Some(node)) = (&self.slot, self.node.get()) else { return false };
        let is_viewer = node.clone().try_cast::<WorldEnvironment>().is_ok() || node.try_cast::<Camera3D>().is_ok();
        is_viewer && matches!(name.to_string().as_str(), "environment" | "camera_attributes" | "attributes")
    }
}

impl PropertyRef {
    /// `None` if the node is gone, or the path is malformed.
    pub fn find(root: &Gd<Node>, path: &str) -> Option<Self> {
        let (node, names) = split(root, path)?;
        let slot = if names.len() > 1 { PropertySlot::named(&node, names[0])? } else { PropertySlot::Node };
        let property = names[usize::from(slot != PropertySlot::Node)..].join(":");
        Some(PropertyOwner::new(&node, slot).setting(&property))
    }

    pub fn read(&self) -> Variant {
        self.owner.object().map(|object| self.read_on(&object)).unwrap_or_default()
    }

    /// As [`Self::read`], with the owner's object at hand.
    pub fn read_on(&self, object: &Gd<Object>) -> Variant {
        let value = object.get_indexed(&self.property);
        if value.get_type() != VariantType::OBJECT {
            return value;
        }
        value.try_to::<Gd<Resource>>().map_or(value, |resource| original(resource).to_variant())
    }

    /// What it has while it reads as null, as a shader's uniform does until it is set.
    pub fn default_value(&self) -> Variant {
        self.holder().map(|(holder, name)| holder.property_get_revert(&name)).unwrap_or_default()
    }

    pub fn name(&self) -> String {
        self.property.get_subname(0).to_string()
    }

    pub fn names(&self) -> Vec<StringName> {
        (0..self.property.get_subname_count()).map(|at| self.property.get_subname(at)).collect()
    }

    /// The object that has the last of its names, and that name.
    pub fn holder(&self) -> Option<(Gd<Object>, StringName)> {
        let mut names = self.names();
        let last = names.pop()?;
        let holder = names.iter().try_fold(self.owner.object()?, |holder, name| holder.get(name).try_to().ok())?;
        Some((holder, last))
    }

    /// Whether it is a property for a resource, where null is a value and not a missing property.
    pub fn is_for_resource(&self) -> bool {
        let declared = self.holder().and_then(|(holder, name)| declaration(&holder, &name));
        declared.is_some_and(|declared| field::<i32>(&declared, "type") == VariantType::OBJECT.ord())
    }

    /// The switch that turns this strength off, whatever its value.
    pub fn switch(&self) -> Option<PropertyRef> {
        let object = self.owner.object()?;
        match self.name().as_str() {
            "light_energy" if object.clone().try_cast::<Light3D>().is_ok() => Some(self.owner.setting("visible")),
            "emission_energy_multiplier" if object.try_cast::<BaseMaterial3D>().is_ok() => {
                Some(self.owner.setting("emission_enabled"))
            }
            _ => None,
        }
    }

    pub fn kind(&self) -> FollowKind {
        let node = self.owner.node.get();
        match self.owner.slot {
            PropertySlot::Surface(_) => FollowKind::Emission,
            _ if self.owner.is_environment() => FollowKind::Environment,
            _ if node.clone().is_some_and(|node| node.try_cast::<Light3D>().is_ok()) => FollowKind::Lights,
            _ if node.is_some_and(|node| node.try_cast::<ReflectionProbe>().is_ok()) => FollowKind::ReflectionProbes,
            PropertySlot::Node if self.name() == "visible" => FollowKind::Visibility,
            PropertySlot::Node if is_spatial(&self.name()) => FollowKind::Transforms,
            _ => FollowKind::Other,
        }
    }
}
