shader_type spatial;
render_mode unshaded;

#include "../waterfall_3d_pool.gdshaderinc"
