//! Keeps a sleeping ragdoll drawn at next to no cost.
//!
//! Godot leaves a skeleton's skins as they are in an update in which no bone is set. So the pose is written only when
//! something else sets a bone, which would show the animation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::{Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;

use super::rig;
use crate::util::connections::Connections;
use crate::util::nodes::Handle;

/// It is written once in so many frames anyway, for whatever has only just begun to follow the skeleton.
const REFRESH_FRAMES: u64 = 32;

/// Tells whether anything has touched a skeleton's pose or its children.
pub struct PoseChanges {
    has_changed: Arc<AtomicBool>,
    _connections: Connections,
}

/// The local pose that a sleeping ragdoll has given its skeleton.
pub struct SleepingPose {
    /// It holds for as long as the skeleton is here.
    to_world: Transform3D,
    bones: Vec<(Quaternion, Vector3)>,
    /// The skeleton's other modifiers, which set bones with no signal.
    others: Vec<Handle<SkeletonModifier3D>>,
    /// Counts frames, from a start of its own so that a crowd's refreshes are spread out.
    frame: u64,
}

impl PoseChanges {
    pub fn new(skeleton: &Gd<Skeleton3D>) -> Self {
        let mut changes = Self { has_changed: Arc::default(), _connections: Connections::default() };
        for signal in ["pose_updated", "child_order_changed"] {
            let flag = Arc::clone(&changes.has_changed);
            changes._connections.add_sync(skeleton, signal, move || flag.store(true, Ordering::Relaxed));
        }
        changes
    }

    pub fn mark(&self) {
        self.has_changed.store(true, Ordering::Relaxed);
    }
}

impl SleepingPose {
    /// Takes the pose that the modifier `own` has just set.
    pub fn read(skeleton: &Gd<Skeleton3D>, own: InstanceId) -> Self {
        let read = |bone| (skeleton.get_bone_pose_rotation(bone), skeleton.get_bone_pose_position(bone));
        Self {
            to_world: skeleton.get_global_transform(),
            bones: (0..skeleton.get_bone_count()).map(read).collect(),
            others: other_modifiers(skeleton, own),
            frame: own.to_i64() as u64 % 1009,
        }
    }

    /// For each update of the skeleton. Returns false if it no longer holds.
    pub fn keep(&mut self, skeleton: &mut Gd<Skeleton3D>, own: InstanceId, changes: &PoseChanges) -> bool {
        if self.to_world != skeleton.get_global_transform() || self.bones.len() != skeleton.get_bone_count() as usize {
            return false;
        }
        let has_changed = changes.has_changed.swap(false, Ordering::Relaxed);
        if has_changed {
            self.others = other_modifiers(skeleton, own);
        }
        self.frame += 1;
        if has_changed
            || self.frame.is_multiple_of(REFRESH_FRAMES)
            || self.others.iter().filter_map(|other| other.get()).any(rig::sets_bones)
        {
            for (bone, &(rotation, position)) in (0..).zip(&self.bones) {
                skeleton.set_bone_pose_rotation(bone, rotation);
                skeleton.set_bone_pose_position(bone, position);
            }
        }
        true
    }
}

fn other_modifiers(skeleton: &Gd<Skeleton3D>, own: InstanceId) -> Vec<Handle<SkeletonModifier3D>> {
    rig::modifiers(skeleton).iter().map(Handle::new).filter(|other| other.id() != own).collect()
}
