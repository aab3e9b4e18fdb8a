shader_type canvas_item;
render_mode unshaded;

#define SEE_THROUGH
#define UNSHADED
#include "../waterfall_body.gdshaderinc"
