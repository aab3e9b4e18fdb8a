//! The BoneAttachment3D nodes of a piece. The user's own stay in their place in the tree: a limb gets copies of what
//! they show. On a graft they are shown again, and the copies go.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use glam::Affine3A;
use godot::classes::node::{DuplicateFlags, ProcessMode};
use godot::classes::{BoneAttachment3D, MeshInstance3D, Skeleton3D, VisualInstance3D};
use godot::prelude::*;
use setpiece_dismember::{BonePoint, Rig};

use crate::dismember::claims;
use crate::dismember::{overrides, rig};
use crate::util::convert::ToEngine;
use crate::util::nodes::{self, Handle};

/// The copies of one attachment on all limbs, with the copies of those.
type Copies = Rc<RefCell<Vec<Handle<BoneAttachment3D>>>>;

#[derive(Clone, Default)]
pub struct Attachments {
    /// Each with its bone.
    pub all: Vec<(Handle<BoneAttachment3D>, usize)>,
    /// The skeleton that they follow.
    pub skeleton: Option<Handle<Skeleton3D>>,
    /// Those that left with a limb.
    hidden: HashSet<Handle<BoneAttachment3D>>,
    lost: Vec<LostAttachment>,
    copies: RefCell<HashMap<Handle<BoneAttachment3D>, Copies>>,
}

/// An attachment whose bone is gone, and which a graft may carry.
#[derive(Clone)]
pub struct LostAttachment {
    pub node: Handle<BoneAttachment3D>,
    pub bone: usize,
    /// The point that it left with.
    pub point: BonePoint,
    /// Its global transform, while it is on a graft.
    place: Rc<Cell<Option<Affine3A>>>,
}

impl LostAttachment {
    pub fn new(node: Handle<BoneAttachment3D>, bone: usize, point: BonePoint) -> Self {
        Self { node, bone, point, place: Rc::default() }
    }

    pub fn place(&self) -> Option<Affine3A> {
        self.place.get()
    }

    fn move_to(&self, place: Option<Affine3A>) {
        let was_placed = self.place.replace(place).is_some();
        // One that overrides the pose would move its bone.
        let Some(mut node) = self.node.get().filter(|it| it.is_inside_tree() && !it.get_override_pose()) else {
            return;
        };
        match place {
            Some(place) => {
                node.set_global_transform(place.to_engine());
                // It follows its own bone on the skeleton's signal, and may get that after this.
                let (local, place) = (node.get_transform(), Rc::clone(&self.place));
                let placed = place.get();
                nodes::later(&node, move |mut node| {
                    if place.get() == placed {
                        node.set_transform(local);
                    }
                });
            }
            None if was_placed => node.on_skeleton_update(),
            None => {}
        }
    }
}

impl Attachments {
    pub fn lost(&self) -> &[LostAttachment] {
        &self.lost
    }

    /// Hides those that are newly lost, and gives those that no longer are back to their bones.
    pub fn set_lost(&mut self, mut lost: Vec<LostAttachment>) {
        for former in std::mem::take(&mut self.lost) {
            match lost.iter_mut().find(|lost| lost.node == former.node) {
                Some(lost) => lost.place = former.place,
                None => former.move_to(None),
            }
        }
        lost.iter().for_each(|lost| self.set_gone(lost.node, lost.place().is_none()));
        self.lost = lost;
    }

    /// Gives each lost one its global transform on a graft, or with `None` hides it.
    pub fn place(&mut self, places: &[Option<Affine3A>]) {
        for (index, place) in places.iter().map(|place| place.filter(|it| it.is_finite())).enumerate() {
            let node = self.lost[index].node;
            if place.is_some() && self.lost[index].place().is_none() {
                let copies = self.copies.get_mut().remove(&node).unwrap_or_default();
                copies.take().into_iter().filter_map(Handle::get).for_each(|mut copy| copy.hide());
            }
            self.set_gone(node, place.is_none());
            self.lost[index].move_to(place);
        }
    }

    /// Adds an empty attachment to `skeleton`, which is to show what one of `others` does.
    pub fn add_copy(
        &mut self,
        others: &Self,
        original: Handle<BoneAttachment3D>,
        skeleton: &mut Gd<Skeleton3D>,
        rig: &Rig,
        bone: usize,
    ) -> Gd<BoneAttachment3D> {
        let mut copy = rig::attachment(rig, bone);
        original.get().inspect(|original| copy.set_name(&GString::from(&original.get_name())));
        skeleton.add_child(&copy);
        let (handle, copies) = (Handle::new(&copy), Rc::clone(others.copies.borrow_mut().entry(original).or_default()));
        copies.borrow_mut().retain(|other| other.get().is_some());
        copies.borrow_mut().push(handle);
        self.copies.get_mut().insert(handle, copies);
        self.all.push((handle, bone));
        copy
    }

    /// Hides and stops it, or undoes that.
    pub fn set_gone(&mut self, handle: Handle<BoneAttachment3D>, is_gone: bool) {
        let Some(mut attachment) = handle.get().filter(|_| is_gone != self.hidden.contains(&handle)) else {
            return;
        };
        if is_gone {
            self.hidden.insert(handle);
            let values = [("process_mode", ProcessMode::DISABLED.to_variant()), ("visible", false.to_variant())];
            overrides::apply(&mut attachment, &values);
        } else {
            self.hidden.remove(&handle);
            overrides::revert(&mut attachment);
        }
    }

    /// Whether the user shows the node, on a character that is shown and whole.
    pub fn would_show(&self, node: Gd<Node3D>) -> bool {
        let above = nodes::ancestors(&node).map_while(|above| above.try_cast::<Node3D>().ok());
        let skeleton = self.skeleton.map(Handle::id);
        let mut chain = [node].into_iter().chain(above).take_while(|node| Some(node.instance_id()) != skeleton);
        chain.all(|node| node.is_visible() || overrides::former(&node, "visible").is_some_and(|was| was.booleanize()))
    }

    /// Copies the lights, particles and sprites on one attachment to an offset on another, without their scripts.
    pub fn copy_visuals(&self, from: Handle<BoneAttachment3D>, offset: Transform3D, to: &Gd<BoneAttachment3D>) {
        let Some(from) = &from.get() else { return };
        let visuals = nodes::walk(from, |node| !claims::is_character(node))
            .filter_map(|node| node.try_cast::<VisualInstance3D>().ok());
        for visual in
            visuals.filter(|visual| visual.clone().try_cast::<MeshInstance3D>().is_err()).map(Gd::upcast::<Node3D>)
        {
            if let Some(transform) = nodes::transform_to(&visual, &from.clone().upcast())
                && self.would_show(visual.clone())
            {
                let mut copy = visual.duplicate_node_ex().flags(DuplicateFlags::from_ord(0)).done();
                copy.get_children().iter_shared().for_each(Gd::free);
                copy.set_unique_name_in_owner(false);
                copy.set_transform(offset * transform);
                to.clone().add_child(&copy);
            }
        }
    }
}

/// The bone of `skeleton` that the attachment follows.
pub fn bone_of(attachment: &Gd<BoneAttachment3D>, skeleton: &Gd<Skeleton3D>) -> Option<usize> {
    rig::followed_by(attachment).filter(|followed| followed == skeleton)?;
    skeleton.find_bone(&attachment.get_bone_name()).try_into().ok()
}
