//! A body of water that follows the settings of a box or a river, which may be moved and filled.

use std::sync::Arc;

use glam::{DVec2, Vec3A, Vec3Swizzles};

use crate::body::WaterBody;
use crate::ground::Shoreline;
use crate::layers::plunge::Plunges;
use crate::layers::ripples::Ripples;
use crate::layers::wakes::{Surroundings, Wakes};
use crate::layers::waves::Waves;
use crate::shapes::river::River;
use crate::shapes::tank::Tank;
use crate::traits::WaterShape;
use crate::velocity::VolumeVelocity;

/// Water that moves by more metres than this at once has been teleported.
pub const MIN_JUMP: f32 = 1.0;

/// What a volume's water is to be like.
#[derive(Clone, Debug)]
pub struct VolumeSettings {
    /// Its whole box.
    pub tank: Tank,
    /// A river, which takes the place of the box.
    pub river: Option<River>,
    /// The fraction of the box that has water in it, from its floor up.
    pub fill: f32,
    /// Whether falls raise [`Self::fill`].
    pub fills: bool,
    /// Where it spills when it is full.
    pub spillway: Option<Spillway>,
    /// Its density, in kg/m³.
    pub density: f32,
    /// Its velocity, without that of the box.
    pub current: Vec3A,
    /// Its waves at this moment.
    pub waves: Option<Waves>,
    /// See [`WaterBody::has_external_heights`].
    pub has_external_heights: bool,
    /// How strongly falls ripple it, or `None` if it cannot ripple.
    pub ripple_strength: Option<f32>,
    /// How bodies stir it, or `None` if they do not.
    pub wakes: Option<WakeSettings>,
}

/// What a volume's [`Wakes`] are to be like.
#[derive(Clone, Debug)]
pub struct WakeSettings {
    /// See [`Wakes::strength`].
    pub strength: f32,
    /// See [`Wakes::max_tiles`].
    pub max_tiles: usize,
    /// In m/s².
    pub gravity: f32,
    /// What they reflect from.
    pub shoreline: Option<Arc<Shoreline>>,
    /// Whether its sides reflect too. Those of one tile of a sea do not.
    pub has_walls: bool,
}

/// A volume that falls fill.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reservoir {
    /// Its whole box.
    pub tank: Tank,
    /// The volume that it can still take, in m³.
    pub room: f64,
    /// Where it spills, in place of the gap that would be found.
    pub spillway: Option<Spillway>,
}

/// The place where a full reservoir runs over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spillway {
    /// Where the water leaves.
    pub point: Vec3A,
    /// The level unit vector along which it does.
    pub direction: Vec3A,
}

/// What a volume remembers of how it was moved and filled.
#[derive(Debug, Default)]
pub struct VolumeMotion {
    /// The velocity of its surface.
    pub velocity: VolumeVelocity,
    /// The fraction of the box that has been poured in, but is too small for `fill` to show yet.
    fill_remainder: f64,
}

impl VolumeSettings {
    /// Its waves at another time.
    pub fn waves_at(&self, time: f64) -> Option<Waves> {
        let mut waves = self.waves.clone()?;
        waves.set_time(time);
        Some(waves)
    }

    fn filled_tank(&self) -> Tank {
        self.tank.with_depth(self.fill * self.tank.size.y)
    }
}

impl VolumeMotion {
    /// Takes the settings after `dt` more seconds.
    pub fn follow(&mut self, settings: &VolumeSettings, dt: f32) {
        let of_river = settings.river.as_ref().map(|river| river.aabb().center().as_vec3a());
        self.velocity.follow(of_river.unwrap_or_else(|| settings.filled_tank().center), dt);
    }

    /// The volume as a reservoir, if it fills.
    pub fn reservoir(&self, settings: &VolumeSettings) -> Option<Reservoir> {
        let VolumeSettings { tank, spillway, .. } = *settings;
        let room = tank.volume() * (1.0 - f64::from(settings.fill) - self.fill_remainder).max(0.0);
        (settings.fills && settings.river.is_none() && !tank.is_empty()).then_some(Reservoir { tank, room, spillway })
    }

    /// Returns the `fill` with so many m³ more. Amounts that are too small for it to show add up.
    pub fn pour(&mut self, settings: &VolumeSettings, volume: f64) -> f32 {
        let fill = f64::from(settings.fill) + self.fill_remainder + volume / settings.tank.volume();
        let fill = if fill < 1.0 - 1e-7 { fill } else { 1.0 };
        self.fill_remainder = fill - f64::from(fill as f32);
        fill as f32
    }

    /// Gives the water those settings. Returns whether that teleported it or its waves.
    pub fn apply(&self, settings: VolumeSettings, water: &mut WaterBody) -> bool {
        let anchors = |water: &WaterBody| (water.shape().aabb().center(), water.layer().map(Waves::origin));
        let (old_center, old_origin) = anchors(water);
        water.density = settings.density;
        water.has_external_heights = settings.has_external_heights;
        water.current = settings.current + if settings.river.is_some() { Vec3A::ZERO } else { self.velocity.get() };
        match settings.river.clone() {
            Some(river) => water.set_shape(river),
            None => water.set_shape(settings.filled_tank()),
        }
        if settings.wakes.is_some() != water.layer::<Wakes>().is_some() {
            water.set_layer(settings.wakes.is_some().then(Wakes::default));
        }
        if let Some((wakes, wanted)) = water.layer_mut::<Wakes>().zip(settings.wakes) {
            wakes.strength = wanted.strength;
            wakes.max_tiles = wanted.max_tiles;
            wakes.set_surroundings(Surroundings {
                gravity: wanted.gravity,
                current: settings.current.xz(),
                tank: (wanted.has_walls && settings.river.is_none()).then_some(settings.tank),
                river: settings.river,
                shoreline: wanted.shoreline,
                ..Surroundings::default()
            });
        }
        water.set_layer(settings.waves);
        if settings.ripple_strength.is_some() && water.layer::<Ripples>().is_none() {
            water.set_layer(Some(Ripples::default()));
        }
        if let Some(plunges) = water.layer_mut::<Plunges>() {
            plunges.ripple_strength = settings.ripple_strength.unwrap_or_default();
        }
        let (center, origin) = anchors(water);
        let shift = origin.zip(old_origin).map_or(DVec2::ZERO, |(new, old)| new - old);
        center.distance(old_center).max(shift.length()) > f64::from(MIN_JUMP)
    }
}
