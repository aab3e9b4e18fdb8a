use std::cell::RefCell;
use std::rc::{Rc, Weak};

use glam::Affine2;
use godot::classes::notify::CanvasItemNotification;
use godot::classes::{CollisionObject2D, INode2D};
use godot::prelude::*;

use crate::convert::ToGlam;
use crate::nodes::Handle;

pub type Moves = RefCell<Vec<(Handle<CollisionObject2D>, Affine2)>>;

/// An internal child of a collider that tells the solver when it moves, so that nothing polls.
#[derive(GodotClass)]
#[class(tool, init, internal, base = Node2D)]
pub struct SetpieceColliderWatcher {
    reports_to: Option<(Handle<CollisionObject2D>, Weak<Moves>)>,
    base: Base<Node2D>,
}

#[godot_api]
impl INode2D for SetpieceColliderWatcher {
    fn on_notification(&mut self, what: CanvasItemNotification) {
        if what == CanvasItemNotification::TRANSFORM_CHANGED
            && let Some((collider, moves)) = &self.reports_to
            && let Some(moves) = moves.upgrade()
        {
            // The engine sends no further notice until the transform has been read.
            moves.borrow_mut().push((*collider, self.base().get_global_transform().to_glam()));
        }
    }
}

impl SetpieceColliderWatcher {
    pub fn new(collider: Handle<CollisionObject2D>, moves: &Rc<Moves>) -> Gd<Self> {
        let mut watcher = Gd::from_init_fn(|base| Self { reports_to: Some((collider, Rc::downgrade(moves))), base });
        watcher.set_notify_transform(true);
        watcher
    }
}
