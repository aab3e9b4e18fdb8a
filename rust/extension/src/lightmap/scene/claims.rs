//! Tells when two blenders drive one property of an environment, where only the last to change can show.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::prelude::*;

use crate::util::nodes::{self, Handle};

thread_local! {
    static CLAIMS: RefCell<Vec<Weak<EnvironmentClaim>>> = RefCell::default();
}

/// The node that has an environment, or for ambient light the environment itself, and how a message names a property.
pub type Claimed = (InstanceId, String);

/// The properties that a blender drives, for as long as it keeps this.
pub struct EnvironmentClaim {
    blender: Handle<Node>,
    properties: Vec<Claimed>,
}

impl EnvironmentClaim {
    pub fn new(blender: &Gd<Node>, properties: Vec<Claimed>) -> Rc<Self> {
        let claim = Rc::new(Self { blender: Handle::new(blender), properties });
        CLAIMS.with_borrow_mut(|claims| {
            claims.retain(|claim| claim.strong_count() > 0);
            claims.push(Rc::downgrade(&claim));
        });
        claim
    }

    /// Another blender that drives one of the same properties, and that property. A level that is about to be freed
    /// does not count.
    pub fn competitor(&self) -> Option<(Gd<Node>, String)> {
        let competes = |other: Rc<Self>| {
            let (_, property) = other.properties.iter().find(|property| self.properties.contains(property))?;
            let blender = other.blender.get().filter(|_| other.blender != self.blender)?;
            let is_leaving = nodes::lineage(&blender).any(|node| node.is_queued_for_deletion());
            (!is_leaving).then(|| (blender, property.clone()))
        };
        CLAIMS.with_borrow(|claims| claims.iter().filter_map(Weak::upgrade).find_map(competes))
    }
}
