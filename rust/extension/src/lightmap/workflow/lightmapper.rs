//! Runs Godot's lightmapper. This file and `folder.rs` are the only ones that lean on the editor's internals.
//!
//! No script or extension can start a bake, so this answers the file dialog of the editor's own
//! Bake Lightmaps button.

use godot::classes::{AcceptDialog, EditorInterface, LightmapGi, LightmapGiData};
use godot::prelude::*;

use crate::util::nodes;

pub enum BakeFailure {
    Cancelled,
    /// What the editor said.
    Refused(String),
}

/// The way to start the editor's lightmapper.
pub struct Lightmapper {
    file_dialog: Gd<Node>,
}

fn editor_windows() -> Vec<Gd<AcceptDialog>> {
    let root = EditorInterface::singleton().get_base_control().and_then(|base| base.get_tree().get_root());
    root.map(|root| nodes::descendants(&root)).unwrap_or_default()
}

impl Lightmapper {
    pub fn find() -> Result<Self, String> {
        let starts_bake = |connection: VarDictionary| {
            let target = connection.get("callable").and_then(|callable| callable.try_to::<Callable>().ok()?.object());
            target.is_some_and(|target| target.get_class() == "LightmapGIEditorPlugin")
        };
        let found = editor_windows()
            .into_iter()
            .find(|window| window.get_signal_connection_list("file_selected").iter_shared().any(starts_bake));
        let changed = "This version of Godot starts its lightmapper in a way that Setpiece does not know. \
            Update Setpiece, or bake each state with the LightmapGI's own button.";
        Ok(Self { file_dialog: found.ok_or(changed)?.upcast() })
    }

    /// Bakes to `path`. An `old` bake is filled anew, so that whatever refers to it has the new light.
    /// It returns once that is done; the editor meanwhile shows progress and a Cancel button.
    /// `lightmap` has no bake of its own, before or after.
    pub fn bake(
        &mut self,
        lightmap: &mut Gd<LightmapGi>,
        mut old: Option<Gd<LightmapGiData>>,
        path: &str,
    ) -> Result<Gd<LightmapGiData>, BakeFailure> {
        EditorInterface::singleton().edit_node(&*lightmap);
        // That it has meshes again is the only sign of success.
        let users = old.as_mut().map(|old| (old.get("user_data"), old.clear_users()).0);
        lightmap.set_light_data(old.as_ref());
        let open_windows = || editor_windows().into_iter().filter(|window| window.is_visible());
        let open_before: Vec<_> = open_windows().collect();

        self.file_dialog.emit_signal("file_selected", &[path.to_variant()]);

        if !lightmap.is_instance_valid() {
            return Err(BakeFailure::Cancelled);
        }
        let baked = lightmap.get_light_data().filter(|data| data.get_user_count() > 0);
        lightmap.set_light_data(Gd::null_arg());
        if let Some((old, users)) = old.as_mut().zip(users).filter(|_| baked.is_none()) {
            old.set("user_data", &users);
        }
        match (open_windows().find(|window| !open_before.contains(window)), baked) {
            (Some(mut error_dialog), _) => {
                error_dialog.hide();
                Err(BakeFailure::Refused(
                    error_dialog.get_text().to_string().lines().next().unwrap_or_default().to_owned(),
                ))
            }
            (None, baked) => baked.ok_or(BakeFailure::Cancelled),
        }
    }
}
