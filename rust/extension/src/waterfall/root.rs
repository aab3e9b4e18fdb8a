//! What a 2D and a 3D root have in common.

use godot::classes::ProjectSettings;
use godot::prelude::*;
use setpiece_waterfall::Ledger;

/// The project's. A game with no gravity of its own still wants its water to fall, and gets the `usual`.
pub fn gravity(setting: &str, usual: f64) -> f64 {
    let gravity = ProjectSettings::singleton().get_setting(setting).try_to::<f64>();
    gravity.ok().filter(|gravity| *gravity > 0.0).unwrap_or(usual)
}

/// `blocker` is the solid that it is in.
pub fn faults(collision_mask: u32, blocker: Option<Gd<Node>>) -> Vec<String> {
    let no_mask = "`collision_mask` is empty, so the water lands on nothing. Tick the layers of your level.";
    let blocked = blocker.map(|body| {
        let name = body.get_name();
        format!("It is inside '{name}', so no water comes out. Move it out, or take that layer off `collision_mask`.")
    });
    (collision_mask == 0).then(|| no_mask.to_owned()).into_iter().chain(blocked).collect()
}

pub fn describe_ledger(ledger: Ledger) -> VarDictionary {
    vdict! {
        "emitted" => ledger.emitted,
        "stored" => ledger.stored,
        "in_flight" => ledger.in_flight,
        "absorbed" => ledger.absorbed,
        "gone" => ledger.gone,
    }
}
