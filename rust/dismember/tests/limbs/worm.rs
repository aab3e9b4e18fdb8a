use std::collections::HashMap;
use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec2, Vec3, vec3};
use setpiece_dismember::{
    Anatomy, Binding, BonePoint, BoundMesh, Cut, CutFace, CutSide, Influences, MeshSplit, MeshSurface, PackedAttribute,
    Rig, Rim, SkinnedMesh, VertexFormat, Vertices, split,
};

pub const RADIUS: f32 = 0.2;
/// Of the regular twelve-sided polygon that a plain worm is in section.
pub const SECTION_AREA: f32 = 3.0 * RADIUS * RADIUS;

pub fn seeds(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("SETPIECE_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(default)
}

pub fn at(bone: usize, along: f32) -> Cut {
    Cut::square(BonePoint { bone, along })
}

pub fn circle(radius: f32) -> Vec<Vec2> {
    (0..12).map(|side| Vec2::from_angle(TAU * side as f32 / 12.0) * radius).collect()
}

/// The corners of the triangles of a tube along y, with no ends.
pub fn tube(outline: &[Vec2], [bottom, top]: [f32; 2], rings: usize) -> Vec<Vec3> {
    let point = |ring: usize, side: usize| {
        let across = outline[side % outline.len()];
        vec3(across.x, bottom + (top - bottom) * ring as f32 / rings as f32, across.y)
    };
    let quads = (0..outline.len()).flat_map(|side| (0..rings).map(move |ring| (ring, side)));
    let corners = [(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)];
    quads.flat_map(|(ring, side)| corners.map(|(up, on)| point(ring + up, side + on))).collect()
}

pub fn closed_tube(outline: &[Vec2], top: f32, rings: usize) -> Vec<Vec3> {
    let mut corners = tube(outline, [0.0, top], rings);
    for (a, b) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        corners.extend([Vec3::ZERO, vec3(b.x, 0.0, b.y), vec3(a.x, 0.0, a.y)]);
        corners.extend([Vec3::Y * top, vec3(a.x, top, a.y), vec3(b.x, top, b.y)]);
    }
    corners
}

/// Each bone is a unit long, and the skin passes to the next over a whole unit.
pub fn soft_weights(bones: usize) -> impl Fn(Vec3) -> Influences {
    move |point| Influences::new((0..bones).map(|bone| (bone, 1.0 - (point.y - bone as f32 - 0.5).abs())), 4)
}

/// No vertex is shared between triangles, and the one attribute is ten times the height. Each list
/// of corners after the first is a level of detail.
pub fn mesh_of(lods: &[Vec<Vec3>], weights: impl Fn(Vec3) -> Influences) -> SkinnedMesh {
    let mut vertices = Vertices::new(Arc::new(VertexFormat {
        attributes: vec![PackedAttribute::Float],
        weights: 4,
        ..VertexFormat::default()
    }));
    let mut triangles = Vec::new();
    for corners in lods {
        let first = vertices.count() as u32;
        corners
            .iter()
            .for_each(|&corner| vertices.push(&[corner], &[], &[(10.0 * corner.y).to_bits()], weights(corner)));
        triangles.push((1.0, (0..corners.len() as u32 / 3).map(|n| [0, 1, 2].map(|c| first + 3 * n + c)).collect()));
    }
    SkinnedMesh::new(vec![MeshSurface::new(vertices, triangles)])
}

pub struct Worm {
    pub mesh: SkinnedMesh,
    pub binding: Binding,
    pub anatomy: Anatomy,
}

impl Worm {
    /// A closed tube along y, one unit to a bone. `location` takes it to model space.
    pub fn new(bones: usize, location: Affine3A, seed: u64) -> Self {
        let rings = bones * fastrand::Rng::with_seed(seed).usize(3..30);
        let mesh = mesh_of(&[closed_tube(&circle(RADIUS), bones as f32, rings)], soft_weights(bones));
        Self::rigged(mesh, &Self::chain(bones), location, seed)
    }

    pub fn chain(bones: usize) -> Vec<(Option<usize>, Vec3)> {
        (0..bones).map(|bone| (bone.checked_sub(1), Vec3::Y * bone as f32)).collect()
    }

    /// `joints` has each bone's parent and place. Bones get arbitrary axes, as on a real rig.
    pub fn rigged(mesh: SkinnedMesh, joints: &[(Option<usize>, Vec3)], location: Affine3A, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut any_axes = || Quat::from_scaled_axis(vec3(random.f32(), random.f32(), random.f32()) * 4.0);
        let rest: Vec<_> =
            joints.iter().map(|joint| Affine3A::from_rotation_translation(any_axes(), joint.1)).collect();
        let binding = Binding(rest.iter().map(Affine3A::inverse).enumerate().collect());
        let rig = Rig {
            names: (0..joints.len()).map(|bone| format!("{seed}-{bone}")).collect(),
            parents: joints.iter().map(|joint| joint.0).collect(),
            rest: rest.iter().map(|&rest| location * rest).collect(),
            ..Rig::default()
        };
        Self { anatomy: Anatomy::new(rig, &[BoundMesh { mesh: &mesh, binding: &binding }]), mesh, binding }
    }

    pub fn wearing<'a>(&'a self, mesh: &'a SkinnedMesh) -> BoundMesh<'a> {
        BoundMesh { mesh, binding: &self.binding }
    }

    /// The body's side, and the limb's.
    pub fn halves(&self, mesh: &SkinnedMesh, cut: &Cut, pose: Option<&[Affine3A]>) -> [SkinnedMesh; 2] {
        match split(&[self.wearing(mesh)], cut, &self.anatomy, pose).0.remove(0) {
            MeshSplit::Halves(halves) => halves,
            MeshSplit::Whole(CutSide::Body) => [mesh.clone(), mesh.without_triangles()],
            MeshSplit::Whole(CutSide::Limb) => [mesh.without_triangles(), mesh.clone()],
        }
    }

    pub fn face(&self, cut: Cut) -> CutFace {
        let [_, rim] = self.rims(&cut);
        CutFace { rim, cut, side: CutSide::Limb }
    }

    pub fn rims(&self, cut: &Cut) -> [Rim; 2] {
        split(&[self.wearing(&self.mesh)], cut, &self.anatomy, None).1
    }

    /// The rest pose, with everything from `bone` on turned about its joint.
    pub fn bent(&self, bone: usize, rotation: Quat) -> Vec<Affine3A> {
        let joint = Affine3A::from_translation(self.anatomy.bones[bone].joint);
        let bend = joint * Affine3A::from_quat(rotation) * joint.inverse();
        let rest = self.anatomy.rig.rest.iter().enumerate();
        rest.map(|(index, &rest)| if index >= bone { bend * rest } else { rest }).collect()
    }

    pub fn posed(&self, surface: &MeshSurface, pose: &[Affine3A]) -> Vec<[Vec3; 3]> {
        let matrices = self.binding.matrices(pose);
        surface.triangles(0).map(|triangle| triangle.map(|vertex| surface.skinned(vertex, &matrices))).collect()
    }
}

pub fn corners(surface: &MeshSurface) -> Vec<[Vec3; 3]> {
    surface.triangles(0).map(|triangle| triangle.map(|vertex| surface.position(vertex))).collect()
}

pub fn volume(mesh: &SkinnedMesh) -> f32 {
    mesh.surfaces.iter().flat_map(corners).map(|[a, b, c]| a.dot(c.cross(b)) / 6.0).sum()
}

pub fn area(triangles: &[[Vec3; 3]]) -> f32 {
    triangles.iter().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

/// The starts of the edges that are passed more often one way than the other.
pub fn open_corners(triangles: &[[Vec3; 3]]) -> Vec<Vec3> {
    let mut balance: HashMap<_, i32> = HashMap::new();
    for corners in triangles {
        let [a, b, c] = corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from, to)).or_default() += 1;
            *balance.entry((to, from)).or_default() -= 1;
        }
    }
    balance.into_iter().filter(|it| it.1 > 0).map(|((from, _), _)| from.map(f32::from_bits).into()).collect()
}

pub fn is_closed(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> bool {
    open_corners(&Vec::from_iter(triangles)).is_empty()
}

pub fn is_solid(mesh: &SkinnedMesh) -> bool {
    is_closed(mesh.surfaces.iter().flat_map(corners))
}
