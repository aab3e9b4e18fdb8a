// What the addon tells every shader of a waterfall, in 2D and in 3D.

#include "noise.gdshaderinc"

// Seconds. It stops while the game is paused, and wraps at 1000.
uniform float clock;

// The properties of WaterfallStyle.
uniform vec4 color : source_color;
uniform vec4 deep_color : source_color;
uniform vec4 highlight_color : source_color;
uniform vec4 foam_color : source_color;
uniform vec4 outline_color : source_color;
uniform float outline_width;
uniform float softness;
uniform float refraction;
uniform float crust;
uniform float pixel_size;
uniform float foam;
uniform float spray;
uniform float mist;
