//! The loose limbs of the whole game, oldest first.

use std::cell::{Cell, RefCell};

use godot::prelude::*;

use super::limb::SeveredLimb;
use crate::util::nodes::Handle;

thread_local! {
    static LIMBS: RefCell<Vec<Handle<SeveredLimb>>> = RefCell::default();
    static MADE: Cell<u64> = const { Cell::new(0) };
}

/// How many there have ever been.
pub fn count_made() -> u64 {
    MADE.get()
}

/// Those that are in the tree and not about to be freed.
pub fn limbs() -> Vec<Gd<SeveredLimb>> {
    let living: Vec<Gd<SeveredLimb>> = LIMBS.with_borrow_mut(|limbs| {
        limbs.retain(|limb| limb.get().is_some_and(|limb| !limb.is_queued_for_deletion()));
        limbs.iter().filter_map(|limb| limb.get()).collect()
    });
    living.into_iter().filter(|limb| limb.is_inside_tree()).collect()
}

/// Counts a new limb in, and has the oldest fade until `budget` are left. 0 is no limit.
pub fn register(limb: &Gd<SeveredLimb>, budget: usize) {
    let others = limbs();
    MADE.set(MADE.get() + 1);
    LIMBS.with_borrow_mut(|limbs| limbs.push(Handle::new(limb)));
    if budget == 0 {
        return;
    }
    let mortal = others.into_iter().filter(|other| other.bind().can_expire());
    let (fading, staying): (Vec<_>, Vec<_>) = mortal.partition(|other| other.bind().is_fading());
    // A burst of cuts must not pile up limbs that are only fading.
    fading.into_iter().rev().skip(budget).for_each(|mut limb| limb.queue_free());
    staying.into_iter().rev().skip(budget - 1).for_each(|mut limb| limb.bind_mut().start_fading());
}

/// Puts loaded limbs in their places, so that a late joiner loses the same ones as its peers.
pub fn sort_by_age() {
    let age = |limb: &Handle<SeveredLimb>| limb.get().map_or(0.0, |limb| limb.bind().age());
    LIMBS.with_borrow_mut(|limbs| limbs.sort_by(|a, b| age(b).total_cmp(&age(a))));
}
