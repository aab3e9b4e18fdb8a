//! The weights that a blend position, explicit weights and a transition take turns to set.

use std::collections::HashMap;

use crate::error::BlendError;
use crate::state::{MAX_WEIGHT, StateInfo, position_of};

/// What a game has asked of a blend. The states are passed to each call, since they may be edited between calls.
#[derive(Clone, Debug, Default)]
pub struct BlendControls {
    position: f32,
    /// Weights that were set directly or by a transition, in place of the position's.
    explicit: Option<Vec<f32>>,
    transition: Option<Transition>,
    /// The weights of additive states, by key, so that the list may be reordered. One that is absent is 1.
    lamps: HashMap<String, f32>,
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
    pub fn check_position(&self, states: &[StateInfo]) -> Result<(), BlendError> {
        let count = position_of(states, states.len());
        if count > 0.0 && (self.position <= -1.0 || self.position >= count) && self.follows_position() {
            return Err(BlendError::PositionOutOfRange { position: self.position, max: count - 1.0 });
        }
        Ok(())
    }

    /// The weight of each state. A position past either end counts as that end.
    pub fn weights(&self, states: &[StateInfo]) -> Vec<f32> {
        let explicit = self.explicit.as_ref().filter(|weights| weights.len() == states.len());
        let position = self.position.min(position_of(states, states.len()) - 1.0).max(0.0);
        let mut base_count = 0.0;
        let weight = |state: &StateInfo| match explicit {
            _ if state.is_additive => self.lamps.get(&*state.key()).copied().unwrap_or(1.0),
            Some(weights) => weights[state.index],
            None => {
                let distance = (position - base_count).abs();
                base_count += 1.0;
                (1.0 - distance).max(0.0)
            }
        };
        states.iter().map(weight).collect()
    }

    /// Gives each state a weight of its own, which ends a transition. After an error, nothing has changed.
    pub fn set_weights(&mut self, states: &[StateInfo], weights: Vec<f32>) -> Result<(), BlendError> {
        if weights.len() != states.len() {
            return Err(BlendError::WrongCount { given: weights.len(), needed: states.len() });
        }
        states.iter().try_for_each(|state| check_weight(state, weights[state.index]))?;
        self.hold(states, weights);
        Ok(())
    }

    /// The weight of the named state.
    pub fn weight(&self, states: &[StateInfo], name: &str) -> Result<f32, BlendError> {
        Ok(self.weights(states)[find_state(states, name)?.index])
    }

    /// Sets the weight of the named state. That of an additive one disturbs neither the position nor a transition.
    pub fn set_weight(&mut self, states: &[StateInfo], name: &str, weight: f32) -> Result<(), BlendError> {
        let state = find_state(states, name)?;
        check_weight(state, weight)?;
        if state.is_additive {
            self.lamps.insert(state.key().into(), weight);
            return Ok(());
        }
        let mut weights = self.weights(states);
        weights[state.index] = weight;
        self.hold(states, weights);
        Ok(())
    }

    /// Starts a fade from the present weights to the named base state, eased by smoothstep over `duration` seconds.
    pub fn transition_to(&mut self, states: &[StateInfo], name: &str, duration: f32) -> Result<(), BlendError> {
        let target = find_state(states, name)?;
        if target.is_additive {
            return Err(BlendError::AdditiveTarget(target.clone()));
        }
        if !duration.is_finite() {
            return Err(BlendError::NotFinite("seconds"));
        }
        self.transition = Some(Transition {
            from: self.weights(states),
            target: target.index,
            target_position: position_of(states, target.index),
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

    fn hold(&mut self, states: &[StateInfo], weights: Vec<f32>) {
        let lamps = states.iter().filter(|state| state.is_additive);
        self.lamps.extend(lamps.map(|lamp| (lamp.key().into(), weights[lamp.index])));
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

/// The state of that name, or else of that key.
fn find_state<'a>(states: &'a [StateInfo], name: &str) -> Result<&'a StateInfo, BlendError> {
    let found = states.iter().find(|state| state.name == name);
    found.or_else(|| states.iter().find(|state| state.key() == name)).ok_or_else(|| BlendError::UnknownState {
        name: name.into(),
        keys: states.iter().map(|state| state.key().into()).collect(),
    })
}

fn check_weight(state: &StateInfo, weight: f32) -> Result<(), BlendError> {
    if (0.0..=MAX_WEIGHT).contains(&weight) {
        Ok(())
    } else {
        Err(BlendError::WeightOutOfRange { state: state.clone(), weight })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Those whose name starts with `+` are lamps, and with `|` doors.
    fn states(names: &[&str]) -> Vec<StateInfo> {
        let state = |(index, name): (usize, &&str)| StateInfo {
            index,
            name: name.trim_start_matches(['+', '|']).into(),
            is_additive: name.starts_with(['+', '|']),
            is_door: name.starts_with('|'),
        };
        names.iter().enumerate().map(state).collect()
    }

    fn at(position: f32) -> BlendControls {
        let mut controls = BlendControls::default();
        controls.set_position(position).unwrap();
        controls
    }

    #[test]
    fn a_position_weights_its_two_neighbours() {
        assert_eq!(at(1.25).weights(&states(&["a", "b", "c", "d"])), [0.0, 0.75, 0.25, 0.0]);
        assert_eq!(at(9.0).weights(&states(&["a", "b"])), [0.0, 1.0]);
        assert_eq!(at(-1.0).weights(&states(&["a", "b"])), [1.0, 0.0]);
        assert_eq!(at(0.5).weights(&[]), [0.0; 0]);
    }

    #[test]
    fn a_transition_skips_the_states_between_and_ends_exactly() {
        let states = states(&["a", "b", "c"]);
        let mut controls = at(0.0);
        controls.transition_to(&states, "c", 2.0).unwrap();
        // Smoothstep is 3t² - 2t³: 5/32 at a quarter.
        for eased in [5.0 / 32.0, 0.5] {
            assert!(!controls.advance(0.5));
            assert_eq!(controls.weights(&states), [1.0 - eased, 0.0, eased]);
        }
        assert!(controls.advance(1.5) && !controls.advance(1.0));
        assert_eq!((controls.weights(&states), controls.position()), (vec![0.0, 0.0, 1.0], 2.0));

        controls.set_weights(&states, vec![0.3, 2.0, 0.0]).unwrap();
        controls.transition_to(&states, "a", 0.0).unwrap();
        assert!(controls.advance(0.0));
        assert_eq!(controls.weights(&states), [1.0, 0.0, 0.0]);
    }

    #[test]
    fn the_last_control_to_be_used_holds() {
        let states = states(&["a", "b", "c"]);
        let mut controls = at(0.5);
        assert_eq!(controls.set_position(0.5), Ok(false));
        controls.transition_to(&states, "c", 2.0).unwrap();
        controls.advance(1.0);
        controls.set_weight(&states, "a", 3.0).unwrap();
        assert!(!controls.advance(5.0));
        assert_eq!(controls.weights(&states), [3.0, 0.25, 0.5]);
        assert_eq!(controls.set_position(0.5), Ok(true));
        assert_eq!(controls.weights(&states), [0.5, 0.5, 0.0]);
    }

    #[test]
    fn a_lamp_keeps_its_weight_through_a_transition_and_a_new_order() {
        let before = states(&["night", "+lamp", "day"]);
        let mut controls = at(0.25);
        assert_eq!(controls.weights(&before), [0.75, 1.0, 0.25]);
        controls.transition_to(&before, "day", 1.0).unwrap();
        controls.set_weight(&before, "lamp", 0.5).unwrap();
        assert!(controls.advance(1.0));
        assert_eq!(controls.position(), 1.0);
        assert_eq!(controls.weights(&states(&["+lamp", "+torch", "night", "day"])), [0.5, 1.0, 0.0, 1.0]);
    }

    #[test]
    fn a_name_comes_before_the_index_of_a_state_that_has_none() {
        let states = states(&["", "", "1"]);
        let mut controls = at(0.0);
        controls.set_weights(&states, vec![0.1, 0.2, 0.3]).unwrap();
        assert_eq!(["0", "1"].map(|name| controls.weight(&states, name)), [Ok(0.1), Ok(0.3)]);
    }

    #[test]
    fn a_bad_call_says_why_and_changes_nothing() {
        let states = states(&["+lamp", "day", ""]);
        let mut controls = at(0.25);
        for (result, text) in [
            (controls.set_weights(&states, vec![1.0]), "`set_weights` got 1 weights for 3 states."),
            (controls.set_weights(&states, vec![0.0, 0.0, f32::NAN]), "State 2 cannot have the weight NaN."),
            (controls.set_weight(&states, "lamp", 1001.0), "State 'lamp' cannot have the weight 1001."),
            (
                controls.set_weight(&states, "noon", 1.0),
                r#"There is no state 'noon'. Use one of ["lamp", "day", "2"]."#,
            ),
            (controls.transition_to(&states, "lamp", 1.0), "State 'lamp' is additive"),
            (controls.transition_to(&states, "day", f32::INFINITY), "`seconds` is NaN or infinite"),
            (controls.set_position(f32::NAN).map(drop), "`blend` is NaN or infinite"),
        ] {
            assert!(result.unwrap_err().to_string().starts_with(text), "{text}");
        }
        assert!(!controls.advance(2.0));
        assert_eq!(controls.weights(&states), [1.0, 0.75, 0.25]);
    }

    #[test]
    fn an_overshoot_of_less_than_one_state_is_no_fault() {
        let states = states(&["a", "+lamp", "b"]);
        let is_fine = [-1.0, -0.9, 1.9, 2.0].map(|position| at(position).check_position(&states).is_ok());
        assert_eq!(is_fine, [false, true, true, false]);
    }
}
