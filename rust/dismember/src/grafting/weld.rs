//! Gives a graft's rim the very edges of its stump's, so that no crack opens between them in any pose.
//!
//! Each triangle on the rim is split at the stump's corners. The graft's own corners lie on the stump's edges, and leave
//! those a little as the skin bends. So slivers, which have no area at rest, join them to the stump's corners.

use std::f32::consts::TAU;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::outline::Outline;
use crate::mesh::Meshlet;
use crate::{MeshSurface, Vertices};

/// The weld of one surface.
pub(super) struct Weld<'a> {
    own: &'a Outline,
    stump: &'a Outline,
    /// A cap's vertices go to the stump's corners, so it needs no slivers.
    is_cap: bool,
    /// The own corner that each of the rim's vertices is at.
    corners: FxHashMap<u32, usize>,
}

impl<'a> Weld<'a> {
    pub fn new(own: &'a Outline, stump: &'a Outline, is_cap: bool) -> Self {
        Self { own, stump, is_cap, corners: FxHashMap::default() }
    }

    /// Notes that a vertex is at one of its own corners. Returns the angle on the stump's rim that it has to go to.
    pub fn add_rim_vertex(&mut self, vertex: u32, corner: usize) -> f32 {
        self.corners.insert(vertex, corner);
        let angle = self.own.corners[corner].angle;
        if self.is_cap { self.stump.corners[self.stump.corner_before(angle)].angle } else { angle }
    }

    /// Splits the triangles on the rim, in every level of detail. `place` puts a new vertex at an angle on the stump's.
    pub fn close(&self, surface: &mut MeshSurface, place: impl Fn(&mut Vertices, usize, f32)) {
        for lod in 0..surface.lods.len() {
            for index in 0..surface.lods[lod].meshlets.len() {
                let meshlet = Arc::clone(&surface.lods[lod].meshlets[index]);
                if !meshlet.vertices.iter().any(|vertex| self.corners.contains_key(vertex)) {
                    continue;
                }
                let mut add_vertex = |ends: [u32; 2], fraction: f32, corner: usize| {
                    let vertex = surface.add_between(ends, fraction);
                    let last = surface.added.count() - 1;
                    place(&mut surface.added, last, self.stump.corners[corner].angle);
                    vertex
                };
                let mut triangles = Vec::with_capacity(meshlet.triangles.len());
                meshlet.triangles.iter().for_each(|&it| self.split(it, lod, &mut add_vertex, &mut triangles));
                surface.lods[lod].meshlets[index] = Arc::new(Meshlet::new(surface, triangles, meshlet.shell, lod == 0));
            }
        }
    }

    /// `add_vertex` makes one at a corner of the stump, with the attributes of a point between two others.
    fn split(
        &self,
        triangle: [u32; 3],
        lod: usize,
        add_vertex: &mut impl FnMut([u32; 2], f32, usize) -> u32,
        out: &mut Vec<[u32; 3]>,
    ) {
        let mut fan = vec![triangle];
        for edge in [0, 1, 2].map(|side| [triangle[side], triangle[(side + 1) % 3]]) {
            let Some(ends) = self.rising(edge, lod) else { continue };
            let facing = |[a, b, c]: [u32; 3]| if ends == edge { [a, b, c] } else { [b, a, c] };
            let [start, end] = ends.map(|vertex| self.own.corners[self.corners[&vertex]].angle);
            let (first, count) = (self.stump.corner_before(start), self.stump.corners.len());
            let mut line = vec![ends[0]];
            for step in 1..=(self.stump.corner_before(end) + count - first) % count {
                let corner = (first + step) % count;
                let [part, whole] = [self.stump.corners[corner].angle, end].map(|it| (it - start).rem_euclid(TAU));
                line.push(add_vertex(ends, part / whole, corner));
            }
            line.push(ends[1]);

            let opposite = |it: &[u32; 3]| (0..3).find(|&n| [it[(n + 1) % 3], it[(n + 2) % 3]] == edge).map(|n| it[n]);
            let Some((index, apex)) = fan.iter().enumerate().find_map(|(n, it)| Some((n, opposite(it)?))) else {
                continue;
            };
            fan.splice(index..=index, line.windows(2).map(|it| facing([it[0], it[1], apex])));
            if !self.is_cap {
                out.push(facing([line[1], line[0], add_vertex(ends, 0.0, first)]));
            }
        }
        out.extend(fan);
    }

    /// An edge's ends by rising angle, if it is on the rim. That of a coarse level passes over some corners.
    fn rising(&self, [from, to]: [u32; 2], lod: usize) -> Option<[u32; 2]> {
        let count = self.own.corners.len();
        let steps = (self.corners.get(&to)? + count - self.corners.get(&from)?) % count;
        let (ends, steps) = if 2 * steps < count { ([from, to], steps) } else { ([to, from], count - steps) };
        (steps == 1 || (steps > 1 && lod > 0)).then_some(ends)
    }
}
