//! A blender's baked light: sets the blend up, over some frames if it is large, and keeps the last good one.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use godot::classes::{DisplayServer, LightmapGi, LightmapGiData};
use godot::prelude::*;
use setpiece_lightmap::{Contribution, StateInfo, dominant_state};

use super::bakes::{Bakes, reading_cost};
use super::blend::{Blend, PreparedBlend};
use super::budget::Budget;
use super::proxy::ProxyLightmap;
use super::state::StateSettings;
use crate::util::nodes::Handle;

/// What a set-up found wrong.
#[derive(Default)]
pub struct BakeFaults {
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

enum Outcome {
    Failed,
    /// The blend that is shown is of the same bakes.
    Unchanged,
    Ready(Box<PreparedBlend>),
}

struct SetUp {
    work: Pin<Box<dyn Future<Output = (Outcome, BakeFaults)>>>,
    /// Each state's bake, of which one is shown meanwhile.
    bakes: Vec<Option<Gd<LightmapGiData>>>,
}

#[derive(Default)]
pub struct BakedLight {
    /// It is dropped before the blend that it shows.
    proxy: Option<ProxyLightmap>,
    blend: Option<Blend>,
    /// Whether the blend is of the present states. If not, it stays as it is.
    is_current: bool,
    set_up: Option<SetUp>,
    budget: Budget,
}

impl BakedLight {
    pub fn is_setting_up(&self) -> bool {
        self.set_up.is_some()
    }

    pub fn is_good_for(&self, node: &Gd<LightmapGi>) -> bool {
        self.proxy.as_ref().is_none_or(|proxy| proxy.is_good_for(node))
    }

    /// Starts a set-up, which [`Self::show`] carries on. With no LightmapGI, it puts the last one's own bake back.
    pub fn set_up(&mut self, lightmap: Option<&Gd<LightmapGi>>, states: &[StateSettings]) {
        if !lightmap.is_some_and(|node| self.is_good_for(node)) {
            *self = Self::default();
        }
        self.is_current = false;
        self.set_up = lightmap.map(|node| {
            let earlier = self.blend.as_ref().map(|blend| blend.bakes.sources.clone()).unwrap_or_default();
            let work = Box::pin(prepare(Handle::new(node), states.to_vec(), earlier, self.budget.clone()));
            SetUp { work, bakes: states.iter().map(|state| state.light_data.clone()).collect() }
        });
    }

    /// For a node that was given another mesh, which makes Godot forget its lightmap.
    pub fn assign_charts_again(&self, node: &mut Gd<LightmapGi>) {
        if let Some(blend) = &self.blend {
            blend.assign_charts(node);
        } else if self.proxy.is_none() {
            let own = node.get_light_data();
            node.set_light_data(own.as_ref());
        }
    }

    /// Returns the faults in the frame in which a set-up ends.
    pub fn show(&mut self, node: &mut Gd<LightmapGi>, contributions: &[Contribution]) -> Option<BakeFaults> {
        let faults = self.carry_on(node, contributions);
        if let Some(blend) = self.blend.as_mut().filter(|_| self.is_current) {
            blend.show(node, contributions);
        }
        faults
    }

    fn carry_on(&mut self, node: &mut Gd<LightmapGi>, contributions: &[Contribution]) -> Option<BakeFaults> {
        let set_up = self.set_up.as_mut()?;
        self.budget.renew();
        let Poll::Ready((outcome, mut faults)) = set_up.work.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        else {
            let dominant = set_up.bakes.get(dominant_state(contributions)).cloned().flatten();
            if let Some(data) = dominant
                .filter(|data| self.proxy.is_none() && data.get_user_count() > 0 && data.get_rid() != node.get_base())
            {
                self.proxy = Some(ProxyLightmap::of_bake(node, &data));
            }
            return None;
        };
        self.set_up = None;
        self.is_current = !matches!(outcome, Outcome::Failed);
        if let Outcome::Ready(prepared) = outcome {
            self.blend = Some(prepared.show_on(node, &mut self.proxy));
        }
        if self.blend.as_ref().is_some_and(|blend| !blend.can_blend())
            && DisplayServer::singleton().get_name() != "headless"
        {
            let fix = "Use Forward+, Mobile, or Compatibility on the system's own OpenGL.";
            faults.warnings.push(format!(
                "This graphics driver cannot blend lightmaps, so the state with the most weight is shown. {fix}"
            ));
        }
        Some(faults)
    }
}

/// `earlier` is what the blend that is shown was made from.
async fn prepare(
    lightmap: Handle<LightmapGi>,
    states: Vec<StateSettings>,
    earlier: Vec<(StateInfo, Option<Gd<LightmapGiData>>)>,
    budget: Budget,
) -> (Outcome, BakeFaults) {
    // The first frame of a large one is for the scene's own values, and for the bake that is shown meanwhile.
    budget.end_frame_before(states.iter().map(|state| reading_cost(&state.light_data)).sum()).await;
    let bakes = match Bakes::read(&states, lightmap, &earlier, &budget).await {
        Ok(bakes) => bakes,
        Err(fault) => return (Outcome::Failed, BakeFaults { errors: vec![fault.to_string()], warnings: Vec::new() }),
    };
    let warnings = bakes.mismatches(&states, lightmap, &budget).await;
    let faults = BakeFaults { errors: bakes.errors.iter().map(ToString::to_string).collect(), warnings };
    if bakes.sources == earlier {
        return (Outcome::Unchanged, faults);
    }
    (PreparedBlend::new(bakes, &budget).await.map_or(Outcome::Failed, |blend| Outcome::Ready(Box::new(blend))), faults)
}
