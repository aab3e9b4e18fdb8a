//! Tells whose light each texel and probe of a shared bake is: that of the state with the highest estimate there.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glam::{IVec2, Mat2, UVec2, Vec2, Vec3};

use super::links::sites_along;
use super::parallel::parallel_map;
use super::sites::sphere_direction;
use super::solve::{Estimate, Transport};
use super::tracer::{BIAS, Blockers, FIXED, Instance};
use crate::layout::{AtlasLayout, ChartFrame};
use crate::sparse::Owners;

const RAYS_PER_PROBE: usize = 48;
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

struct Member<'a>(&'a SharedBake, u16);

impl SharedBake {
    /// `members` were baked together into `layout`, with probes at `points` of the level.
    pub fn new(transport: &Transport, members: &[&Estimate], layout: &AtlasLayout, points: &[Vec3]) -> Self {
        let (tracer, sites) = (&transport.tracer, &transport.sites);
        let present = tracer.present(&members.iter().flat_map(|member| member.on.clone()).collect::<Vec<_>>());
        let mut strongest = vec![(NOBODY, 0.0); sites.sites.len()];
        for (member, (site, light)) in
            (0..).zip(members).flat_map(|(index, member)| member.light.iter().map(move |lit| (index, lit)))
        {
            let best = &mut strongest[*site as usize];
            *best = if *light > best.1 { (member, *light) } else { *best };
        }
        let mut of_mesh: BTreeMap<usize, (Vec<&Instance>, BTreeSet<u16>)> = BTreeMap::new();
        for surfels in sites.surfels.chunk_by(|a, b| a.instance == b.instance) {
            let instance = &tracer.instances[surfels[0].instance as usize];
            if present[instance.part as usize] {
                let (instances, owners) = of_mesh.entry(tracer.level.surfaces[instance.surface].mesh).or_default();
                instances.push(instance);
                owners.extend(surfels.iter().map(|surfel| strongest[surfel.site as usize].0));
            }
        }
        let mesh_owners = |(mesh, (instances, owners)): (usize, (Vec<&Instance>, BTreeSet<u16>))| {
            let frame = layout.frame_of(layout.charts.get(&mesh)?);
            let owner = |point: &Option<(Vec3, u32)>| {
                point
                    .and_then(|(point, part)| sites.find(tracer, point, part))
                    .map_or(NOBODY, |site| strongest[site as usize].0)
            };
            let mut texels = parallel_map(&rasterise(transport, &instances, frame), owner);
            // A mesh that sees no point of the grid is known by its samples alone.
            if texels.iter().all(|owner| *owner == NOBODY) {
                texels.fill(*owners.first()?);
            }
            Some((mesh, MeshOwners::new(frame.size(), texels)))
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
        let lit = of_mesh.into_iter().filter(|(_, (_, owners))| owners.first().is_some_and(|owner| *owner != NOBODY));
        Self { meshes: lit.filter_map(mesh_owners).collect(), probes: parallel_map(points, probe_owner) }
    }

    /// What one of the members owns, by its place among them.
    pub fn owned_by(&self, member: usize) -> impl Owners {
        Member(self, member as u16)
    }
}

impl MeshOwners {
    /// Texels of no owner, as between islands and under walls, take that of the nearest one that has any.
    fn new(size: UVec2, mut texels: Vec<u16>) -> Self {
        let owners: BTreeSet<u16> = texels.iter().copied().filter(|owner| *owner != NOBODY).collect();
        let place = |index: usize| IVec2::new((index % size.x as usize) as i32, (index / size.x as usize) as i32);
        let mut queue: VecDeque<usize> = (0..texels.len()).filter(|index| texels[*index] != NOBODY).collect();
        while let Some(index) = queue.pop_front() {
            let around = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y].map(|step| (place(index) + step).as_uvec2());
            for next in
                around.into_iter().filter(|next| next.cmplt(size).all()).map(|next| (next.y * size.x + next.x) as usize)
            {
                if texels[next] == NOBODY {
                    texels[next] = texels[index];
                    queue.push_back(next);
                }
            }
        }
        Self { owners, size, texels }
    }
}

/// For each texel of a mesh's frame, the point just off its surface, and the part.
fn rasterise(transport: &Transport, instances: &[&Instance], frame: ChartFrame) -> Vec<Option<(Vec3, u32)>> {
    let (tracer, size) = (&transport.tracer, frame.size());
    // With how far outside its triangle it is, since one that is smaller than a texel may hold no texel's middle.
    let mut points = vec![(f32::INFINITY, None); size.element_product() as usize];
    for instance in instances {
        for (triangle, uvs) in
            tracer.triangles[instance.triangles.clone()].iter().zip(&tracer.level.surfaces[instance.surface].uvs)
        {
            let corners = uvs.map(|uv| frame.inset + uv * frame.texels);
            let Some(inverse) = Mat2::from_cols(corners[1] - corners[0], corners[2] - corners[0]).try_inverse() else {
                continue;
            };
            let min = (corners[0].min(corners[1]).min(corners[2]) - 0.5).as_uvec2();
            let max = (corners[0].max(corners[1]).max(corners[2]) + 0.5).as_uvec2().min(size - 1);
            for texel in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| UVec2::new(x, y))) {
                let along = inverse * (texel.as_vec2() + 0.5 - corners[0]);
                let weights = Vec3::new(1.0 - along.element_sum(), along.x, along.y).max(Vec3::splat(1e-4));
                let weights = weights / weights.element_sum();
                let outside = (corners[0] * weights.x + corners[1] * weights.y + corners[2] * weights.z)
                    .distance(texel.as_vec2() + 0.5);
                let best = &mut points[(texel.y * size.x + texel.x) as usize];
                if outside < best.0.min(1.0) {
                    let [a, b, c] = triangle.corners;
                    // Pulled in from the edge, behind which another surface may stand.
                    let point =
                        (a * weights.x + b * weights.y + c * weights.z).move_towards((a + b + c) / 3.0, 2.0 * BIAS);
                    *best = (outside, Some((point + triangle.normal * BIAS, instance.part)));
                }
            }
        }
    }
    points.into_iter().map(|(_, point)| point).collect()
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
