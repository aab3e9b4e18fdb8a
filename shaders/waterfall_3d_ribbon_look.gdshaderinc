// The colour and the cover of a ribbon, from the varyings of `waterfall_3d_ribbon.gdshaderinc`.

// A whole number, so that the clock can wrap unseen.
const float CLUMPS_PER_SECOND = 3.0;

// Noises from 0 to 1 that move with the water.
struct Noises {
	// Long in the direction of flow, from coarse to fine.
	float cord;
	float broad;
	float sway;
	float streak;
	float thread;
	// Short in it, from coarse to fine. The last two are each strand's own.
	float lump;
	float curd;
	float gob;
	float grain;
	// Metres across, and round 0. From afar the rest is too fine, and a large fall would be one flat white.
	float bulk;
};

// `place` is the sheet's and `inner` the strand's own, of which `fine` is the share in the streaks and the threads.
Noises noises_at(vec2 place, vec2 inner, vec2 fine, float fullness) {
	float broad = calm_noise(place * vec2(3.5, 3.0));
	float cord = value_noise(place * vec2(1.3, 1.0) + vec2(0.6 * broad, 11.0));
	float sway = calm_noise(place * vec2(5.0, 7.0) + 31.0);
	vec2 bend = vec2(1.5 * sway, 2.0 * broad);
	float streak = mix(calm_noise(place * vec2(15.0, 6.0) + bend), calm_noise(inner * vec2(13.0, 6.0) + bend), fine.x);
	bend = 3.0 * vec2(sway, streak);
	float thread = mix(calm_noise(place * vec2(41.0, 15.0) + bend), calm_noise(inner * vec2(36.0, 13.0) + bend), fine.y);
	float lump = calm_noise(place * vec2(4.5, 26.0) + vec2(sway, 1.5 * broad));
	float curd = calm_noise(place * vec2(12.0, 64.0) + vec2(1.5 * lump, 2.0 * streak));
	float gob = calm_noise(inner * vec2(17.0, 56.0) + vec2(1.5 * lump, streak));
	float grain = calm_noise(inner * vec2(52.0, 110.0) + vec2(0.0, 5.0 * streak));
	float bulk = (value_noise(place * vec2(0.9, 2.0) + 57.0) - 0.5) * smoothstep(0.05, 0.4, fullness);
	return Noises(cord, broad, sway, streak, thread, lump, curd, gob, grain, bulk);
}

// From 1 at the head of a falling clump to 0 at the end of its tail. `lag` holds it back, in clumps.
float clump(float time, float lag) {
	float tail = fract(-time * CLUMPS_PER_SECOND - lag);
	return smoothstep(0.0, 0.2, tail) * (1.0 - tail) * 1.25;
}

// How dense a broken sheet is, from about 0 to 1. It falls in surges, which come to points.
float density(Noises noise, float time) {
	float lag = 0.35 * noise.broad + 0.2 * noise.streak + 0.12 * noise.lump + 0.07 * noise.curd;
	float surge = clump(time, lag - 1.6 * noise.cord - 2.2 * noise.bulk) * (0.5 + noise.broad);
	float detail = 0.3 * (noise.lump + noise.curd) + 0.2 * (noise.streak + noise.thread) + 0.15 * noise.grain;
	return 0.62 * surge + 0.6 * noise.cord + 0.4 * noise.bulk + detail - 0.7;
}

// The cover of a strand in a whole sheet, which adds up to 1 with its neighbours'.
float sheet_cover(Noises noise, vec2 across, float looseness) {
	float wander = 0.5 * (noise.sway + noise.streak - 1.0) + 0.25 * (noise.thread - 0.5);
	float inside = 1.0 - abs(across.x + wander * sign(across.x * across.y));
	inside -= looseness * looseness * (1.5 - noise.thread - 0.5 * noise.streak);
	return band(inside - mix(0.3, 0.5, softness), 0.4);
}

void fragment() {
	float fullness = max(state.x, 0.0);
	float plenty = fullness / (fullness + 0.02);
	float broken = decay.x;
	float rope = decay.y;
	float torn = decay.z;
	// Air takes longer to get into a thick sheet.
	float heavy = smoothstep(0.15, 0.7, fullness) * state.z;
	float froth = pow(clamp(state.y, 1e-3, 1.0), 1.0 + 1.8 * heavy);
	float glass = heavy * (1.0 - smoothstep(0.0, 0.45, froth));
	// A flat style needs more of its colour to read as water.
	froth *= mix(0.6, 1.0, softness) * min(foam, 1.5);

	vec2 place = snap(label * vec2(1.0, 2.0)) * vec2(1.0, 0.5);
	// Where the sheet has spread, the shared pattern is too coarse, and each strand adds its own.
	vec2 fine = vec2(0.6, 0.85) * smoothstep(1.3, 3.0, own.y);
	Noises noise = noises_at(place, vec2(snap(own).x, place.y), fine, fullness);
	float pattern = 0.24 * noise.broad + 0.36 * noise.streak + 0.32 * noise.thread + 0.08 * noise.grain - 0.5;
	pattern = pattern * (1.0 + 0.5 * fine.x) * (1.0 - 0.45 * glass) + 0.25 * noise.bulk + 0.3 * torn * (noise.gob - 0.5);
	// From 0 on its axis to 1 at the strip's border.
	float rim = length(vec2(offside.x / SLACK, state.w));

	float ragged = 0.55 * noise.gob + 0.35 * noise.lump + 0.3 * noise.grain + 0.2 * noise.thread - 0.7;
	float gobs = band(0.46 - 0.3 * torn * torn - 0.2 * state.w - 0.62 * rim + ragged, 0.09);
	float drops = band(noise.grain + 0.5 * noise.gob - 1.08 - 0.25 * rim * rim, 0.04);
	float weight = mix(sheet_cover(noise, offside, state.w), max(gobs, drops), smoothstep(0.0, 0.6, torn));

	// A rope has clumps of its own in a veil of spray. They shade it from the side, where the sheet's are a blur.
	float dense = density(noise, place.y);
	float head = clump(place.y, 7.0 * dice.y + 1.1 * rim * rim + 0.3 * noise.sway + 0.25 * noise.streak + 0.1 * noise.lump);
	float mass = 0.6 * (head + dense) + 0.25 * (noise.gob + noise.grain - 1.0);
	dense = mix(dense, 1.4 * mass - 0.45, 0.6 * rope * decay.w);
	float veil = 0.1 * softness * (1.0 - rim) * (0.4 + noise.streak + noise.gob);
	weight = mix(weight, max(band(mass - 0.44 - 0.55 * rim * rim, 0.36), veil), rope);
	weight *= 1.0 - smoothstep(0.88, 1.0, mix(max(abs(offside.x) / SLACK, state.w), rim, max(rope, torn)));

	float whiteness = 0.36 * froth - 0.24 - 0.08 * (1.0 - plenty) - 0.07 * torn;
	whiteness += 0.35 * broken * (dense - mix(0.5, 0.22, softness)) * min(foam, 1.0);
	float white = band(pattern * (1.0 - 0.5 * broken * softness) + whiteness, 0.13);
	vec4 body = mix(deep_color, color, band(pattern + 0.1 - 0.12 * glass, 0.2));
	// Light that has come through thick water is greener.
	body.rgb *= mix(vec3(1.0), vec3(0.75, 1.0, 0.78), glass * smoothstep(0.5, 1.0, softness));
	body = mix(body, highlight_color, band(pattern + 0.3 * froth - 0.16, 0.16));
	float streaked = softness * 0.4 * (1.0 - smoothstep(0.2, 0.65, noise.thread)) * (1.2 - noise.sway);
	body = mix(body, mix(foam_color, color, streaked * (1.0 - 0.7 * broken)), white);
	// What lies between and behind the clumps is in their shade.
	float shade = 0.85 * broken * (1.0 - smoothstep(0.0, 0.85, dense));
	shade = max(shade, 0.4 * torn * (1.0 - noise.lump) * (1.0 - noise.grain));
	body.rgb = mix(body.rgb, mix(deep_color.rgb, highlight_color.rgb, 0.18), softness * shade);
	body.rgb = mix(body.rgb, outline_color.rgb, band(crust * (1.0 - froth) - 0.5 * (noise.broad + noise.sway), 0.08));

	vec3 normal = normalize(mat3(VIEW_MATRIX) * sheet_normal);
	normal *= dot(normal, VIEW) < 0.0 ? -1.0 : 1.0;
	normal = mix(normal, VIEW, max(0.8 * torn, 0.6 * rope));
	vec3 side = mat3(VIEW_MATRIX) * sheet_side;
	vec2 bumps = vec2(noise.streak + noise.thread, noise.sway + mix(noise.curd, noise.gob, torn)) - 1.0;
	normal = normalize(normal + (side * bumps.x + cross(side, normal) * bumps.y) * (0.45 - 0.25 * glass + 0.4 * torn));
	float glancing = pow(1.0 - clamp(dot(normal, VIEW), 0.0, 1.0), 3.0);

	// Thin and fast water is torn into threads.
	float holes = 0.2 + 0.17 * froth * state.z + 0.6 * broken * (mix(0.25, 0.6, softness) - dense);
	float whole = mix(band(pattern + 0.5 * plenty - holes, 0.16), mix(0.5, 1.0, plenty), max(rope, 0.7 * torn));
	whole *= smoothstep(0.0, 0.002, fullness);
	float body_cover = mix(0.55, 1.0, plenty) * (1.0 - 0.6 * torn * smoothstep(-0.25, 0.2, -ragged));
	float opacity = mix(body.a, 1.0, 0.4 * glancing) * mix(1.0, body_cover, softness) * whole;
	float shared_opacity = 1.0 - pow(max(1.0 - opacity, 1e-3), weight);
	ALPHA = presence * mix(opacity * weight, shared_opacity, softness * (1.0 - max(rope, torn)));
	ALBEDO = body.rgb;
	// White water scatters the light that falls on it from any side.
	float scattering = max(white, broken);
	NORMAL = normalize(mix(normal, VIEW_MATRIX[1].xyz, 0.6 * scattering));
	BACKLIGHT = 0.3 * body.rgb * state.z;
	ROUGHNESS = mix(0.14, 0.85, scattering);
	SPECULAR = 0.6 * softness;
	vec4 baked = baked_irradiance(VERTEX, INV_VIEW_MATRIX);
	IRRADIANCE = baked;
	RADIANCE = with_sky_occlusion(vec4(0.0), baked);
	// Most of a rope's strip is empty, and need not be lit.
	if (ALPHA < 0.003) {
		discard;
	}
}
