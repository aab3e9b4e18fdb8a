//! Keeps the proportions of a ragdoll whose skeleton has an uneven scale.
//!
//! Its bones turn in the world, which in the skeleton's space shears them, and a bone's pose cannot hold a shear. So the
//! meshes get copies of their skins for as long as it lasts, and the binds take up what the bones cannot.

use glam::Affine3A;
use godot::classes::{MeshInstance3D, Skeleton3D, Skin};
use godot::prelude::*;
use setpiece_dismember::{Rig, is_even, nearest_unsheared};

use super::{overrides, rig};
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::meshes;
use crate::util::nodes::Handle;

struct SkinCopy {
    node: Handle<MeshInstance3D>,
    skin: Gd<Skin>,
    /// Each bind's bone, and its pose in the user's skin.
    binds: Vec<(usize, Affine3A)>,
}

/// The meshes have their own skins back when it is dropped.
pub struct ShearedSkins {
    copies: Vec<SkinCopy>,
    /// For each bone, from the pose that is drawn to the one that the skeleton has.
    pub corrections: Vec<Affine3A>,
}

impl ShearedSkins {
    /// `None` if the skeleton's scale is even.
    pub fn new(skeleton: &Gd<Skeleton3D>) -> Option<Self> {
        if is_even(skeleton.get_global_transform().to_glam()) {
            return None;
        }
        let copy = |mut node: Gd<MeshInstance3D>| {
            let ((_, binds), (_, own)) = (meshes::read_skin(&node)?, meshes::skin_of(&node)?);
            let mut skin = Skin::new_gd();
            for (index, &(bone, pose)) in (0..).zip(&binds) {
                skin.add_bind(bone as i32, pose.to_engine());
                skin.set_bind_name(index, &own.get_bind_name(index));
            }
            overrides::apply(&mut node, &[("skin", skin.to_variant())]);
            Some(SkinCopy { node: Handle::new(&node), skin, binds })
        };
        let copies = rig::moved_meshes(skeleton).filter(|node| rig::is_skinned_to(node, skeleton)).filter_map(copy);
        Some(Self { copies: copies.collect(), corrections: Vec::new() })
    }

    /// Has the skins show `pose`, and changes that to what the skeleton can hold.
    pub fn take_shear(&mut self, rig: &Rig, animated: &[Affine3A], pose: &mut Vec<Affine3A>) {
        let held = nearest_unsheared(rig, animated, pose);
        let correction = |(held, &exact): (&Affine3A, _)| Some(held.inverse() * exact).filter(Affine3A::is_finite);
        self.corrections = held.iter().zip(pose.iter()).map(|both| correction(both).unwrap_or_default()).collect();
        for SkinCopy { skin, binds, .. } in &mut self.copies {
            for (index, &(bone, bind)) in (0..).zip(binds.iter()) {
                skin.set_bind_pose(index, (self.corrections[bone] * bind).to_engine());
            }
        }
        *pose = held;
    }
}

impl Drop for ShearedSkins {
    fn drop(&mut self) {
        self.copies.iter().filter_map(|copy| copy.node.get()).for_each(|mut node| overrides::revert(&mut node));
    }
}
