//! Remembers the values that a blender shows in place of the user's own.
//!
//! A node's property is set, and put back later. A resource's is only noted here, and shown through
//! the RenderingServer. Either way, an edit by the user wins until the blend changes.

use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::setting::{Holder, Place, Setting};

struct Held {
    own: Variant,
    shown: Variant,
}

/// Values for nodes. The blender applies them once it is not borrowed, because that runs signal handlers.
#[derive(Default)]
#[must_use]
pub struct Writes(Vec<(Setting, Variant)>);

#[derive(Default)]
pub struct Overrides {
    held: FxHashMap<Holder, FxHashMap<NodePath, Held>>,
    writes: Writes,
    /// The resources whose shown values have changed.
    pub changed: FxHashSet<Holder>,
}

impl Writes {
    pub fn apply(self) {
        for (setting, value) in self.0 {
            if let Some(mut node) = setting.holder.node.get() {
                node.set_indexed(&setting.property, &value);
            }
        }
    }
}

impl Held {
    fn is_in_force(&self, setting: &Setting) -> bool {
        setting.read() == *if setting.holder.place == Place::Node { &self.shown } else { &self.own }
    }
}

impl Overrides {
    pub fn show(&mut self, setting: &Setting, value: Variant) {
        let properties = self.held.entry(setting.holder).or_default();
        let old = properties.get(&setting.property);
        if old.is_some_and(|old| old.shown == value) {
            return;
        }
        let is_node = setting.holder.place == Place::Node;
        let present = setting.read();
        if !is_node {
            self.changed.insert(setting.holder);
        } else if present != value {
            self.writes.0.push((setting.clone(), value.clone()));
        }
        let own = old.filter(|old| is_node && old.shown == present).map_or(present, |old| old.own.clone());
        properties.insert(setting.property.clone(), Held { own, shown: value });
    }

    /// Puts back the settings that `keep` refuses.
    pub fn retain(&mut self, keep: impl Fn(&Setting) -> bool) {
        for (&holder, properties) in &mut self.held {
            for (property, held) in
                properties.extract_if(|property, _| !keep(&Setting { holder, property: property.clone() }))
            {
                let setting = Setting { holder, property };
                if holder.place != Place::Node {
                    self.changed.insert(holder);
                } else if held.is_in_force(&setting) {
                    self.writes.0.push((setting, held.own));
                }
            }
        }
        self.held.retain(|_, properties| !properties.is_empty());
    }

    pub fn take_writes(&mut self) -> Writes {
        std::mem::take(&mut self.writes)
    }

    /// What puts the nodes' own values back for a moment, and what then shows the blend again.
    pub fn lift(&self) -> (Writes, Writes) {
        let of_nodes = self.held.keys().filter(|holder| holder.place == Place::Node);
        let pairs = of_nodes.flat_map(|holder| self.in_force(*holder));
        let (own, shown) =
            pairs.map(|(setting, held)| ((setting.clone(), held.own.clone()), (setting, held.shown.clone()))).unzip();
        (Writes(own), Writes(shown))
    }

    pub fn mark_resources_changed(&mut self) {
        self.changed.extend(self.held.keys().filter(|holder| holder.place != Place::Node));
    }

    pub fn shown_on(&self, holder: Holder) -> impl Iterator<Item = (NodePath, &Variant)> {
        self.in_force(holder).map(|(setting, held)| (setting.property, &held.shown))
    }

    /// The value that is drawn, if the blender put it there.
    pub fn shown(&self, setting: &Setting) -> Option<Variant> {
        self.find(setting).map(|held| held.shown.clone())
    }

    /// The value that would be saved.
    pub fn own(&self, setting: &Setting) -> Variant {
        self.find(setting).map_or_else(|| setting.read(), |held| held.own.clone())
    }

    pub fn own_values(&self) -> Vec<(Setting, Variant)> {
        self.lift().0.0
    }

    /// The settings that the user has changed since the blender last did.
    pub fn edited(&self) -> impl Iterator<Item = Setting> {
        let all = self.held.iter().flat_map(|(&holder, properties)| {
            properties.iter().map(move |(property, held)| (Setting { holder, property: property.clone() }, held))
        });
        all.filter(|(setting, held)| !held.is_in_force(setting)).map(|(setting, _)| setting)
    }

    fn find(&self, setting: &Setting) -> Option<&Held> {
        self.held.get(&setting.holder)?.get(&setting.property).filter(|held| held.is_in_force(setting))
    }

    fn in_force(&self, holder: Holder) -> impl Iterator<Item = (Setting, &Held)> {
        let all = self.held.get(&holder).into_iter().flatten();
        let settings = all.map(move |(property, held)| (Setting { holder, property: property.clone() }, held));
        settings.filter(|(setting, held)| held.is_in_force(setting))
    }
}
