//! What can be wrong with a blend. The texts are for the user, and name the members of the Godot classes.

use std::fmt;

use crate::state::{MAX_STATES, StateInfo};

/// Why a call to [`BlendControls`](crate::BlendControls) was refused.
#[derive(Clone, Debug, PartialEq)]
pub enum BlendError {
    /// The argument of this name is NaN or infinite.
    NotFinite(&'static str),
    /// No state has the name.
    UnknownState {
        /// The name that was asked for.
        name: String,
        /// The keys of the states that there are.
        keys: Vec<String>,
    },
    /// There is not one weight for each state.
    WrongCount {
        /// The number of weights.
        given: usize,
        /// The number of states.
        needed: usize,
    },
    /// A weight is negative, NaN or too large.
    WeightOutOfRange {
        /// The state that it was for.
        state: StateInfo,
        /// The weight.
        weight: f32,
    },
    /// A transition was to end at this additive state.
    AdditiveTarget(StateInfo),
    /// A leader decides what the call or property of this name was to set.
    Led(String),
    /// The blend position lies a whole state past an end.
    PositionOutOfRange {
        /// The position.
        position: f32,
        /// The position of the last base state.
        max: f32,
    },
}

/// Why the states' bakes cannot be blended.
#[derive(Clone, Debug, PartialEq)]
pub enum BakeError {
    /// There is no state.
    NoStates,
    /// No state has a whole atlas, for the lamps to add to.
    OnlyPatches,
    /// There are this many states, which is too many.
    TooManyStates(usize),
    /// The state has no bake.
    NotBaked(StateInfo),
    /// The state's bake lights no mesh, or has no textures.
    Empty(StateInfo),
    /// What the state's file says of its patches cannot be read, or their texture is lost or another.
    Damaged(StateInfo),
    /// A later release baked the state.
    Newer(StateInfo),
    /// Few or none of the meshes of the state's bake are in the scene.
    OtherScene(StateInfo),
    /// One bake is directional and another is not.
    MixedDirectional {
        /// The state that differs from the first.
        state: StateInfo,
        /// The first state.
        first: StateInfo,
    },
}

impl fmt::Display for BlendError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotFinite(name) => write!(f, "`{name}` is NaN or infinite, so it was ignored. Give finite numbers."),
            Self::UnknownState { name, keys } => write!(f, "There is no state '{name}'. Use one of {keys:?}."),
            Self::WrongCount { given, needed } => {
                write!(f, "`set_weights` got {given} weights for {needed} states. Give one for each.")
            }
            Self::WeightOutOfRange { state, weight } => {
                let (label, max) = (state.label(), state.max_weight());
                write!(f, "{label} cannot have the weight {weight}. Give one from 0 to {max}.")
            }
            Self::AdditiveTarget(state) => write!(
                f,
                "{} is additive, so no transition leads to it. Call `set_weight`, or tween `weights/{}`.",
                state.label(),
                state.key()
            ),
            Self::Led(what) => {
                write!(f, "`{what}` was ignored, since its leader decides that. Use the leader's, or clear `leader`.")
            }
            Self::PositionOutOfRange { position, max } => write!(
                f,
                "`blend` is {position}, so the nearest state is shown. Give a value from 0 to {max}; lamps and doors are not counted."
            ),
        }
    }
}

impl fmt::Display for BakeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoStates => write!(f, "`states` is empty. Capture a state, or add a LightmapState for each bake."),
            Self::OnlyPatches => write!(f, "Its lamps have no whole lighting to add to. Capture a state, and bake."),
            Self::TooManyStates(count) => {
                write!(f, "It has {count} states. Keep to {MAX_STATES}: join lamps, or split the level.")
            }
            Self::NotBaked(state) => {
                write!(f, "{} has no `light_data`. Bake all states, or give it a .lmbake file.", state.label())
            }
            Self::Empty(state) => {
                write!(f, "{} holds no baked light, or its files are lost or damaged. Bake it again.", state.label())
            }
            Self::Damaged(state) => {
                write!(f, "{} has a damaged bake, or its texture is lost. Bake it again.", state.label())
            }
            Self::Newer(state) => {
                write!(f, "{} was baked by a later Setpiece. Update the addon, or bake it again.", state.label())
            }
            Self::OtherScene(state) => {
                write!(
                    f,
                    "{} was baked for another scene: its meshes are not here. Bake it in this one.",
                    state.label()
                )
            }
            Self::MixedDirectional { state, first } => write!(
                f,
                "{} does not fit {}: only one of them is directional. Bake all states with the same LightmapGI settings.",
                state.label(),
                first.label().replacen("State", "state", 1)
            ),
        }
    }
}

impl std::error::Error for BlendError {}
impl std::error::Error for BakeError {}
