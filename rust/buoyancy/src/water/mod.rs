//! Where water is, and how it moves. All of it is in world space.

mod plunge;
mod ripples;
mod river;
mod tank;
mod waves;
mod wind;

use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3A};

pub use plunge::Plunge;
pub use ripples::Ripples;
pub use river::River;
pub use tank::Tank;
pub use waves::{MOST_WAVES, Wave, Waves};
pub use wind::Wind;

use crate::cut::HalfSpace;

/// The sides and the floor of some water near a point, measured from that point.
pub(crate) type Banks = ArrayVec<HalfSpace, 5>;

#[derive(Clone, Debug)]
pub struct Water {
    /// Tells it from other waters, from tick to tick.
    pub key: u64,
    pub bed: Bed,
    pub density: f32,
    pub current: Vec3A,
    pub waves: Option<Waves>,
    /// Along the world's x. They count only in a tank.
    pub ripples: Option<Arc<Ripples>>,
    /// Where falls enter it.
    pub plunges: Option<Arc<[Plunge]>>,
    /// Whether its surface is given from outside, through [`crate::Float::take_heights`].
    pub is_probed: bool,
}

#[derive(Clone, Debug)]
pub enum Bed {
    Tank(Tank),
    River { course: Arc<River>, speed: f32 },
}

/// The water at a point, and the surface over it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flow {
    pub height: f32,
    /// The surface's rise along x and z.
    pub slope: Vec2,
    pub velocity: Vec3A,
    pub acceleration: Vec3A,
    /// How fast the surface tips.
    pub spin: Vec3A,
}

/// How much of the water about a point is felt.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    /// Banks that are farther away do not matter.
    pub radius: f32,
    /// The radius of the disc over which the surface is averaged.
    pub footprint: f32,
    pub half_height: f32,
}

impl Extent {
    /// The mean depth of its wet part, when its middle is at `depth`.
    fn wet_depth(self, depth: f32) -> f32 {
        depth.max(depth.midpoint(self.half_height)).max(0.0)
    }
}

impl Flow {
    pub fn normal(&self) -> Vec3A {
        Vec3A::new(-self.slope.x, 1.0, -self.slope.y).normalize()
    }
}

impl Water {
    pub fn still(key: u64, bed: Bed, density: f32) -> Self {
        Self { key, bed, density, current: Vec3A::ZERO, waves: None, ripples: None, plunges: None, is_probed: false }
    }

    /// The least and the greatest corner of a box that it never leaves.
    pub fn bounds(&self) -> (Vec3A, Vec3A) {
        let (min, max) = match &self.bed {
            Bed::Tank(tank) => tank.bounds(),
            Bed::River { course, .. } => course.bounds(),
        };
        let ripples = self.ripples.iter().flat_map(|ripples| ripples.heights()).copied().fold(0.0, f32::max);
        let crests =
            if self.is_probed { f32::INFINITY } else { self.waves.as_ref().map_or(0.0, Waves::reach) + ripples };
        (min, max + Vec3A::new(0.0, crests, 0.0))
    }

    pub fn flow_at(&self, point: Vec3A) -> Flow {
        self.locate(point, Extent::default(), &mut Banks::new())
    }

    /// Whether the point is within its sides and over its floor.
    pub fn surrounds(&self, point: Vec3A) -> bool {
        let mut banks = Banks::new();
        self.rest_at(point, 0.0, &mut banks);
        point.is_finite() && banks.iter().all(|bank| bank.offset >= 0.0)
    }

    /// The velocity at a point, without the waves.
    pub fn rest_velocity(&self, point: Vec3A) -> Vec3A {
        self.rest_at(point, 0.0, &mut Banks::new()).velocity
    }

    /// Whether it has no volume, no weight or no place.
    pub fn is_empty(&self) -> bool {
        let size = match &self.bed {
            Bed::Tank(tank) if tank.center.is_finite() => tank.size,
            Bed::Tank(_) => Vec3A::ZERO,
            Bed::River { course, .. } => course.cross_section().extend(1.0).into(),
        };
        !(size.is_finite() && size.min_element() > 0.0 && self.density > 0.0)
    }

    /// Whether its surface is not one plane.
    pub fn is_uneven(&self) -> bool {
        self.waves.is_some() || self.ripples.is_some() || self.is_probed || matches!(self.bed, Bed::River { .. })
    }

    #[inline]
    pub(crate) fn locate(&self, point: Vec3A, extent: Extent, banks: &mut Banks) -> Flow {
        let mut flow = self.rest_at(point, extent.radius, banks);
        if let Some(waves) = &self.waves {
            waves.stir(&mut flow, point, extent);
        }
        if let (Some(ripples), Bed::Tank(tank)) = (&self.ripples, &self.bed) {
            let depth = extent.wet_depth(flow.height - point.y);
            ripples.stir(&mut flow, point.x - tank.center.x, depth, extent.footprint);
        }
        flow
    }

    #[inline]
    fn rest_at(&self, point: Vec3A, radius: f32, banks: &mut Banks) -> Flow {
        let mut flow = match &self.bed {
            Bed::Tank(tank) => tank.locate(point, radius, banks),
            Bed::River { course, speed } => course.locate(point, *speed, banks),
        };
        flow.velocity += self.current;
        if let Some(plunges) = &self.plunges {
            flow.velocity += plunges.iter().map(|plunge| plunge.velocity_at(point)).sum::<Vec3A>();
        }
        flow
    }
}
