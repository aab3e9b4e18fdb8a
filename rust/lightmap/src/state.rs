//! The lighting states, as far as a blend's controls know them.

use std::borrow::Cow;

/// The largest weight of a state. It is far below where a half-float atlas would overflow.
pub const MAX_WEIGHT: f32 = 1000.0;
/// The most states in one blend.
pub const MAX_STATES: usize = 1024;

/// What a state stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StateKind {
    /// A whole lighting, which is a base state.
    Lighting,
    /// Light that adds to the rest.
    Lamp,
    /// Something that opens and lets light through.
    Door,
}

/// One entry of a blend's list of states.
#[derive(Clone, Debug, PartialEq)]
pub struct StateInfo {
    /// Its index in the list.
    pub index: usize,
    /// Its name, which may be empty.
    pub name: String,
    /// Whether it is a lamp on top of the others. If not, it is a base state: a whole lighting.
    pub is_additive: bool,
    /// Whether it is a door: an additive state whose weight is 0 when it is shut and 1 when it is open.
    pub is_door: bool,
}

impl StateInfo {
    /// Its name, or its index if it has none.
    pub fn key(&self) -> Cow<'_, str> {
        if self.name.is_empty() { self.index.to_string().into() } else { self.name.as_str().into() }
    }

    /// Whether it is a whole lighting, a lamp or a door.
    pub fn kind(&self) -> StateKind {
        match (self.is_door, self.is_additive) {
            (true, _) => StateKind::Door,
            (false, true) => StateKind::Lamp,
            (false, false) => StateKind::Lighting,
        }
    }

    /// The largest weight that it can have.
    pub fn max_weight(&self) -> f32 {
        if self.is_door { 1.0 } else { MAX_WEIGHT }
    }

    /// How a message names it.
    pub fn label(&self) -> String {
        if self.name.is_empty() { format!("State {}", self.index) } else { format!("State '{}'", self.name) }
    }
}

/// The blend position of the state at `index`: the number of base states before it.
pub fn position_of(states: &[StateInfo], index: usize) -> f32 {
    states.iter().take(index).filter(|state| !state.is_additive).count() as f32
}
