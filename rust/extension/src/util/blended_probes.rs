//! The blended light probes of one LightmapGI, as the CPU reads them.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use glam::{Vec3, Vec4};
use godot::prelude::*;
use setpiece_lightmap::{COEFFICIENTS_PER_PROBE, LightProbes, ProbeBounds, irradiance, mean_irradiance};

use crate::util::convert::ToGlam;
use crate::util::nodes::Handle;

/// The boxes of so many changes are kept. A reader that has missed more reads everything again.
const KEPT_CHANGES: usize = 8;

pub struct BlendedProbes {
    pub lightmap: Handle<Node3D>,
    /// In the LightmapGI's space.
    pub bounds: Aabb,
    /// Their points, tetrahedra and tree.
    pub probes: Arc<LightProbes>,
    coefficients: RefCell<PackedColorArray>,
    /// The number of changes so far.
    revision: Cell<usize>,
    /// A ring, by revision.
    changes: [Cell<Aabb>; KEPT_CHANGES],
    /// Some of the probes that lie over all of the bake's meshes.
    highest: OnceCell<Vec<usize>>,
}

impl BlendedProbes {
    pub fn new(lightmap: &Gd<Node3D>, bounds: Aabb, probes: LightProbes) -> Self {
        Self {
            lightmap: Handle::new(lightmap),
            bounds,
            probes: Arc::new(LightProbes { coefficients: Vec::new(), ..probes }),
            coefficients: RefCell::default(),
            revision: Cell::new(0),
            changes: Default::default(),
            highest: OnceCell::new(),
        }
    }

    pub fn set_light(&self, coefficients: &PackedColorArray, changed: Aabb) {
        self.coefficients.replace(coefficients.clone());
        let revision = self.revision.replace(self.revision.get() + 1);
        self.changes[revision % KEPT_CHANGES].set(changed);
    }

    /// It is 0 until they have light.
    pub fn revision(&self) -> usize {
        self.revision.get()
    }

    /// The box in which probes have changed since an earlier revision. `None` if any may have.
    pub fn changed_since(&self, revision: usize) -> Option<Aabb> {
        let missed = revision..self.revision();
        if revision == 0 || missed.len() > KEPT_CHANGES {
            return None;
        }
        missed.map(|revision| self.changes[revision % KEPT_CHANGES].get().abs().grow(0.01)).reduce(Aabb::merge)
    }

    pub fn placed_at(&self, transform: Transform3D) -> ProbeBounds {
        ProbeBounds {
            transform: transform.to_glam(),
            min: self.bounds.position.to_glam(),
            max: self.bounds.end().to_glam(),
        }
    }

    /// What a white surface at a probe shows. `normal` is in the LightmapGI's space.
    pub fn irradiance(&self, probe: usize, normal: Vec3) -> Vec3 {
        irradiance(&self.coefficients_of(probe), normal)
    }

    /// The mean of [`Self::irradiance`] over all normals.
    pub fn mean_irradiance(&self, probe: usize) -> Vec3 {
        mean_irradiance(&self.coefficients_of(probe))
    }

    /// The mean of `light` over the highest probes, between which and the sky there is nothing.
    pub fn under_open_sky(&self, light: impl Fn(usize) -> Vec3) -> Vec3 {
        let highest = self.highest.get_or_init(|| self.probes.highest());
        highest.iter().map(|&probe| light(probe)).sum::<Vec3>() / highest.len().max(1) as f32
    }

    fn coefficients_of(&self, probe: usize) -> [Vec4; COEFFICIENTS_PER_PROBE] {
        let all = self.coefficients.borrow();
        let own = all.as_slice().as_chunks().0.get(probe);
        own.map_or([Vec4::ZERO; COEFFICIENTS_PER_PROBE], |own| own.map(ToGlam::to_glam))
    }
}
