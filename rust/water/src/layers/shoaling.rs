//! What the ground does to the waves at one place. `shaders/shore.gdshaderinc` has the same formulas.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{FloatExt, IVec2, Vec2, Vec3A, Vec4};
use setpiece_shaders::{BREAKING_RATIO, SHORE_DIRECTIONS, SHORE_FADE, SWASH};

use crate::ground::{BAND_LENGTHS, DEEP, ShoreMap};
use crate::wave::Wave;

/// That of a wave that breaks.
pub(crate) const MAX_SKEW: f32 = 0.3;

/// The ground of a sea, and the two families that its waves are put in: the wind's and the swell's.
#[derive(Clone, Debug)]
pub(crate) struct Shore {
    pub map: Arc<ShoreMap>,
    /// How far the water has risen since the map was made.
    pub rise: f32,
    pub families: [Family; 2],
}

/// Waves that run about the same way.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Family {
    /// Their mean direction, counted in the map's layers.
    pub layer: f32,
    /// Their root mean square height, from trough to crest.
    pub height: f32,
    /// Their mean wavenumber on deep water.
    pub wavenumber: f32,
}

/// The ground's effect at one place.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shoaling {
    /// For each family: the phase that each of the map's wavelengths has gained, and its rise along x and z.
    pub phases: [[Vec3A; 3]; 2],
    /// For each family, a factor on its height, and one on its sideways motion.
    pub gains: [f32; 2],
    pub chops: [f32; 2],
    /// The second harmonic, as a fraction of the first. It makes the crests steep, and their fronts steeper.
    pub skew: f32,
}

impl Family {
    pub fn of<'a>(waves: impl Iterator<Item = &'a Wave>) -> Self {
        let weighted = |wave: &Wave| wave.direction.extend(TAU / wave.length).extend(1.0) * wave.amplitude.powi(2);
        let sum: Vec4 = waves.map(weighted).sum();
        let layer = (sum.y.atan2(sum.x) / TAU).rem_euclid(1.0) * SHORE_DIRECTIONS as f32;
        Self { layer, height: 2.0 * sum.w.sqrt(), wavenumber: if sum.w > 0.0 { sum.z / sum.w } else { 1.0 } }
    }
}

/// The weights of the map's wavelengths for a wave. The gained phase over the frequency is linear in the frequency.
pub(crate) fn band_weights(length: f32) -> Vec3A {
    let (own, bands) = (length.sqrt().recip(), BAND_LENGTHS.map(|length| length.sqrt().recip()));
    let ramp = |from: f32, to: f32| f32::inverse_lerp(from, to, own).clamp(0.0, 1.0);
    let (short, long) = (ramp(bands[1], bands[0]), ramp(bands[1], bands[2]));
    Vec3A::new(short * ramp(2.0 * bands[0], bands[0]), 1.0 - short - long, long) * own / Vec3A::from(bands)
}

impl Shore {
    /// Beyond the map, waves come back to their height on deep water, and keep the phase that they have gained.
    #[inline]
    pub fn at(&self, place: Vec2) -> Shoaling {
        let lattice = &self.map.lattice;
        let (cells, last) = (lattice.to_cells(place), (lattice.size - 1).as_vec2());
        let within = cells.clamp(Vec2::ZERO, last);
        let openness = smoothstep(0.0, SHORE_FADE, cells.distance(within));
        let node = within.floor().as_ivec2().clamp(IVec2::ZERO, lattice.size - 2);
        let (fraction, at, row) = (within - node.as_vec2(), lattice.index(node), lattice.size.x as usize);
        let corners = |layer: usize| [0, 1, row, row + 1].map(|offset| self.map.layer(layer)[at + offset]);
        let blend = |[a, b, c, d]: [Vec4; 4]| a.lerp(b, fraction.x).lerp(c.lerp(d, fraction.x), fraction.y);
        let depth = (blend(corners(SHORE_DIRECTIONS)).x + self.rise).lerp(DEEP, openness * openness);
        let rise = Vec2::select(cells.cmpeq(within), Vec2::splat(lattice.cell.recip()), Vec2::ZERO);

        let mut shoaling = Shoaling::default();
        let (mut offshore, mut height) = (0.0, 0.0);
        for (index, family) in self.families.iter().enumerate().filter(|(_, family)| family.height > 0.0) {
            let [one, other] = [0, 1].map(|next| corners((family.layer as usize + next) % SHORE_DIRECTIONS));
            let texels @ [a, b, c, d] =
                [0, 1, 2, 3].map(|corner| one[corner].lerp(other[corner], family.layer.fract()));
            let texel = blend(texels);
            let along = [(b - a).lerp(d - c, fraction.y) * rise.x, (c - a).lerp(d - b, fraction.x) * rise.y];
            shoaling.phases[index] = [texel, along[0], along[1]].map(Vec3A::from_vec4);
            let (exposure, shallowness) = (texel.w.lerp(1.0, openness), family.wavenumber * depth.max(0.1));
            // Green's law in the shallows, and 1 on deep water.
            let shoal = (0.5 + 0.25 / shallowness).max(1.0).sqrt().sqrt();
            shoaling.gains[index] = exposure * shoal;
            shoaling.chops[index] = shallowness.min(1.0).sqrt() / shoal;
            offshore += (family.height * exposure).powi(2);
            height += (family.height * exposure * shoal).powi(2);
        }
        let (offshore, height) = (offshore.sqrt() + 1e-6, height.sqrt() + 1e-6);
        let swash = SWASH * offshore * (1.0 - smoothstep(0.0, offshore, depth.abs()));
        let allowed = BREAKING_RATIO * depth.max(0.0) + swash;
        shoaling.gains = shoaling.gains.map(|gain| gain * (allowed / height).min(1.0));
        shoaling.skew = MAX_SKEW * smoothstep(0.3, 1.0, height / (allowed + 1e-6));
        shoaling
    }
}

#[inline]
pub(crate) fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = f32::inverse_lerp(from, to, x).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
