//! One body of water: a shape, and the layers over it.

use std::any::Any;

use glam::Vec3A;
use parry3d_f64::bounding_volume::Aabb;
use smallvec::SmallVec;

use crate::WaterId;
use crate::dry::DrySpace;
use crate::layers::wakes::Wakes;
use crate::sample::{BoundaryPlanes, Disturbance, SampleExtent, WaterSample};
use crate::shapes::tank::Tank;
use crate::traits::{WaterLayer, WaterShape};

/// The top of the box of a body whose surface is given from outside, and so may be anywhere.
const MAX_EXTERNAL_HEIGHT: f64 = 1e9;

/// A lake, a sea, a river or a pool. It lasts from tick to tick, and keeps the state of its surface.
#[derive(Debug)]
pub struct WaterBody {
    /// Its identity, which must not change while it is in a [`WaterSet`](crate::WaterSet).
    pub id: WaterId,
    /// Its density, in kg/m³.
    pub density: f32,
    /// A velocity that all of it has, in m/s.
    pub current: Vec3A,
    /// Whether its owner gives the heights of its surface to whatever floats in it, in place of those sampled here.
    pub has_external_heights: bool,
    shape: Box<dyn WaterShape>,
    dry_spaces: Vec<DrySpace>,
    /// The spheres about those that came, went or moved when they were last set.
    dry_changes: Vec<(Vec3A, f32)>,
    /// At most one of each type, with the currents first.
    layers: Vec<Box<dyn WaterLayer>>,
    /// Counts the times that a current was set or taken away.
    pub(crate) currents_revision: u64,
}

impl WaterBody {
    /// A body with no layers and no current.
    pub fn new(id: WaterId, shape: impl WaterShape, density: f32) -> Self {
        Self::from_boxed(id, Box::new(shape), density)
    }

    /// A body with no water in it.
    pub fn empty(id: WaterId) -> Self {
        Self::new(id, Tank::new(Vec3A::ZERO, Vec3A::ZERO), 0.0)
    }

    fn from_boxed(id: WaterId, shape: Box<dyn WaterShape>, density: f32) -> Self {
        let (current, has_external_heights, layers, dry_spaces, dry_changes) = Default::default();
        Self {
            id,
            density,
            current,
            has_external_heights,
            shape,
            dry_spaces,
            dry_changes,
            layers,
            currents_revision: 0,
        }
    }

    /// A copy with the same shape, density and current, but no layers and no external heights.
    pub fn without_layers(&self) -> Self {
        Self { current: self.current, ..Self::from_boxed(self.id, self.shape.clone(), self.density) }
    }

    /// Where it lies.
    pub fn shape(&self) -> &dyn WaterShape {
        &*self.shape
    }

    /// Moves or resizes it. The layers keep their state.
    pub fn set_shape<S: WaterShape>(&mut self, shape: S) {
        if !self.layers.is_empty() {
            let aabb = shape.aabb();
            self.layers.iter_mut().for_each(|layer| layer.fit(&aabb));
        }
        match (&mut *self.shape as &mut dyn Any).downcast_mut() {
            Some(old) => *old = shape,
            None => self.shape = Box::new(shape),
        }
    }

    /// Its layer of that type, if it has one.
    pub fn layer<L: WaterLayer>(&self) -> Option<&L> {
        self.layers.iter().find_map(|layer| (&**layer as &dyn Any).downcast_ref())
    }

    /// Its layer of that type, to be changed in place.
    pub fn layer_mut<L: WaterLayer>(&mut self) -> Option<&mut L> {
        self.layers.iter_mut().find_map(|layer| (&mut **layer as &mut dyn Any).downcast_mut())
    }

    /// Adds or replaces its layer of that type, or with `None` removes it.
    pub fn set_layer<L: WaterLayer>(&mut self, layer: Option<L>) {
        let Some(mut layer) = layer else {
            for old in self.layers.extract_if(.., |old| (&**old as &dyn Any).is::<L>()) {
                self.currents_revision += u64::from(old.is_current());
            }
            return;
        };
        layer.fit(&self.shape.aabb());
        self.currents_revision += u64::from(layer.is_current());
        match self.layer_mut() {
            Some(old) => *old = layer,
            None => {
                self.layers.push(Box::new(layer));
                self.layers.sort_by_key(|layer| !layer.is_current());
            }
        }
    }

    /// The spaces that it is kept out of.
    #[inline]
    pub fn dry_spaces(&self) -> &[DrySpace] {
        &self.dry_spaces
    }

    /// Keeps it out of these spaces, and of no others. Returns whether that changed any.
    pub fn set_dry_spaces(&mut self, spaces: Vec<DrySpace>) -> bool {
        let old = std::mem::replace(&mut self.dry_spaces, spaces);
        let missing = |from: &[DrySpace], among: &[DrySpace]| {
            from.iter().filter(|space| !among.contains(space)).map(|space| (space.center, space.radius)).collect()
        };
        let changes: [Vec<_>; 2] = [missing(&old, &self.dry_spaces), missing(&self.dry_spaces, &old)];
        self.dry_changes = changes.concat();
        !self.dry_changes.is_empty()
    }

    /// Whether a point is in a dry space, other than one that the `observer` carries.
    pub fn is_kept_from(&self, point: Vec3A, observer: u64) -> bool {
        self.dry_spaces.iter().any(|space| (observer == 0 || space.carrier != observer) && space.is_near(point, 0.0))
    }

    /// Whether it has any wake.
    pub fn has_wakes(&self) -> bool {
        self.layer::<Wakes>().is_some_and(|wakes| !wakes.is_calm())
    }

    /// Whether a wake, or a dry space that has just changed, reaches a body within `radius` of a point. Those are local,
    /// so they are not published. Water that has waves anyway is not searched for wakes.
    #[inline]
    pub fn is_stirred_near(&self, center: Vec3A, radius: f32, observer: u64) -> bool {
        self.dry_changes.iter().any(|(middle, reach)| middle.distance(center) < reach + radius)
            || self.layer::<Wakes>().is_some_and(|wakes| {
                !(self.is_moving() && self.is_uneven())
                    && wakes.is_felt(center, radius, observer)
                    && (self.shape.sample(center, 0.0, &mut BoundaryPlanes::new()).height - center.y).abs()
                        < 2.0 * radius + 1.0
            })
    }

    /// Advances its shape and its layers by `dt` seconds.
    pub fn step(&mut self, dt: f32) {
        self.shape.step(dt);
        let mut disturbances = SmallVec::<[Disturbance; 16]>::new();
        for layer in &mut self.layers {
            layer.step(dt, &mut |disturbance| disturbances.push(disturbance));
        }
        disturbances.iter().for_each(|disturbance| self.disturb(disturbance));
    }

    /// Pushes its surface. That does nothing unless its shape or one of its layers can respond.
    pub fn disturb(&mut self, disturbance: &Disturbance) {
        self.shape.disturb(disturbance);
        self.layers.iter_mut().for_each(|layer| layer.disturb(disturbance));
    }

    /// The water at a point, which need not be in it.
    pub fn sample(&self, point: Vec3A) -> WaterSample {
        self.sample_region(point, SampleExtent::default(), &mut BoundaryPlanes::new())
    }

    /// As [`Self::sample`], for any input. A point that is not finite, or too far out for the waves' sines, gives the
    /// water at the origin.
    pub fn sample_any(&self, point: Vec3A) -> WaterSample {
        let sample = point.abs().cmplt(Vec3A::splat(1e9)).all().then(|| self.sample(point));
        sample.filter(|it| (it.velocity * it.height).is_finite()).unwrap_or_else(|| self.sample(Vec3A::ZERO))
    }

    /// The mean water in a region about a point. It appends the boundaries that come near the region.
    #[inline]
    pub fn sample_region(&self, point: Vec3A, extent: SampleExtent, boundaries: &mut BoundaryPlanes) -> WaterSample {
        let mut sample = self.shape.sample(point, extent.radius, boundaries);
        sample.velocity += self.current;
        for layer in &self.layers {
            layer.add_to(&mut sample, point, extent);
        }
        sample
    }

    /// The steady part of the velocity at a point, which leaves out waves and ripples.
    pub fn current_at(&self, point: Vec3A) -> Vec3A {
        let mut sample = self.shape.sample(point, 0.0, &mut BoundaryPlanes::new());
        for layer in self.layers.iter().take_while(|layer| layer.is_current()) {
            layer.add_to(&mut sample, point, SampleExtent::default());
        }
        sample.velocity + self.current
    }

    /// Whether a point is within its sides and over its floor. It may be above the surface.
    pub fn surrounds(&self, point: Vec3A) -> bool {
        point.is_finite() && self.surrounds_within(point, 0.0)
    }

    /// Whether a point is beyond none of its sides, nor its floor, by more than `margin`.
    pub fn surrounds_within(&self, point: Vec3A, margin: f32) -> bool {
        let mut boundaries = BoundaryPlanes::new();
        self.shape.sample(point, margin, &mut boundaries);
        boundaries.iter().all(|boundary| boundary.offset >= -margin)
    }

    /// Whether a point is in the water.
    pub fn contains_point(&self, point: Vec3A) -> bool {
        self.surrounds(point) && !self.is_kept_from(point, 0) && point.y <= self.sample(point).height
    }

    /// How far its wakes may rise over its [`Self::aabb`].
    pub(crate) fn headroom(&self) -> f32 {
        self.layer::<Wakes>().map_or(0.0, Wakes::headroom)
    }

    /// A box that holds all of it, with the crests of its waves.
    pub fn aabb(&self) -> Aabb {
        let mut aabb = self.shape.aabb();
        aabb.maxs.y += match self.has_external_heights {
            true => MAX_EXTERNAL_HEIGHT,
            false => self.layers.iter().map(|layer| f64::from(layer.max_height())).sum(),
        };
        aabb
    }

    /// Whether it has no volume, no weight or no position.
    pub fn is_empty(&self) -> bool {
        self.shape.is_empty() || self.density <= 0.0
    }

    /// Whether its surface changes by itself.
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.has_external_heights || self.shape.is_moving() || self.layers.iter().any(|layer| layer.is_moving())
    }

    /// Whether its surface is not one plane.
    #[inline]
    pub fn is_uneven(&self) -> bool {
        !self.shape.is_planar() || self.is_moving()
    }
}
