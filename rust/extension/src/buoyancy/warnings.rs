//! Says so when water will not float a body as the user expects.

use godot::classes::{RigidBody3D, Script};
use godot::prelude::*;
use rustc_hash::FxHashSet;
use setpiece_buoyancy::BuoyantBody;

use crate::util::nodes::Handle;
use crate::util::report;
use crate::world::waters::WaterList;

const DROPS_FORCE: &str = "Its body has `custom_integrator` on, so the engine drops the water's force. In \
    `_integrate_forces`, add this node's `get_acceleration()`, times `state.step`, to `state.linear_velocity`.";
pub const NO_INERTIA: &str = "Its body has no collision shape to take its inertia from, so it will not turn as its hull \
    should. Add a CollisionShape3D, or set the body's `inertia`.";
pub const NO_HOLD: &str = "`flooding` was ignored, as the hull is no open boat. Give it a floor and walls all round.";

/// Each water is reported once for each set of layers, however many bodies are on those.
#[derive(Default)]
pub struct MaskWarnings(FxHashSet<(Handle<Node>, u32)>);

impl MaskWarnings {
    /// Warns if a body's middle is in water that leaves its layers out, and in none that acts on it. `limb` is the
    /// limb or the character that it is a part of, which sets its layers.
    #[cold]
    pub fn check(
        &mut self,
        body: Handle<Node>,
        buoyant: &BuoyantBody,
        layers: u32,
        limb: Option<Handle<Node>>,
        waters: &WaterList,
    ) {
        let center = buoyant.center();
        for (water, entry) in waters.near(center, 0.0).into_iter().filter_map(|slot| waters.at(slot)) {
            if entry.mask & layers == 0
                && !self.0.contains(&(entry.node, layers))
                && water.contains_point(center)
                && entry.owner.admits(body, [center, buoyant.foot()])
                && water.without_layers().contains_point(center)
                && !buoyant
                    .waters
                    .iter()
                    .map(|&slot| &waters.bodies()[slot as usize])
                    .any(|acting| acting.contains_point(center) || acting.without_layers().contains_point(center))
                && body.get().is_some_and(|body| !body.get("freeze").booleanize() && !body.is_queued_for_deletion())
                && let Some(named) = limb.unwrap_or(body).get().or_else(|| body.get()?.get_parent())
                && let Some(node) = entry.node.get()
            {
                self.0.insert((entry.node, layers));
                let (subject, property) = match limb.is_some_and(|limb| limb != body) {
                    true => ("The limb or ragdoll", "its character's `limb_collision_layer`"),
                    false => ("The body", "the body's `collision_layer`"),
                };
                let message = format_args!(
                    "{subject} '{}' sinks through it: that is on {}, and `collision_mask` has {}. \
                     Give `collision_mask` and {property} a layer in common.",
                    named.get_path(),
                    report::layers(layers),
                    report::layers(entry.mask),
                );
                report::warning(&node, message);
            }
        }
    }
}

/// What is wrong with a floater's body, if it has a hull. `water` is the density of the usual water.
pub fn body_fault(body: &Gd<Node>, density: f32, volume: f32, water: f32, unit: &str) -> Option<String> {
    let own_density = body.get("mass").try_to::<f32>().map_or(f32::MAX, |mass| mass / volume);
    if drops_force(body) {
        Some(DROPS_FORCE.into())
    } else if density == 0.0 && own_density < 0.01 * water {
        Some(format!(
            "Its body weighs only {own_density:.2} {unit}, so it will ride on top of the water. Set `density`: wood is about {}, and an open boat {}.",
            water / 2.0,
            water * 3.0 / 20.0
        ))
    } else {
        None
    }
}

/// Whether the engine has nothing to work a body's inertia out from.
pub fn lacks_inertia(body: &Gd<Node>) -> bool {
    body.clone().try_cast::<RigidBody3D>().is_ok_and(|body| {
        body.get_inertia() == Vector3::ZERO && !body.is_freeze_enabled() && body.get_shape_owners().is_empty()
    })
}

/// Whether a body has a custom integrator whose script does not name `get_acceleration`. An export has no source.
pub fn drops_force(body: &Gd<Node>) -> bool {
    let may_ask = |script: Gd<Script>| match script.has_source_code() {
        true => script.get_source_code().contains("get_acceleration"),
        false => body.has_method("_integrate_forces"),
    };
    body.get("custom_integrator").booleanize()
        && !std::iter::successors(body.get_script(), |script| script.get_base_script()).any(may_ask)
}

/// For a body that enters a water. A floater `has_reported` a custom integrator that was on when it became ready.
pub fn check_integrator(body: Handle<Node>, floater: Option<Handle<Node>>, has_reported: bool, water: Handle<Node>) {
    let Some(body) = body.get().filter(|body| body.get("custom_integrator").booleanize()) else { return };
    if let Some(floater) = floater.and_then(Handle::get) {
        if !has_reported && drops_force(&body) {
            report::warning_once(&floater, DROPS_FORCE, DROPS_FORCE);
        }
    } else if let Some(water) = water.get() {
        let message = format_args!(
            "'{}' has `custom_integrator` on, so the engine drops the force of `auto_float`. \
             Give it a floater, and add that node's `get_acceleration()` in `_integrate_forces`.",
            body.get_path()
        );
        report::warning_once(&water, "custom_integrator", message);
    }
}
