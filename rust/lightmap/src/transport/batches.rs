//! Puts lights that do not meet into one bake.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::solve::{Estimate, Transport};

/// Two lights do not meet while the weaker of them, summed over where both are, is under the threshold times this many
/// square metres. That is one step of a picture over 8 m², and lets a stray ray through a crack pass.
const MAX_OVERLAP: f32 = 24.0;

/// One state's light with some switches on, which is to be baked.
pub struct BakeRequest<'a> {
    /// The state.
    pub state: usize,
    /// Its light.
    pub estimate: &'a Estimate,
    /// Whether it needs a bake of its own.
    pub is_alone: bool,
}

#[derive(Default)]
struct Batch {
    members: Vec<usize>,
    /// For each site, the strongest of their lights.
    light: Vec<f32>,
}

/// Divides requests among as few bakes as it finds, by first fit. Each bake is a list of their indices.
/// A request comes after those of its state that have fewer switches.
pub fn batch(transport: &Transport, requests: &[BakeRequest]) -> Vec<Vec<usize>> {
    let sizes: Vec<usize> = requests.iter().map(|request| request.estimate.visible_sites().count()).collect();
    let mut order: Vec<usize> = (0..requests.len()).collect();
    order.sort_by_key(|&index| {
        let BakeRequest { estimate, is_alone, .. } = &requests[index];
        (estimate.switches.len(), !is_alone, Reverse(if *is_alone { 0 } else { sizes[index] }))
    });
    let is_lighting = |switch: &&usize| transport.tracer.level.switches[**switch].is_lighting;
    // What one needs moved must not be in the other's light.
    let suits = |one: &Estimate, other: &Estimate| {
        one.on.iter().all(|switch| other.on.contains(switch) || !other.touched.contains(switch))
    };
    let mut batches: Vec<Batch> = Vec::new();
    for index in order {
        let request = &requests[index];
        let is_lower = |other: &usize| {
            requests[*other].state == request.state
                && requests[*other].estimate.switches.iter().all(|switch| request.estimate.switches.contains(switch))
        };
        let can_share = |other: &usize| {
            let (other, own) = (&requests[*other], request.estimate);
            !other.is_alone
                && other.state != request.state
                && suits(own, other.estimate)
                && suits(other.estimate, own)
                && own.on.iter().chain(&other.estimate.on).filter(is_lighting).collect::<BTreeSet<_>>().len() <= 1
        };
        let fits = |batch: &Batch| {
            let shared = request
                .estimate
                .light
                .iter()
                .map(|(site, light)| (light.min(batch.light[*site as usize]), *site as usize));
            let threshold = batch
                .members
                .iter()
                .map(|other| requests[*other].estimate.threshold)
                .fold(request.estimate.threshold, f32::min);
            let overlap = || {
                shared
                    .filter(|(light, _)| *light > threshold)
                    .map(|(light, site)| light * transport.sites.sites[site].area)
                    .sum::<f32>()
            };
            !request.is_alone && batch.members.iter().all(can_share) && overlap() <= MAX_OVERLAP * threshold
        };
        let earliest = batches.iter().rposition(|batch| batch.members.iter().any(is_lower)).map_or(0, |last| last + 1);
        let chosen = (earliest..batches.len()).find(|batch| fits(&batches[*batch])).unwrap_or_else(|| {
            batches.push(Batch { members: Vec::new(), light: vec![0.0; transport.sites.sites.len()] });
            batches.len() - 1
        });
        batches[chosen].members.push(index);
        for (site, light) in &request.estimate.light {
            let strongest = &mut batches[chosen].light[*site as usize];
            *strongest = strongest.max(*light);
        }
    }
    batches.into_iter().map(|batch| batch.members).collect()
}
