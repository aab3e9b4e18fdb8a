//! The weights that a blend position, explicit weights and a transition take turns to set.

use std::collections::HashMap;

use crate::error::BlendError;
use crate::state::{StateInfo, position_of};

/// What a game has asked of a blend.
#[derive(Clone, Debug, Default)]
pub struct BlendControls {
    states: Vec<StateInfo>,
    base_count: f32,
    position: f32,
    /// Weights that were set directly or by a transition, in place of the position's.
    explicit: Option<Vec<f32>>,
    transition: Option<Transition>,
    /// For each state, the weight that it has if it is additive.
    lamps: Vec<f32>,
    /// The weights of the additive states of earlier lists, by key, so that a list may be reordered.
    remembered: HashMap<String, f32>,
}

/// A fade from any weights to one state, which passes through no other.
#[derive(Clone, Debug)]
struct Transition {
    from: Vec<f32>,
    target: usize,
    target_position: f32,
    duration: f32,
    elapsed: f32,
}

impl BlendControls {
    /// The states that it blends.
    pub fn states(&self) -> &[StateInfo] {
        &self.states
    }

    /// Takes a new list. An additive state keeps the weight that its key had, and a new one starts at 1.
    pub fn set_states(&mut self, states: Vec<StateInfo>) {
        let old = self.states.iter().rev().filter(|state| state.is_additive);
        self.remembered.extend(old.map(|lamp| (lamp.key().into(), self.lamps[lamp.index])));
        let weight = |state: &StateInfo| self.remembered.get(&*state.key()).unwrap_or(&1.0).min(state.max_weight());
        self.lamps = states.iter().map(weight).collect();
        self.base_count = position_of(&states, states.len());
        self.states = states;
    }

    /// The index of the state of that name, or else of that key.
    pub fn find(&self, name: &str) -> Result<usize, BlendError> {
        let found = self.states.iter().position(|state| state.name == name);
        found.or_else(|| self.states.iter().position(|state| state.key() == name)).ok_or_else(|| {
            BlendError::UnknownState {
                name: name.into(),
                keys: self.states.iter().map(|state| state.key().into()).collect(),
            }
        })
    }

    /// The position along the base states: 0 is the first, and 1.5 half of the second and half of the third.
    pub fn position(&self) -> f32 {
        self.position
    }

    /// Puts the position in control, which ends a transition. Returns whether any weight may have changed.
    pub fn set_position(&mut self, position: f32) -> Result<bool, BlendError> {
        if !position.is_finite() {
            return Err(BlendError::NotFinite("blend"));
        }
        let has_changed = !self.follows_position() || position != self.position;
        self.position = position;
        self.explicit = None;
        self.transition = None;
        Ok(has_changed)
    }

    /// Fails if the position is in control and lies a whole state past either end. A tween may overshoot by less.
    pub fn check_position(&self) -> Result<(), BlendError> {
        let count = self.base_count;
        if count > 0.0 && (self.position <= -1.0 || self.position >= count) && self.follows_position() {
            return Err(BlendError::PositionOutOfRange { position: self.position, max: count - 1.0 });
        }
        Ok(())
    }

    /// The weight of each state. A position past either end counts as that end.
    pub fn weights(&self) -> Vec<f32> {
        let explicit = self.explicit.as_ref().filter(|weights| weights.len() == self.states.len());
        let position = self.position.min(self.base_count - 1.0).max(0.0);
        let mut base_count = 0.0;
        let weight = |state: &StateInfo| match explicit {
            _ if state.is_additive => self.lamps[state.index],
            Some(weights) => weights[state.index],
            None => {
                let distance = (position - base_count).abs();
                base_count += 1.0;
                (1.0 - distance).max(0.0)
            }
        };
        self.states.iter().map(weight).collect()
    }

    /// Gives each state a weight of its own, which ends a transition. After an error, nothing has changed.
    pub fn set_weights(&mut self, weights: Vec<f32>) -> Result<(), BlendError> {
        if weights.len() != self.states.len() {
            return Err(BlendError::WrongCount { given: weights.len(), needed: self.states.len() });
        }
        self.states.iter().try_for_each(|state| check_weight(state, weights[state.index]))?;
        self.hold(weights);
        Ok(())
    }

    /// The weight of the state at `index`.
    pub fn weight(&self, index: usize) -> f32 {
        if self.states[index].is_additive { self.lamps[index] } else { self.weights()[index] }
    }

    /// Sets one state's weight. That of an additive one disturbs neither the position nor a transition.
    pub fn set_weight(&mut self, index: usize, weight: f32) -> Result<(), BlendError> {
        check_weight(&self.states[index], weight)?;
        self.impose([(index, weight)]);
        Ok(())
    }

    /// Sets the weights at these indices, unchecked. One of a base state ends a transition.
    pub fn impose(&mut self, weights: impl IntoIterator<Item = (usize, f32)>) {
        let mut explicit = None;
        for (index, weight) in weights {
            if self.states[index].is_additive {
                self.lamps[index] = weight;
            } else {
                explicit.get_or_insert_with(|| self.weights())[index] = weight;
            }
        }
        if explicit.is_some() {
            self.explicit = explicit;
            self.transition = None;
        }
    }

    /// Starts a fade from the present weights to the base state at `index`, eased by smoothstep over `duration` seconds.
    pub fn transition_to(&mut self, index: usize, duration: f32) -> Result<(), BlendError> {
        let target = &self.states[index];
        if target.is_additive {
            return Err(BlendError::AdditiveTarget(target.clone()));
        }
        if !duration.is_finite() {
            return Err(BlendError::NotFinite("seconds"));
        }
        self.transition = Some(Transition {
            from: self.weights(),
            target: target.index,
            target_position: position_of(&self.states, index),
            duration,
            elapsed: 0.0,
        });
        Ok(())
    }

    /// Whether a transition is under way.
    pub fn is_in_transition(&self) -> bool {
        self.transition.is_some()
    }

    /// Moves a transition on by `dt` seconds. Returns whether it has just ended, with the position at its target.
    pub fn advance(&mut self, dt: f32) -> bool {
        let Some(transition) = &mut self.transition else { return false };
        transition.elapsed += dt;
        if transition.elapsed < transition.duration {
            self.explicit = Some(transition.weights());
            return false;
        }
        self.position = transition.target_position;
        self.explicit = None;
        self.transition = None;
        true
    }

    fn hold(&mut self, weights: Vec<f32>) {
        self.lamps.clone_from(&weights);
        self.explicit = Some(weights);
        self.transition = None;
    }

    fn follows_position(&self) -> bool {
        self.explicit.is_none() && self.transition.is_none()
    }
}

impl Transition {
    fn weights(&self) -> Vec<f32> {
        let t = self.elapsed / self.duration;
        let eased = t * t * (3.0 - 2.0 * t);
        let goal = |state: usize| if state == self.target { eased } else { 0.0 };
        self.from.iter().enumerate().map(|(state, weight)| weight * (1.0 - eased) + goal(state)).collect()
    }
}

fn check_weight(state: &StateInfo, weight: f32) -> Result<(), BlendError> {
    if (0.0..=state.max_weight()).contains(&weight) {
        Ok(())
    } else {
        Err(BlendError::WeightOutOfRange { state: state.clone(), weight })
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// Those whose name starts with `+` are lamps, and with `|` doors.
    pub fn states(names: &[&str]) -> Vec<StateInfo> {
        let state = |(index, name): (usize, &&str)| StateInfo {
            index,
            name: name.trim_start_matches(['+', '|']).into(),
            is_additive: name.starts_with(['+', '|']),
            is_door: name.starts_with('|'),
        };
        names.iter().enumerate().map(state).collect()
    }

    fn at(position: f32, names: &[&str]) -> BlendControls {
        let mut controls = BlendControls::default();
        controls.set_position(position).unwrap();
        controls.set_states(states(names));
        controls
    }

    #[test]
    fn a_position_weights_its_two_neighbours() {
        assert_eq!(at(1.25, &["a", "b", "c", "d"]).weights(), [0.0, 0.75, 0.25, 0.0]);
        assert_eq!(at(9.0, &["a", "b"]).weights(), [0.0, 1.0]);
        assert_eq!(at(-1.0, &["a", "b"]).weights(), [1.0, 0.0]);
        assert_eq!(at(0.5, &[]).weights(), [0.0; 0]);
    }

    #[test]
    fn a_transition_skips_the_states_between_and_ends_exactly() {
        let mut controls = at(0.0, &["a", "b", "c"]);
        controls.transition_to(2, 2.0).unwrap();
        // Smoothstep is 3t² - 2t³: 5/32 at a quarter.
        for eased in [5.0 / 32.0, 0.5] {
            assert!(!controls.advance(0.5));
            assert_eq!(controls.weights(), [1.0 - eased, 0.0, eased]);
        }
        assert!(controls.advance(1.5) && !controls.advance(1.0));
        assert_eq!((controls.weights(), controls.position()), (vec![0.0, 0.0, 1.0], 2.0));

        controls.set_weights(vec![0.3, 2.0, 0.0]).unwrap();
        controls.transition_to(0, 0.0).unwrap();
        assert!(controls.advance(0.0));
        assert_eq!(controls.weights(), [1.0, 0.0, 0.0]);
    }

    #[test]
    fn the_last_control_to_be_used_holds() {
        let mut controls = at(0.5, &["a", "b", "c"]);
        assert_eq!(controls.set_position(0.5), Ok(false));
        controls.transition_to(2, 2.0).unwrap();
        controls.advance(1.0);
        controls.set_weight(0, 3.0).unwrap();
        assert!(!controls.advance(5.0));
        assert_eq!(controls.weights(), [3.0, 0.25, 0.5]);
        assert_eq!(controls.set_position(0.5), Ok(true));
        assert_eq!(controls.weights(), [0.5, 0.5, 0.0]);
    }

    #[test]
    fn a_lamp_keeps_its_weight_through_a_transition_and_a_new_order() {
        let mut controls = at(0.25, &["night", "+lamp", "day"]);
        assert_eq!(controls.weights(), [0.75, 1.0, 0.25]);
        controls.transition_to(2, 1.0).unwrap();
        controls.set_weight(1, 0.5).unwrap();
        assert!(controls.advance(1.0));
        assert_eq!(controls.position(), 1.0);
        controls.set_states(states(&["night"]));
        controls.set_states(states(&["+lamp", "+torch", "night", "day"]));
        assert_eq!(controls.weights(), [0.5, 1.0, 0.0, 1.0]);
    }

    #[test]
    fn a_name_comes_before_the_index_of_a_state_that_has_none() {
        let controls = at(0.0, &["", "", "1"]);
        assert_eq!(["0", "1"].map(|name| controls.find(name)), [Ok(0), Ok(2)]);
    }

    #[test]
    fn a_bad_call_says_why_and_changes_nothing() {
        let mut controls = at(0.25, &["+lamp", "day", "", "|gate"]);
        for (result, text) in [
            (controls.set_weights(vec![1.0]), "`set_weights` got 1 weights for 4 states."),
            (controls.set_weights(vec![0.0, 0.0, f32::NAN, 0.0]), "State 2 cannot have the weight NaN."),
            (controls.set_weight(0, 1001.0), "State 'lamp' cannot have the weight 1001."),
            (controls.set_weight(3, 1.5), "State 'gate' cannot have the weight 1.5. Give one from 0 to 1."),
            (controls.find("noon").map(drop), r#"There is no state 'noon'. Use one of ["lamp", "day", "2", "gate"]."#),
            (controls.transition_to(0, 1.0), "State 'lamp' is additive"),
            (controls.transition_to(1, f32::INFINITY), "`seconds` is NaN or infinite"),
            (controls.set_position(f32::NAN).map(drop), "`blend` is NaN or infinite"),
        ] {
            assert!(result.unwrap_err().to_string().starts_with(text), "{text}");
        }
        assert!(!controls.advance(2.0));
        assert_eq!(controls.weights(), [1.0, 0.75, 0.25, 1.0]);
    }

    #[test]
    fn an_overshoot_of_less_than_one_state_is_no_fault() {
        let is_fine =
            [-1.0, -0.9, 1.9, 2.0].map(|position| at(position, &["a", "+lamp", "b"]).check_position().is_ok());
        assert_eq!(is_fine, [false, true, true, false]);
    }
}
