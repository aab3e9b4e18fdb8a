//! Environments and camera attributes that are drawn in place of the user's own, which stay on their nodes.

use std::cell::RefCell;

use godot::classes::{Camera3D, CameraAttributes, Environment, RenderingServer, World3D};
use godot::prelude::*;

use crate::util::nodes::Handle;

thread_local! {
    /// Of several for one resource, the last is drawn.
    static SUBSTITUTES: RefCell<Vec<Substitute>> = RefCell::default();
}

#[derive(Clone, Copy, PartialEq)]
struct Substitute {
    /// A World3D or a Camera3D.
    viewer: Handle<Object>,
    own: InstanceId,
    drawn: Handle<Resource>,
    is_environment: bool,
}

/// Has a world or a camera drawn with another environment, or other attributes, until it is dropped.
pub struct Substitution(Substitute);

/// The environment that a camera draws `world` with.
pub fn environment(world: &Gd<World3D>, camera: Option<&Gd<Camera3D>>) -> Option<Gd<Environment>> {
    let of_camera = camera.and_then(|camera| Some(in_place_of(camera.instance_id(), camera.get_environment()?)));
    let of_world = || Some(in_place_of(world.instance_id(), world.get_environment()?));
    of_camera.or_else(of_world).or_else(|| world.get_fallback_environment())
}

/// The attributes that a camera draws `world` with.
pub fn attributes(world: &Gd<World3D>, camera: Option<&Gd<Camera3D>>) -> Option<Gd<CameraAttributes>> {
    let of_camera = camera.and_then(|camera| Some(in_place_of(camera.instance_id(), camera.get_attributes()?)));
    of_camera.or_else(|| Some(in_place_of(world.instance_id(), world.get_camera_attributes()?)))
}

fn in_place_of<T: Inherits<Resource>>(viewer: InstanceId, own: Gd<T>) -> Gd<T> {
    let is_for_it = |substitute: &Substitute| substitute.viewer.id() == viewer && substitute.own == own.instance_id();
    let found = SUBSTITUTES.with_borrow(|all| all.iter().copied().rfind(is_for_it));
    found.and_then(|found| found.drawn.get()?.try_cast().ok()).unwrap_or(own)
}

impl Substitution {
    pub fn new(viewer: &Gd<Object>, own: &Gd<Resource>, drawn: &Gd<Resource>) -> Self {
        let new = Self(Substitute {
            viewer: Handle::new(viewer),
            own: own.instance_id(),
            drawn: Handle::new(drawn),
            is_environment: own.clone().try_cast::<Environment>().is_ok(),
        });
        SUBSTITUTES.with_borrow_mut(|all| all.push(new.0));
        new.send();
        new
    }

    pub fn viewer(&self) -> InstanceId {
        self.0.viewer.id()
    }

    /// Tells the RenderingServer what the viewer draws now.
    pub fn send(&self) {
        fn rid<T: Inherits<Resource>>(viewer: InstanceId, own: Option<Gd<T>>) -> Rid {
            own.map_or(Rid::Invalid, |own| in_place_of(viewer, own).upcast::<Resource>().get_rid())
        }
        let Some(viewer) = self.0.viewer.get() else { return };
        let (mut server, id) = (RenderingServer::singleton(), self.viewer());
        match_class! { viewer,
            world @ World3D => if self.0.is_environment {
                server.scenario_set_environment(world.get_scenario(), rid(id, world.get_environment()));
            } else {
                server.scenario_set_camera_attributes(world.get_scenario(), rid(id, world.get_camera_attributes()));
            },
            camera @ Camera3D => if self.0.is_environment {
                server.camera_set_environment(camera.get_camera_rid(), rid(id, camera.get_environment()));
            } else {
                server.camera_set_camera_attributes(camera.get_camera_rid(), rid(id, camera.get_attributes()));
            },
            _ => {},
        }
    }
}

impl Drop for Substitution {
    fn drop(&mut self) {
        SUBSTITUTES.with_borrow_mut(|all| all.retain(|other| *other != self.0));
        self.send();
    }
}
