//! Closes the holes that a cut leaves.
//!
//! Each ring of new edges gets a fan round its centre. Unlike a flat triangulation, a fan stays
//! closed on a ring that is bent, and as the skin moves.

use std::collections::HashMap;

use glam::{Vec2, Vec3};

use crate::{Influences, Section};

pub(crate) struct RimPoint {
    /// Its position, then its position in each blend shape.
    pub shape: Vec<f32>,
    pub influences: Influences,
}

impl RimPoint {
    pub fn position(&self) -> Vec3 {
        Vec3::from_slice(&self.shape)
    }
}

/// In the direction that the skin's own triangle passes it.
pub(crate) type RimEdge = [RimPoint; 2];

pub(crate) fn close(rim: &[RimEdge], cap: &mut Section) {
    for ring in rings(rim) {
        add_fan(&ring, cap);
    }
}

/// Groups edges by the positions that they share, which joins them across UV seams and surfaces.
fn rings(rim: &[RimEdge]) -> Vec<Vec<&RimEdge>> {
    let key = |point: &RimPoint| (point.position() + 0.0).to_array().map(f32::to_bits);
    let mut edges_at: HashMap<[u32; 3], Vec<usize>> = HashMap::new();
    for (index, edge) in rim.iter().enumerate() {
        edge.iter().for_each(|point| edges_at.entry(key(point)).or_default().push(index));
    }
    let mut taken = vec![false; rim.len()];
    let mut ring_from = |first: usize| {
        let (mut ring, mut pending) = (Vec::new(), vec![first]);
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut taken[index], true) {
                ring.push(&rim[index]);
                pending.extend(rim[index].iter().filter_map(|point| edges_at.remove(&key(point))).flatten());
            }
        }
        ring
    };
    (0..rim.len()).map(&mut ring_from).filter(|ring| ring.len() > 1).collect()
}

fn add_fan(ring: &[&RimEdge], cap: &mut Section) {
    let length = |[from, to]: &RimEdge| from.position().distance(to.position());
    let perimeter: f32 = ring.iter().map(|edge| length(edge)).sum();
    if perimeter <= 0.0 {
        return;
    }
    let weighted = || ring.iter().flat_map(|edge| edge.iter().map(|point| (point, 0.5 * length(edge) / perimeter)));
    let center = RimPoint {
        shape: (0..ring[0][0].shape.len())
            .map(|column| weighted().map(|(point, share)| point.shape[column] * share).sum())
            .collect(),
        influences: Influences::new(weighted().flat_map(|(point, share)| point.influences.scaled(share))),
    };
    let offset = |point: &RimPoint| point.position() - center.position();
    let normal = ring.iter().map(|[from, to]| offset(from).cross(offset(to))).sum::<Vec3>().normalize_or(Vec3::Y);
    let (across, up) = normal.any_orthonormal_pair();
    // The rim maps to the circle that fits the texture, whatever its own shape.
    let mut add = |point: &RimPoint| {
        let uv = 0.5 + 0.5 * Vec2::new(offset(point).dot(across), offset(point).dot(up)).normalize_or_zero();
        cap.add_vertex(point.shape.iter().copied().chain(normal.to_array()).chain(uv.to_array()), point.influences)
    };
    let hub = add(&center);
    let fan: Vec<[u32; 3]> = ring.iter().map(|[from, to]| [add(to), add(from), hub]).collect();
    cap.triangles.extend(fan);
}
