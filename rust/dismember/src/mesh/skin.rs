use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use smallvec::SmallVec;

const WHOLE: f32 = u16::MAX as f32;

/// The binds that move one vertex, and their weights, in the engine's 16 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influences {
    pub(super) binds: [u16; 8],
    pub(super) weights: [u16; 8],
}

impl Influences {
    /// The influences in a mesh that one bone carries whole.
    pub const RIGID: Self = Self { binds: [0; 8], weights: [u16::MAX, 0, 0, 0, 0, 0, 0, 0] };

    /// Adds up repeated binds and keeps the heaviest `slots`.
    pub fn new(weights: impl IntoIterator<Item = (usize, f32)>, slots: usize) -> Self {
        let mut sums: SmallVec<[(usize, f32); 16]> = SmallVec::new();
        for (bind, weight) in weights.into_iter().filter(|(_, weight)| *weight > 0.0) {
            match sums.iter_mut().find(|sum| sum.0 == bind) {
                Some(sum) => sum.1 += weight,
                None => sums.push((bind, weight)),
            }
        }
        sums.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        sums.truncate(slots);
        let total: f32 = sums.iter().map(|sum| sum.1).sum();
        let mut influences = Self::RIGID;
        for (slot, &(bind, weight)) in sums.iter().enumerate() {
            influences.binds[slot] = bind as u16;
            influences.weights[slot] = (WHOLE * weight / total).round() as u16;
        }
        influences
    }

    /// Each bind with its weight. The weights add up to 1.
    pub fn iter(self) -> impl Iterator<Item = (usize, f32)> + Clone {
        let scale = 1.0 / self.weights.iter().map(|&weight| u32::from(weight)).sum::<u32>() as f32;
        let used = (0..8).filter(move |&slot| self.weights[slot] > 0);
        used.map(move |slot| (self.binds[slot].into(), f32::from(self.weights[slot]) * scale))
    }

    /// With each bind in one slot only.
    pub(crate) fn merged(mut self) -> Self {
        for slot in 1..8 {
            if self.weights[slot] > 0
                && let Some(first) = (0..slot).find(|&first| self.binds[first] == self.binds[slot])
            {
                self.weights[first] = self.weights[first].saturating_add(std::mem::take(&mut self.weights[slot]));
            }
        }
        self
    }

    /// Skins a position by `matrices`, which has one transform for each bind.
    pub fn skin(self, position: Vec3, matrices: &[Affine3A]) -> Vec3 {
        let position = Vec3A::from(position);
        self.iter().map(|(bind, weight)| matrices[bind].transform_point3a(position) * weight).sum::<Vec3A>().into()
    }

    /// What skinning does to a direction.
    pub(crate) fn basis(self, matrices: &[Affine3A]) -> Mat3A {
        self.iter().map(|(bind, weight)| matrices[bind].matrix3 * weight).sum()
    }

    pub(crate) fn scaled(self, fraction: f32) -> impl Iterator<Item = (usize, f32)> {
        self.iter().map(move |(bind, weight)| (bind, weight * fraction))
    }
}

/// How a mesh hangs on a skeleton: for each bind, its bone, and the transform from the mesh to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Binding(pub Vec<(usize, Affine3A)>);

impl Binding {
    /// For each bind, the transform from the mesh to the space of `pose`.
    pub fn matrices(&self, pose: &[Affine3A]) -> Vec<Affine3A> {
        self.0.iter().map(|&(bone, to_bone)| pose[bone] * to_bone).collect()
    }

    /// The first bind of a bone.
    pub(crate) fn bind_of(&self, bone: usize) -> Option<usize> {
        self.0.iter().position(|bind| bind.0 == bone)
    }

    /// The bone of a bind.
    pub fn bone(&self, bind: usize) -> usize {
        self.0[bind].0
    }
}
