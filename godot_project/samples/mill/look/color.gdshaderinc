// Vertex colours are in sRGB, which only Compatibility takes as it is.
vec3 from_vertex_color(vec3 color) {
	// Multisampling extrapolates past a thin triangle's corners.
	color = clamp(color, 0.0, 1.0);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return color;
#else
	return pow(color, vec3(2.2));
#endif
}
