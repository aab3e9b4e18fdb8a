//! Estimates a state's light, and finds the sets of switches that change it.

use std::collections::{BTreeMap, BTreeSet};

use super::level::{Level, LevelSwitch, Source};
use super::links::{Link, Links, direct_light};
use super::sites::{Sites, Surfel};
use super::tracer::{FIXED, Tracer};
use crate::sparse::{MAX_ORDER, inclusion_factors};

/// Light under this is left out of a lamp. On a white wall in the dark it is a third of a step of an 8-bit picture.
const THRESHOLD: f32 = 1e-4;
/// A dim lamp keeps all that is over this share of its brightest site, since a weight may raise it.
const SHARE_OF_PEAK: f32 = 1e-3;
/// Light counts for planning from so many times the threshold: one step.
const VISIBLE: f32 = 3.0;
/// One switch gets a bake if it changes some site by visible light and this share.
const LEAST_CHANGE: f32 = 0.01;
/// Several get one if, together, they differ from the sum of their changes by so many times the threshold and this share.
const LEAST_JOINT_CHANGE: (f32, f32) = (30.0, 0.1);
/// Another material is taken to reflect so many times the light.
const RESTYLED: f32 = 1.5;

/// A level, prepared for estimates.
pub struct Transport {
    pub(super) tracer: Tracer,
    pub(super) sites: Sites,
    pub(super) links: Links,
    /// For each switch, the sites whose materials it changes.
    restyled: Vec<BTreeSet<usize>>,
}

/// A state's light with some switches on.
pub struct Estimate {
    /// Those that are not the state's own, in order.
    pub switches: Vec<usize>,
    /// The light under which a texel is left out.
    pub threshold: f32,
    /// Whether its switches let light by or stop it, and do not just move in it.
    pub changes_the_level: bool,
    /// The switches with the state's own.
    pub(super) on: Vec<usize>,
    /// The switches that move or restyle something which it lights, or would light there.
    pub(super) touched: BTreeSet<usize>,
    /// By site, where it has any.
    pub(super) light: BTreeMap<u32, f32>,
}

impl Estimate {
    /// The sites on which it can be seen.
    pub(super) fn visible_sites(&self) -> impl Iterator<Item = u32> {
        self.light.iter().filter(|(_, light)| **light > VISIBLE * self.threshold).map(|(site, _)| *site)
    }

    fn at(&self, site: u32) -> f32 {
        self.light.get(&site).copied().unwrap_or(0.0)
    }
}

impl Transport {
    /// This casts a few hundred rays for each square metre, and at most about ten million.
    pub fn new(level: Level) -> Self {
        let tracer = Tracer::new(level);
        let sites = Sites::new(&tracer);
        let node_of = |surfel: &Surfel| tracer.level.surfaces[tracer.instances[surfel.instance as usize].surface].node;
        let restyled = |switch: &LevelSwitch| {
            let surfels = sites.surfels.iter().filter(|surfel| switch.restyles.binary_search(&node_of(surfel)).is_ok());
            surfels.map(|surfel| surfel.site as usize).collect()
        };
        let restyled = tracer.level.switches.iter().map(restyled).collect();
        Self { links: Links::new(&tracer, &sites), restyled, tracer, sites }
    }

    /// The state's light with no other switch on, and then with each set that needs a bake, the smaller first.
    /// `exposure` is the most that a picture multiplies light by.
    pub fn estimate(&self, source: &Source, exposure: f32) -> Vec<Estimate> {
        let direct = direct_light(&self.tracer, &self.sites, source, &source.own);
        let mut found = vec![self.solve(source, Vec::new(), &direct, None, exposure)];
        let mut tried = BTreeSet::new();
        let mut next = 0;
        while let Some(lower) = found.get(next).filter(|lower| lower.switches.len() < MAX_ORDER) {
            let is_lighting = |switch: &usize| self.tracer.level.switches[*switch].is_lighting;
            let can_join = |switch: &&usize| {
                !(lower.on.contains(switch) || is_lighting(switch) && lower.on.iter().any(is_lighting))
            };
            let added = source.others.iter().filter(|switch| lower.touched.contains(switch)).filter(can_join);
            let joined = |switch: &usize| {
                lower.switches.iter().chain([switch]).copied().collect::<BTreeSet<_>>().into_iter().collect()
            };
            for switches in added
                .map(joined)
                .collect::<Vec<Vec<usize>>>()
                .into_iter()
                .filter(|switches| tried.insert(switches.clone()))
            {
                let estimate = self.solve(source, switches, &direct, Some(found[0].threshold), exposure);
                found.extend(self.keep_if_changed(estimate, &found));
            }
            next += 1;
        }
        found
    }

    fn keep_if_changed(&self, estimate: Estimate, found: &[Estimate]) -> Option<Estimate> {
        let is_within =
            |inner: &Estimate, outer: &Estimate| inner.switches.iter().all(|switch| outer.switches.contains(switch));
        let lower: Vec<&Estimate> = found.iter().filter(|lower| is_within(lower, &estimate)).collect();
        let factors = inclusion_factors(lower.len(), |inner, outer| is_within(lower[inner], lower[outer]));
        let (steps, share) = if estimate.switches.len() == 1 { (VISIBLE, LEAST_CHANGE) } else { LEAST_JOINT_CHANGE };
        let has_changed = |site: &u32| {
            let before: f32 = lower.iter().zip(&factors).map(|(lower, factor)| lower.at(*site) * factor).sum();
            (estimate.at(*site) - before).abs() > steps * estimate.threshold + share * before.max(0.0)
        };
        let sites = lower.iter().flat_map(|lower| lower.light.keys()).chain(estimate.light.keys());
        let changed: Vec<u32> = sites.copied().filter(has_changed).collect();
        let changes_the_level = changed.iter().any(|site| self.sites.sites[*site as usize].part == FIXED);
        (changes_the_level || estimate.switches.len() == 1 && !changed.is_empty())
            .then_some(Estimate { changes_the_level, ..estimate })
    }

    /// `direct` is the light's with only the state's own switches on.
    fn solve(
        &self,
        source: &Source,
        switches: Vec<usize>,
        direct: &[Link],
        threshold: Option<f32>,
        exposure: f32,
    ) -> Estimate {
        let (level, on) = (&self.tracer.level, [&source.own[..], &switches].concat());
        let nodes = || {
            source
                .lights
                .iter()
                .filter_map(|light| light.node)
                .chain(source.glows.iter().map(|glow| level.surfaces[glow.0].node))
        };
        let moves_source = |switch: &usize| nodes().any(|node| level.moved(node, &[*switch]).is_some());
        let moved = switches.iter().any(moves_source).then(|| direct_light(&self.tracer, &self.sites, source, &on));
        let present = self.tracer.present(&on);
        let add = |light: &mut [f32], links: &[Link], factor: f32| {
            let open = links.iter().filter(|link| link.blockers.iter().all(|part| !present[*part as usize]));
            open.for_each(|link| light[link.site as usize] += link.amount * factor);
        };
        let is_present = |site: usize| present[self.sites.sites[site].part as usize];
        let mut arriving = vec![0.0; self.sites.sites.len()];
        add(&mut arriving, moved.as_deref().unwrap_or(direct), 1.0);
        add(&mut arriving, if source.sky > 0.0 { &self.links.from_sky } else { &[] }, source.sky);
        let mut total = arriving.clone();
        // One bounce more than the lightmapper's fills the sites that few rays reach.
        for _ in 0..=level.bounces.max(1) {
            let mut next = vec![0.0; arriving.len()];
            on.iter().flat_map(|switch| &self.restyled[*switch]).for_each(|site| arriving[*site] *= RESTYLED);
            let lit = arriving.iter().enumerate().filter(|(site, light)| **light > 0.0 && is_present(*site));
            lit.for_each(|(site, light)| add(&mut next, &self.links.from_site[site], *light));
            total.iter_mut().zip(&next).for_each(|(total, next)| *total += next);
            arriving = next;
        }
        let peak = total.iter().copied().fold(0.0, f32::max);
        let threshold =
            threshold.unwrap_or((THRESHOLD / exposure).min(SHARE_OF_PEAK * peak).max(0.01 * THRESHOLD / exposure));
        let lit_parts = total
            .iter()
            .zip(&self.sites.sites)
            .filter(|(light, site)| **light > VISIBLE * threshold && site.part != FIXED);
        let lit_nodes: BTreeSet<usize> =
            lit_parts.map(|(_, site)| self.tracer.parts[site.part as usize].0).chain(nodes()).collect();
        let touches = |switch: &usize| {
            level.switches[*switch].moves.iter().any(|(node, _)| lit_nodes.contains(node))
                || self.restyled[*switch].iter().any(|site| total[*site] > VISIBLE * threshold)
        };
        let touched = (0..level.switches.len()).filter(touches).collect();
        let lit = (0..).zip(total).filter(|(site, light)| *light > 0.01 * threshold && is_present(*site as usize));
        Estimate { switches, threshold, changes_the_level: true, on, touched, light: lit.collect() }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Affine3A, Vec3};

    use super::*;
    use crate::transport::level::{Light, LightKind, Surface};

    #[test]
    fn the_light_in_a_closed_room_is_its_flux_times_the_series_of_its_albedo() {
        let faces = (0..3).flat_map(|axis| [-2.0, 2.0].map(|side| (axis, side))).flat_map(|(axis, side)| {
            let [out, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * if turn < 2 { side } else { 2.0 });
            [[out - u - v, out + u - v, out + u + v], [out - u - v, out + u + v, out - u + v]]
        });
        let surfaces = vec![Surface { triangles: faces.collect(), albedo: 0.5, ..Surface::default() }];
        let transport = Transport::new(Level {
            places: vec![Some(Affine3A::IDENTITY)],
            surfaces,
            switches: Vec::new(),
            bounces: 3,
        });
        let kind = LightKind::Point { range: 1e3, decay: 2.0, cone: -1.0 };
        let lights = vec![Light { node: None, place: Affine3A::from_translation(Vec3::splat(0.5)), energy: 1.0, kind }];
        let estimate = &transport.estimate(&Source { lights, ..Source::default() }, 1.0)[0];
        let flux: f32 =
            estimate.light.iter().map(|(site, light)| light * transport.sites.sites[*site as usize].area).sum();
        // The estimate has one bounce more than the level.
        let expected = 4.0 * std::f32::consts::PI * (0..5).map(|bounce| 0.5_f32.powi(bounce)).sum::<f32>();
        assert!((flux / expected - 1.0).abs() < 0.05, "{flux} for {expected}");
    }
}
