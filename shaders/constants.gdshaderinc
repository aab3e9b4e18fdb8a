// `cargo run -p setpiece-shaders` writes this file from rust/shaders/src/lib.rs.

// The period of the noise, and so of every clock and scrolling offset, which keeps them precise.
#define SETPIECE_PATTERN_PERIOD 1000.0

// The acceleration of drawn drops, in m/s².
#define SETPIECE_SPRAY_GRAVITY 9.8

// The pixels in one unit of 2D water.
#define SETPIECE_PIXELS_PER_UNIT 100.0

// The most waves on one water: 32 that are chosen, and the wind's short ones and the swell.
#define SETPIECE_MAX_WAVES 48

// The texels along a side of the sea's patterns.
#define SETPIECE_PATTERN_SIDE 256

// The wavelets along a side of their pattern.
#define SETPIECE_WAVELETS_PER_PATTERN 21.0

// The octaves of wavelets on a sea.
#define SETPIECE_WAVELET_OCTAVES 8

// The length of their array.
#define SETPIECE_WAVELET_VECTORS 16

// The steepest slope that the pattern of wavelets can hold, in standard deviations.
#define SETPIECE_WAVELET_RANGE 3.6

// The cells along a side of the square round the camera in which crests throw spray.
#define SETPIECE_SPINDRIFT_SIDE 44

// The puffs of spray from each such cell.
#define SETPIECE_SPINDRIFT_PUFFS 3

// The directions that a shore's map is solved for.
#define SETPIECE_SHORE_DIRECTIONS 8

// The groups of waves that run about the same way: the wind's and the swell's.
#define SETPIECE_SHORE_FAMILIES 2

// The cells beyond a shore's map over which the waves come back to those of the open sea.
#define SETPIECE_SHORE_FADE 120.0

// A wave breaks when it is this fraction of the depth high.
#define SETPIECE_BREAKING_RATIO 0.78

// The fraction of their height that waves still have at the waterline, where they run up.
#define SETPIECE_SWASH 0.4

// The size of the cells of a wake's finest level, in metres. It doubles with each level.
#define SETPIECE_FINEST_WAKE_CELL 0.03125

// The levels that wakes have.
#define SETPIECE_MAX_WAKE_LEVELS 10

// The cells along a side of a wake's tile.
#define SETPIECE_WAKE_TILE_SIDE 32

// The tiles in one row of the wakes' texture.
#define SETPIECE_WAKE_SLOTS_PER_ROW 8

// The texels along a side of a tile in that texture.
#define SETPIECE_WAKE_SLOT_SIDE 35

// The length of the array of the spheres and faces of the dry spaces that one water is drawn round.
#define SETPIECE_DRY_VECTORS 192

// The most falls that stir one water.
#define SETPIECE_MAX_PLUNGES 16

// The size of a cell in the innermost ring of a surface's grid, in metres. It doubles with each ring.
#define SETPIECE_FINEST_CELL 0.125

// The cells from the middle of a ring to its edge.
#define SETPIECE_CELLS_TO_EDGE 48

// The `UV2.x` of a vertex of the grid.
#define SETPIECE_VERTEX_GRID 1.0

// What is added to the level, in `UV2.y`, of one on the edge of a ring's hole. `UV2.x` has to be the same all over a
// triangle, since it is extrapolated beyond a thin one.
#define SETPIECE_GRID_SEAM 0.5

// The `UV2.x` of a vertex of the water in a boat.
#define SETPIECE_VERTEX_BILGE 2.0

// The `UV2.x` of a vertex of a river.
#define SETPIECE_VERTEX_RIVER 3.0

// The most open boats that one water is kept out of.
#define SETPIECE_MAX_HOLDS 16

// The vectors that describe one hold.
#define SETPIECE_VECTORS_PER_HOLD 5

// The length of the array of holds.
#define SETPIECE_HOLD_VECTORS 80

// The directions in which a hold's radius is measured.
#define SETPIECE_HOLD_SPOKES 64

// The heights at which a hold's radius is measured.
#define SETPIECE_HOLD_LAYERS 32

// The level that stands for a dry hold.
#define SETPIECE_DRY_HOLD_LEVEL -1000000000.0

// The most cameras whose environments one water tells apart.
#define SETPIECE_MAX_CAMERAS 8

// The vectors that describe one camera.
#define SETPIECE_VECTORS_PER_CAMERA 6

// The length of the array of cameras.
#define SETPIECE_CAMERA_VECTORS 48

// The most directional lights that fog scatters, as in the engine.
#define SETPIECE_MAX_SUNS 8

// The vectors that describe one directional light.
#define SETPIECE_VECTORS_PER_SUN 2

// The length of the array of directional lights.
#define SETPIECE_SUN_VECTORS 16

// The most splashes whose spray is in the air over one water.
#define SETPIECE_MAX_SPRAYS 32

// The vectors that describe one splash's spray.
#define SETPIECE_VECTORS_PER_SPRAY 3

// The length of the array of sprays.
#define SETPIECE_SPRAY_VECTORS 96

// The vectors in one row of a waterfall's texture of records.
#define SETPIECE_VECTORS_PER_ROW 256

// The vectors that describe one piece of a 2D waterfall.
#define SETPIECE_VECTORS_PER_PIECE 4

// The kind of a 2D piece that lies on a surface.
#define SETPIECE_PIECE_FILM 0.0

// The kind of a 2D piece that falls, and ends in the air.
#define SETPIECE_PIECE_FALL 1.0

// The kind of a 2D piece that falls and lands.
#define SETPIECE_PIECE_LANDED_FALL 2.0

// The kind of a 2D piece that falls and fades.
#define SETPIECE_PIECE_FADING_FALL 3.0

// The kind of a 2D piece that is a slice of a pool.
#define SETPIECE_PIECE_POOL 4.0

// The kind of 2D foam that is thrown up where water lands.
#define SETPIECE_FOAM_SPLASH 0.0

// The kind of 2D foam that is the air under a fall into a lake.
#define SETPIECE_FOAM_PLUME 1.0

// The segments along the arc of a 2D fall.
#define SETPIECE_FALL_STEPS 14

// The time step of a 3D waterfall, in seconds.
#define SETPIECE_FIXED_DT 0.06666666666666667

// The vectors that describe one strand of a 3D waterfall.
#define SETPIECE_VECTORS_PER_RIBBON 13

// The vectors that describe one splash of a 3D waterfall.
#define SETPIECE_VECTORS_PER_SPLASH 4

// The cells along a side of a patch of the water on the ground.
#define SETPIECE_PATCH_SIDE 16

// The vectors that say where one patch lies.
#define SETPIECE_VECTORS_PER_PATCH 4

// The patches in one layer of their textures.
#define SETPIECE_PATCHES_PER_PAGE 32

// The most foam that a cell has. At 1 it is white.
#define SETPIECE_MAX_FOAM 3.0

// The colours of a style that a patch is painted with.
#define SETPIECE_STYLE_COLORS 4

// The top speed of the pattern on a patch, in m/s.
#define SETPIECE_MAX_DRAWN_SPEED 12.0

// The sprites of mist, foam and drops in one splash of a 3D waterfall.
#define SETPIECE_SPRITES_PER_SPLASH 12
