//! Reads the enabled shapes of one body of the physics server, and finds the edits that the engine has no signal for.

use std::ops::Range;
use std::rc::Rc;

use glam::{Affine3A, Vec2};
use godot::prelude::*;
use setpiece_physics::{Cube, CubeQuery, Regions};
use smallvec::SmallVec;

use super::shape_cache::{Shape, ShapeCache};
use super::space::{Geometry, OwnedShape, Query, Space};
use crate::util::nodes::Handle;

/// Of a body with more shapes than this, only those in a watched region are tested for being disabled.
const MAX_ALWAYS_PROBED: usize = 64;
const MAX_PROBE_HITS: usize = 32;
const MAX_COORDINATE: f32 = 1e8;

/// Who made a body, which decides how its shapes are read.
pub enum Origin<S: Space> {
    /// A collision object, with shape owners.
    Object(Handle<S::Object>),
    /// A GridMap, a CSG shape or a tile map layer, which has the body at this offset and disables no shape.
    Generated(Handle<S::Node>, Affine3A),
    /// A script or a plug-in.
    Server,
}

impl<S: Space> Origin<S> {
    /// For a body that queries name `node` as the collider of. `None` if that node does not move it.
    pub fn of(node: Gd<Node>, body: Rid) -> Option<Self> {
        match node.clone().try_cast::<S::Object>().ok().filter(|object| S::rid_of(object) == body) {
            Some(object) => Some(Self::Object(Handle::new(&object))),
            None => {
                let frame = node.try_cast::<S::Node>().ok()?;
                Some(Self::Generated(Handle::new(&frame), S::offset_of_generated(&frame, body)?))
            }
        }
    }
}

/// An enabled shape.
pub struct ShapeInstance<G, P> {
    pub shape: Rc<Shape<G, P>>,
    /// To the space of its collider.
    pub transform: Affine3A,
    /// The direction of travel that a one-way shape stops, in its own space.
    pub one_way: Option<Vec2>,
}

impl<G, P> PartialEq for ShapeInstance<G, P> {
    fn eq(&self, other: &Self) -> bool {
        // By their bits, since NaN equals nothing and would seem edited at every look.
        let bits = |it: &Self| {
            (it.transform.to_cols_array().map(f32::to_bits), it.one_way.map(|way| way.to_array().map(f32::to_bits)))
        };
        Rc::ptr_eq(&self.shape, &other.shape) && bits(self) == bits(other)
    }
}

/// The shapes of one shape owner, or one shape that has none.
type Slot<S, P> = SmallVec<[ShapeInstance<<S as Space>::Geometry, P>; 1]>;

pub struct ServerBody<S: Space, P> {
    pub layers: u32,
    rid: Rid,
    origin: Origin<S>,
    is_area: bool,
    owners: PackedInt32Array,
    pub(super) shape_count: usize,
    /// The indices of the shapes that have no owner.
    unowned: Range<usize>,
    /// The owners', and then those of the unowned shapes.
    slots: Vec<Slot<S, P>>,
}

/// What reading a body needs.
pub struct Reader<'a, S: Space, P> {
    pub space: Rid,
    pub shapes: &'a ShapeCache<S::Geometry, P>,
    pub regions: &'a Regions,
    /// One that excludes nothing.
    pub query: &'a mut S::Query,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Unchanged,
    Edited,
    Gone,
}

impl<S: Space, P> ServerBody<S, P> {
    /// With no shapes, until it is checked.
    pub fn new(rid: Rid, origin: Origin<S>) -> Self {
        let is_area = matches!(origin, Origin::Object(object) if object.get().is_some_and(|it| S::is_area(&it)));
        Self {
            layers: 0,
            rid,
            origin,
            is_area,
            owners: PackedInt32Array::new(),
            shape_count: 0,
            unowned: 0..0,
            slots: Vec::new(),
        }
    }

    pub fn shapes(&self) -> impl Iterator<Item = &ShapeInstance<S::Geometry, P>> {
        self.slots.iter().flatten()
    }

    /// From the space of its shapes to the world's. It must be in the space.
    pub fn transform(&self) -> Affine3A {
        let of_node = match self.origin {
            Origin::Object(object) => object.get().and_then(|it| it.upcast::<Node>().try_cast().ok()),
            Origin::Generated(node, _) => node.get(),
            Origin::Server => None,
        };
        of_node.and_then(|node| S::global_transform(&node)).unwrap_or_else(|| S::body_transform(self.rid))
    }

    pub fn is_generated(&self) -> bool {
        matches!(self.origin, Origin::Generated(..))
    }

    /// How many slots a whole check compares.
    pub fn workload(&self) -> usize {
        if self.is_generated() && S::REPLACES_GENERATED { 1 } else { self.slots.len() }
    }

    /// Its layers, unless it has been freed, or taken out of the space.
    pub fn layers_in(&self, space: Rid) -> Option<u32> {
        match &self.origin {
            Origin::Object(object) => {
                object.id().lookup_validity().then(|| S::layers_of_object(self.rid, self.is_area, space))?
            }
            _ => S::layers_of_body(self.rid, space),
        }
    }

    /// Compares its layers, its counts and these slots with the engine. If any differs, it is read again.
    pub fn check(&mut self, slots: Range<usize>, reader: &mut Reader<S, P>) -> Verdict {
        let Some(layers) = self.layers_in(reader.space) else { return Verdict::Gone };
        let object = if let Origin::Object(object) = self.origin { object.get() } else { None };
        let owners = object.as_ref().map(S::shape_owners).unwrap_or_default();
        let shape_count = if self.is_area { 0 } else { S::shape_count(self.rid) };
        let has_same_slots = shape_count == self.shape_count && owners == self.owners;
        let is_same = |index: usize| self.read_slot(index, object.as_ref(), reader).0 == self.slots[index];
        if has_same_slots && (slots.start..slots.end.min(self.slots.len())).all(is_same) {
            return if std::mem::replace(&mut self.layers, layers) == layers {
                Verdict::Unchanged
            } else {
                Verdict::Edited
            };
        }
        self.layers = layers;
        self.owners = owners;
        self.shape_count = shape_count;
        self.read(object.as_ref(), reader);
        Verdict::Edited
    }

    fn read(&mut self, object: Option<&Gd<S::Object>>, reader: &mut Reader<S, P>) {
        let (mut slots, mut owned) = (Vec::new(), 0);
        for index in 0..self.owners.len() {
            let (slot, count) = self.read_slot(index, object, reader);
            slots.push(slot);
            owned += count;
        }
        self.unowned = owned.min(self.shape_count)..self.shape_count;
        let unowned = slots.len()..slots.len() + self.unowned.len();
        slots.extend(unowned.map(|index| self.read_slot(index, object, reader).0));
        self.slots = slots;
        self.find_one_way(reader);
    }

    /// With the number of shapes that it has, enabled or not.
    fn read_slot(
        &self,
        index: usize,
        object: Option<&Gd<S::Object>>,
        reader: &mut Reader<S, P>,
    ) -> (Slot<S, P>, usize) {
        let Some((object, owner)) = object.zip(self.owners.get(index)) else {
            let mut shape = self.read_unowned(self.unowned.start + index - self.owners.len(), reader);
            if let (Some(new), Some(old)) = (&mut shape, self.slots.get(index).and_then(|slot| slot.first())) {
                new.one_way = old.one_way;
            }
            return (shape.into_iter().collect(), 1);
        };
        let mut owned = Vec::new();
        let count = S::owned_shapes(object, owner as u32, &mut owned);
        let read = |OwnedShape { resource, transform, one_way }: OwnedShape<S>| {
            let rid = resource.upcast_ref::<Resource>().get_rid();
            let shape = reader.shapes.get(rid, None, || S::geometry_of_resource(resource.clone()))?;
            Some(ShapeInstance { shape, transform, one_way })
        };
        (owned.into_iter().filter_map(read).collect(), count)
    }

    fn read_unowned(&self, index: usize, reader: &mut Reader<S, P>) -> Option<ShapeInstance<S::Geometry, P>> {
        let (rid, transform) = S::body_shape(self.rid, index);
        if let Origin::Generated(node, offset) = self.origin {
            let revision = S::revision_of_generated(&node.get()?);
            let shape = reader.shapes.get(rid, revision, || S::geometry_of_rid(rid))?;
            return Some(ShapeInstance { shape, transform: offset * transform, one_way: None });
        }
        // A terrain plug-in parks its spare shapes far away, before it has given them data.
        if !transform.translation.abs().cmplt(glam::Vec3A::splat(MAX_COORDINATE)).all() {
            return None;
        }
        let shape = reader.shapes.get(rid, None, || S::geometry_of_rid(rid))?;
        self.is_enabled(index, &shape.geometry, transform, reader).then_some(ShapeInstance {
            shape,
            transform,
            one_way: None,
        })
    }

    /// The server has no getter for that, so a small query is made on the shape.
    fn is_enabled(&self, index: usize, geometry: &S::Geometry, transform: Affine3A, reader: &mut Reader<S, P>) -> bool {
        let to_world = S::body_transform(self.rid) * transform;
        let scale = to_world
            .matrix3
            .to_cols_array_2d()
            .map(|axis| glam::Vec3::from(axis).length())
            .into_iter()
            .fold(0.0, f32::max);
        if self.shape_count > MAX_ALWAYS_PROBED
            && !reader.regions.touches_ball(to_world.translation, scale * geometry.radius())
        {
            return true;
        }
        let Some((point, outward)) = geometry.sample() else { return false };
        let size = S::LATTICE.spacing / 64.0;
        let outward = to_world.matrix3.inverse().transpose() * outward;
        let center = to_world.transform_point3a(point) + outward.normalize_or_zero() * size / 2.0;
        let hits = if center.is_finite() {
            reader.query.intersect(Cube { center, half_size: size }, MAX_PROBE_HITS)
        } else {
            Vec::new()
        };
        hits.len() == MAX_PROBE_HITS
            || hits.iter().any(|hit| hit.body == self.rid.to_u64() && hit.shape == index as i32)
    }

    /// For the unowned shapes. Those of a tile map layer's body are all alike, and only the lowest is sure to be free.
    fn find_one_way(&mut self, reader: &mut Reader<S, P>) {
        if self.unowned.is_empty() {
            return;
        }
        let offset = if let Origin::Generated(_, offset) = self.origin { Some(offset) } else { None };
        let to_world = S::body_transform(self.rid) * offset.map_or(Affine3A::IDENTITY, |offset| offset.inverse());
        let mut test =
            |it: &ShapeInstance<_, P>| reader.query.one_way(self.rid, &it.shape.geometry, to_world * it.transform);
        let unowned = &mut self.slots[self.owners.len()..];
        let depth = |it: &ShapeInstance<S::Geometry, P>| {
            it.shape.geometry.sample().map_or(f32::MIN, |(point, _)| it.transform.transform_point3a(point).y)
        };
        let lowest =
            offset.and_then(|_| unowned.iter().flatten().max_by(|one, other| depth(one).total_cmp(&depth(other))));
        let common = lowest.map(&mut test);
        for shape in unowned.iter_mut().flatten() {
            shape.one_way = common.unwrap_or_else(|| test(shape));
        }
    }
}
