//! Blends baked lightmaps: the weights, the layout of the blended atlas, and the sums of light probes.
//!
//! # Method
//!
//! Light transport is linear, so the bake of several lights is the sum of their bakes. A blend is
//! `Σ weight × gain × bake` over its states, in linear light. That holds for each texel, and for each coefficient of a
//! probe's spherical harmonics.
//!
//! 1. [`BlendControls`] gives the weights. Base states are whole lightings, between which a position or a transition
//!    fades. Additive states are lamps, which keep their own weights.
//! 2. [`BlendPlan`] gives each mesh one chart in the blended atlas, though each bake may have packed it elsewhere.
//! 3. [`CellTable`] cuts that plan into cells, and [`Scheduler`] gives a shader those that a change of weights reaches.
//! 4. [`ProbeSum`] moves each bake's probes to one set of points, and adds them.
//!
//! A lamp is stored as a [`SparseBake`], which holds only the patches that it lights, with doors shut and open.
//! [`transport`] plans the bakes that [`TiledLight`] cuts those from.
//!
//! # Example
//!
//! A quarter of the way from a night of energy 0.2 to a day of 3, with a lamp of 1 half on, the energy is
//! 0.75 × 0.2 + 0.25 × 3 + 0.5 × 1 = 1.4.
//!
//! ```
//! use glam::Vec3;
//! use setpiece_lightmap::{BlendControls, StateInfo, sum_light};
//!
//! let state = |index, name: &str, is_additive| StateInfo { index, name: name.into(), is_additive, is_door: false };
//! let mut controls = BlendControls::default();
//! controls.set_states(vec![state(0, "night", false), state(1, "day", false), state(2, "lamp", true)]);
//! controls.set_position(0.25)?;
//! controls.set_weight(controls.find("lamp")?, 0.5)?;
//!
//! let lights = [0.2, 3.0, 1.0].map(|energy| (Vec3::ONE, energy));
//! let (_color, energy) = sum_light(lights.into_iter().zip(controls.weights().into_iter().map(Vec3::splat)));
//! assert!((energy - 1.4).abs() < 1e-6);
//! # Ok::<(), setpiece_lightmap::BlendError>(())
//! ```

#![warn(missing_docs)]

mod color_table;
mod compatibility;
mod controls;
mod error;
pub mod fingerprint;
mod layout;
mod leading;
mod light_volume;
mod mixing;
mod packing;
pub mod paths;
mod probes;
mod shaders;
mod sparse;
mod state;
pub mod transport;
mod values;
mod weights;

pub use color_table::{ColorTable, ColorTableMixer};
pub use compatibility::{ChartMismatch, chart_mismatch, check_bakes, check_state_count, is_reshaped};
pub use controls::BlendControls;
pub use error::{BakeError, BlendError};
pub use layout::{AtlasLayout, BlendPlan, Chart, ChartFrame};
pub use leading::LeaderMap;
pub use light_volume::{
    BakeWeight, LightVolumeLayout, LightVolumeTexels, PROBE_FADE, ProbeBounds, UsedProbe, weigh_bakes,
};
pub use mixing::{
    AtlasContent, AtlasRole, AtlasTarget, CellTable, Job, Pass, PatchedState, ProbeSum, Run, Scheduler, Terms,
    WholeState,
};
pub use probes::{COEFFICIENTS_PER_PROBE, Corners, LightProbes, irradiance, mean_irradiance};
pub use shaders::{SOURCES_PER_PASS, TABLE_WIDTH, compute_shader, opengl_shaders, without_emission};
pub use sparse::{
    Atlas, BakedAtlas, FormatError, LocalProbes, Owners, Patch, SparseBake, SparseMesh, SparseTerm, Switch, TiledLight,
};
pub use state::{StateInfo, StateKind, position_of};
pub use values::{blend_values, lerp_transform, screw_transform};
pub use weights::{Contribution, dominant_state, sum_light};
