//! Splits a mesh's triangles along a cut.
//!
//! The skin weights say what belongs to the limb, so a cut never touches the torso or the other
//! leg, however they lie. At a joint it follows the line where the limb's weight is one half.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};

use crate::cap::{self, RimEdge, RimPoint};
use crate::{Anatomy, Binding, Cut, Influences, Section, SkinnedMesh};

/// Just under a half: artists weight whole rings at 0.5, and rounding must not scatter those.
const LIMB_WEIGHT: f32 = 0.499;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Body,
    Limb,
}

/// One cut, made ready for one mesh.
pub struct Knife<'a> {
    cut: Cut,
    anatomy: &'a Anatomy,
    rest_matrices: Vec<Affine3A>,
    /// For each bind, 1 in x if its bone is in the limb, and 1 in y if it is also past the cut bone.
    membership: Vec<Vec3>,
}

/// One side of a cut mesh.
pub struct Carving {
    pub mesh: SkinnedMesh,
    /// The new edges, in model space.
    pub rim: Vec<[Vec3; 2]>,
}

impl<'a> Knife<'a> {
    pub fn new(cut: Cut, anatomy: &'a Anatomy, binding: &Binding) -> Self {
        let membership = |&(bone, _): &(usize, Affine3A)| {
            let in_limb = anatomy.is_in_limb(bone, cut.bone);
            Vec3::new(in_limb.into(), (in_limb && bone != cut.bone).into(), 0.0)
        };
        let rest_matrices = binding.matrices(&anatomy.rig.rest);
        Self { cut, anatomy, rest_matrices, membership: binding.0.iter().map(membership).collect() }
    }

    /// The side that a mesh goes to if it may not be cut, such as a helmet or a sword.
    pub fn side_of_whole(&self, mesh: &SkinnedMesh) -> Side {
        let samples = mesh
            .surfaces
            .iter()
            .flat_map(|section| (0..section.vertex_count() as u32).map(|v| self.sample(section, v)));
        let (min, max) = samples.fold((Vec3::MAX, Vec3::MIN), |(min, max), sample| (min.min(sample), max.max(sample)));
        self.side(min.midpoint(max))
    }

    /// What `mesh` has on one side, closed with a cap. `None` if that is all of it.
    pub fn carve(&self, mesh: &SkinnedMesh, keep: Side) -> Option<Carving> {
        let mut rim = Vec::new();
        let mut sections: Vec<Section> = Vec::new();
        let mut is_whole = true;
        for section in mesh.sections() {
            let (kept, lost_some) = self.carve_section(section, keep, mesh.shape_width(), &mut rim);
            is_whole &= !lost_some;
            sections.push(kept);
        }
        let mut cap = sections.pop().filter(|_| !is_whole)?;
        cap::close(&rim, &mut cap);
        let at_rest = |point: &RimPoint| point.influences.skin(point.position(), &self.rest_matrices);
        Some(Carving {
            mesh: SkinnedMesh { surfaces: sections, cap, blend_shape_count: mesh.blend_shape_count },
            rim: rim.iter().map(|edge| edge.each_ref().map(at_rest)).collect(),
        })
    }

    /// A vertex's weight in the limb, its weight past the cut bone, and how far down that bone it is.
    /// All three vary linearly along an edge, although the side does not.
    fn sample(&self, section: &Section, vertex: u32) -> Vec3 {
        let weights: Vec3 =
            section.influences(vertex).iter().map(|(bind, weight)| self.membership[bind] * weight).sum();
        if self.cut.along == 0.0 {
            return weights;
        }
        weights.with_z(self.anatomy.along(self.cut.bone, section.skinned(vertex, &self.rest_matrices)))
    }

    fn side(&self, sample: Vec3) -> Side {
        let is_past_cut = sample.y > LIMB_WEIGHT || sample.z >= self.cut.along;
        if sample.x > LIMB_WEIGHT && is_past_cut { Side::Limb } else { Side::Body }
    }

    /// How far from the body's end of an edge the side changes.
    fn crossing(&self, body: Vec3, limb: Vec3) -> f32 {
        let reaches = |from: f32, to: f32, level: f32| match (from > level, to > from) {
            (true, _) => 0.0,
            (false, true) => (level - from) / (to - from),
            (false, false) => f32::INFINITY,
        };
        // Only a condition that holds at the limb's end holds all the way from where it is met.
        let past_bone = if limb.y > LIMB_WEIGHT { reaches(body.y, limb.y, LIMB_WEIGHT) } else { 1.0 };
        let past_plane = match limb.z >= self.cut.along {
            true if body.z >= self.cut.along => 0.0,
            true => reaches(body.z, limb.z, self.cut.along),
            false => 1.0,
        };
        reaches(body.x, limb.x, LIMB_WEIGHT).max(past_bone.min(past_plane)).min(1.0)
    }

    fn carve_section(
        &self,
        section: &Section,
        keep: Side,
        shape_width: usize,
        rim: &mut Vec<RimEdge>,
    ) -> (Section, bool) {
        let is_kept: Vec<bool> =
            (0..section.vertex_count() as u32).map(|v| self.side(self.sample(section, v)) == keep).collect();
        let mut kept = section.without_triangles();
        let mut lost_some = false;
        let mut splits: HashMap<(u32, u32), u32> = HashMap::new();
        for &triangle in &section.triangles {
            let corners_kept = triangle.map(|vertex| is_kept[vertex as usize]);
            if corners_kept == [true; 3] {
                kept.triangles.push(triangle);
                continue;
            }
            lost_some = true;
            // Turn the triangle so that the cut parts its first corner from the other two.
            let Some(first) = (0..3).find(|&i| {
                corners_kept[i] != corners_kept[(i + 1) % 3] && corners_kept[i] != corners_kept[(i + 2) % 3]
            }) else {
                continue;
            };
            let [lone, b, c] = [0, 1, 2].map(|step| triangle[(first + step) % 3]);
            let [on_b, on_c] = [b, c].map(|other| {
                // Both sides, and both surfaces at a seam, must compute the very same point.
                let edge = if corners_kept[first] == (keep == Side::Body) { (lone, other) } else { (other, lone) };
                *splits.entry(edge).or_insert_with(|| self.split_edge(section, edge, &mut kept))
            });
            let new_edge = if corners_kept[first] {
                kept.triangles.push([lone, on_b, on_c]);
                [on_b, on_c]
            } else {
                kept.triangles.extend([[on_b, b, c], [on_b, c, on_c]]);
                [on_c, on_b]
            };
            rim.push(
                new_edge
                    .map(|v| RimPoint { shape: kept.row(v)[..shape_width].to_vec(), influences: *kept.influences(v) }),
            );
        }
        (kept, lost_some)
    }

    fn split_edge(&self, section: &Section, (body, limb): (u32, u32), kept: &mut Section) -> u32 {
        let share = self.crossing(self.sample(section, body), self.sample(section, limb));
        let row = section.row(body).iter().zip(section.row(limb)).map(|(from, to)| from + (to - from) * share);
        let influences = section.influences(body).scaled(1.0 - share).chain(section.influences(limb).scaled(share));
        kept.add_vertex(row, Influences::new(influences))
    }
}
