//! The terms of a blend, and their weights.
//!
//! A state's light is that with every switch off, plus one difference for each set of switches that changes it, times
//! the product of their values. So nothing passes a door while the lamp behind it is off.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::sparse::{SparseBake, SparseTerm};
use crate::state::StateInfo;
use crate::weights::Contribution;

/// A state that has a whole atlas.
pub struct WholeState {
    /// Its index among all states.
    pub state: usize,
    /// The number of layers in each of its textures.
    pub layers: Vec<u32>,
}

/// A state that has patches, in place of a whole atlas or beside one.
pub struct PatchedState {
    /// Its index among all states.
    pub state: usize,
    /// The patches.
    pub bake: SparseBake,
    /// For each of the bake's meshes, the number that stands for it in every bake.
    pub meshes: Vec<usize>,
}

/// The terms that are stored in patches, state after state.
pub struct Terms {
    /// Each one's state, and for each of its switches the states that turn that on.
    terms: Vec<(usize, Vec<Vec<usize>>)>,
    is_door: Vec<bool>,
}

impl Terms {
    /// A switch that no state of `states` turns on stays off.
    pub fn new(states: &[StateInfo], patched: &[PatchedState]) -> Self {
        let indices: FxHashMap<_, _> = states.iter().rev().map(|state| (state.key(), state.index)).collect();
        let find = |names: &[String]| names.iter().filter_map(|name| indices.get(name.as_str()).copied()).collect();
        let terms = patched.iter().flat_map(|patched| {
            let switches = |term: &SparseTerm| term.switches.iter().map(|switch| find(&switch.states)).collect();
            patched.bake.terms.iter().map(move |term| (patched.state, switches(term)))
        });
        Self { terms: terms.collect(), is_door: states.iter().map(|state| state.is_door).collect() }
    }

    /// Each term's factors for red, green and blue.
    pub fn weights(&self, contributions: &[Contribution]) -> impl Iterator<Item = Vec3> {
        let total = contributions.iter().map(Contribution::base_weight).sum::<f32>().max(f32::MIN_POSITIVE);
        let value = move |state: &usize| match self.is_door[*state] {
            true => contributions[*state].weight.min(1.0),
            false => contributions[*state].base_weight() / total,
        };
        self.terms.iter().map(move |(state, switches)| {
            switches
                .iter()
                .fold(contributions[*state].light(), |light, states| light * states.iter().map(value).sum::<f32>())
        })
    }
}
