//! Remembers the values that a blender shows in place of the user's own.
//!
//! A node's property is set, and put back later. A resource's is only noted here, and shown on a
//! copy. Either way, an edit by the user wins until the blend changes.

use std::rc::Rc;

use godot::classes::Mesh;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::copies::{ResourceCopy, ShownValue};
use super::property::{PropertyOwner, PropertyRef, PropertySlot};

/// A property's value as the user has it, and as the blender shows it.
struct OverriddenValue {
    setting: PropertyRef,
    own: Variant,
    shown: Variant,
    /// For a resource's property, the resource that `own` was read from, and the names within that.
    source: Option<(InstanceId, Rc<[StringName]>)>,
}

/// A copy that a node holds in place of the user's resource.
struct Swap {
    setting: PropertyRef,
    source: Variant,
    copy: Variant,
}

/// Values for nodes. The blender applies them once it is not borrowed, because that runs signal handlers.
#[derive(Default)]
#[must_use]
pub struct PendingWrites {
    values: Vec<(PropertyRef, Variant)>,
}

/// The properties that a blender drives.
#[derive(Default)]
pub struct Overrides {
    overridden: FxHashMap<PropertyOwner, Vec<OverriddenValue>>,
    swaps: FxHashMap<PropertyOwner, Swap>,
    writes: Vec<(PropertyRef, Variant)>,
    /// The resources that `writes` is about to put on nodes.
    incoming: FxHashMap<PropertyOwner, Variant>,
    /// The resources whose shown values have changed.
    pub changed: FxHashSet<PropertyOwner>,
}

impl PendingWrites {
    /// Returns whether it set a node's mesh, which makes Godot forget that node's lightmap and blended materials.
    #[must_use]
    pub fn apply(self) -> bool {
        let is_mesh = |value: &Variant| value.get_type() == VariantType::OBJECT && value.try_to::<Gd<Mesh>>().is_ok();
        let sets_mesh = self.values.iter().any(|(_, value)| is_mesh(value));
        for (setting, value) in self.values {
            if let Some(mut node) = setting.owner.node.get() {
                node.set_indexed(&setting.property, &value);
            }
        }
        sets_mesh
    }
}

impl OverriddenValue {
    /// Whether the user has left it alone since it was shown.
    fn is_active(&self) -> bool {
        self.setting.owner.object().is_some_and(|object| self.is_active_on(&object))
    }

    fn is_active_on(&self, object: &Gd<Object>) -> bool {
        match &self.source {
            Some((source, _)) => *source != object.instance_id() || self.setting.read_on(object) == self.own,
            None => self.setting.read_on(object) == self.shown,
        }
    }
}

impl Swap {
    fn is_active(&self) -> bool {
        self.setting.owner.node.get().is_some_and(|node| node.get_indexed(&self.setting.property) == self.copy)
    }
}

impl Overrides {
    pub fn show(&mut self, setting: &PropertyRef, value: Variant) {
        let properties = self.overridden.entry(setting.owner.clone()).or_default();
        let old = properties.iter_mut().find(|old| old.setting.property == setting.property);
        if old.as_ref().is_some_and(|old| old.shown == value) {
            return;
        }
        let Some(object) = setting.owner.object() else { return };
        let is_node = setting.owner.slot == PropertySlot::Node;
        let present = setting.read_on(&object);
        let is_different = present != value;
        if let Some(old) = old {
            if !is_node || old.shown != present {
                old.own = present;
            }
            old.shown = value.clone();
            old.source.iter_mut().for_each(|(source, _)| *source = object.instance_id());
        } else {
            let source = (!is_node).then(|| (object.instance_id(), setting.names().into()));
            properties.push(OverriddenValue { setting: setting.clone(), own: present, shown: value.clone(), source });
        }
        if !is_node {
            self.changed.insert(setting.owner.clone());
        } else if is_different {
            self.write(setting.clone(), value);
        }
    }

    /// Puts back the settings that `keep` refuses.
    pub fn retain(&mut self, keep: impl Fn(&PropertyRef) -> bool) {
        let all = self.overridden.values_mut();
        let dropped: Vec<_> = all.flat_map(|values| values.extract_if(.., |value| !keep(&value.setting))).collect();
        self.overridden.retain(|_, properties| !properties.is_empty());
        for overridden in dropped {
            if overridden.setting.owner.slot != PropertySlot::Node {
                self.changed.insert(overridden.setting.owner);
            } else if overridden.is_active() {
                self.write(overridden.setting, overridden.own);
            }
        }
    }

    /// Has the node hold `copy` in place of the resource that is `owner`, or the user's own again.
    pub fn swap(&mut self, owner: &PropertyOwner, copy: Option<&ResourceCopy>) {
        let PropertySlot::Resource(name) = &owner.slot else { return };
        let is_replaced = self.incoming.contains_key(owner);
        let old = self.swaps.remove(owner);
        if let Some(copy) = copy {
            let setting = PropertyOwner { node: owner.node, slot: PropertySlot::Node }.setting(&name.to_string());
            let swap = Swap { setting, source: copy.source.to_variant(), copy: copy.copy.to_variant() };
            if is_replaced || !swap.is_active() {
                self.writes.push((swap.setting.clone(), swap.copy.clone()));
            }
            self.swaps.insert(owner.clone(), swap);
        } else if let Some(old) = old.filter(|old| !is_replaced && old.is_active()) {
            self.writes.push((old.setting, old.source));
        }
    }

    pub fn take_writes(&mut self) -> PendingWrites {
        self.incoming.clear();
        PendingWrites { values: std::mem::take(&mut self.writes) }
    }

    /// What puts the nodes' own values back for a moment, and what then shows the blend again.
    pub fn lift(&self) -> (PendingWrites, PendingWrites) {
        let (mut own, mut shown) = (Vec::new(), Vec::new());
        for value in self.overridden.values().flatten().filter(|value| value.source.is_none() && value.is_active()) {
            own.push((value.setting.clone(), value.own.clone()));
            shown.push((value.setting.clone(), value.shown.clone()));
        }
        for swap in self.swaps.values().filter(|swap| swap.is_active()) {
            own.insert(0, (swap.setting.clone(), swap.source.clone()));
            shown.push((swap.setting.clone(), swap.copy.clone()));
        }
        let writes = |values| PendingWrites { values };
        (writes(own), writes(shown))
    }

    pub fn mark_resources_changed(&mut self) {
        self.changed.extend(self.overridden.keys().filter(|owner| owner.slot != PropertySlot::Node).cloned());
    }

    /// The user's resource, and the values to draw it with. `None` if it has no overrides.
    pub fn shown_on(&self, owner: &PropertyOwner) -> Option<(Gd<Resource>, Vec<ShownValue>)> {
        let all = self.overridden.get(owner)?;
        let object = match self.incoming.get(owner) {
            Some(resource) => resource.try_to().ok()?,
            None => owner.object()?,
        };
        let shown = |value: &OverriddenValue| {
            Some(ShownValue { names: Rc::clone(&value.source.as_ref()?.1), value: value.shown.clone(), author: 0 })
        };
        let values = all.iter().filter(|value| value.is_active_on(&object)).filter_map(shown).collect();
        Some((object.try_cast().ok()?, values))
    }

    /// The value that is drawn, if the blender put it there.
    pub fn shown(&self, setting: &PropertyRef) -> Option<Variant> {
        self.find(setting).map(|overridden| overridden.shown.clone())
    }

    /// The value that would be saved.
    pub fn own(&self, setting: &PropertyRef) -> Variant {
        let of_node = self.find(setting).filter(|overridden| overridden.source.is_none());
        of_node.map_or_else(|| setting.read(), |overridden| overridden.own.clone())
    }

    pub fn own_values(&self) -> Vec<(PropertyRef, Variant)> {
        self.lift().0.values
    }

    /// The settings that the user has changed since the blender last did.
    pub fn edited(&self) -> impl Iterator<Item = PropertyRef> {
        self.overridden.values().flatten().filter(|value| !value.is_active()).map(|value| value.setting.clone())
    }

    fn find(&self, setting: &PropertyRef) -> Option<&OverriddenValue> {
        let all = self.overridden.get(&setting.owner)?;
        all.iter().find(|value| value.setting.property == setting.property).filter(|value| value.is_active())
    }

    fn write(&mut self, setting: PropertyRef, value: Variant) {
        if matches!(value.get_type(), VariantType::OBJECT | VariantType::NIL) {
            let slot = PropertySlot::Resource(setting.property.get_subname(0));
            let owner = PropertyOwner { node: setting.owner.node, slot };
            self.changed.insert(owner.clone());
            self.incoming.insert(owner, value.clone());
        }
        self.writes.push((setting, value));
    }
}
