//! Packs the water's shapes into the vectors that the shaders read.

use glam::Vec4;
use setpiece_shaders::{VECTORS_PER_RIBBON, VECTORS_PER_SPLASH};

use super::Ribbon;
use super::splashes::Splash;
use super::strand::{CrossSection, Strand};

impl Ribbon<'_> {
    /// Its record for the ribbon shader.
    #[inline]
    pub fn pack(&self) -> [Vec4; VECTORS_PER_RIBBON] {
        let Self { before, now, across, spacing, age, travels } = *self;
        let ([a, b, c, d, e], [f, g, h, i, j]) = (strand(before), strand(now));
        let (start, end) = (facing(&before.ends[0], &now.ends[0]), facing(&before.ends[1], &now.ends[1]));
        [a, b, c, d, e, f, g, h, i, j, start, end, Vec4::new(across, spacing, age, f32::from(travels))]
    }
}

impl Splash {
    /// Its record for the splash shader.
    #[inline]
    pub fn pack(&self) -> [Vec4; VECTORS_PER_SPLASH] {
        [self.before, self.now, self.normal.extend(self.width), self.velocity.extend(self.seed as f32)]
    }
}

#[inline]
fn strand(Strand { ends: [start, end], knee }: &Strand) -> [Vec4; 5] {
    let position = |joint: &CrossSection| joint.position.extend(joint.half_width);
    let side = |joint: &CrossSection| joint.side.extend(joint.fullness);
    [position(start), position(end), side(start), side(end), *knee]
}

/// Three bits are added to the froth.
#[inline]
fn facing(before: &CrossSection, now: &CrossSection) -> Vec4 {
    let bits = u8::from(now.is_airborne) + 2 * u8::from(before.is_loose) + 4 * u8::from(now.is_loose);
    now.normal.extend(now.froth + 2.0 * f32::from(bits))
}
