//! Finds a mesh's connected parts, such as an eye, a lock of hair or a collar.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{MeshSurface, Shell, weld_key};
use crate::sets::DisjointSets;

/// A mesh's vertices, with those in one place taken as one point.
pub(super) struct Welds {
    /// For each surface, each vertex's point.
    pub points: Vec<Vec<usize>>,
    /// Each point's shell.
    pub shells: Vec<Shell>,
}

impl Welds {
    pub fn new(surfaces: &[MeshSurface]) -> Self {
        let mut numbers: FxHashMap<[u32; 3], usize> = FxHashMap::default();
        let mut keys = Vec::new();
        let mut weld = |key| {
            *numbers.entry(key).or_insert_with(|| {
                keys.push(key);
                keys.len() - 1
            })
        };
        let points: Vec<Vec<usize>> = (surfaces.iter())
            .map(|surface| (0..surface.vertex_count()).map(|vertex| weld(weld_key(surface.position(vertex)))).collect())
            .collect();

        let mut sets = DisjointSets::new(keys.len());
        for (surface, points) in surfaces.iter().zip(&points) {
            for triangle in (0..surface.lods.len()).flat_map(|lod| surface.triangles(lod)) {
                let [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
                let set = sets.join(a, b);
                sets.join(set, c);
            }
        }
        let roots: Vec<usize> = (0..keys.len()).map(|point| sets.find(point)).collect();
        let mut sizes = vec![0_usize; keys.len()];
        roots.iter().for_each(|&root| sizes[root] += 1);
        let shells = roots.iter().map(|&root| Shell(FxBuildHasher.hash_one((keys[root], sizes[root])))).collect();
        Self { points, shells }
    }

    /// Gives each meshlet its shell, and divides those that lie in several.
    pub fn label(&self, surfaces: &mut [MeshSurface]) {
        for (surface, points) in surfaces.iter_mut().zip(&self.points) {
            let shell_of = |triangle: &[u32; 3]| self.shells[points[triangle[0] as usize]];
            for lod in 0..surface.lods.len() {
                for mut meshlet in std::mem::take(&mut surface.lods[lod].meshlets) {
                    let shell = shell_of(&meshlet.triangles[0]);
                    if meshlet.triangles.iter().all(|triangle| shell_of(triangle) == shell) {
                        Arc::make_mut(&mut meshlet).shell = shell;
                        surface.lods[lod].meshlets.push(meshlet);
                        continue;
                    }
                    let mut left = meshlet.triangles.clone();
                    while let Some(shell) = left.first().map(shell_of) {
                        surface.add_meshlet(lod, left.extract_if(.., |it| shell_of(it) == shell).collect(), shell);
                    }
                }
            }
        }
    }
}
