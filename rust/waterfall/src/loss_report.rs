//! Puts a loss into words, for the user of a root.

use crate::losses::{Loss, LossCause, LossSite};

/// The settings of a root that say where its water may go.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Its `collision_mask`.
    pub mask: u32,
    /// Its `reach`.
    pub reach: f32,
    /// The `reach` of a new root.
    pub default_reach: f32,
    /// The unit of both.
    pub unit: &'static str,
}

/// What a user is told of a loss.
pub struct LossReport {
    /// Losses with one topic have one cure.
    pub topic: &'static str,
    /// The cause and the cure.
    pub message: String,
}

impl Loss {
    /// `name` is that of its site, and `describe_layers` puts a mask into words.
    pub fn describe(&self, name: &str, limits: Limits, describe_layers: impl Fn(u32) -> String) -> LossReport {
        let Limits { mask, reach, default_reach, unit } = limits;
        let about_reach = |how: &str| {
            format!(
                "Its water ends {how} '{name}', because it has used up its `reach` of {reach} {unit}. Raise `reach`, or \
                 set it below {default_reach} if the water is meant to end early."
            )
        };
        let (topic, message) = match self.cause {
            LossCause::Masked { layers, falls_out } => {
                let (layers, mask) = (describe_layers(layers), describe_layers(mask));
                let cause = format!("'{name}', which is on {layers}, because `collision_mask` has only {mask}");
                let message = if falls_out {
                    format!(
                        "Its water falls through {cause}. Give the two a layer in common. If it is meant to pass, put a \
                         collider that is in the mask under it."
                    )
                } else {
                    format!(
                        "Its water passes through {cause}. The catcher there stays dry. Give the two a layer in common, or \
                         remove that catcher."
                    )
                };
                ("mask", message)
            }
            LossCause::FallsOutOfReach => ("reach", about_reach("in mid-air above")),
            LossCause::RunsOutOfReach => ("reach", about_reach("on its way down")),
            LossCause::NoRoom if matches!(self.site, Some(LossSite::Lake(_))) => (
                "room",
                format!(
                    "Its water finds no way out of '{name}', which is full, so the rest vanishes. Raise that volume's top \
                     to a gap in the walls round it, or give it a `spillway` that leads away."
                ),
            ),
            LossCause::NoRoom => (
                "room",
                format!(
                    "Its water finds no room and no way out in a hollow or a crack of '{name}', so it vanishes there. Give \
                     the hollow a wide opening that leads downhill, or end the water with a catcher whose `pooling` is off."
                ),
            ),
            LossCause::TooManyCells { max } => (
                "cells",
                format!(
                    "Its water needs more ground than the {max} cells that a world's water may cover, so it vanishes at \
                     its edge. Raise `cell_size`, lower `reach`, or put a WaterVolume where a large lake is."
                ),
            ),
        };
        LossReport { topic, message }
    }
}
