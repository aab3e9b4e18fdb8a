//! Where a character is, for rays.

use std::rc::Rc;

use glam::Vec3A;
use godot::prelude::*;
use setpiece_dismember::piece::Extents;

use super::Character;
use crate::dismember::piece;
use crate::util::convert::ToGlam;
use crate::util::nodes::Handle;

impl Character {
    pub fn pick(&mut self, from: Vector3, to: Vector3) -> VarDictionary {
        if self.skeleton().is_none_or(|skeleton| !skeleton.is_visible_in_tree()) {
            return VarDictionary::new();
        }
        self.update_pose(false);
        if !self.piece.is_near_ray([from.to_glam(), to.to_glam()]) {
            return VarDictionary::new();
        }
        self.rescan();
        piece::pick(&self.piece, from, to)
    }

    /// False from a change of its meshes until a ray has come.
    pub fn has_extents(&self) -> bool {
        self.extents.is_some()
    }

    pub(super) fn extents(&mut self) -> Rc<Extents> {
        Rc::clone(self.extents.get_or_insert_with(|| Rc::new(Extents::new(&self.piece))))
    }

    /// The middle and the radius of a sphere that holds it in any pose. `None` outside the tree.
    pub fn sphere(&mut self) -> Option<(Vec3A, f32)> {
        let (skeleton, extents) = (self.skeleton()?, self.extents());
        let root = (skeleton.get_global_transform() * skeleton.get_bone_global_pose(extents.root as i32)).to_glam();
        let radius = extents.reach * root.x_axis.length().max(root.y_axis.length()).max(root.z_axis.length());
        let Some(modifier) = self.modifier.and_then(Handle::get) else { return Some((root.translation, radius)) };
        // A ragdoll stays behind, and a stagger or a rise leads away from the animation.
        let lying = modifier.bind().ragdoll().filter(|it| it.is_asleep()).map(|it| it.transform().translation);
        Some(lying.map_or((root.translation, f32::INFINITY), |center| (center, 1.2 * radius)))
    }

    /// The corners of a box round it as it is posed now. `None` if it is hidden.
    pub fn bounds(&mut self) -> Option<[Vec3A; 2]> {
        self.skeleton().filter(|skeleton| skeleton.is_visible_in_tree())?;
        self.update_pose(false);
        Some(self.extents().posed(&self.piece)).filter(|[min, max]| min.cmple(*max).all())
    }
}
