//! The values of a style, and the ready-made ones.

use godot::builtin::ColorChannelOrder;
use godot::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub struct Look {
    pub color: Color,
    pub deep_color: Color,
    pub highlight_color: Color,
    pub foam_color: Color,
    pub outline_color: Color,
    pub outline_width: f32,
    pub softness: f32,
    pub refraction: f32,
    pub crust: f32,
    pub pixel_size: f32,
    pub foam: f32,
    pub spray: f32,
    pub mist: f32,
    pub unshaded: bool,
}

/// From 0xRRGGBBAA.
const fn color(code: u32) -> Color {
    Color::from_u32_rgba(code, ColorChannelOrder::RGBA)
}

impl Look {
    pub const DEFAULT: Self = Self {
        color: color(0x2fa8e8ff),
        deep_color: color(0x14559eff),
        highlight_color: color(0xb4eeffff),
        foam_color: color(0xf6fdffff),
        outline_color: color(0x10284cff),
        outline_width: 0.0,
        softness: 0.25,
        refraction: 0.0,
        crust: 0.0,
        pixel_size: 0.0,
        foam: 1.0,
        spray: 1.0,
        mist: 1.0,
        unshaded: false,
    };

    pub const CLEAR: Self = Self {
        color: color(0x4cc8f566),
        deep_color: color(0x0f72b4b4),
        highlight_color: color(0xe4fbffc4),
        foam_color: color(0xffffffe0),
        softness: 1.0,
        refraction: 7.0,
        foam: 0.85,
        spray: 1.3,
        mist: 1.6,
        ..Self::DEFAULT
    };

    /// For 3D water with no style.
    pub const NATURAL: Self = Self {
        color: color(0x6fb7c4a0),
        deep_color: color(0x1f5d70c8),
        highlight_color: color(0xd2edf0d0),
        foam_color: color(0xf4f9faff),
        softness: 1.0,
        ..Self::DEFAULT
    };

    pub const CARTOON: Self = Self {
        color: color(0x35c3f5ff),
        deep_color: color(0x1b7fe0ff),
        highlight_color: color(0xc4f4ffff),
        foam_color: Color::WHITE,
        outline_width: 2.0,
        softness: 0.0,
        foam: 1.2,
        mist: 0.0,
        ..Self::DEFAULT
    };

    pub const PIXEL_ART: Self = Self {
        color: color(0x3b9ff0ff),
        deep_color: color(0x2a55b8ff),
        highlight_color: color(0x9fe6ffff),
        softness: 0.0,
        pixel_size: 4.0,
        mist: 0.0,
        ..Self::DEFAULT
    };

    pub const LAVA: Self = Self {
        color: color(0xff6a12ff),
        deep_color: color(0xc4200aff),
        highlight_color: color(0xffc233ff),
        foam_color: color(0xffe98aff),
        outline_color: color(0x4a100cff),
        outline_width: 1.0,
        softness: 0.5,
        crust: 0.6,
        foam: 0.6,
        spray: 1.0,
        mist: 1.8,
        unshaded: true,
        ..Self::DEFAULT
    };

    /// In the order of the `PRESET_` constants, after `PRESET_CUSTOM`.
    pub const PRESETS: [Self; 6] =
        [Self::DEFAULT, Self::CLEAR, Self::CARTOON, Self::PIXEL_ART, Self::LAVA, Self::NATURAL];

    /// Such water reads the screen behind it. Plain blending would show where its pieces overlap.
    pub fn is_see_through(&self) -> bool {
        [self.color, self.deep_color, self.highlight_color].iter().any(|color| color.a < 1.0)
    }

    /// The names are those of the style's properties too.
    pub fn uniforms(&self) -> impl Iterator<Item = (&'static str, Variant)> {
        let colors = [
            ("color", self.color),
            ("deep_color", self.deep_color),
            ("highlight_color", self.highlight_color),
            ("foam_color", self.foam_color),
            ("outline_color", self.outline_color),
        ];
        let numbers = [
            ("outline_width", self.outline_width),
            ("softness", self.softness),
            ("refraction", self.refraction),
            ("crust", self.crust),
            ("pixel_size", self.pixel_size),
            ("foam", self.foam),
            ("spray", self.spray),
            ("mist", self.mist),
        ];
        (colors.into_iter().map(|(name, color)| (name, color.to_variant())))
            .chain(numbers.into_iter().map(|(name, number)| (name, number.to_variant())))
    }
}
