shader_type canvas_item;

#define SEE_THROUGH
#include "../waterfall_body.gdshaderinc"
