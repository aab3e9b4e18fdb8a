shader_type spatial;
render_mode cull_disabled, depth_draw_always, world_vertex_coords;

// The surface of a WaterVolume of low quality.

#define WATER_LOW_QUALITY
#include "water_surface.gdshaderinc"
