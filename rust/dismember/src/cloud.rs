use glam::{Affine3A, Vec3, vec3};

use crate::{Binding, SkinnedMesh};

/// The axes, face diagonals and space diagonals of a cube.
const DIRECTIONS: [Vec3; 13] = [
    Vec3::X,
    Vec3::Y,
    Vec3::Z,
    vec3(1.0, 1.0, 0.0),
    vec3(1.0, -1.0, 0.0),
    vec3(1.0, 0.0, 1.0),
    vec3(1.0, 0.0, -1.0),
    vec3(0.0, 1.0, 1.0),
    vec3(0.0, 1.0, -1.0),
    vec3(1.0, 1.0, 1.0),
    vec3(1.0, 1.0, -1.0),
    vec3(1.0, -1.0, 1.0),
    vec3(1.0, -1.0, -1.0),
];

/// Stands for any number of points by their outermost ones in 26 directions.
#[derive(Clone, Debug, Default)]
pub struct Cloud {
    /// The lowest and the highest point along each direction. Empty until it has a point.
    extremes: Vec<[(f32, Vec3); 2]>,
}

impl Cloud {
    /// For each bone, in its own space, the vertices that it moves more than any other does.
    /// `stand_in` can hand a bone's vertices to another.
    pub fn per_bone<'a>(
        meshes: impl IntoIterator<Item = (&'a SkinnedMesh, &'a Binding)>,
        pose: &[Affine3A],
        stand_in: impl Fn(usize) -> usize,
    ) -> Vec<Self> {
        let mut clouds = vec![Self::default(); pose.len()];
        let into_bone: Vec<Affine3A> = pose.iter().map(Affine3A::inverse).collect();
        for (mesh, binding) in meshes {
            let matrices = binding.matrices(pose);
            for section in &mesh.surfaces {
                for vertex in section.compacted().0 {
                    let bone = stand_in(binding.bone(section.influences(vertex).0[0].0.into()));
                    clouds[bone].add(into_bone[bone].transform_point3(section.skinned(vertex, &matrices)));
                }
            }
        }
        clouds
    }

    pub fn add(&mut self, point: Vec3) {
        if !point.is_finite() {
            return;
        }
        self.extremes.resize(DIRECTIONS.len(), [(f32::INFINITY, point), (f32::NEG_INFINITY, point)]);
        for ([lowest, highest], direction) in self.extremes.iter_mut().zip(DIRECTIONS) {
            let height = direction.dot(point);
            if height < lowest.0 {
                *lowest = (height, point);
            }
            if height > highest.0 {
                *highest = (height, point);
            }
        }
    }

    /// Some points come more than once.
    pub fn points(&self, transform: Affine3A) -> impl Iterator<Item = Vec3> + Clone {
        self.extremes.as_flattened().iter().map(move |(_, point)| transform.transform_point3(*point))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.extremes.is_empty()
    }

    /// The centre and the size of its box; zero if it is empty.
    pub(crate) fn center_and_size(&self) -> (Vec3, Vec3) {
        let side =
            |end: usize| Vec3::from_array([0, 1, 2].map(|axis| self.extremes.get(axis).map_or(0.0, |e| e[end].0)));
        (side(0).midpoint(side(1)), side(1) - side(0))
    }

    /// That of an ellipsoid in its box.
    pub(crate) fn volume(&self) -> f32 {
        self.center_and_size().1.element_product() * std::f32::consts::FRAC_PI_6
    }
}

impl FromIterator<Vec3> for Cloud {
    fn from_iter<T: IntoIterator<Item = Vec3>>(points: T) -> Self {
        let mut cloud = Self::default();
        points.into_iter().for_each(|point| cloud.add(point));
        cloud
    }
}
