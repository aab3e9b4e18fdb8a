//! Reads a collider's shapes from the scene.

use godot::classes::{
    CapsuleShape2D, CircleShape2D, CollisionObject2D, CollisionPolygon2D, ConcavePolygonShape2D, ConvexPolygonShape2D,
    RectangleShape2D, SegmentShape2D, Shape2D, WorldBoundaryShape2D, collision_polygon_2d::BuildMode,
};
use godot::prelude::*;
use setpiece_waterfall::{Part, Shape};

use crate::convert::ToGlam;

/// The enabled shapes, in the collider's space, and the nodes that all its shapes come from.
pub fn read(collider: &Gd<CollisionObject2D>) -> (Vec<Part>, Vec<Gd<Node2D>>) {
    let (mut parts, mut nodes, layers) = (Vec::new(), Vec::new(), collider.get_collision_layer());
    for owner in collider.clone().get_shape_owners().as_slice().iter().map(|&owner| owner as u32) {
        let node = collider.shape_owner_get_owner(owner).and_then(|node| node.try_cast::<Node2D>().ok());
        nodes.extend(node.clone());
        if collider.is_shape_owner_disabled(owner) {
            continue;
        }
        // The engine keeps a polygon in convex pieces. The whole has no seams to leak through.
        let polygon = node.and_then(|node| node.try_cast::<CollisionPolygon2D>().ok());
        let shapes: Vec<_> = match polygon.filter(|polygon| polygon.get_build_mode() == BuildMode::SOLIDS) {
            Some(polygon) => vec![Shape::Polygon(points(&polygon.get_polygon()))],
            None => (0..collider.shape_owner_get_shape_count(owner))
                .filter_map(|index| convert(collider.shape_owner_get_shape(owner, index)?))
                .collect(),
        };
        let transform = collider.shape_owner_get_transform(owner).to_glam();
        let one_way =
            collider.is_shape_owner_one_way_collision_enabled(owner).then(|| transform.y_axis.normalize_or_zero());
        // NaN equals nothing, so such a shape would seem edited at every look.
        let shapes = shapes.into_iter().map(|shape| shape.transformed(transform)).filter(Shape::is_usable);
        add_to_parts(&mut parts, shapes, layers, one_way);
    }
    (parts, nodes)
}

/// Shapes that stop the same water share a part.
pub fn add_to_parts(
    parts: &mut Vec<Part>,
    shapes: impl IntoIterator<Item = Shape>,
    layers: u32,
    one_way: Option<glam::Vec2>,
) {
    match parts.iter_mut().find(|part| (part.layers, part.one_way) == (layers, one_way)) {
        Some(part) => part.shapes.extend(shapes),
        None => parts.push(Part { shapes: shapes.into_iter().collect(), layers, one_way }),
    }
}

fn points(points: &PackedVector2Array) -> Vec<glam::Vec2> {
    points.as_slice().iter().map(|point| point.to_glam()).collect()
}

fn convert(shape: Gd<Shape2D>) -> Option<Shape> {
    Some(match_class! { shape,
        rectangle @ RectangleShape2D => Shape::rectangle(rectangle.get_size().to_glam()),
        circle @ CircleShape2D => Shape::circle(circle.get_radius()),
        capsule @ CapsuleShape2D => Shape::capsule(capsule.get_radius(), capsule.get_height()),
        convex @ ConvexPolygonShape2D => Shape::Polygon(points(&convex.get_points())),
        concave @ ConcavePolygonShape2D => Shape::Segments(points(&concave.get_segments())),
        segment @ SegmentShape2D => Shape::Segments(vec![segment.get_a().to_glam(), segment.get_b().to_glam()]),
        boundary @ WorldBoundaryShape2D => Shape::half_plane(boundary.get_normal().to_glam(), boundary.get_distance()),
        _ => return None,
    })
}
