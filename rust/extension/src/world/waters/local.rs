//! The water at one small part of a body, such as a propeller or a wheel.

use std::rc::Rc;

use glam::Vec3A;
use godot::prelude::*;
use setpiece_buoyancy::LocalWater;
use setpiece_water::{BoundaryPlanes, SampleExtent, WaterId};

use super::list::{WaterOwner, Waters};
use crate::util::nodes::Handle;

/// What a part of a body is in.
pub struct WaterAtPart {
    pub local: LocalWater,
    pub id: WaterId,
    pub is_pool: bool,
    pub owner: Rc<dyn WaterOwner>,
}

impl Waters {
    /// The water that reaches within `radius` of a point of a body that is on those `layers`, and that moves there at
    /// `velocity`. It leaves out the body's own wake, and may run the user's `height_source`.
    pub fn at_part(
        &self,
        (body, layers): (Handle<Node>, u32),
        point: Vec3A,
        radius: f32,
        velocity: Vec3A,
    ) -> Option<WaterAtPart> {
        let (foot, extent) =
            (point - Vec3A::Y * 0.9 * radius, SampleExtent { observer: body.key(), ..SampleExtent::default() });
        let slots = self.lock().near(point, radius);
        slots.into_iter().find_map(|slot| {
            let list = self.lock();
            let (water, entry) = list.at(slot).filter(|(_, entry)| entry.mask & layers != 0)?;
            let is_within = water.shape().is_near(point, radius) && [point, foot].iter().any(|&it| water.surrounds(it));
            if !is_within || water.is_kept_from(point, body.key()) || !entry.owner.admits(body, [point, foot]) {
                return None;
            }
            let sample = water.sample_region(point, extent, &mut BoundaryPlanes::new());
            let local =
                LocalWater { depth: sample.height - point.y, density: water.density, slip: velocity - sample.velocity };
            let mut found = WaterAtPart { local, id: water.id, is_pool: entry.is_pool, owner: Rc::clone(&entry.owner) };
            if water.has_external_heights {
                drop(list);
                found.local.depth = found.owner.heights(&[point]).first()? - point.y;
            }
            (found.local.depth > -radius && found.local.slip.is_finite()).then_some(found)
        })
    }
}
