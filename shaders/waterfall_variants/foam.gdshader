shader_type canvas_item;

#include "../waterfall_foam.gdshaderinc"
