//! The two seamless textures of a sea: a patch of wavelets, and the grain of foam.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2, Vec4};
use setpiece_shaders::{PATTERN_SIDE, WAVELET_RANGE, WAVELETS_PER_PATTERN};

const SIDE: usize = PATTERN_SIDE;

/// One octave of a wind sea that runs along x, as RGBA bytes: its slope along x and z at two moments, a quarter of a
/// period apart. Turning one into the other moves each wavelet through its group, as on deep water.
pub fn wavelets() -> Vec<u8> {
    let (mut random, peak) = (fastrand::Rng::with_seed(19), WAVELETS_PER_PATTERN);
    let reach = (2.0 * peak) as i32;
    let turns: Vec<Vec2> = (0..SIDE).map(|step| Vec2::from_angle(TAU * step as f32 / SIDE as f32)).collect();
    let turn = |wavenumber: i32, at: usize| turns[(wavenumber * at as i32).rem_euclid(SIDE as i32) as usize];
    let (mut slopes, mut variance) = (vec![Vec4::ZERO; SIDE * SIDE], 0.0);
    for kz in -reach..=reach {
        // The complex slopes along x and z of all the waves with this wavenumber along z.
        let mut row = [Vec4::ZERO; SIDE];
        for kx in 1..=reach {
            let (direction, length) = IVec2::new(kx, kz).as_vec2().normalize_and_length();
            let spectrum = (-(length / peak).ln().powi(2) / 0.16).exp() * (0.12 + direction.x.powi(2)) / length.powi(2);
            let size = (-(1.0 - random.f32()).ln() * spectrum).sqrt();
            let wave = Vec2::from_angle(TAU * random.f32()) * size;
            variance += size * size / 2.0;
            for (x, sum) in row.iter_mut().enumerate().take_while(|_| size > 0.003) {
                let wave = wave.rotate(turn(kx, x));
                *sum +=
                    Vec4::new(direction.x * wave.x, direction.y * wave.x, direction.x * wave.y, direction.y * wave.y);
            }
        }
        let across = row.map(|sum| Vec4::new(-sum.z, -sum.w, sum.x, sum.y));
        for (z, slopes) in slopes.chunks_mut(SIDE).enumerate() {
            let turn = turn(kz, z);
            slopes
                .iter_mut()
                .zip(row.iter().zip(&across))
                .for_each(|(slope, (a, b))| *slope += a * turn.x + b * turn.y);
        }
    }
    // The mean square slope is 1.
    let scale = 127.0 / (variance.sqrt() * WAVELET_RANGE);
    slopes.iter().flat_map(|slope| (slope * scale + 128.5).to_array().map(|part| part as u8)).collect()
}

/// As RGBA bytes: lace that is highest along its strands, blotches, bubbles, and streaks along x. Each is evenly
/// spread, so what is over `1 − share` covers that share.
pub fn foam() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(7);
    let [coarse, middle, fine, finest] = [5, 11, 24, 53].map(|count| Cells::new(count, &mut random));
    let places = (0..SIDE * SIDE).map(|at| Vec2::new((at % SIDE) as f32, (at / SIDE) as f32) / SIDE as f32);
    let texel = |place: Vec2| {
        let [large, medium, small] = [&coarse, &middle, &fine].map(|cells| cells.noise(place));
        let bent = place + 0.035 * medium + 0.014 * small;
        let bubbles = finest.distance(place + 0.004 * small);
        let lace =
            0.75 * coarse.distance(bent).powi(2) + middle.distance(bent).powi(2) + 0.7 * fine.distance(bent).powi(2);
        let streaks = [&coarse, &middle, &fine].map(|cells| cells.noise(Vec2::new(place.x, 5.0 * bent.y)).x);
        let blotches = large.x + 0.6 * medium.y + 0.35 * small.x + 0.2 * finest.noise(place).y;
        [
            lace + 0.3 * bubbles.powi(2) + 0.18 * medium.x,
            blotches,
            bubbles,
            streaks[0] + 0.6 * streaks[1] + 0.35 * streaks[2],
        ]
    };
    let texels: Vec<[f32; 4]> = places.map(texel).collect();
    let mut bytes = vec![0; 4 * texels.len()];
    for channel in 0..4 {
        let mut order: Vec<(f32, u32)> = texels.iter().zip(0..).map(|(texel, at)| (texel[channel], at)).collect();
        order.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        for (rank, (_, at)) in order.into_iter().enumerate() {
            bytes[4 * at as usize + channel] = (256 * rank / texels.len()) as u8;
        }
    }
    bytes
}

/// A random point in each cell of a unit square that wraps round.
struct Cells {
    count: i32,
    points: Vec<Vec2>,
}

impl Cells {
    fn new(count: i32, random: &mut fastrand::Rng) -> Self {
        Self { count, points: (0..count * count).map(|_| Vec2::new(random.f32(), random.f32())).collect() }
    }

    /// A place's cell, where it lies in that, and a lookup of the point of a cell near it.
    fn locate(&self, place: Vec2) -> (Vec2, impl Fn(i32, i32) -> Vec2) {
        let cells = (place + 1.0).fract() * self.count as f32;
        let cell = cells.as_ivec2();
        let wrap = |index: i32| index + self.count * (i32::from(index < 0) - i32::from(index >= self.count));
        (cells - cell.as_vec2(), move |x, z| self.points[(wrap(cell.y + z) * self.count + wrap(cell.x + x)) as usize])
    }

    /// The distance to the nearest point, in cells.
    fn distance(&self, place: Vec2) -> f32 {
        let (within, point) = self.locate(place);
        let square = |(x, z): (i32, i32)| (point(x, z) + IVec2::new(x, z).as_vec2()).distance_squared(within);
        (0..9).map(|near| square((near % 3 - 1, near / 3 - 1))).fold(f32::MAX, f32::min).sqrt()
    }

    /// Two smooth noises, from −1 to 1.
    fn noise(&self, place: Vec2) -> Vec2 {
        let (within, point) = self.locate(place);
        let t = within * within * (3.0 - 2.0 * within);
        2.0 * point(0, 0).lerp(point(1, 0), t.x).lerp(point(0, 1).lerp(point(1, 1), t.x), t.y) - 1.0
    }
}
