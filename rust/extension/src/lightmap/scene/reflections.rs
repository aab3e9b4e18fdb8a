//! Has reflection probes that update once draw the scene again when its light has changed.

use godot::classes::light_3d::Param;
use godot::classes::reflection_probe::UpdateMode;
use godot::classes::{DirectionalLight3D, Light3D, ReflectionProbe, RenderingServer};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tracks::PropertyTrack;
use crate::lightmap::state::StateSettings;
use crate::util::nodes::{self, Handle};

/// How far a light shows in reflections, as a multiple of its range. Its bounces go further than it does.
const REACH: f32 = 2.0;

/// A level's reflection probes, and the timer that has them drawn again.
#[derive(Default)]
pub struct ReflectionRefresher {
    root: Option<Handle<Node>>,
    /// Found when they are first needed, since that visits every node.
    probes: Option<Vec<Handle<ReflectionProbe>>>,
    /// The lights of each lamp that has some. Any other state may change the light everywhere.
    lights: FxHashMap<usize, Vec<Handle<Light3D>>>,
    /// The states whose changes they do not show.
    changed: FxHashSet<usize>,
    /// The seconds since the first of those changes.
    elapsed: f32,
}

impl ReflectionRefresher {
    pub fn new(root: &Gd<Node>, states: &[StateSettings], tracks: &[PropertyTrack]) -> Self {
        let mut lights: FxHashMap<usize, Vec<_>> = FxHashMap::default();
        for track in tracks {
            if let PropertyTrack::Light(track) = track
                && let Some(Ok(light)) = track.strength.owner.node.get().map(Gd::try_cast::<Light3D>)
            {
                let lamps = track.lights.iter().map(|(state, _)| *state).filter(|state| states[*state].is_additive);
                lamps.for_each(|lamp| lights.entry(lamp).or_default().push(Handle::new(&light)));
            }
        }
        Self { root: Some(Handle::new(root)), lights, ..Self::default() }
    }

    pub fn note_changes(&mut self, states: &[usize]) {
        self.changed.extend(states);
    }

    /// Has the probes drawn again `interval` seconds after a change, and never if that is 0.
    pub fn advance(&mut self, dt: f32, interval: f32) {
        if self.changed.is_empty() {
            return;
        }
        self.elapsed += dt;
        if self.elapsed >= interval {
            if interval > 0.0 {
                self.redraw();
            }
            self.elapsed = 0.0;
            self.changed.clear();
        }
    }

    fn redraw(&mut self) {
        let Some(root) = self.root.and_then(Handle::get) else { return };
        let probes = self.probes.get_or_insert_with(|| nodes::descendants(&root).iter().map(Handle::new).collect());
        if probes.is_empty() {
            return;
        }
        let of_state = |state| self.lights.get(state)?.iter().map(|light| reach_of(&light.get()?)).collect();
        let reaches: Option<Vec<Vec<(Vector3, f32)>>> = self.changed.iter().map(of_state).collect();
        for probe in probes.iter().filter_map(|probe| probe.get()) {
            let (to_local, half_size) = (nodes::transform_3d(&probe).affine_inverse(), probe.get_size() / 2.0);
            let is_near = |&(centre, radius): &(Vector3, f32)| {
                ((to_local * centre).abs() - half_size).coord_max(Vector3::ZERO).length() <= radius
            };
            let is_reached = reaches.as_ref().is_none_or(|reaches| reaches.iter().flatten().any(is_near));
            if is_reached && probe.get_update_mode() == UpdateMode::ONCE {
                // Any update of its instance has it drawn again.
                RenderingServer::singleton().instance_set_extra_visibility_margin(probe.get_instance(), 0.0);
            }
        }
    }
}

/// The centre and the radius of the sphere in which a light shows. A sun has none.
fn reach_of(light: &Gd<Light3D>) -> Option<(Vector3, f32)> {
    let is_local = light.clone().try_cast::<DirectionalLight3D>().is_err();
    is_local.then(|| (nodes::transform_3d(light).origin, REACH * light.get_param(Param::RANGE)))
}
