//! Makes a closed, outward-facing surface of a mesh that was only meant to be drawn.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec3, I64Vec3};

use crate::Triangle;
use crate::clip::enclosed_volume;

type Face = [usize; 3];

pub(crate) fn closed_surface(triangles: &[Triangle]) -> Vec<Triangle> {
    let (points, faces) = weld(triangles);
    let mut surface = Vec::new();
    for shell in shells(faces) {
        let mut closed: Vec<Triangle> = shell.iter().map(|face| face.map(|index| points[index])).collect();
        for rim in rims(&shell) {
            let center = rim.iter().map(|&(from, _)| points[from]).sum::<DVec3>() / rim.len() as f64;
            closed.extend(rim.iter().map(|&(from, to)| [points[to], points[from], center]));
        }
        if enclosed_volume(&closed) < 0.0 {
            closed.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        surface.extend(closed);
    }
    surface
}

fn edges([a, b, c]: Face) -> [(usize, usize); 3] {
    [(a, b), (b, c), (c, a)]
}

/// Joins vertices that lie together. Drops faces that collapse, are not finite, or double another.
fn weld(triangles: &[Triangle]) -> (Vec<DVec3>, Vec<Face>) {
    let finite = || triangles.iter().filter(|triangle| triangle.iter().all(|point| point.is_finite()));
    let (min, max) = finite().flatten().fold((DVec3::MAX, DVec3::MIN), |(min, max), &p| (min.min(p), max.max(p)));
    let cell = 1e-6 * (max - min).max_element();
    let mut points = Vec::new();
    let mut known: HashMap<I64Vec3, usize> = HashMap::new();
    let mut index_of = |point: DVec3| {
        *known.entry(((point - min) / cell).round().as_i64vec3()).or_insert_with(|| {
            points.push(point);
            points.len() - 1
        })
    };
    let mut seen = std::collections::HashSet::new();
    let faces = finite()
        .map(|triangle| triangle.map(&mut index_of))
        .filter(|&(mut face)| {
            face.sort_unstable();
            face[0] != face[1] && face[1] != face[2] && seen.insert(face)
        })
        .collect();
    (points, faces)
}

/// Groups faces that share edges, and winds each group alike. An edge of more than two faces,
/// as where parts touch, joins nothing.
fn shells(mut faces: Vec<Face>) -> Vec<Vec<Face>> {
    let undirected = |(a, b): (usize, usize)| (a.min(b), a.max(b));
    let mut users: HashMap<(usize, usize), Vec<usize>> = HashMap::new();
    for (index, &face) in faces.iter().enumerate() {
        edges(face).into_iter().for_each(|edge| users.entry(undirected(edge)).or_default().push(index));
    }
    let mut reached = vec![false; faces.len()];
    let mut shells = Vec::new();
    for first in 0..faces.len() {
        if std::mem::replace(&mut reached[first], true) {
            continue;
        }
        let (mut shell, mut pending) = (Vec::new(), vec![first]);
        while let Some(index) = pending.pop() {
            shell.push(faces[index]);
            for edge in edges(faces[index]) {
                let [one, other] = users[&undirected(edge)][..] else { continue };
                let neighbour = if one == index { other } else { one };
                if !std::mem::replace(&mut reached[neighbour], true) {
                    if edges(faces[neighbour]).contains(&edge) {
                        faces[neighbour].swap(1, 2);
                    }
                    pending.push(neighbour);
                }
            }
        }
        shells.push(shell);
    }
    shells
}

/// The loops of edges that no other face runs back along: the rims of the holes.
fn rims(shell: &[Face]) -> Vec<Vec<(usize, usize)>> {
    let mut open: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (from, to) in shell.iter().flat_map(|&face| edges(face)) {
        let back = open.entry(to).or_default();
        match back.iter().position(|&end| end == from) {
            Some(index) => drop(back.swap_remove(index)),
            None => open.entry(from).or_default().push(to),
        }
    }
    let starts: Vec<usize> = open.keys().copied().collect();
    let walk = |mut from: usize| {
        let mut rim = Vec::new();
        while let Some(to) = open.get_mut(&from).and_then(Vec::pop) {
            rim.push((from, to));
            from = to;
        }
        rim
    };
    starts.into_iter().map(walk).filter(|rim| !rim.is_empty()).collect()
}
