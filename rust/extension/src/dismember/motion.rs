//! Samples a rig's animations, which show the way that its knees and elbows bend.

use glam::Quat;
use godot::classes::animation::TrackType;
use godot::classes::{AnimationMixer, Skeleton3D};
use godot::prelude::*;

use super::rig;
use crate::util::convert::ToGlam;
use crate::util::nodes;

const MAX_ANIMATIONS: usize = 8;
/// As fractions of an animation's length.
const TIMES: [f64; 3] = [0.15, 0.45, 0.8];

/// For each bone, some of the local rotations that its model's animations give it.
pub fn sample(skeleton: &Gd<Skeleton3D>) -> Vec<Vec<Quat>> {
    let mut samples = vec![Vec::new(); skeleton.get_bone_count() as usize];
    for mixer in nodes::children::<AnimationMixer>(&rig::model_root(skeleton)) {
        let Some(root) = rig::node_at(&mixer, &mixer.get_root_node()) else { continue };
        let names = mixer.get_animation_list();
        let chosen = names.as_slice().iter().step_by(names.len().div_ceil(MAX_ANIMATIONS).max(1));
        for animation in chosen.filter_map(|name| mixer.get_animation(&StringName::from(name))) {
            for track in
                (0..animation.get_track_count()).filter(|&it| animation.track_get_type(it) == TrackType::ROTATION_3D)
            {
                let path = animation.track_get_path(track);
                if rig::node_at(&root, &path).is_some_and(|node| node.instance_id() == skeleton.instance_id())
                    && animation.track_get_key_count(track) > 0
                    && let Ok(bone) = usize::try_from(skeleton.find_bone(&path.get_concatenated_subnames().to_string()))
                {
                    let at = |time: f64| {
                        animation.rotation_track_interpolate(track, time * f64::from(animation.get_length()))
                    };
                    samples[bone]
                        .extend(TIMES.map(|time| at(time).to_glam()).into_iter().filter(|it| it.is_normalized()));
                }
            }
        }
    }
    samples
}
