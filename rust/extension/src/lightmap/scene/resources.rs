//! Has the copies of the user's resources drawn in their place.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::{Camera3D, CameraAttributesPhysical, Environment, World3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::copies::{Duplicator, Mirroring, ResourceCopy, ShownValue};
use super::materials::BlendedMaterials;
use super::overrides::Overrides;
use super::property::{PropertyOwner, PropertySlot};
use super::volumetric_fog::VolumetricFadeOut;
use crate::util::connections::Connections;
use crate::util::drawn::Substitution;
use crate::util::nodes;
use crate::util::shared::Shared;

thread_local! {
    /// All blenders draw an environment from one copy, so that one may drive its fog and another its sky.
    static ENVIRONMENTS: Shared<PropertyOwner, RefCell<MirroredResource>> = Shared::default();
    static LAST_AUTHOR: Cell<u64> = const { Cell::new(0) };
}

/// The copies that one blender draws.
#[derive(Default)]
pub struct BlendedResources {
    pub materials: BlendedMaterials,
    mirrored: Rc<RefCell<FxHashMap<PropertyOwner, ResourceShare>>>,
    /// Looks for edits before each frame, in a paused game too. Few resources signal theirs.
    hook: Option<Connections>,
}

/// One blender's values on a copy, which are taken off when this is dropped.
struct ResourceShare {
    resource: Rc<RefCell<MirroredResource>>,
    author: u64,
}

/// An environment's copy is set in the RenderingServer only. Any other is set on its node.
struct MirroredResource {
    /// Where an environment is drawn. These go before the copy.
    substitutions: Vec<Substitution>,
    is_environment: bool,
    copy: ResourceCopy,
    volumetric_fog: VolumetricFadeOut,
}

impl BlendedResources {
    /// Brings the copies up to date with the overrides. Returns whether an environment was among them.
    pub fn show(&mut self, overrides: &mut Overrides) -> bool {
        let mut has_environment = false;
        for owner in std::mem::take(&mut overrides.changed) {
            if matches!(owner.slot, PropertySlot::Surface(_)) {
                self.materials.show(owner, overrides);
            } else {
                has_environment |= owner.is_environment();
                self.show_mirrored(owner, overrides);
            }
        }
        has_environment
    }

    fn show_mirrored(&mut self, owner: PropertyOwner, overrides: &mut Overrides) {
        let mut old = self.mirrored.borrow_mut().remove(&owner);
        old.iter().for_each(|old| old.resource.borrow_mut().copy.return_edits());
        let new = overrides.shown_on(&owner).and_then(|(source, values)| {
            let kept = old.take_if(|old| old.resource.borrow().copy.source == source);
            let new = kept.or_else(|| ResourceShare::new(&owner, source))?;
            new.show(values);
            Some(new)
        });
        let on_node = new.as_ref().map(|new| new.resource.borrow()).filter(|new| !new.is_environment);
        overrides.swap(&owner, on_node.as_ref().map(|new| &new.copy));
        drop((on_node, old));
        if let Some(new) = new {
            new.resource.borrow_mut().substitute(&owner);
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
            let all = mirrored.take();
            for (owner, share) in &all {
                let resource = &mut *share.resource.borrow_mut();
                resource.mirror_edits(owner);
                resource.volumetric_fog.apply(&mut resource.copy);
            }
            mirrored.borrow_mut().extend(all);
        });
    }
}

impl ResourceShare {
    fn new(owner: &PropertyOwner, source: Gd<Resource>) -> Option<Self> {
        let known = ENVIRONMENTS.with(|all| all.get(owner)).inspect(|known| known.borrow_mut().mirror_edits(owner));
        let known = known.filter(|known| known.borrow().copy.source == source);
        let resource = known.or_else(|| Some(Rc::new(RefCell::new(MirroredResource::new(owner, source)?))))?;
        if resource.borrow().is_environment {
            ENVIRONMENTS.with(|all| all.insert(owner.clone(), Rc::clone(&resource)));
        }
        LAST_AUTHOR.set(LAST_AUTHOR.get() + 1);
        Some(Self { resource, author: LAST_AUTHOR.get() })
    }

    fn show(&self, values: Vec<ShownValue>) {
        let (copy, author) = (&mut self.resource.borrow_mut().copy, self.author);
        let of_others = copy.values().iter().filter(|value| value.author != author).cloned();
        copy.show(of_others.chain(values.into_iter().map(|value| ShownValue { author, ..value })).collect());
    }
}

impl Drop for ResourceShare {
    fn drop(&mut self) {
        if Rc::strong_count(&self.resource) > 1 {
            self.show(Vec::new());
        }
    }
}

impl MirroredResource {
    fn new(owner: &PropertyOwner, source: Gd<Resource>) -> Option<Self> {
        // Physical attributes also set their camera's field of view, which only the node can do.
        let is_lens = source.clone().try_cast::<CameraAttributesPhysical>().is_ok()
            && owner.node.get()?.try_cast::<Camera3D>().is_ok();
        let is_environment = owner.is_environment() && !is_lens;
        let mirroring = if is_environment { Mirroring::OneWay } else { Mirroring::BothWays };
        let copy = ResourceCopy::new(source, mirroring, &mut Duplicator::default())?;
        Some(Self { substitutions: Vec::new(), is_environment, copy, volumetric_fog: VolumetricFadeOut::default() })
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
