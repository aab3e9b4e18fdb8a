//! The BoneAttachment3D nodes of a piece. The user's own never move: a limb gets copies of what they show.

use std::collections::HashMap;

use godot::classes::node::{DuplicateFlags, ProcessMode};
use godot::classes::{BoneAttachment3D, MeshInstance3D, Skeleton3D, VisualInstance3D};
use godot::prelude::*;

use crate::nodes::{self, Handle};

#[derive(Clone, Default)]
pub struct Attachments {
    /// Each with its bone.
    pub all: Vec<(Handle<BoneAttachment3D>, usize)>,
    /// Those that left with a limb, with whether they were visible and the process mode that they had.
    hidden: HashMap<Handle<BoneAttachment3D>, (bool, ProcessMode)>,
}

impl Attachments {
    /// Hides and stops it, or undoes that.
    pub fn set_gone(&mut self, handle: Handle<BoneAttachment3D>, is_gone: bool) {
        let Some(mut attachment) = handle.get().filter(|_| is_gone != self.hidden.contains_key(&handle)) else {
            return;
        };
        let (is_visible, mode) = self.hidden.remove(&handle).unwrap_or((false, ProcessMode::DISABLED));
        if is_gone {
            self.hidden.insert(handle, (attachment.is_visible(), attachment.get_process_mode()));
        }
        attachment.set_process_mode(mode);
        attachment.set_visible(is_visible);
    }

    /// Whether the user shows the node, on a character that is shown and whole.
    pub fn would_show(&self, node: Gd<Node3D>) -> bool {
        let above = nodes::ancestors(&node).map_while(|above| above.try_cast::<Node3D>().ok());
        let mut chain = [node].into_iter().chain(above).take_while(|node| !node.is_class("Skeleton3D"));
        chain.all(|node| {
            let hidden = self.hidden.iter().find(|(handle, _)| handle.id() == node.instance_id());
            hidden.map_or_else(|| node.is_visible(), |(_, (was_visible, _))| *was_visible)
        })
    }

    /// Copies the lights, particles and sprites on one attachment to another, without their scripts.
    pub fn copy_visuals(&self, from: &Gd<BoneAttachment3D>, to: &mut Gd<BoneAttachment3D>) {
        let visuals = nodes::walk(from, |node| !node.is_class("Skeleton3D"))
            .filter_map(|node| node.try_cast::<VisualInstance3D>().ok());
        for visual in
            visuals.filter(|visual| visual.clone().try_cast::<MeshInstance3D>().is_err()).map(Gd::upcast::<Node3D>)
        {
            if let Some(place) = nodes::transform_to(&visual, &from.clone().upcast())
                && self.would_show(visual.clone())
            {
                let mut copy = visual.duplicate_node_ex().flags(DuplicateFlags::from_ord(0)).done();
                copy.get_children().iter_shared().for_each(Gd::free);
                copy.set_unique_name_in_owner(false);
                copy.set_transform(place);
                to.add_child(&copy);
            }
        }
    }
}

/// The bone of `skeleton` that the attachment follows, as its child or from elsewhere.
pub fn bone_of(attachment: &Gd<BoneAttachment3D>, skeleton: &Gd<Skeleton3D>) -> Option<usize> {
    let followed = match attachment.get_use_external_skeleton() {
        true => attachment.get_node_or_null(&attachment.get_external_skeleton()),
        false => attachment.get_parent(),
    };
    followed.filter(|followed| followed.instance_id() == skeleton.instance_id())?;
    skeleton.find_bone(&attachment.get_bone_name()).try_into().ok()
}
