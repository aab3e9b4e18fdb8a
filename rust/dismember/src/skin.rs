use glam::{Affine3A, Vec3};

/// The binds that move one vertex, with their weights, heaviest first. The weights add up to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influences(pub [(u16, f32); 8]);

impl Influences {
    /// Of a mesh that one bone carries whole.
    pub const RIGID: Self = {
        let mut slots = [(0, 0.0); 8];
        slots[0].1 = 1.0;
        Self(slots)
    };

    /// Adds up repeated binds and keeps the heaviest eight.
    pub fn new(weights: impl IntoIterator<Item = (u16, f32)>) -> Self {
        let mut slots = [(0, 0.0); 16];
        for (bind, weight) in weights.into_iter().filter(|(_, weight)| *weight > 0.0 && weight.is_finite()) {
            if let Some(slot) = slots.iter_mut().find(|slot| slot.0 == bind || slot.1 == 0.0) {
                *slot = (bind, slot.1 + weight);
            }
        }
        let used = slots.iter().take_while(|slot| slot.1 > 0.0).count();
        slots[..used].sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f32 = slots[..8].iter().map(|slot| slot.1).sum();
        if used == 0 { Self::RIGID } else { Self(std::array::from_fn(|slot| (slots[slot].0, slots[slot].1 / total))) }
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> {
        self.0.iter().take_while(|slot| slot.1 > 0.0).map(|&(bind, weight)| (usize::from(bind), weight))
    }

    /// `matrices` has one transform for each bind.
    pub fn skin(&self, position: Vec3, matrices: &[Affine3A]) -> Vec3 {
        self.iter().map(|(bind, weight)| matrices[bind].transform_point3(position) * weight).sum()
    }

    pub(crate) fn scaled(self, share: f32) -> impl Iterator<Item = (u16, f32)> {
        self.0.into_iter().map(move |(bind, weight)| (bind, weight * share))
    }
}

/// How a mesh hangs on a skeleton: for each bind, its bone, and the transform from the mesh to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Binding(pub Vec<(usize, Affine3A)>);

impl Binding {
    pub fn matrices(&self, pose: &[Affine3A]) -> Vec<Affine3A> {
        self.0.iter().map(|&(bone, to_bone)| pose[bone] * to_bone).collect()
    }

    pub(crate) fn bone(&self, bind: usize) -> usize {
        self.0[bind].0
    }
}
