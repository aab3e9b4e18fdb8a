//! What differs between the 2D and the 3D physics server. 2D is the plane z = 0.

use glam::{Affine3A, Vec2, Vec3A};
use godot::prelude::*;
use setpiece_physics::{CubeQuery, Hit, Lattice};

use super::watcher::Watcher;
use crate::util::convert::field;
use crate::util::nodes;

/// A shape of a node, as its shape owner has it.
pub struct OwnedShape<S: Space> {
    pub resource: Gd<S::Shape>,
    pub transform: Affine3A,
    /// The direction of travel that a one-way shape stops, in its own space.
    pub one_way: Option<Vec2>,
}

pub trait Space: Sized + 'static {
    /// `Node2D` or `Node3D`.
    type Node: Inherits<Node>;
    /// `CollisionObject2D` or `CollisionObject3D`.
    type Object: Inherits<Node>;
    type Shape: Inherits<Resource>;
    type Geometry: Geometry;
    type Query: Query<Self>;
    type Watcher: Watcher<Self::Node>;
    const LATTICE: Lattice;
    /// Every region and every shape is looked at once in so many ticks. With the solver's own delay, that is under 0.2 s.
    const PHASES: usize;
    /// The settings under `physics/`.
    const SETTINGS: &str;
    /// Whether a node that makes its own bodies replaces all the shapes of one at any edit, as a tile map layer does.
    const REPLACES_GENERATED: bool;

    /// `None` outside the tree.
    fn global_transform(node: &Gd<Self::Node>) -> Option<Affine3A>;
    /// Where a node that makes its own bodies, such as a GridMap, has this one. `None` for any other node.
    fn offset_of_generated(node: &Gd<Self::Node>, body: Rid) -> Option<Affine3A>;
    /// What changes whenever such a node edits a shape in place. `None` if it has to be compared.
    fn revision_of_generated(node: &Gd<Self::Node>) -> Option<i64>;
    /// Whether one query can return only so many shapes, whatever it excludes.
    fn max_shapes_in_query() -> Option<usize>;
    /// Has a node tell the server now what it would tell it at the end of the frame.
    fn flush(node: Gd<Node>);

    fn rid_of(object: &Gd<Self::Object>) -> Rid;
    fn is_area(object: &Gd<Self::Object>) -> bool;
    /// The layers of a collision object that exists, if it is in the space.
    fn layers_of_object(rid: Rid, is_area: bool, space: Rid) -> Option<u32>;
    fn shape_owners(object: &Gd<Self::Object>) -> PackedInt32Array;
    /// Appends the owner's shapes, unless it is disabled. Returns how many it has.
    fn owned_shapes(object: &Gd<Self::Object>, owner: u32, shapes: &mut Vec<OwnedShape<Self>>) -> usize;
    fn geometry_of_resource(shape: Gd<Self::Shape>) -> Option<Self::Geometry>;

    /// Its layers, if it is still a body of the space. The other functions must be given only such a body.
    fn layers_of_body(body: Rid, space: Rid) -> Option<u32>;
    fn body_transform(body: Rid) -> Affine3A;
    fn shape_count(body: Rid) -> usize;
    fn body_shape(body: Rid, index: usize) -> (Rid, Affine3A);
    fn geometry_of_rid(shape: Rid) -> Option<Self::Geometry>;
}

pub trait Geometry: Clone + PartialEq {
    /// The address and the length in bytes of its array, which the engine copies before it writes to it.
    fn array(&self) -> Option<(usize, usize)>;
    /// A point on its surface or in it, and a direction that leads out of the surface there.
    fn sample(&self) -> Option<(Vec3A, Vec3A)>;
    /// How far it reaches from its origin. A mesh counts as endless.
    fn radius(&self) -> f32;
}

/// What else is asked of a space.
pub trait Query<S: Space>: CubeQuery {
    fn new(space: Rid) -> Self;
    /// Has the shapes that were added since the last step found too.
    fn flush(&mut self);
    /// The first point of a body on these layers.
    fn cast_ray(&mut self, _from: Vec3A, _to: Vec3A, _mask: u32) -> Option<Vec3A> {
        None
    }
    /// The direction of travel that a shape of a body stops, if it stops no other. The server has no getter for that.
    fn one_way(&mut self, _body: Rid, _shape: &S::Geometry, _transform: Affine3A) -> Option<Vec2> {
        None
    }
}

/// Has the nodes tell the server what they would tell it at the end of the frame. A large tree is left alone.
pub fn flush_scene<S: Space>(tree: &SceneTree) {
    const MAX_NODES: i32 = 10_000;
    let Some(root) = tree.get_root().filter(|_| tree.get_node_count() <= MAX_NODES) else { return };
    for node in nodes::descendants::<S::Node>(&root) {
        // A tile map layer may free the scenes of its tiles.
        if node.is_instance_valid() && node.upcast_ref::<Node>().is_inside_tree() {
            S::flush(node.upcast());
        }
    }
}

pub(super) fn read_hits(hits: Array<VarDictionary>) -> Vec<Hit> {
    let read = |hit: VarDictionary| Hit {
        body: hit.get("rid").and_then(|rid| rid.try_to().ok()).map_or(0, Rid::to_u64),
        owner: field(&hit, "collider_id"),
        shape: field(&hit, "shape"),
    };
    hits.iter_shared().map(read).collect()
}

/// The functions of [`Space`] that read alike in both dimensions.
macro_rules! common_functions {
    ($server:ident, $area:ident, $state:ident, $to_affine:expr) => {
        fn global_transform(node: &Gd<Self::Node>) -> Option<Affine3A> {
            node.is_inside_tree().then(|| $to_affine(node.get_global_transform()))
        }

        fn rid_of(object: &Gd<Self::Object>) -> Rid {
            object.get_rid()
        }

        fn is_area(object: &Gd<Self::Object>) -> bool {
            object.clone().try_cast::<$area>().is_ok()
        }

        fn layers_of_object(rid: Rid, is_area: bool, space: Rid) -> Option<u32> {
            let server = $server::singleton();
            match is_area {
                true => (server.area_get_space(rid) == space).then(|| server.area_get_collision_layer(rid)),
                false => (server.body_get_space(rid) == space).then(|| server.body_get_collision_layer(rid)),
            }
        }

        fn shape_owners(object: &Gd<Self::Object>) -> PackedInt32Array {
            object.clone().get_shape_owners()
        }

        fn owned_shapes(object: &Gd<Self::Object>, owner: u32, shapes: &mut Vec<OwnedShape<Self>>) -> usize {
            let object = &**object;
            let count = object.shape_owner_get_shape_count(owner);
            if !object.is_shape_owner_disabled(owner) {
                let (transform, one_way) =
                    ($to_affine(object.shape_owner_get_transform(owner)), one_way(object, owner));
                let resources = (0..count).filter_map(|index| object.shape_owner_get_shape(owner, index));
                shapes.extend(resources.map(|resource| OwnedShape { resource, transform, one_way }));
            }
            count as usize
        }

        fn geometry_of_resource(shape: Gd<Self::Shape>) -> Option<Self::Geometry> {
            Self::Geometry::of_resource(shape)
        }

        fn layers_of_body(body: Rid, space: Rid) -> Option<u32> {
            let mut server = $server::singleton();
            // A server on its own thread frees the bodies in its queue before it answers this.
            server.space_is_active(space);
            // This alone answers a body that is gone with no error, but it does not wait for that queue.
            server.body_get_direct_state(body)?;
            (server.body_get_space(body) == space).then(|| server.body_get_collision_layer(body))
        }

        fn body_transform(body: Rid) -> Affine3A {
            $to_affine($server::singleton().body_get_state(body, $state::TRANSFORM).to())
        }

        fn shape_count(body: Rid) -> usize {
            $server::singleton().body_get_shape_count(body) as usize
        }

        fn body_shape(body: Rid, index: usize) -> (Rid, Affine3A) {
            let (server, index) = ($server::singleton(), index as i32);
            (server.body_get_shape(body, index), $to_affine(server.body_get_shape_transform(body, index)))
        }

        fn geometry_of_rid(shape: Rid) -> Option<Self::Geometry> {
            Self::Geometry::of_rid(shape)
        }
    };
}

pub(super) use common_functions;
