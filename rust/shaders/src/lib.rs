//! The constants that the library and its shaders share: array sizes, record layouts and periods.
//!
//! # Method
//!
//! This file is their one source. `cargo run -p setpiece-shaders` writes them to
//! `shaders/constants.gdshaderinc`, and a test fails while that file is out of date. There each is a macro that starts
//! with `SETPIECE_`, since users include these files in shaders of their own. Sizes of arrays are worked out here, so
//! that every version of Godot finds a plain number between the brackets.
//!
//! # Example
//!
//! A hold takes three rows of a transform, a sphere and a level, so 16 holds take 80 vectors.
//!
//! ```
//! assert!(setpiece_shaders::include_file().contains("\n#define SETPIECE_HOLD_VECTORS 80\n"));
//! ```

#![warn(missing_docs)]

/// Declares the constants, and [`include_file`]. Integers become `int`s, and floats `float`s.
macro_rules! constants {
    ($($(#[doc = $doc:literal])+ $name:ident: $type:ty = $value:expr;)*) => {
        $($(#[doc = $doc])+ pub const $name: $type = $value;)*

        /// The text of `shaders/constants.gdshaderinc`.
        pub fn include_file() -> String {
            let mut text = "// `cargo run -p setpiece-shaders` writes this file from rust/shaders/src/lib.rs.\n".to_owned();
            $(text += &format!("\n{}#define SETPIECE_{} {:?}\n", concat!($("//", $doc, "\n"),+), stringify!($name), $name);)*
            text
        }
    };
}

constants! {
    /// The period of the noise, and so of every clock and scrolling offset, which keeps them precise.
    PATTERN_PERIOD: f64 = 1000.0;
    /// The acceleration of drawn drops, in m/s².
    SPRAY_GRAVITY: f32 = 9.8;
    /// The pixels in one unit of 2D water.
    PIXELS_PER_UNIT: f32 = 100.0;

    /// The most waves on one water: 32 that are chosen, and the wind's short ones and the swell.
    MAX_WAVES: usize = 48;
    /// The texels along a side of the sea's patterns.
    PATTERN_SIDE: usize = 256;
    /// The wavelets along a side of their pattern.
    WAVELETS_PER_PATTERN: f32 = 21.0;
    /// The octaves of wavelets on a sea.
    WAVELET_OCTAVES: usize = 8;
    /// The length of their array.
    WAVELET_VECTORS: usize = 2 * WAVELET_OCTAVES;
    /// The steepest slope that the pattern of wavelets can hold, in standard deviations.
    WAVELET_RANGE: f32 = 3.6;

    /// The cells along a side of the square round the camera in which crests throw spray.
    SPINDRIFT_SIDE: usize = 44;
    /// The puffs of spray from each such cell.
    SPINDRIFT_PUFFS: usize = 3;

    /// The directions that a shore's map is solved for.
    SHORE_DIRECTIONS: usize = 8;
    /// The groups of waves that run about the same way: the wind's and the swell's.
    SHORE_FAMILIES: usize = 2;
    /// The cells beyond a shore's map over which the waves come back to those of the open sea.
    SHORE_FADE: f32 = 120.0;
    /// A wave breaks when it is this fraction of the depth high.
    BREAKING_RATIO: f32 = 0.78;
    /// The fraction of their height that waves still have at the waterline, where they run up.
    SWASH: f32 = 0.4;

    /// The size of the cells of a wake's finest level, in metres. It doubles with each level.
    FINEST_WAKE_CELL: f32 = 0.031_25;
    /// The levels that wakes have.
    MAX_WAKE_LEVELS: usize = 10;
    /// The cells along a side of a wake's tile.
    WAKE_TILE_SIDE: i32 = 32;
    /// The tiles in one row of the wakes' texture.
    WAKE_SLOTS_PER_ROW: usize = 8;
    /// The texels along a side of a tile in that texture.
    WAKE_SLOT_SIDE: usize = WAKE_TILE_SIDE as usize + 3;

    /// The length of the array of the spheres and faces of the dry spaces that one water is drawn round.
    DRY_VECTORS: usize = 192;

    /// The most falls that stir one water.
    MAX_PLUNGES: usize = 16;

    /// The size of a cell in the innermost ring of a surface's grid, in metres. It doubles with each ring.
    FINEST_CELL: f32 = 0.125;
    /// The cells from the middle of a ring to its edge.
    CELLS_TO_EDGE: i32 = 48;
    /// The `UV2.x` of a vertex of the grid.
    VERTEX_GRID: f32 = 1.0;
    /// What is added to the level, in `UV2.y`, of one on the edge of a ring's hole. `UV2.x` has to be the same all over a
    /// triangle, since it is extrapolated beyond a thin one.
    GRID_SEAM: f32 = 0.5;
    /// The `UV2.x` of a vertex of the water in a boat.
    VERTEX_BILGE: f32 = 2.0;
    /// The `UV2.x` of a vertex of a river.
    VERTEX_RIVER: f32 = 3.0;

    /// The most open boats that one water is kept out of.
    MAX_HOLDS: usize = 16;
    /// The vectors that describe one hold.
    VECTORS_PER_HOLD: usize = 5;
    /// The length of the array of holds.
    HOLD_VECTORS: usize = MAX_HOLDS * VECTORS_PER_HOLD;
    /// The directions in which a hold's radius is measured.
    HOLD_SPOKES: usize = 64;
    /// The heights at which a hold's radius is measured.
    HOLD_LAYERS: usize = 32;
    /// The level that stands for a dry hold.
    DRY_HOLD_LEVEL: f32 = -1e9;

    /// The most cameras whose environments one water tells apart.
    MAX_CAMERAS: usize = 8;
    /// The vectors that describe one camera.
    VECTORS_PER_CAMERA: usize = 6;
    /// The length of the array of cameras.
    CAMERA_VECTORS: usize = MAX_CAMERAS * VECTORS_PER_CAMERA;
    /// The most directional lights that fog scatters, as in the engine.
    MAX_SUNS: usize = 8;
    /// The vectors that describe one directional light.
    VECTORS_PER_SUN: usize = 2;
    /// The length of the array of directional lights.
    SUN_VECTORS: usize = MAX_SUNS * VECTORS_PER_SUN;

    /// The most splashes whose spray is in the air over one water.
    MAX_SPRAYS: usize = 32;
    /// The vectors that describe one splash's spray.
    VECTORS_PER_SPRAY: usize = 3;
    /// The length of the array of sprays.
    SPRAY_VECTORS: usize = MAX_SPRAYS * VECTORS_PER_SPRAY;

    /// The vectors in one row of a waterfall's texture of records.
    VECTORS_PER_ROW: usize = 256;
    /// The vectors that describe one piece of a 2D waterfall.
    VECTORS_PER_PIECE: usize = 4;
    /// The kind of a 2D piece that lies on a surface.
    PIECE_FILM: f32 = 0.0;
    /// The kind of a 2D piece that falls, and ends in the air.
    PIECE_FALL: f32 = 1.0;
    /// The kind of a 2D piece that falls and lands.
    PIECE_LANDED_FALL: f32 = 2.0;
    /// The kind of a 2D piece that falls and fades.
    PIECE_FADING_FALL: f32 = 3.0;
    /// The kind of a 2D piece that is a slice of a pool.
    PIECE_POOL: f32 = 4.0;
    /// The kind of 2D foam that is thrown up where water lands.
    FOAM_SPLASH: f32 = 0.0;
    /// The kind of 2D foam that is the air under a fall into a lake.
    FOAM_PLUME: f32 = 1.0;
    /// The segments along the arc of a 2D fall.
    FALL_STEPS: u16 = 14;

    /// The time step of a 3D waterfall, in seconds.
    FIXED_DT: f64 = 1.0 / 15.0;
    /// The vectors that describe one strand of a 3D waterfall.
    VECTORS_PER_RIBBON: usize = 13;
    /// The vectors that describe one splash of a 3D waterfall.
    VECTORS_PER_SPLASH: usize = 4;
    /// The cells along a side of a patch of the water on the ground.
    PATCH_SIDE: usize = 16;
    /// The vectors that say where one patch lies.
    VECTORS_PER_PATCH: usize = 4;
    /// The patches in one layer of their textures.
    PATCHES_PER_PAGE: usize = 32;
    /// The most foam that a cell has. At 1 it is white.
    MAX_FOAM: f32 = 3.0;
    /// The colours of a style that a patch is painted with.
    STYLE_COLORS: usize = 4;
    /// The top speed of the pattern on a patch, in m/s.
    MAX_DRAWN_SPEED: f32 = 12.0;
    /// The sprites of mist, foam and drops in one splash of a 3D waterfall.
    SPRITES_PER_SPLASH: i32 = 12;
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_shaders_have_these_constants() {
        let written = include_str!("../../../shaders/constants.gdshaderinc").replace('\r', "");
        assert!(written == super::include_file(), "run `cargo run -p setpiece-shaders`");
    }
}
