//! The values that a state's group and its moment of an animation give.

use godot::classes::AnimationPlayer;
use godot::classes::animation::TrackType;
use godot::prelude::*;
use setpiece_lightmap::paths::is_spatial;

use super::{CaptureScene, PropertyValues};
use crate::lightmap::blender::LightmapBlender;
use crate::lightmap::scene::property;
use crate::lightmap::state::{AnimationTime, StateSettings};
use crate::util::nodes;

impl CaptureScene {
    pub(super) fn group_of(&self, state: &StateSettings) -> Vec<Gd<Node>> {
        let candidates = if state.visible_group.is_empty() { &[] } else { &self.bake_nodes[..] };
        candidates
            .iter()
            .map(|entry| &entry.node)
            .filter(|node| node.is_in_group(&state.visible_group))
            .cloned()
            .collect()
    }

    /// Whether the node shows and hides with the state's group.
    pub(super) fn is_in_group(&self, node: &Gd<Node>, state: &StateSettings) -> bool {
        !state.visible_group.is_empty() && nodes::lineage(node).any(|node| node.is_in_group(&state.visible_group))
    }

    /// The values at the state's moment, if it has one.
    pub(super) fn animated(&self, state: &StateSettings) -> Result<PropertyValues, String> {
        let Some(animation_time) = &state.animation_time else { return Ok(PropertyValues::new()) };
        self.values_at(animation_time).ok_or_else(|| {
            let (state, AnimationTime { player, animation, .. }) = (state.label(), animation_time);
            format!("{state} is a moment of '{animation}', and no AnimationPlayer at '{player}' has that. Mend its `animation_player` or `animation`.")
        })
    }

    /// A notice, if the state's moment is after the end of its animation.
    pub(super) fn check_animation_time(&self, state: &StateSettings) -> Option<String> {
        let AnimationTime { player, animation, time } = state.animation_time.as_ref()?;
        let player = self.root.try_get_node_as::<AnimationPlayer>(&NodePath::from(player))?;
        let length = player.has_animation(animation).then(|| player.get_animation(animation))??.get_length();
        (*time as f32 > length).then(|| {
            format!(
                "{} is at {time} s of '{animation}', which ends at {length} s. Give an `animation_time` within it.",
                state.label()
            )
        })
    }

    /// `None` if there is no such animation. The player is not moved, since that would call methods and play sounds.
    pub(super) fn values_at(
        &self,
        AnimationTime { player, animation, time }: &AnimationTime,
    ) -> Option<PropertyValues> {
        let player = self.root.try_get_node_as::<AnimationPlayer>(&NodePath::from(player))?;
        let animation = player.has_animation(animation).then(|| player.get_animation(animation))??;
        let (top, mut values) = (player.get_node_or_null(&player.get_root_node())?, PropertyValues::new());
        for track in (0..animation.get_track_count())
            .filter(|&track| animation.track_is_enabled(track) && animation.track_get_key_count(track) > 0)
        {
            let path = animation.track_get_path(track).to_string();
            let (path, value) = match animation.track_get_type(track) {
                TrackType::VALUE => (path, animation.value_track_interpolate(track, *time)),
                TrackType::BEZIER => (path, animation.bezier_track_interpolate(track, *time).to_variant()),
                // With a name after the node's, it is a bone's.
                _ if path.contains(':') => continue,
                TrackType::POSITION_3D => {
                    (path + ":position", animation.position_track_interpolate(track, *time).to_variant())
                }
                TrackType::ROTATION_3D => {
                    (path + ":quaternion", animation.rotation_track_interpolate(track, *time).to_variant())
                }
                TrackType::SCALE_3D => (path + ":scale", animation.scale_track_interpolate(track, *time).to_variant()),
                _ => continue,
            };
            let target =
                property::split(&top, &path).filter(|(node, _)| node.clone().try_cast::<LightmapBlender>().is_err());
            if let Some((node, names)) = target {
                self.insert(&mut values, format!("{}:{}", self.path_to(&node), names.join(":")), value);
            }
        }
        Some(values)
    }

    /// Any part of a node's transform goes in as the whole of it, so that each thing has one path.
    pub(super) fn insert(&self, values: &mut PropertyValues, path: String, value: Variant) {
        let is_part = path.split(':').nth(1).is_some_and(is_spatial) && !path.ends_with(":transform");
        let spatial = is_part.then(|| property::split(&self.root, &path)).flatten();
        let Some((Ok(node), names)) = spatial.map(|(node, names)| (node.try_cast::<Node3D>(), names.join(":"))) else {
            values.insert(path, value);
            return;
        };
        let path = format!("{}:transform", self.path_to(&node));
        let mut scratch = Node3D::new_alloc();
        scratch.set_rotation_order(node.get_rotation_order());
        if let Some(transform) = values.get(&path) {
            scratch.set("transform", transform);
        } else {
            ["position", "rotation", "scale"].into_iter().for_each(|entry| scratch.set(entry, &node.get(entry)));
        }
        scratch.set_indexed(&format!(":{names}"), &value);
        values.insert(path, scratch.get_transform().to_variant());
        scratch.free();
    }
}
