use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::INode2D;
use godot::classes::notify::CanvasItemNotification;
use godot::prelude::*;
use setpiece_waterfall::BodyId;

#[derive(Clone, Copy, PartialEq)]
pub enum Notice {
    Moved,
    /// It is to be drawn in its new place at once, with no physics interpolation.
    Teleported,
}

pub type Notices = RefCell<Vec<(BodyId, Notice)>>;

/// An internal child of a body that tells the solver when it starts to move, so that nothing at rest is polled.
/// The engine sends no further notice until the watcher's own transform has been read.
#[derive(GodotClass)]
#[class(tool, init, internal, base = Node2D)]
pub struct SetpieceColliderWatcher {
    body: BodyId,
    notices: Weak<Notices>,
    base: Base<Node2D>,
}

#[godot_api]
impl INode2D for SetpieceColliderWatcher {
    fn on_notification(&mut self, what: CanvasItemNotification) {
        let notice = match what {
            CanvasItemNotification::TRANSFORM_CHANGED => Notice::Moved,
            CanvasItemNotification::RESET_PHYSICS_INTERPOLATION => Notice::Teleported,
            _ => return,
        };
        if let Some(notices) = self.notices.upgrade() {
            notices.borrow_mut().push((self.body, notice));
        }
    }
}

impl SetpieceColliderWatcher {
    pub fn new(body: BodyId, notices: &Rc<Notices>) -> Gd<Self> {
        let mut watcher = Gd::from_init_fn(|base| Self { body, notices: Rc::downgrade(notices), base });
        watcher.set_notify_transform(true);
        watcher
    }
}
