use godot::classes::{ISkeletonModifier3D, SkeletonModifier3D};
use godot::prelude::*;
use setpiece_dismember::Springs;

use crate::convert::{ToEngine, ToGlam};

/// Adds the swing from hits to a skeleton's pose, after its animation and its other modifiers.
/// It frees itself when the swing has died away.
#[derive(GodotClass)]
#[class(init, internal, base = SkeletonModifier3D)]
pub struct SetpieceFlinch {
    pub springs: Springs,
    /// In hertz.
    pub frequency: f32,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for SetpieceFlinch {
    fn process(&mut self, seconds: f64) {
        if !self.springs.advance(seconds as f32, self.frequency) {
            self.base_mut().queue_free();
        }
    }

    fn process_modification(&mut self) {
        let Some(mut skeleton) = self.base().get_skeleton() else { return };
        let count = skeleton.get_bone_count() as usize;
        for (bone, swing) in self.springs.swings().filter(|(bone, _)| *bone < count) {
            let animated = skeleton.get_bone_pose_rotation(bone as i32).to_glam();
            skeleton.set_bone_pose_rotation(bone as i32, (animated * swing).normalize().to_engine());
        }
    }
}
