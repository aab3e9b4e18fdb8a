//! Hands the dry zones of one world to the volumes that they reach into.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use godot::prelude::*;
use indexmap::IndexMap;
use setpiece_water::{DrySpace, Subscription, WaterId};

use crate::util::convert::ToGlam;
use crate::util::lock::Lock;
use crate::util::monitor::Effect;
use crate::util::nodes::Handle;
use crate::world::World;
use crate::world::schedule::{Stage, System, Time};
use crate::world::waters::Waters;

/// A zone in its node's space, with the transform that the waters were last told of.
type Zone = (DrySpace, Option<Transform3D>);

pub struct DryZones {
    waters: Rc<Waters>,
    zones: Lock<IndexMap<Handle<Node3D>, Zone>>,
    changed_waters: Subscription<WaterId>,
    /// The waters that have any, or had until the last tick.
    reached: RefCell<BTreeSet<WaterId>>,
    is_stale: Cell<bool>,
}

impl DryZones {
    pub fn of(world: &Rc<World>) -> Rc<Self> {
        world.system(|| {
            let waters = Waters::of(world);
            let (changed_waters, (zones, reached, is_stale)) = (waters.lock().subscribe(), Default::default());
            Self { waters, zones, changed_waters, reached, is_stale }
        })
    }

    /// Adds or replaces a node's space, or with `None` removes it.
    pub fn set(&self, node: Handle<Node3D>, space: Option<DrySpace>) {
        match space {
            Some(space) => _ = self.zones.lock().insert(node, (space, None)),
            None => _ = self.zones.lock().shift_remove(&node),
        }
        self.is_stale.set(true);
    }

    /// All of them, where they are drawn in this frame.
    pub fn drawn(&self) -> Vec<DrySpace> {
        let place = |(node, (space, _)): (&Handle<Node3D>, &(DrySpace, _))| {
            space.transform_by(node.get()?.get_global_transform_interpolated().to_glam())
        };
        self.zones.lock().iter().filter_map(place).collect()
    }

    fn update(&self) {
        let mut is_stale = self.is_stale.take() | !self.changed_waters.take().is_empty();
        let mut zones = self.zones.lock();
        for (node, (_, known)) in zones.iter_mut() {
            let now = node.get().map(|node| node.get_global_transform());
            is_stale |= std::mem::replace(known, now) != now;
        }
        if !is_stale {
            return;
        }
        let mut list = self.waters.lock();
        let mut spaces: BTreeMap<WaterId, Vec<DrySpace>> =
            self.reached.take().into_iter().map(|id| (id, Vec::new())).collect();
        for space in zones.values().filter_map(|(space, transform)| space.transform_by((*transform)?.to_glam())) {
            let near = list.near(space.center, space.radius).into_iter().filter_map(|slot| list.at(slot));
            near.filter(|(_, entry)| !entry.is_pool)
                .for_each(|(water, _)| spaces.entry(water.id).or_default().push(space.clone()));
        }
        for (id, spaces) in spaces {
            let has_any = !spaces.is_empty();
            let has_changed = list.modify(id, |water| water.set_dry_spaces(spaces)) == Some(true);
            if has_changed {
                self.waters.note_stirred(id);
                // The next tick finds them as they are, and so takes the note of the change away.
                self.is_stale.set(true);
            }
            self.reached.borrow_mut().extend((has_any || has_changed).then_some(id));
        }
    }
}

impl System for DryZones {
    fn effect(&self) -> Effect {
        Effect::Buoyancy
    }

    fn run(self: Rc<Self>, stage: Stage, _time: Time) {
        if stage == Stage::Advance {
            self.update();
        }
    }
}
