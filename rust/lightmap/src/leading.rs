//! How one blend's states follow those of another, its leader.

use std::collections::HashMap;

use glam::Vec3;

use crate::state::StateInfo;
use crate::weights::Contribution;

/// Which of a leader's states each state of a led blend follows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LeaderMap {
    /// For each led state, in order, its index and those of the leader's states that it takes its weight from.
    sources: Vec<(usize, Vec<usize>)>,
    /// Each of the leader's base states that the led blend lacks, and the state that is shown in its place.
    substitutes: Vec<(StateInfo, StateInfo)>,
    leads_base_states: bool,
}

impl LeaderMap {
    /// Matches states by key and kind. If the leader has base states, it decides all of those in `own`. One of the
    /// leader's that has no match goes to the nearest in the leader's order that has, or else to the first in `own`.
    pub fn new(own: &[StateInfo], leader: &[StateInfo]) -> Self {
        let by_key: HashMap<_, _> = own.iter().rev().map(|state| ((state.key(), state.kind()), state)).collect();
        let matching = |state: &StateInfo| by_key.get(&(state.key().into_owned().into(), state.kind())).copied();
        let bases: Vec<_> =
            leader.iter().filter(|state| !state.is_additive).map(|base| (base, matching(base))).collect();
        let mut sources = vec![Vec::new(); own.len()];
        let mut substitutes = Vec::new();
        for (position, &(base, found)) in bases.iter().enumerate() {
            let matched = bases.iter().enumerate().filter_map(|(other, (_, found))| Some((other, (*found)?)));
            let nearest = matched.min_by_key(|(other, _)| other.abs_diff(position)).map(|(_, state)| state);
            let Some(target) = nearest.or_else(|| own.iter().find(|state| !state.is_additive)) else { continue };
            sources[target.index].push(base.index);
            if found.is_none() {
                substitutes.push((base.clone(), target.clone()));
            }
        }
        for lamp in leader.iter().filter(|state| state.is_additive) {
            if let Some(target) = matching(lamp).filter(|target| sources[target.index].is_empty()) {
                sources[target.index].push(lamp.index);
            }
        }
        let leads_base_states = !bases.is_empty();
        let is_led =
            |(index, from): &(usize, Vec<usize>)| !from.is_empty() || (leads_base_states && !own[*index].is_additive);
        Self { sources: sources.into_iter().enumerate().filter(is_led).collect(), substitutes, leads_base_states }
    }

    /// Whether the leader decides the weight of the state at `index`.
    pub fn leads(&self, index: usize) -> bool {
        self.sources.binary_search_by_key(&index, |(led, _)| *led).is_ok()
    }

    /// Whether the leader decides the position and the transitions.
    pub fn leads_base_states(&self) -> bool {
        self.leads_base_states
    }

    /// Each of the leader's base states that has no match, and the state that gets its weight.
    pub fn substitutes(&self) -> &[(StateInfo, StateInfo)] {
        &self.substitutes
    }

    /// Each led state's index, weight and gain, given the leader's contributions. Weights add, and gains are averaged.
    pub fn follow<'a>(&'a self, leader: &'a [Contribution]) -> impl Iterator<Item = (usize, f32, Vec3)> + 'a {
        self.sources.iter().map(|(index, from)| {
            if let [only] = from[..] {
                return (*index, leader[only].weight, leader[only].gain);
            }
            let weight: f32 = from.iter().map(|&state| leader[state].weight).sum();
            let light: Vec3 = from.iter().map(|&state| leader[state].light()).sum();
            (*index, weight, if weight > 0.0 { light / weight } else { Vec3::ONE })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::controls::tests::states;

    /// The leader's state `i` has the weight `i + 1` and the gain `2^i`.
    fn follow(own: &[&str], leader: &[&str]) -> Vec<(usize, f32, f32)> {
        let leader = states(leader);
        let contribution = |state: &StateInfo| Contribution {
            weight: state.index as f32 + 1.0,
            gain: Vec3::splat(2f32.powi(state.index as i32)),
            is_additive: state.is_additive,
        };
        let contributions: Vec<_> = leader.iter().map(contribution).collect();
        let map = LeaderMap::new(&states(own), &leader);
        map.follow(&contributions).map(|(index, weight, gain)| (index, weight, gain.x)).collect()
    }

    #[test]
    fn states_follow_those_of_their_name_and_kind() {
        let led = follow(&["+own", "night", "+street", "fire", "|gate", "day"], &["day", "night", "+street", "+gate"]);
        assert_eq!(led, [(1, 2.0, 2.0), (2, 3.0, 4.0), (3, 0.0, 1.0), (5, 1.0, 1.0)]);
        assert_eq!(follow(&["day", "+street"], &["+street"]), [(1, 1.0, 1.0)]);
    }

    #[test]
    fn a_lighting_that_is_lacking_goes_to_the_nearest() {
        let led = follow(&["night", "day"], &["day", "noon", "dusk", "night"]);
        assert_eq!(led, [(0, 7.0, (3.0 * 4.0 + 4.0 * 8.0) / 7.0), (1, 3.0, (1.0 + 2.0 * 2.0) / 3.0)]);
        assert_eq!(follow(&["+torch", "cellar"], &["day"]), [(1, 1.0, 1.0)]);
        assert_eq!(follow(&["+torch"], &["day"]), []);
    }
}
