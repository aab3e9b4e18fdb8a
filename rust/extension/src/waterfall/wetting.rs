//! Works out which catchers have `wetted` or `dried` to signal.

use rustc_hash::FxHashSet;
use setpiece_waterfall::Water;

use super::catcher::WaterCatcher;
use super::scene::{Member, Scene};
use crate::nodes::Handle;

#[derive(Default)]
pub struct Wetting {
    /// The catchers whose last signal was `wetted`.
    wet: FxHashSet<Handle<WaterCatcher>>,
    /// The parents of catchers that have come or changed.
    pub to_check: Vec<Member>,
}

impl Wetting {
    pub fn forget(&mut self, catcher: Handle<WaterCatcher>) {
        self.wet.remove(&catcher);
    }

    pub fn take_signals(&mut self, scene: &Scene, water: &mut Water) -> Vec<(Handle<WaterCatcher>, &'static str)> {
        let toggled = water.take_toggled().into_iter().filter_map(|body| scene.member(body));
        let mut signals = Vec::new();
        for member in self.to_check.drain(..).chain(toggled) {
            let has_water = scene.body(member).is_some_and(|body| water.wetness(body).is_some());
            for &(catcher, catch) in scene.catchers.get(&member).into_iter().flatten() {
                let is_wet = has_water && catch.enabled;
                if if is_wet { self.wet.insert(catcher) } else { self.wet.remove(&catcher) } {
                    signals.push((catcher, if is_wet { "wetted" } else { "dried" }));
                }
            }
        }
        signals
    }
}
