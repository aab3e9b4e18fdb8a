//! A person and an animal of tubes, with no telling names.

use glam::{Affine3A, Quat, Vec3, vec3};
use setpiece_dismember::Influences;

use crate::worm::*;

/// A bone's parent, joint, far end and radius.
pub type Stick = (Option<usize>, Vec3, Vec3, f32);

pub const HEAD: usize = 4;
/// The first bones of the left limbs. Each right one follows its left.
pub const THIGH: usize = 5;
pub const UPPER_ARM: usize = 11;

/// It faces +z, with straight knees and its arms held out.
pub fn person() -> Vec<Stick> {
    let mut sticks = Vec::new();
    let trunk = [0.9, 1.05, 1.25, 1.48, 1.58, 1.8].map(|height| Vec3::Y * height);
    add_chain(&mut sticks, None, &trunk, &[0.15, 0.14, 0.16, 0.05, 0.1]);
    let leg = [vec3(0.1, 0.88, 0.0), vec3(0.1, 0.48, 0.0), vec3(0.1, 0.08, 0.0), vec3(0.1, 0.04, 0.18)];
    add_pair(&mut sticks, 0, &leg, &[0.075, 0.05, 0.04]);
    add_pair(&mut sticks, 2, &[0.19, 0.47, 0.72, 0.88].map(|x| vec3(x, 1.42, 0.0)), &[0.045, 0.04, 0.03]);
    sticks
}

/// It faces +z, and its bones are numbered as the person's. Its tail is last.
pub fn animal() -> Vec<Stick> {
    let mut sticks = Vec::new();
    let trunk = [(0.6, -0.45), (0.6, -0.2), (0.6, 0.1), (0.62, 0.4), (0.75, 0.55), (0.75, 0.8)];
    add_chain(&mut sticks, None, &trunk.map(|(y, z)| vec3(0.0, y, z)), &[0.14, 0.13, 0.16, 0.07, 0.09]);
    for (parent, z) in [(0, -0.4), (2, 0.3)] {
        let leg = [vec3(0.1, 0.55, z), vec3(0.1, 0.3, z), vec3(0.1, 0.06, z), vec3(0.1, 0.03, z + 0.08)];
        add_pair(&mut sticks, parent, &leg, &[0.05, 0.035, 0.03]);
    }
    add_chain(&mut sticks, Some(0), &[-0.5, -0.7, -0.9].map(|z| vec3(0.0, 0.62, z)), &[0.03, 0.03]);
    sticks
}

fn add_chain(sticks: &mut Vec<Stick>, mut parent: Option<usize>, points: &[Vec3], radii: &[f32]) {
    for (ends, &radius) in points.windows(2).zip(radii) {
        sticks.push((parent, ends[0], ends[1], radius));
        parent = Some(sticks.len() - 1);
    }
}

fn add_pair(sticks: &mut Vec<Stick>, parent: usize, left: &[Vec3; 4], radii: &[f32]) {
    for side in [1.0, -1.0] {
        add_chain(sticks, Some(parent), &left.map(|point| point * vec3(side, 1.0, 1.0)), radii);
    }
}

/// `location` takes it to model space.
pub fn figure(sticks: &[Stick], location: Affine3A, seed: u64) -> Worm {
    let mut owners = std::collections::HashMap::new();
    let mut corners = Vec::new();
    for (bone, &(_, start, end, radius)) in sticks.iter().enumerate() {
        let (axis, length) = (end - start).normalize_and_length();
        for corner in closed_tube(&circle(radius), 0.998 * length, 2) {
            corners.push(start + Quat::from_rotation_arc(Vec3::Y, axis) * (corner + Vec3::Y * 0.001 * length));
            owners.insert(corners[corners.len() - 1].to_array().map(f32::to_bits), bone);
        }
    }
    let mesh = mesh_of(&[corners], |point| Influences::new([(owners[&point.to_array().map(f32::to_bits)], 1.0)], 4));
    Worm::rigged(mesh, &sticks.iter().map(|stick| (stick.0, stick.1)).collect::<Vec<_>>(), location, seed)
}
