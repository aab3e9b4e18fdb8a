//! Edits that the editor can undo.

use godot::classes::EditorInterface;
use godot::prelude::*;

/// Sets the properties, as one step in the history of the scene that `node` is in.
pub fn commit<T: Inherits<Object>>(title: &str, node: &Gd<T>, edits: Vec<(Gd<Object>, StringName, Variant)>) {
    let Some(mut history) = EditorInterface::singleton().get_editor_undo_redo() else { return };
    history.create_action_ex(title).custom_context(&node.clone().upcast::<Object>()).done();
    for (object, property, value) in &edits {
        history.force_fixed_history();
        history.add_do_property(object, property, value);
        if let Some(old) = Some(object.get(property)).filter(|old| !old.is_nil()) {
            history.force_fixed_history();
            history.add_undo_property(object, property, &old);
        }
    }
    history.commit_action();
}

/// Ends a drag that has set a property as it went. It was `before` at the start.
pub fn end_drag(mut node: Gd<Node>, property: &str, before: &Variant, is_cancelled: bool) {
    let after = node.get(property);
    node.set(property, before);
    if !is_cancelled && after != *before {
        commit(&format!("Set {property}"), &node, vec![(node.clone().upcast(), property.into(), after)]);
    }
}
