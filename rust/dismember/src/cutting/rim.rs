//! Where a cut goes through the skin.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::rings::Ring;
use crate::mesh::weld_key;
use crate::{Anatomy, Binding, BonePoint, Influences};

/// Where a cut goes through the skin, in model space.
#[derive(Clone, Debug)]
pub struct Rim {
    /// Its middle.
    pub center: Vec3,
    /// A unit vector that is square to it, toward the side that comes off.
    pub normal: Vec3,
    /// Its mean radius. `None` if the cut passes between closed parts, and so through no skin.
    pub radius: Option<f32>,
    /// The vertices of its widest ring, such as a sleeve's, in order.
    pub(crate) outline: Arc<[RimVertex]>,
    /// That of the mesh that has this ring.
    pub(crate) binding: Arc<Binding>,
}

/// A vertex of a [`Rim`], in model space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RimVertex {
    pub position: Vec3,
    /// The skin's. It is zero on a mesh that has none.
    pub normal: Vec3,
    /// They go by bone, and not by bind.
    pub weights: Influences,
    /// The [`weld_key`] of its position in its mesh.
    pub key: [u32; 3],
}

impl Rim {
    /// That of a cut through no skin.
    pub(super) fn bare(location: BonePoint, anatomy: &Anatomy) -> Self {
        let normal = anatomy.bones[location.bone].axis;
        Self {
            center: anatomy.position_of(location),
            normal,
            radius: None,
            outline: Arc::default(),
            binding: Arc::default(),
        }
    }

    /// `at_rest` has each bind's transform from the ring's mesh to model space.
    pub(super) fn of(ring: &Ring, binding: &Binding, at_rest: &[Affine3A]) -> Option<Self> {
        let edges = || ring.edges().map(|[a, b]| (a.midpoint(b), a.distance(b)));
        let perimeter = Some(edges().map(|(_, length)| length).sum::<f32>()).filter(|sum| sum.is_normal())?;
        let center = edges().map(|(middle, length)| middle * length).sum::<Vec3>() / perimeter;
        let radius = edges().map(|(middle, length)| middle.distance(center) * length).sum::<f32>() / perimeter;
        let outline = ring.0.iter().map(|point| {
            let weights = point.influences.iter().map(|(bind, weight)| (binding.bone(bind), weight));
            RimVertex {
                position: point.influences.skin(point.shape[0], at_rest),
                normal: (point.influences.basis(at_rest) * point.normal).normalize_or_zero(),
                weights: Influences::new(weights, 8),
                key: weld_key(point.shape[0]),
            }
        });
        Some(Self {
            center,
            normal: ring.area().normalize_or(Vec3::Y),
            radius: Some(radius),
            outline: outline.collect(),
            binding: Arc::new(binding.clone()),
        })
    }

    /// That of the same ring, taken the other way round.
    pub(super) fn reversed(&self) -> Self {
        Self { normal: -self.normal, outline: self.outline.iter().rev().copied().collect(), ..self.clone() }
    }

    /// Between closed parts a joint may lie anywhere, as in the middle of a head, so each side's
    /// centre is where its own flesh comes nearest to the other's.
    pub(super) fn on_flesh([mut stump, mut end]: [Self; 2], location: BonePoint, anatomy: &Anatomy) -> [Self; 2] {
        let onto = |bone: Option<usize>, point: Vec3| match bone.map(|bone| &anatomy.bones[bone]) {
            Some(bone) => point.move_towards(bone.hull.center, bone.flesh.distance_to(point)),
            None => point,
        };
        if stump.radius.is_none() && location.along == 0.0 {
            let has_flesh = |&bone: &usize| anatomy.bones[bone].has_flesh();
            stump.center = onto(anatomy.lineage(location.bone).skip(1).find(has_flesh), stump.center);
            end.center = onto(anatomy.limb(location.bone).find(has_flesh), stump.center);
        }
        [stump, end]
    }
}
