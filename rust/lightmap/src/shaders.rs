//! The sources of the shaders that sum atlases, with the constants that they share with this crate.
//!
//! They are built in: Godot can import a compute shader only with a GPU, and exports drop the source.

/// The number of textures that one pass adds up. With the table and an earlier sum, they take the 16 units that are guaranteed.
pub const SOURCES_PER_PASS: usize = 14;
/// The width of the texture that holds a job's table under OpenGL, in vectors.
pub const TABLE_WIDTH: usize = 2048;

/// The compute shader for Forward+ and Mobile, which writes an image of a format such as `rgba16f`.
pub fn compute_shader(image_format: &str) -> String {
    let header = format!("#version 450\n#define IMAGE_FORMAT {image_format}");
    assemble(&header, include_str!("../../../shaders/lightmap_mix.comp"))
}

/// The vertex and the fragment shader for Compatibility, in a GLSL version such as `300 es`.
pub fn opengl_shaders(version: &str) -> [String; 2] {
    let body = include_str!("../../../shaders/lightmap_mix.gles");
    ["VERTEX_STAGE", "FRAGMENT_STAGE"].map(|stage| assemble(&format!("#version {version}\n#define {stage}"), body))
}

/// The code of a user's Godot shader, with no emission. `None` if it has no `fragment`.
///
/// That function cannot return early, so a statement at its end decides.
pub fn without_emission(code: &str) -> Option<String> {
    let start = code.find("void fragment")?;
    let mut depth = 0;
    let (end, _) = code[start..].char_indices().find(|(_, letter)| {
        depth += i32::from(*letter == '{') - i32::from(*letter == '}');
        *letter == '}' && depth == 0
    })?;
    Some(format!("{}\nEMISSION = vec3(0.0);\n{}", &code[..start + end], &code[start + end..]))
}

fn assemble(header: &str, body: &str) -> String {
    // An array of samplers takes only constant indices, so loops over the sources are written out.
    let each: String = (0..SOURCES_PER_PASS).map(|slot| format!(" DO({slot})")).collect();
    let body = body.replace("#include \"lightmap_sum.inc\"", include_str!("../../../shaders/lightmap_sum.inc"));
    format!(
        "{header}\n#define TABLE_WIDTH {TABLE_WIDTH}\n#define SOURCES {SOURCES_PER_PASS}\n#define FOR_EACH_SOURCE(DO){each}\n{body}"
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn emission_is_cleared_at_the_end_of_fragment() {
        let cleared = super::without_emission("void vertex() {}void fragment() { if (a) { b; } }void light() {}");
        assert_eq!(
            cleared.unwrap(),
            "void vertex() {}void fragment() { if (a) { b; } \nEMISSION = vec3(0.0);\n}void light() {}"
        );
        assert_eq!(super::without_emission("void vertex() {}"), None);
    }
}
