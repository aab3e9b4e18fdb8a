use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::INode3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use setpiece_waterfall_3d::BodyId;

pub type Notices = RefCell<Vec<BodyId>>;

/// An internal child of a body that tells the solver when it starts to move, so that nothing at rest is polled.
#[derive(GodotClass)]
#[class(tool, init, internal, base = Node3D)]
pub struct SetpieceColliderWatcher3D {
    body: BodyId,
    notices: Weak<Notices>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for SetpieceColliderWatcher3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if let Some(notices) = self.notices.upgrade().filter(|_| what == Node3DNotification::TRANSFORM_CHANGED) {
            notices.borrow_mut().push(self.body);
            // Polling costs less than a notice does.
            self.base_mut().set_notify_transform(false);
        }
    }
}

impl SetpieceColliderWatcher3D {
    pub fn new(body: BodyId, notices: &Rc<Notices>) -> Gd<Self> {
        Gd::from_init_fn(|base| Self { body, notices: Rc::downgrade(notices), base })
    }
}
