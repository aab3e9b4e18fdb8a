//! Finds a mesh's connected parts, such as an eye, a lock of hair or a collar.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{MeshSurface, Meshlet, Shell, weld_key};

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

        let mut parents: Vec<usize> = (0..keys.len()).collect();
        for (surface, points) in surfaces.iter().zip(&points) {
            for triangle in (0..surface.lods.len()).flat_map(|lod| surface.triangles(lod)) {
                let roots = triangle.map(|vertex| find_root(&mut parents, points[vertex as usize]));
                let first = roots[0].min(roots[1]).min(roots[2]);
                roots.into_iter().for_each(|root| parents[root] = first);
            }
        }
        let roots: Vec<usize> = (0..keys.len()).map(|point| find_root(&mut parents, point)).collect();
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
                for meshlet in std::mem::take(&mut surface.lods[lod].meshlets) {
                    let shell = shell_of(&meshlet.triangles[0]);
                    if meshlet.triangles.iter().all(|triangle| shell_of(triangle) == shell) {
                        surface.lods[lod].meshlets.push(Arc::new(Meshlet { shell, ..Arc::unwrap_or_clone(meshlet) }));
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

/// The search of a union-find, with path halving.
fn find_root(parents: &mut [usize], mut point: usize) -> usize {
    while parents[point] != point {
        parents[point] = parents[parents[point]];
        point = parents[point];
    }
    point
}
