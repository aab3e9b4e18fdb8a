//! The hashes that a bake keeps of what it was made from. They are saved, so they must not change.

use std::collections::BTreeMap;
use std::hash::Hasher;

use fnv::FnvHasher;

/// The version of a fingerprint, to be raised when the same scene would give other hashes. Bakes of another format are not judged.
pub const FORMAT: i64 = 1;
/// The parts of a scene that have a hash each.
pub const ASPECTS: [&str; 6] = ["meshes", "materials", "lights", "sky", "bake settings", GRID_MAPS];
/// The aspect that the fingerprints of 0.1.0 lack.
pub const GRID_MAPS: &str = "grid maps";

/// The entry that has a hash for each door, and each whole lighting's moved meshes, that the state was also baked with.
pub const SWITCHES: &str = "switches";

/// The starts of the names of a material's properties that the lightmapper reads.
pub const MATERIAL: [&str; 9] =
    ["albedo", "emission", "metallic", "transparency", "alpha", "cull", "uv1", "vertex_color", "detail"];
/// The same for a light's.
pub const LIGHT: [&str; 15] = [
    "light_energy",
    "light_color",
    "light_indirect_energy",
    "light_temperature",
    "light_intensity",
    "light_size",
    "light_angular_distance",
    "light_bake_mode",
    "light_negative",
    "shadow_blur",
    "omni_range",
    "omni_attenuation",
    "spot_",
    "area_",
    "sky_mode",
];
/// The same for a LightmapGI's.
pub const SETTINGS: [&str; 14] = [
    "quality",
    "supersampling",
    "bounce",
    "directional",
    "shadowmask",
    "use_",
    "interior",
    "denoiser",
    "bias",
    "texel_scale",
    "max_texture_size",
    "generate_probes",
    "camera_attributes",
    "environment_mode",
];

/// Numbers as a text, rounded to 1/2000, since saving a scene may change their last digits.
pub fn rounded(numbers: &[f32]) -> String {
    // Off the round numbers that people type, and off their halves.
    let steps: Vec<i64> = numbers.iter().map(|number| (f64::from(*number) * 2000.0 + 0.37).floor() as i64).collect();
    format!("{steps:?}")
}

/// The 64-bit FNV-1a hash of descriptions by path, in hexadecimal.
pub fn hash_entries(entries: &BTreeMap<String, String>) -> String {
    let mut hasher = FnvHasher::default();
    entries.iter().for_each(|(path, text)| hasher.write(format!("{path}={text};").as_bytes()));
    format!("{:x}", hasher.finish())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_last_digit_does_not_count_and_a_millimetre_does() {
        for number in (-4000..4000).map(|step| step as f32 / 400.0) {
            assert_eq!(rounded(&[number.next_up()]), rounded(&[number.next_down()]));
            assert_ne!(rounded(&[number]), rounded(&[number + 0.001]));
        }
    }

    #[test]
    fn entries_are_hashed_by_fnv_1a() {
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let expected = "a=1;b=2;".bytes().fold(0xcbf2_9ce4_8422_2325, step);
        let entries = [("b", "2"), ("a", "1")].map(|(path, text)| (path.into(), text.into()));
        assert_eq!(hash_entries(&entries.into()), format!("{expected:x}"));
    }
}
