//! A level and its lights, as the estimate takes them.

use glam::{Affine3A, Vec2, Vec3};

/// All that is baked.
#[derive(Default)]
pub struct Level {
    /// For each node, its place with every switch off. `None` while it is hidden.
    pub places: Vec<Option<Affine3A>>,
    /// The meshes' surfaces.
    pub surfaces: Vec<Surface>,
    /// Where two that are on move the same node, the later one holds.
    pub switches: Vec<LevelSwitch>,
    /// How many times the lightmapper lets light bounce.
    pub bounces: u32,
}

/// The triangles of a mesh that have one material.
#[derive(Default)]
pub struct Surface {
    /// The node that places it.
    pub node: usize,
    /// The number that stands for its mesh in the bakes.
    pub mesh: usize,
    /// Clockwise, in the node's space.
    pub triangles: Vec<[Vec3; 3]>,
    /// Their corners in the mesh's chart, from 0 to 1.
    pub uvs: Vec<[Vec2; 3]>,
    /// The size of that chart, in texels.
    pub texels: Vec2,
    /// The most of any colour that it reflects.
    pub albedo: f32,
    /// Whether light may pass it.
    pub is_transparent: bool,
    /// Whether its back reflects too.
    pub is_two_sided: bool,
}

/// A change of the level's shape, or of its materials.
#[derive(Default)]
pub struct LevelSwitch {
    /// The nodes that it moves, shows or hides, each with its new place.
    pub moves: Vec<(usize, Option<Affine3A>)>,
    /// The nodes whose materials it changes, in order.
    pub restyles: Vec<usize>,
    /// Whether it is a whole lighting's, of which only one can be on.
    pub is_lighting: bool,
}

/// One state's light.
#[derive(Default)]
pub struct Source {
    /// Its lights.
    pub lights: Vec<Light>,
    /// Its emissive surfaces by their index, each with its radiance.
    pub glows: Vec<(usize, f32)>,
    /// The radiance of its sky.
    pub sky: f32,
    /// The switches that are on whenever it is baked.
    pub own: Vec<usize>,
    /// The switches that it may be seen with.
    pub others: Vec<usize>,
}

/// A light, as Godot's lightmapper takes it.
pub struct Light {
    /// Its node, if switches can move that.
    pub node: Option<usize>,
    /// Its place. It shines along −z.
    pub place: Affine3A,
    /// Its energy in the strongest colour.
    pub energy: f32,
    /// Its kind.
    pub kind: LightKind,
}

/// How a light spreads.
pub enum LightKind {
    /// From far away.
    Directional,
    /// From a point, within a cone.
    Point {
        /// Where it ends, in metres.
        range: f32,
        /// The power of the distance that it falls with.
        decay: f32,
        /// The cosine of half the cone's angle, which is −1 for an omni light.
        cone: f32,
    },
}

impl Level {
    /// The last of the switches in `on` that moves a node, and the place that it gives.
    pub(super) fn moved(&self, node: usize, on: &[usize]) -> Option<(usize, Option<Affine3A>)> {
        let place =
            |switch: &usize| Some((*switch, self.switches[*switch].moves.iter().find(|(other, _)| *other == node)?.1));
        on.iter().filter_map(place).max_by_key(|(switch, _)| *switch)
    }
}

impl Light {
    /// From `place`, the way to the light, its distance, and the light that arrives along it.
    pub(super) fn seen_from(&self, place: Affine3A, point: Vec3) -> (Vec3, f32, f32) {
        let back = Vec3::from(place.matrix3.z_axis).normalize_or_zero();
        let LightKind::Point { range, decay, cone } = self.kind else { return (back, f32::MAX, self.energy) };
        let (way, distance) = (Vec3::from(place.translation) - point).normalize_and_length();
        let window = (1.0 - (distance / range).powi(4)).max(0.0).powi(2);
        let is_reached = window > 0.0 && way.dot(back) >= cone;
        (way, distance, if is_reached { self.energy * window * distance.max(0.05).powf(-decay) } else { 0.0 })
    }
}
