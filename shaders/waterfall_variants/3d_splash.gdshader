shader_type spatial;

#include "../waterfall_3d_splash.gdshaderinc"
