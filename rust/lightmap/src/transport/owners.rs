//! Tells whose light each texel and probe of a shared bake is: that of the state with the highest estimate there.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use glam::{IVec2, UVec2, Vec2, Vec3};

use super::links::sites_along;
use super::parallel::parallel_map;
use super::sites::sphere_direction;
use super::solve::{Estimate, Transport};
use super::texel_points::rasterise;
use super::tracer::{Blockers, FIXED, Instance};
use crate::sparse::{BakedAtlas, Owners};

const RAYS_PER_PROBE: usize = 48;
/// A texel with more than this many times its site's estimate has its light from elsewhere, as one inside a wall has.
const MAX_SURPRISE: f32 = 16.0;
const NOBODY: u16 = u16::MAX;

/// A bake of several states at once.
pub struct SharedBake {
    meshes: BTreeMap<usize, MeshOwners>,
    probes: Vec<u16>,
}

struct MeshOwners {
    owners: BTreeSet<u16>,
    size: UVec2,
    texels: Vec<u16>,
}

/// A mesh's surfaces, and the strongest member and its light at each of their samples that has any.
type MeshSamples<'a> = (Vec<&'a Instance>, Vec<(u16, f32)>);

struct Member<'a>(&'a SharedBake, u16);

impl SharedBake {
    /// `members` were baked together, with probes at `points` of the level.
    pub fn new(transport: &Transport, members: &[&Estimate], baked: &BakedAtlas, points: &[Vec3]) -> Self {
        let (tracer, sites) = (&transport.tracer, &transport.sites);
        let present = tracer.present(&members.iter().flat_map(|member| member.on.clone()).collect::<Vec<_>>());
        let mut strongest = vec![(NOBODY, 0.0); sites.sites.len()];
        for (member, (site, light)) in
            (0..).zip(members).flat_map(|(index, member)| member.light.iter().map(move |lit| (index, lit)))
        {
            let best = &mut strongest[*site as usize];
            *best = if *light > best.1 { (member, *light) } else { *best };
        }
        let mut of_mesh: BTreeMap<usize, MeshSamples> = BTreeMap::new();
        for surfels in sites.surfels.chunk_by(|a, b| a.instance == b.instance) {
            let instance = &tracer.instances[surfels[0].instance as usize];
            if present[instance.part as usize] {
                let (instances, owners) = of_mesh.entry(tracer.level.surfaces[instance.surface].mesh).or_default();
                instances.push(instance);
                owners.extend(
                    surfels.iter().map(|surfel| strongest[surfel.site as usize]).filter(|best| best.0 != NOBODY),
                );
            }
        }
        let mesh_owners = |(mesh, (instances, owners)): (usize, MeshSamples)| {
            let frame = baked.layout.frame_of(baked.layout.charts.get(&mesh)?);
            let sample = baked.sampler(mesh, frame)?;
            let light = |texel: UVec2| sample(texel.as_vec2() + 0.5)[0];
            let site = |texel: &Option<(Vec3, u32)>| texel.and_then(|(point, part)| sites.find(tracer, point, part));
            let owner = |(index, site): (u32, Option<u32>)| {
                let baked = light(UVec2::new(index % frame.size().x, index / frame.size().x)).max_element();
                let best = site.map(|site| strongest[site as usize]);
                best.filter(|(_, estimate)| baked <= MAX_SURPRISE * estimate).map_or(NOBODY, |best| best.0)
            };
            let mut texels: Vec<u16> =
                (0..).zip(parallel_map(&rasterise(tracer, &instances, frame), site)).map(owner).collect();
            // A mesh that sees no point of the grid is known by its samples alone.
            if texels.iter().all(|owner| *owner == NOBODY) {
                texels.fill(owners.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?.0);
            }
            Some((mesh, MeshOwners::new(frame.size(), texels, light)))
        };
        let probe_owner = |point: &Vec3| {
            let mut light = vec![0.0; members.len()];
            for way in (0..RAYS_PER_PROBE).map(sphere_direction) {
                sites_along((tracer, sites), (*point, way, FIXED), |site, albedo, blockers: &Blockers| {
                    let (member, amount) = strongest[site as usize];
                    if member != NOBODY && blockers.iter().all(|part| !present[*part as usize]) {
                        light[usize::from(member)] += albedo * amount;
                    }
                });
            }
            (0..)
                .zip(light)
                .filter(|(_, light)| *light > 0.0)
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .map_or(NOBODY, |best| best.0)
        };
        let lit = of_mesh.into_iter().filter(|(_, (_, owners))| !owners.is_empty());
        Self { meshes: lit.filter_map(mesh_owners).collect(), probes: parallel_map(points, probe_owner) }
    }

    /// What one of the members owns, by its place among them.
    pub fn owned_by(&self, member: usize) -> impl Owners {
        Member(self, member as u16)
    }
}

impl MeshOwners {
    /// Texels of no owner, as between islands and inside walls, hold the light of one side or another. So each takes
    /// the owner of the neighbour whose `light` is most like its own, which is the watershed method.
    fn new(size: UVec2, mut texels: Vec<u16>, light: impl Fn(UVec2) -> Vec3) -> Self {
        let owners: BTreeSet<u16> = texels.iter().copied().filter(|owner| *owner != NOBODY).collect();
        if let (1, Some(only)) = (owners.len(), owners.first()) {
            texels.fill(*only);
        }
        let place = |index: usize| UVec2::new((index % size.x as usize) as u32, (index / size.x as usize) as u32);
        let mut queue = BinaryHeap::new();
        let mut count = 0_u32;
        let mut offer = |queue: &mut BinaryHeap<_>, texels: &[u16], from: usize| {
            let around =
                [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y].map(|step| place(from).wrapping_add_signed(step));
            for to in around.into_iter().filter(|to| to.cmplt(size).all()).map(|to| (to.y * size.x + to.x) as usize) {
                if texels[to] == NOBODY {
                    count += 1;
                    queue.push(Reverse((
                        unlikeness(light(place(from)), light(place(to))).to_bits(),
                        count,
                        to,
                        texels[from],
                    )));
                }
            }
        };
        (0..texels.len()).filter(|index| texels[*index] != NOBODY).for_each(|index| offer(&mut queue, &texels, index));
        while let Some(Reverse((_, _, index, owner))) = queue.pop() {
            if texels[index] == NOBODY {
                texels[index] = owner;
                offer(&mut queue, &texels, index);
            }
        }
        Self { owners, size, texels }
    }
}

/// Mostly of the colours, since light near a wall's foot varies far more in strength.
fn unlikeness(one: Vec3, other: Vec3) -> f32 {
    let [(one, one_strength), (other, other_strength)] =
        [one, other].map(|light| (light.abs() + 1e-6).normalize_and_length());
    one.distance(other) + 0.05 * (one_strength / other_strength).ln().abs()
}

impl Owners for Member<'_> {
    fn has_mesh(&self, mesh: usize) -> bool {
        self.0.meshes.get(&mesh).is_some_and(|mesh| mesh.owners.contains(&self.1))
    }

    fn has_texel(&self, mesh: usize, point: Vec2) -> bool {
        self.0.meshes.get(&mesh).is_some_and(|mesh| {
            let texel = point.as_uvec2().min(mesh.size - 1);
            mesh.texels[(texel.y * mesh.size.x + texel.x) as usize] == self.1
        })
    }

    fn has_probe(&self, probe: usize) -> bool {
        self.0.probes.get(probe) == Some(&self.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texels_inside_a_wall_go_to_the_side_whose_light_they_have() {
        for last_red in 1..5 {
            let light = |texel: UVec2| if texel.x <= last_red { Vec3::X } else { Vec3::Z };
            let found = MeshOwners::new(UVec2::new(7, 1), vec![0, 0, NOBODY, NOBODY, NOBODY, 1, 1], light);
            assert_eq!(found.texels, (0..7).map(|x| u16::from(x > last_red)).collect::<Vec<_>>());
        }
    }
}
