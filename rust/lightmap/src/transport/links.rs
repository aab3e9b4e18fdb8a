//! How much of its light each site gets from each other site, from the sky, and straight from a state's lights.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::level::{Light, Source};
use super::parallel::parallel_map;
use super::sites::{Sites, Surfel, spread};
use super::tracer::{BIAS, Blockers, FIXED, Instance, Tracer};

const RAYS_PER_SURFEL: usize = 24;
/// Light from an emissive surface that is weaker than this is not traced.
const NEGLIGIBLE: f32 = 1e-6;

/// Light that arrives at a site, unless one of the blockers is there.
pub struct Link {
    pub site: u32,
    pub amount: f32,
    pub blockers: Blockers,
}

pub struct Links {
    /// For each site, what a light of 1 on it gives to others.
    pub from_site: Vec<Vec<Link>>,
    /// What a sky of 1 gives.
    pub from_sky: Vec<Link>,
    /// For each site, those on the other side of a wall that is thinner than a texel's diagonal. The lightmapper
    /// lets light through such a wall along its edges.
    pub behind: Vec<Vec<u32>>,
}

/// The directions that a surfel gathers light from, by the cosine's weight.
pub fn directions(surfel: &Surfel) -> impl Iterator<Item = Vec3> {
    let (across, along) = surfel.normal.any_orthonormal_pair();
    let first = (surfel.point.dot(Vec3::new(127.1, 311.7, 74.7)).to_bits() % 65_536) as usize * RAYS_PER_SURFEL;
    (first..first + RAYS_PER_SURFEL).map(spread).map(move |at| {
        let (sine, cosine) = (TAU * at.x).sin_cos();
        (across * cosine + along * sine) * at.y.sqrt() + surfel.normal * (1.0 - at.y).max(0.0).sqrt()
    })
}

/// Hands `visit` each site that a ray may end on, with the share of its light that comes back, and what may be in the way.
pub fn sites_along(
    (tracer, sites): (&Tracer, &Sites),
    (from, way, own): (Vec3, Vec3, u32),
    mut visit: impl FnMut(u32, f32, &Blockers),
) -> Option<Blockers> {
    tracer.trace(from, way, f32::MAX, own, |triangle, distance, blockers| {
        let (instance, facing) = (tracer.instance_of(triangle), -triangle.normal.dot(way));
        let surface = &tracer.level.surfaces[instance.surface];
        let point = from + way * distance + triangle.normal * BIAS.copysign(facing);
        if let Some(site) =
            (facing > 0.0 || surface.is_two_sided).then(|| sites.find(tracer, point, instance.part)).flatten()
        {
            visit(site, surface.albedo, blockers);
        }
    })
}

/// Adds up the links that differ only in their amounts.
fn merge(links: &mut Vec<Link>) {
    links.sort_by(|a, b| (a.site, &a.blockers).cmp(&(b.site, &b.blockers)));
    links.dedup_by(|link, kept| {
        let is_same = link.site == kept.site && link.blockers == kept.blockers;
        kept.amount += if is_same { link.amount } else { 0.0 };
        is_same
    });
    links.shrink_to_fit();
}

fn link(sites: &Sites, surfel: &Surfel, amount: f32, blockers: Blockers) -> Link {
    Link { site: surfel.site, amount: amount * surfel.area / sites.sites[surfel.site as usize].area, blockers }
}

/// The diagonal of an instance's texels, in metres.
fn texel_diagonal(tracer: &Tracer, instance: &Instance) -> f32 {
    let surface = &tracer.level.surfaces[instance.surface];
    let in_chart =
        surface.uvs.iter().map(|[a, b, c]| 0.5 * (b - a).perp_dot(c - a).abs() * surface.texels.element_product());
    let areas = tracer.triangles[instance.triangles.clone()].iter().zip(in_chart).filter(|(_, texels)| *texels > 0.0);
    let total: Vec2 = areas.map(|(triangle, texels)| Vec2::new(triangle.area(), texels)).sum();
    if total.y > 0.0 { (2.0 * total.x / total.y).sqrt() } else { 0.0 }
}

fn behind(tracer: &Tracer, sites: &Sites) -> Vec<Vec<u32>> {
    let diagonals: Vec<f32> = tracer.instances.iter().map(|instance| texel_diagonal(tracer, instance)).collect();
    let other_side = |surfel: &Surfel| {
        let (from, way, mut first) = (surfel.point - surfel.normal * 2.0 * BIAS, -surfel.normal, None);
        tracer.trace(from, way, diagonals[surfel.instance as usize], FIXED, |triangle, distance, _| {
            let is_way_out = triangle.normal.dot(way) > 0.0 && tracer.instance_of(triangle).part == FIXED;
            first = first.or(Some(is_way_out.then_some(from + way * distance + triangle.normal * BIAS)));
        });
        sites.find(tracer, first??, FIXED)
    };
    let mut behind = vec![Vec::new(); sites.sites.len()];
    for (surfel, other) in sites.surfels.iter().zip(parallel_map(&sites.surfels, other_side)) {
        let known = &mut behind[surfel.site as usize];
        known.extend(other.filter(|other| !known.contains(other)));
    }
    behind
}

impl Links {
    pub fn new(tracer: &Tracer, sites: &Sites) -> Self {
        let gather = |surfel: &Surfel| {
            let (own, mut found) = (sites.sites[surfel.site as usize].part, Vec::new());
            let ray = |share: f32, blockers| link(sites, surfel, share / RAYS_PER_SURFEL as f32, blockers);
            for way in directions(surfel) {
                let add = |site, albedo, blockers: &Blockers| found.push((Some(site), ray(albedo, blockers.clone())));
                let to_sky = sites_along((tracer, sites), (surfel.point, way, own), add);
                found.extend(to_sky.map(|blockers| (None, ray(1.0, blockers))));
            }
            found
        };
        let mut links = Self {
            from_site: sites.sites.iter().map(|_| Vec::new()).collect(),
            from_sky: Vec::new(),
            behind: behind(tracer, sites),
        };
        for (from, link) in sites.surfels.chunks(16_384).flat_map(|surfels| parallel_map(surfels, gather)).flatten() {
            from.map_or(&mut links.from_sky, |site| &mut links.from_site[site as usize]).push(link);
        }
        links.from_site.iter_mut().chain([&mut links.from_sky]).for_each(merge);
        links
    }
}

/// The light that comes straight from a state's lights and emissive surfaces, placed as the switches in `on` have them.
pub fn direct_light(tracer: &Tracer, sites: &Sites, source: &Source, on: &[usize]) -> Vec<Link> {
    let place = |light: &Light| {
        let moved = light.node.and_then(|node| tracer.level.moved(node, on));
        moved.map_or(Some(light.place), |(_, place)| place)
    };
    let lights: Vec<_> = source.lights.iter().filter_map(|light| Some((light, place(light)?))).collect();
    let present = tracer.present(on);
    let radiance = |surfel: &Surfel| {
        let instance = &tracer.instances[surfel.instance as usize];
        source
            .glows
            .iter()
            .find(|(surface, _)| *surface == instance.surface && present[instance.part as usize])
            .map(|glow| glow.1)
    };
    let by_instance = sites.surfels.chunk_by(|a, b| a.instance == b.instance);
    let glows: Vec<(&[Surfel], f32)> =
        by_instance.filter_map(|surfels| Some((surfels, radiance(&surfels[0])?))).collect();
    let gather = |surfel: &Surfel| {
        // One sample stands for each emissive surface.
        let from_glow = |(emitters, radiance): &(&[Surfel], f32)| {
            let emitter = &emitters[(surfel.point.element_sum().to_bits() as usize / 4) % emitters.len()];
            let ((way, distance), area) =
                ((emitter.point - surfel.point).normalize_and_length(), emitter.area * emitters.len() as f32);
            (way, distance, radiance * area * (-emitter.normal.dot(way)).max(0.0) / (PI * distance * distance + area))
        };
        let rays = lights
            .iter()
            .map(|(light, place)| light.seen_from(*place, surfel.point))
            .chain(glows.iter().map(from_glow));
        let arrive = |(way, distance, light): (Vec3, f32, f32)| {
            let amount =
                Some(light * surfel.normal.dot(way)).filter(|amount| amount.is_finite() && *amount > NEGLIGIBLE)?;
            let blockers =
                tracer.trace(surfel.point, way, distance, sites.sites[surfel.site as usize].part, |_, _, _| {})?;
            Some(link(sites, surfel, amount, blockers))
        };
        rays.filter_map(arrive).collect::<Vec<_>>()
    };
    let mut links: Vec<Link> = parallel_map(&sites.surfels, gather).into_iter().flatten().collect();
    merge(&mut links);
    links
}
