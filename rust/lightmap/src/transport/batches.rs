//! Puts lights that do not meet into one bake.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;

use super::solve::{Estimate, Transport};

/// Two lights do not meet while the weaker of them, summed over where both are, is under the threshold times this many
/// square metres. That is one step of a picture over 8 m², and lets a stray ray through a crack pass.
const MAX_OVERLAP: f32 = 24.0;

/// The share of the light on a thin wall that is taken to get through it.
const LEAK: f32 = 0.02;

/// One state's light with some switches on, which is to be baked.
pub struct BakeRequest<'a> {
    /// The state.
    pub state: usize,
    /// Its light.
    pub estimate: &'a Estimate,
    /// Whether it needs a bake of its own.
    pub is_alone: bool,
}

struct Batch {
    members: Vec<usize>,
    /// For each site, the strongest of their lights, and of their leaks.
    light: Vec<Vec2>,
}

struct Planner<'a> {
    transport: &'a Transport,
    requests: &'a [BakeRequest<'a>],
    /// For each request, by site, its light and what may leak there through a thin wall.
    lights: Vec<Vec<(usize, Vec2)>>,
    batches: Vec<Batch>,
}

/// Divides requests among as few bakes as it finds. Each bake is a list of their indices.
/// A request comes after those of its state that have fewer switches.
///
/// This is Brélaz's colouring: the request that fits fewest bakes goes next, into the first that it fits.
pub fn batch(transport: &Transport, requests: &[BakeRequest]) -> Vec<Vec<usize>> {
    let with_leaks = |request: &BakeRequest| {
        let mut light: BTreeMap<usize, Vec2> = BTreeMap::new();
        for (&site, amount) in &request.estimate.light {
            light.entry(site as usize).or_default().x = *amount;
            transport.links.behind[site as usize]
                .iter()
                .for_each(|other| light.entry(*other as usize).or_default().y += LEAK * amount);
        }
        light.into_iter().filter(|(_, light)| light.max_element() > request.estimate.threshold).collect()
    };
    let mut planner =
        Planner { transport, requests, lights: requests.iter().map(with_leaks).collect(), batches: Vec::new() };
    // For each request that is left, the bakes that it does not fit.
    let mut left: BTreeMap<usize, BTreeSet<usize>> =
        (0..requests.len()).map(|index| (index, BTreeSet::new())).collect();
    let urgency = |planner: &Planner, index: usize, unfit: &BTreeSet<usize>| {
        let BakeRequest { estimate, is_alone, .. } = &requests[index];
        let crowding = if *is_alone { (0, 0) } else { (unfit.len(), planner.lights[index].len()) };
        (estimate.switches.len(), !is_alone, Reverse(crowding))
    };
    while let Some(index) =
        left.iter().min_by_key(|(index, unfit)| urgency(&planner, **index, unfit)).map(|(index, _)| *index)
    {
        let chosen = planner.place(index, &left.remove(&index).unwrap_or_default());
        for (other, unfit) in left.iter_mut().filter(|(_, unfit)| !unfit.contains(&chosen)) {
            unfit.extend((!planner.fits(*other, &planner.batches[chosen])).then_some(chosen));
        }
    }
    planner.batches.into_iter().map(|batch| batch.members).collect()
}

impl Planner<'_> {
    /// Puts a request into the first bake that it fits, and returns which that is.
    fn place(&mut self, index: usize, unfit: &BTreeSet<usize>) -> usize {
        let BakeRequest { state, estimate, .. } = &self.requests[index];
        let is_lower = |other: &usize| {
            let other = &self.requests[*other];
            other.state == *state && other.estimate.switches.iter().all(|switch| estimate.switches.contains(switch))
        };
        let earliest =
            self.batches.iter().rposition(|batch| batch.members.iter().any(is_lower)).map_or(0, |last| last + 1);
        let chosen = (earliest..self.batches.len()).find(|batch| !unfit.contains(batch)).unwrap_or(self.batches.len());
        if chosen == self.batches.len() {
            self.batches.push(Batch { members: Vec::new(), light: vec![Vec2::ZERO; self.transport.sites.sites.len()] });
        }
        let batch = &mut self.batches[chosen];
        batch.members.push(index);
        self.lights[index].iter().for_each(|(site, light)| batch.light[*site] = batch.light[*site].max(*light));
        chosen
    }

    fn fits(&self, index: usize, batch: &Batch) -> bool {
        let BakeRequest { state, estimate: own, is_alone } = &self.requests[index];
        let is_lighting = |switch: &&usize| self.transport.tracer.level.switches[**switch].is_lighting;
        // What one needs moved must not be in the other's light.
        let suits = |one: &Estimate, other: &Estimate| {
            one.on.iter().all(|switch| other.on.contains(switch) || !other.touched.contains(switch))
        };
        let can_share = |other: &BakeRequest| {
            let lightings: BTreeSet<_> = own.on.iter().chain(&other.estimate.on).filter(is_lighting).collect();
            !other.is_alone
                && other.state != *state
                && lightings.len() <= 1
                && suits(own, other.estimate)
                && suits(other.estimate, own)
        };
        let members = || batch.members.iter().map(|member| &self.requests[*member]);
        let threshold = members().map(|other| other.estimate.threshold).fold(own.threshold, f32::min);
        // Two leaks into a third room may be mixed up, since neither belongs there.
        let weaker = |one: Vec2, other: Vec2| one.x.min(other.max_element()).max(one.y.min(other.x));
        let shared = self.lights[index]
            .iter()
            .map(|(site, light)| weaker(*light, batch.light[*site]) * self.transport.sites.sites[*site].area);
        !is_alone && members().all(can_share) && shared.sum::<f32>() <= MAX_OVERLAP * threshold
    }
}
