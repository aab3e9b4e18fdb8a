//! The weights of a blender's states: what was asked of it, and what its leader decides.

use glam::Vec3;
use godot::prelude::*;
use setpiece_lightmap::{BlendControls, BlendError, Contribution, LeaderMap};

use super::state::{Inspection, StateArray, StateList, StateSettings, WEIGHTS};

#[derive(Default)]
pub struct BlendWeights {
    pub list: StateList,
    pub controls: BlendControls,
    /// It rises whenever the blender has to be set up again.
    revision: u64,
    leader_map: LeaderMap,
    /// The leader and its revision, for which the map was made.
    mapped: Option<(InstanceId, u64)>,
    /// Whether the leader is in the tree.
    is_led: bool,
    /// Each led state's index, and the gain that it last got from the leader.
    led_gains: Vec<(usize, Vec3)>,
}

impl BlendWeights {
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn refresh(&mut self, array: &StateArray, inspection: Inspection) {
        if self.list.refresh(array, inspection) {
            let infos: Vec<_> = self.list.settings().iter().map(StateSettings::info).collect();
            if infos != self.controls.states() {
                self.controls.set_states(infos);
                self.forget_leader();
            }
            self.revision += 1;
        }
    }

    /// The weights stay as they are.
    pub fn forget_leader(&mut self) {
        self.leader_map = LeaderMap::default();
        self.mapped = None;
        self.is_led = false;
        self.led_gains.clear();
        self.revision += 1;
    }

    /// Matches its states with those of the leader. With none, the last weights and gains hold.
    pub fn match_with(&mut self, leader: Option<(InstanceId, &Self)>) {
        self.is_led = leader.is_some();
        let Some((id, leader)) = leader else { return };
        if self.mapped.replace((id, leader.revision)) != self.mapped {
            let map = LeaderMap::new(self.controls.states(), leader.controls.states());
            self.revision += u64::from(map != self.leader_map);
            self.leader_map = map;
        }
    }

    /// Takes the weights of the leader that it was last matched with.
    pub fn follow(&mut self, leader: &[Contribution]) {
        self.controls.impose(self.leader_map.follow(leader).map(|(index, weight, _)| (index, weight)));
        self.led_gains.clear();
        self.led_gains.extend(self.leader_map.follow(leader).map(|(index, _, gain)| (index, gain)));
    }

    pub fn is_state_led(&self, index: usize) -> bool {
        self.is_led && self.leader_map.leads(index)
    }

    pub fn are_lightings_led(&self) -> bool {
        self.is_led && self.leader_map.leads_base_states()
    }

    pub fn contributions(&mut self) -> Vec<Contribution> {
        let weighted = self.controls.states().iter().zip(self.controls.weights()).zip(self.list.gains());
        let mut contributions: Vec<_> = weighted
            .map(|((state, weight), &gain)| Contribution { weight, gain, is_additive: state.is_additive })
            .collect();
        self.led_gains.iter().for_each(|&(index, gain)| contributions[index].gain *= gain);
        contributions
    }

    /// The index of the named state. `array` is read again before the name is refused.
    pub fn find(&mut self, array: &StateArray, name: &StringName) -> Result<usize, BlendError> {
        if let Some(index) = self.list.index_of(name) {
            return Ok(index);
        }
        self.refresh(array, Inspection::Frame);
        self.controls.find(&name.to_string())
    }

    /// The same for a property. It is `None` if that is not the weight of any name.
    pub fn find_property(&mut self, array: &StateArray, property: &StringName) -> Option<Result<usize, BlendError>> {
        if let Some(index) = self.list.index_of_property(property) {
            return Some(Ok(index));
        }
        Some(self.find(array, &property.to_string().strip_prefix(WEIGHTS)?.into()))
    }

    /// A warning for each whole lighting of the leader's that it lacks.
    pub fn leader_warnings(&self) -> Vec<String> {
        let substitutes = self.leader_map.substitutes().iter().map(|(lacking, shown)| (lacking.key(), shown.key()));
        substitutes
            .map(|(lacking, shown)| {
                format!(
                    "It lacks its leader's state '{lacking}', so '{shown}' is shown in its place. Capture a state of that name here, and bake it."
                )
            })
            .collect()
    }
}
