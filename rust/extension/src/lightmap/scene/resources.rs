//! Has the copies of the user's resources drawn in their place.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::{
    Camera3D, CameraAttributesPhysical, Environment, Material, MeshInstance3D, RenderingServer, World3D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::copies::{Duplicator, Mirroring, ResourceCopy, ShownValue};
use super::overrides::Overrides;
use super::property::{PropertyOwner, PropertySlot};
use crate::util::connections::Connections;
use crate::util::drawn::Substitution;
use crate::util::nodes;

/// The copies that one blender draws.
#[derive(Default)]
pub struct BlendedResources {
    /// Surfaces' materials. There are too many to look for edits in each frame.
    materials: FxHashMap<PropertyOwner, BlendedMaterial>,
    mirrored: Rc<RefCell<FxHashMap<PropertyOwner, MirroredResource>>>,
    /// Looks for edits before each frame, in a paused game too. Few resources signal theirs.
    hook: Option<Connections>,
    duplicator: Duplicator,
}

/// A copy of a surface's material, which only the RenderingServer knows of.
struct BlendedMaterial {
    owner: PropertyOwner,
    copy: ResourceCopy,
}

/// An environment's copy is set in the RenderingServer only. Any other is set on its node.
struct MirroredResource {
    /// Where an environment is drawn. These go before the copy.
    substitutions: Vec<Substitution>,
    is_environment: bool,
    copy: ResourceCopy,
}

impl BlendedResources {
    /// Brings the copies up to date with the overrides. Returns whether an environment was among them.
    pub fn show(&mut self, overrides: &mut Overrides) -> bool {
        let mut has_environment = false;
        for owner in std::mem::take(&mut overrides.changed) {
            if matches!(owner.slot, PropertySlot::Surface(_)) {
                self.show_material(owner, overrides);
            } else {
                has_environment |= owner.is_environment();
                self.show_mirrored(owner, overrides);
            }
        }
        has_environment
    }

    /// So that they are copied again, with the user's edits.
    pub fn forget_materials(&mut self) {
        self.materials.clear();
    }

    pub fn draw_materials_again(&self) {
        for material in self.materials.values() {
            material.draw_with(Some(material.copy.copy.get_rid()));
        }
    }

    fn show_material(&mut self, owner: PropertyOwner, overrides: &Overrides) -> Option<()> {
        let Some((source, values)) = overrides.shown_on(&owner) else {
            self.materials.remove(&owner);
            return None;
        };
        if let Some(old) = self.materials.get_mut(&owner).filter(|old| old.copy.source == source) {
            old.copy.show(values);
            return Some(());
        }
        self.materials.remove(&owner);
        // A lamp that is fully on mostly has its material's own values, and needs no copy yet.
        if values.iter().all(|value| is_own(&source, value)) {
            return None;
        }
        let mut copy = ResourceCopy::new(source, Mirroring::None, &mut self.duplicator)?;
        copy.show(values);
        let material = BlendedMaterial { owner: owner.clone(), copy };
        material.draw_with(Some(material.copy.copy.get_rid()));
        self.materials.insert(owner, material);
        Some(())
    }

    fn show_mirrored(&mut self, owner: PropertyOwner, overrides: &mut Overrides) {
        let mut old = self.mirrored.borrow_mut().remove(&owner);
        old.iter_mut().for_each(|old| old.copy.return_edits());
        let new = overrides.shown_on(&owner).and_then(|(source, values)| {
            let kept = old.take_if(|old| old.copy.source == source);
            let mut new = kept.or_else(|| MirroredResource::new(&owner, source))?;
            new.copy.show(values);
            Some(new)
        });
        overrides.swap(&owner, new.as_ref().filter(|new| !new.is_environment).map(|new| &new.copy));
        drop(old);
        if let Some(mut new) = new {
            new.substitute(&owner);
            self.mirrored.borrow_mut().insert(owner, new);
            self.hook_up();
        }
    }

    fn hook_up(&mut self) {
        if self.hook.is_some() {
            return;
        }
        let mirrored = Rc::downgrade(&self.mirrored);
        self.hook.insert(Connections::default()).add_before_drawing(move || {
            let Some(mirrored) = mirrored.upgrade() else { return };
            // A handler of a resource's `changed` may free the blender, which then needs the list.
            let mut all = mirrored.take();
            all.iter_mut().for_each(|(owner, resource)| resource.mirror_edits(owner));
            mirrored.borrow_mut().extend(all);
        });
    }
}

fn is_own(source: &Gd<Resource>, shown: &ShownValue) -> bool {
    let [name] = &shown.names[..] else { return false };
    let own = source.get(name);
    if own.get_type() == VariantType::COLOR && shown.value.get_type() == VariantType::COLOR {
        return godot::builtin::math::ApproxEq::approx_eq(&own.to::<Color>(), &shown.value.to());
    }
    own == shown.value
}

impl MirroredResource {
    fn new(owner: &PropertyOwner, source: Gd<Resource>) -> Option<Self> {
        // Physical attributes also set their camera's field of view, which only the node can do.
        let is_lens = source.clone().try_cast::<CameraAttributesPhysical>().is_ok()
            && owner.node.get()?.try_cast::<Camera3D>().is_ok();
        let is_environment = owner.is_environment() && !is_lens;
        let mirroring = if is_environment { Mirroring::OneWay } else { Mirroring::BothWays };
        let copy = ResourceCopy::new(source, mirroring, &mut Duplicator::default())?;
        Some(Self { substitutions: Vec::new(), is_environment, copy })
    }

    fn mirror_edits(&mut self, owner: &PropertyOwner) {
        if self.is_environment
            && let Some(Ok(source)) = owner.object().map(Gd::try_cast::<Resource>)
            && source != self.copy.source
            && let Some(mut new) = Self::new(owner, source).filter(|new| new.is_environment)
        {
            new.copy.show(self.copy.values().to_vec());
            *self = new;
        }
        self.copy.mirror_edits();
        self.substitute(owner);
    }

    /// Has an environment's copy drawn by the node's world and camera, where those have the user's own.
    fn substitute(&mut self, owner: &PropertyOwner) {
        if !self.is_environment {
            return;
        }
        let viewers = owner.node.get().map(|node| viewers(&node, &self.copy.source)).unwrap_or_default();
        if !self.substitutions.iter().map(Substitution::viewer).eq(viewers.iter().map(Gd::instance_id)) {
            self.substitutions.clear();
            self.substitutions =
                viewers.iter().map(|viewer| Substitution::new(viewer, &self.copy.source, &self.copy.copy)).collect();
        } else if !nodes::in_editor() {
            // The game may have set its own again. In the editor, this would have it draw without end.
            self.substitutions.iter().for_each(Substitution::send);
        }
    }
}

/// The world and the camera of `node` that have this environment, or these camera attributes.
fn viewers(node: &Gd<Node>, resource: &Gd<Resource>) -> Vec<Gd<Object>> {
    let viewport = node.get_viewport();
    let world: Option<Gd<World3D>> = viewport.as_ref().and_then(|viewport| viewport.find_world_3d());
    let camera = node.clone().try_cast::<Camera3D>().ok().or_else(|| viewport?.get_camera_3d());
    let is_environment = resource.clone().try_cast::<Environment>().is_ok();
    let has_it = |viewer: Gd<Object>, attributes: &str| {
        (viewer.get(if is_environment { "environment" } else { attributes }) == resource.to_variant()).then_some(viewer)
    };
    let world = world.and_then(|world| has_it(world.upcast(), "camera_attributes"));
    world.into_iter().chain(camera.and_then(|camera| has_it(camera.upcast(), "attributes"))).collect()
}

impl BlendedMaterial {
    /// Has the surface drawn with `material`, or with the user's own if that is `None`.
    fn draw_with(&self, material: Option<Rid>) -> Option<()> {
        let mut server = RenderingServer::singleton();
        let chosen = |own: Option<Gd<Material>>| material.or(own.map(|own| own.get_rid())).unwrap_or(Rid::Invalid);
        let PropertySlot::Surface(surface) = self.owner.slot else { return None };
        let node = self.owner.node.get()?.try_cast::<MeshInstance3D>().ok()?;
        if let Some(own) = node.get_material_override() {
            server.instance_geometry_set_material_override(node.get_instance(), chosen(Some(own)));
        } else if surface < node.get_surface_override_material_count() {
            let material = chosen(node.get_surface_override_material(surface));
            server.instance_set_surface_override_material(node.get_instance(), surface, material);
        }
        Some(())
    }
}

impl Drop for BlendedMaterial {
    fn drop(&mut self) {
        self.draw_with(None);
    }
}
