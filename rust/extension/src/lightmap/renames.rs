//! Keeps the states' paths true while nodes are renamed and moved in the editor.

use std::collections::BTreeMap;

use godot::classes::EditorInterface;
use godot::prelude::*;

use crate::lightmap::blender::LightmapBlender;
use crate::lightmap::state::{by_path, to_dictionary};
use crate::util::nodes::{self, Handle};

/// Which node each path led to when it was last looked at, and that node's parent.
#[derive(Default, PartialEq)]
pub struct RenameTracker(BTreeMap<String, (Handle<Node>, Option<Handle<Node3D>>)>);

/// A node's new path, and what turns a transform under its old parent into one under its new.
type Moves = BTreeMap<String, (String, Transform3D)>;

impl RenameTracker {
    fn moves(&self, root: &Gd<Node>) -> Moves {
        let moved = |(path, (node, parent)): (&String, &(Handle<Node>, Option<Handle<Node3D>>))| {
            let node = node.get().filter(|node| node.is_inside_tree())?;
            let new_path = Some(root.get_path_to(&node).to_string()).filter(|new_path| new_path != path)?;
            let parents = [parent.and_then(Handle::get), nodes::parent(&node)];
            let [old, new] =
                parents.clone().map(|parent| parent.map(|parent| nodes::transform_3d(&parent)).unwrap_or_default());
            let is_elsewhere = parents[0] != parents[1] && new.basis.determinant() != 0.0;
            let change = if is_elsewhere { new.affine_inverse() * old } else { Transform3D::IDENTITY };
            Some((path.clone(), (new_path, change)))
        };
        self.0.iter().filter_map(moved).collect()
    }
}

/// `None` if no path in it has moved.
fn with_moves(values: &VarDictionary, moves: &Moves) -> Option<VarDictionary> {
    let (mut kept, mut moved) = (by_path(values), Vec::new());
    kept.retain(|path, value| {
        let found = path.split_once(':').and_then(|(node, names)| Some((moves.get(node)?, names)));
        let Some(((node, change), names)) = found else { return true };
        let transform = value.try_to::<Transform3D>().ok().filter(|_| names == "transform");
        moved.push((format!("{node}:{names}"), transform.map_or(value.clone(), |old| (*change * old).to_variant())));
        false
    });
    (!moved.is_empty()).then(|| to_dictionary(&kept.into_iter().chain(moved).collect()))
}

impl LightmapBlender {
    /// Returns whether any path now leads elsewhere. Undoing a rename is followed like any other.
    pub(crate) fn follow_renames(&mut self) -> bool {
        let Some(root) = self.paths_root().filter(|root| root.is_inside_tree()) else { return false };
        let moves = self.rename_tracker.moves(&root);
        self.last_capture = with_moves(&self.last_capture, &moves).unwrap_or(self.last_capture.clone());
        let mut paths: Vec<String> = by_path(&self.last_capture).into_keys().collect();
        for mut resource in self.states.iter_shared().flatten() {
            let mut bound = resource.bind_mut();
            let state = &mut *bound;
            let player = moves.get(&state.animation_player.to_string()).map(|(path, _)| GString::from(path));
            let mut has_changed = player.is_some();
            state.animation_player = player.unwrap_or(state.animation_player.clone());
            paths.push(format!("{}:", state.animation_player));
            for values in [&mut state.properties, &mut state.shut_properties, &mut state.fixed_properties] {
                if let Some(moved) = with_moves(values, &moves) {
                    *values = moved;
                    has_changed = true;
                }
                paths.extend(by_path(values).into_keys());
            }
            if has_changed {
                state.note_edit();
            }
            drop(bound);
            // So that a state with a file of its own is saved. Older editors do not have this.
            if has_changed && EditorInterface::singleton().has_method("set_object_edited") {
                EditorInterface::singleton().call("set_object_edited", &[resource.to_variant(), true.to_variant()]);
            }
        }
        let find = |path: &String| {
            let path = path.split_once(':')?.0;
            let node = root.get_node_or_null(path).filter(|node| root.get_path_to(node).to_string() == path)?;
            Some((path.to_owned(), (Handle::new(&node), nodes::parent(&node).as_ref().map(Handle::new))))
        };
        let present = RenameTracker(paths.iter().filter_map(find).collect());
        std::mem::replace(&mut self.rename_tracker, present) != self.rename_tracker
    }
}
