shader_type canvas_item;

#include "../waterfall_body.gdshaderinc"
