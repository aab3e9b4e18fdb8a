shader_type canvas_item;
render_mode unshaded;

#include "../waterfall_foam.gdshaderinc"
