// The waves of a WaterVolume, exactly as its physics has them, with its shores and wakes. The volume sets these uniforms
// on its `surface_material` and its `wave_materials`. A `place` is a global x and z; a `rest` is where the water that is
// now at some place would lie without waves.

#include "shore.gdshaderinc"
#include "wakes.gdshaderinc"

uniform int wave_count;
// For each wave: its wavenumber along x and z, its amplitude and its phase.
uniform vec4 wave_terms[SETPIECE_MAX_WAVES];
uniform float wave_choppiness;
uniform float water_level;

// One wave at one place.
struct LocalWave {
	vec2 wavenumber;
	float amplitude;
	// The cosine and the sine of its phase.
	vec2 turn;
	// How far it moves the water sideways, for each metre of its amplitude.
	vec2 aside;
};

struct WaveSum {
	// The height is the real part of a complex signal. These are that signal, and the rise of its two parts.
	vec2 signal;
	vec4 rises;
	// How far the water is moved sideways, and how a step in `rest` moves it.
	vec2 aside;
	mat2 stretch;
};

// How much of a wave a mesh or a pixel can show, whose samples are `spacing` apart.
float wave_share(vec4 term, float spacing) {
	return 1.0 - smoothstep(0.9, 2.2, length(term.xy) * spacing);
}

LocalWave local_wave(int index, vec2 rest, Shoaling shoaling) {
	vec4 term = wave_terms[index];
	float angle = dot(term.xy, rest) + term.w;
	vec2 aside = wave_choppiness * normalize(term.xy);
	if (has_shore) {
		vec4 weights = shore_weights[index];
		vec3 gained = mix(shoaling.wind_phases * weights.xyz, shoaling.swell_phases * weights.xyz, weights.w);
		angle += gained.x;
		term.xy += gained.yz;
		term.z *= mix(shoaling.gains.x, shoaling.gains.y, weights.w);
		aside *= mix(shoaling.chops.x, shoaling.chops.y, weights.w);
	}
	return LocalWave(term.xy, term.z, vec2(cos(angle), sin(angle)), aside);
}

WaveSum no_waves() {
	return WaveSum(vec2(0.0), vec4(0.0), vec2(0.0), mat2(1.0));
}

void add_wave(inout WaveSum sum, LocalWave wave, float share) {
	vec2 signal = wave.turn * (wave.amplitude * share);
	sum.signal += signal;
	sum.rises += vec4(-signal.y * wave.wavenumber, signal.x * wave.wavenumber);
	sum.aside -= wave.aside * signal.y;
	sum.stretch -= outerProduct(wave.aside * signal.x, wave.wavenumber);
}

WaveSum sum_waves(vec2 rest, float spacing, Shoaling shoaling) {
	WaveSum sum = no_waves();
	for (int index = 0; index < wave_count; index++) {
		// The ground only shortens a wave.
		if (wave_share(wave_terms[index], spacing) > 0.0) {
			LocalWave wave = local_wave(index, rest, shoaling);
			add_wave(sum, wave, wave_share(vec4(wave.wavenumber, 0.0, 0.0), spacing));
		}
	}
	return sum;
}

// What the signal is multiplied by for its second harmonic, which steepens the waves in the shallows.
vec2 harmonic_of(WaveSum sum, Shoaling shoaling) {
	return 0.7 * shoaling.skew * vec2(sum.signal.x + sum.signal.y, sum.signal.y - sum.signal.x) / max(length(sum.signal), 1e-9);
}

mat2 unstretch(WaveSum sum) {
	return determinant(sum.stretch) > 0.1 ? inverse(sum.stretch) : mat2(1.0);
}

vec2 slope_of(WaveSum sum, Shoaling shoaling) {
	vec2 harmonic = harmonic_of(sum, shoaling);
	vec2 slope = (sum.rises.xy * (1.0 + 2.0 * harmonic.x) - 2.0 * harmonic.y * sum.rises.zw) * unstretch(sum);
	return slope * min(1.0, 2.0 / max(length(slope), 1e-9));
}

// Add it to a vertex at `rest`. Waves too short for vertices `spacing` apart are left out; 0 keeps them all.
vec3 wave_displacement(vec2 rest, float spacing) {
	Shoaling shoaling = shoaling_at(rest);
	WaveSum sum = sum_waves(rest, spacing, shoaling);
	vec2 harmonic = harmonic_of(sum, shoaling);
	float height = sum.signal.x * (1.0 + harmonic.x) - sum.signal.y * harmonic.y;
	return vec3(sum.aside.x, height + wake_at(rest + sum.aside, spacing).x, sum.aside.y);
}

// The surface's rise along x and z.
vec2 wave_slope(vec2 rest, float spacing) {
	Shoaling shoaling = shoaling_at(rest);
	WaveSum sum = sum_waves(rest, spacing, shoaling);
	return slope_of(sum, shoaling) + wake_at(rest + sum.aside, spacing).yz;
}

// By Newton's method. The loop must not end early: that crashes Mesa's software renderer.
vec2 wave_rest(vec2 place, float spacing) {
	vec2 rest = place;
	for (int attempt = 0; attempt < 5 * min(wave_count, 1); attempt++) {
		WaveSum sum = sum_waves(rest, spacing, shoaling_at(rest));
		vec2 miss = place - rest - sum.aside;
		// Held back at first, where a crest would throw it too far.
		vec2 stride = unstretch(sum) * miss;
		rest += stride * min(1.0, (1.3 + float(attempt)) * length(miss) / max(length(stride), 1e-9));
	}
	return rest;
}

// As WaterVolume.get_surface_height.
float wave_height(vec2 place) {
	return water_level + wave_displacement(wave_rest(place, 0.0), 0.0).y;
}

// As WaterVolume.get_surface_normal.
vec3 wave_normal(vec2 place) {
	vec2 slope = wave_slope(wave_rest(place, 0.0), 0.0);
	return normalize(vec3(-slope.x, 1.0, -slope.y));
}
