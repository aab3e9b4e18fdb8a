//! Mixes the look-up tables of colour correction.

use glam::{UVec3, Vec3, Vec4};

/// The width of a mix of curves.
const CURVE_SIZE: u32 = 1024;
/// The least and the greatest side of a mix that has a cube.
const CUBE_SIZES: (u32, u32) = (32, 64);
/// Shares are rounded to so many steps, which are those of an 8-bit picture.
const STEPS: u16 = 256;

/// A look-up table, which is read as Godot does: with linear filtering, and a colour as the texture coordinates.
pub struct ColorTable {
    size: UVec3,
    /// Whether it is one row that holds a curve for each channel.
    is_curves: bool,
    texels: Vec<[u8; 4]>,
}

/// Some tables at one size.
pub struct ColorTableMixer {
    size: UVec3,
    tables: Vec<Vec<u8>>,
    /// The shares of the last mix, in steps.
    steps: Vec<u16>,
}

impl ColorTable {
    /// `None` if there are no texels.
    pub fn curves(texels: Vec<[u8; 4]>) -> Option<Self> {
        Some(Self { is_curves: true, ..Self::cube(UVec3::new(texels.len() as u32, 1, 1), texels)? })
    }

    /// Red runs fastest. `None` if the texels do not fill the size.
    pub fn cube(size: UVec3, texels: Vec<[u8; 4]>) -> Option<Self> {
        let is_full = !texels.is_empty() && texels.len() as u64 == size.as_u64vec3().element_product();
        is_full.then_some(Self { size, is_curves: false, texels })
    }

    fn correct(&self, color: Vec3) -> Vec3 {
        if self.is_curves {
            return Vec3::from_array([0, 1, 2].map(|channel| self.sample(Vec3::X * color[channel])[channel]));
        }
        self.sample(color)
    }

    fn sample(&self, uvw: Vec3) -> Vec3 {
        let point = (uvw * self.size.as_vec3() - 0.5).clamp(Vec3::ZERO, (self.size - 1).as_vec3());
        let (low, high, t) = (point.as_uvec3(), point.ceil().as_uvec3(), point.fract());
        let texel = |x: u32, y: u32, z: u32| {
            Vec4::from_array(self.texels[((z * self.size.y + y) * self.size.x + x) as usize].map(f32::from))
        };
        let row = |y: u32, z: u32| texel(low.x, y, z).lerp(texel(high.x, y, z), t.x);
        let slice = |z: u32| row(low.y, z).lerp(row(high.y, z), t.y);
        slice(low.z).lerp(slice(high.z), t.z).truncate() / 255.0
    }
}

impl ColorTableMixer {
    /// `None` stands for no correction.
    pub fn new(tables: &[Option<ColorTable>]) -> Self {
        let side = tables.iter().flatten().filter(|table| !table.is_curves).map(|table| table.size.max_element()).max();
        let side = side.map(|side| side.clamp(CUBE_SIZES.0, CUBE_SIZES.1));
        let size = side.map_or(UVec3::new(CURVE_SIZE, 1, 1), UVec3::splat);
        // The outer texels are those of black and white, which so keep their values.
        let along = |index: u32| {
            if index == 0 || index == size.x - 1 { index.min(1) as f32 } else { (index as f32 + 0.5) / size.x as f32 }
        };
        let color = |index: u32| match side {
            Some(side) => Vec3::from_array([index % side, index / side % side, index / side / side].map(along)),
            None => Vec3::splat(along(index)),
        };
        let resample = |table: &Option<ColorTable>| {
            let corrected = |color| table.as_ref().map_or(color, |table| table.correct(color));
            let bytes = |color: Vec3| (color.extend(1.0) * 255.0 + 0.5).as_u8vec4().to_array();
            (0..size.element_product()).map(color).map(corrected).flat_map(bytes).collect()
        };
        Self { size, tables: tables.iter().map(resample).collect(), steps: Vec::new() }
    }

    /// The size of a mix. That of curves is one row.
    pub fn size(&self) -> UVec3 {
        self.size
    }

    /// The bytes of the mix with a share of each table. `None` if that is the same as the last.
    pub fn mix(&mut self, shares: &[f32]) -> Option<Vec<u8>> {
        // Rounding the running total keeps the sum of the steps.
        let (all, mut total, mut given) = (shares.iter().sum::<f32>(), 0.0, 0);
        let step = |share: &f32| {
            total += share;
            let before = given;
            given = ((total / all * f32::from(STEPS)).round() as u16).clamp(before, STEPS);
            given - before
        };
        let steps: Vec<u16> = shares.iter().map(step).collect();
        if std::mem::replace(&mut self.steps, steps) == self.steps {
            return None;
        }
        let mut sums = vec![STEPS / 2; self.size.element_product() as usize * 4];
        for (table, steps) in self.tables.iter().zip(&self.steps) {
            sums.iter_mut().zip(table).for_each(|(sum, byte)| *sum += u16::from(*byte) * steps);
        }
        Some(sums.into_iter().map(|sum| (sum / STEPS) as u8).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A cube that turns red into green, green into blue and blue into red.
    fn rotation(side: u32) -> Option<ColorTable> {
        let byte = |index: u32| ((index % side) as f32 + 0.5) / side as f32 * 255.0 + 0.5;
        let texel = |index: u32| [byte(index / side / side) as u8, byte(index) as u8, byte(index / side) as u8, 255];
        ColorTable::cube(UVec3::splat(side), (0..side.pow(3)).map(texel).collect())
    }

    #[test]
    fn a_mix_corrects_a_colour_as_the_mean_of_its_tables_does() {
        let negative = || ColorTable::curves((0..=255).rev().map(|byte| [byte; 4]).collect());
        let mut random = fastrand::Rng::with_seed(3);
        for (cube, share) in [(rotation(17), 0.5), (rotation(80), 0.5), (None, 0.0)] {
            let mut mixer = ColorTableMixer::new(&[None, negative(), cube]);
            let texels = mixer.mix(&[0.9 - share, 0.1, share]).unwrap().as_chunks().0.to_vec();
            let mix = if share == 0.0 { ColorTable::curves(texels) } else { ColorTable::cube(mixer.size(), texels) };
            for color in (0..200).map(|_| 0.05 + 0.9 * Vec3::new(random.f32(), random.f32(), random.f32())) {
                let expected =
                    color * (0.9 - share) + (1.0 - color) * 0.1 + Vec3::new(color.z, color.x, color.y) * share;
                assert!(mix.as_ref().unwrap().correct(color).abs_diff_eq(expected, 1.5 / 255.0), "{color}");
            }
            assert_eq!(mixer.mix(&[0.9 - share, 0.1001, share]), None);
        }
    }

    #[test]
    fn texels_that_do_not_fill_a_table_are_refused() {
        assert!(
            ColorTable::curves(Vec::new()).is_none() && ColorTable::cube(UVec3::splat(2), vec![[0; 4]; 7]).is_none()
        );
    }
}
