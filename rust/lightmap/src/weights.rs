/// The weights of `count` states at `position` along their list: 0 is the first, 1.5 half of the
/// second and half of the third. A position past either end is that end.
pub fn weights_along(position: f32, count: usize) -> Vec<f32> {
    let position = position.clamp(0.0, count.saturating_sub(1) as f32);
    (0..count).map(|state| (1.0 - (position - state as f32).abs()).max(0.0)).collect()
}

/// An eased fade from any weights to one state, which passes through no other.
#[derive(Clone, Debug)]
pub struct Transition {
    from: Vec<f32>,
    pub target: usize,
    seconds: f32,
    elapsed: f32,
}

impl Transition {
    pub fn new(from: Vec<f32>, target: usize, seconds: f32) -> Self {
        Self { from, target, seconds, elapsed: 0.0 }
    }

    /// Moves on, and returns the weights that it has reached.
    pub fn advance(&mut self, seconds: f32) -> Vec<f32> {
        self.elapsed += seconds;
        let progress = if self.is_finished() { 1.0 } else { self.elapsed / self.seconds };
        let eased = progress * progress * (3.0 - 2.0 * progress);
        let goal = |state: usize| if state == self.target { eased } else { 0.0 };
        self.from.iter().enumerate().map(|(state, weight)| weight * (1.0 - eased) + goal(state)).collect()
    }

    pub fn is_finished(&self) -> bool {
        self.elapsed >= self.seconds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_weights_its_two_neighbours() {
        assert_eq!(weights_along(1.25, 4), [0.0, 0.75, 0.25, 0.0]);
        assert_eq!(weights_along(9.0, 2), [0.0, 1.0]);
        assert_eq!(weights_along(-1.0, 2), [1.0, 0.0]);
        assert_eq!(weights_along(0.5, 0), [0.0; 0]);
    }

    #[test]
    fn a_transition_skips_the_states_between_and_ends_exactly() {
        let mut transition = Transition::new(vec![1.0, 0.0, 0.0], 2, 2.0);
        assert_eq!(transition.advance(1.0), [0.5, 0.0, 0.5]);
        assert!(!transition.is_finished());
        assert_eq!(transition.advance(1.5), [0.0, 0.0, 1.0]);
        assert!(transition.is_finished());
        assert_eq!(Transition::new(vec![0.3, 2.0], 0, 0.0).advance(0.0), [1.0, 0.0]);
    }
}
