//! Reads a collider's shapes from the scene.

use godot::classes::{
    CapsuleShape2D, CircleShape2D, CollisionObject2D, CollisionPolygon2D, ConcavePolygonShape2D, ConvexPolygonShape2D,
    RectangleShape2D, SegmentShape2D, Shape2D, WorldBoundaryShape2D, collision_polygon_2d::BuildMode,
};
use godot::prelude::*;
use setpiece_waterfall::Shape;

use crate::convert::ToGlam;

/// The enabled shapes, in the collider's space.
pub fn read(collider: &Gd<CollisionObject2D>) -> Vec<Shape> {
    let mut shapes = Vec::new();
    for owner in collider.clone().get_shape_owners().as_slice().iter().map(|&owner| owner as u32) {
        if collider.is_shape_owner_disabled(owner) {
            continue;
        }
        let transform = collider.shape_owner_get_transform(owner).to_glam();
        // The engine keeps a polygon in convex pieces. The whole has no seams to leak through.
        let polygon = collider.shape_owner_get_owner(owner).and_then(|node| node.try_cast::<CollisionPolygon2D>().ok());
        if let Some(polygon) = polygon.filter(|polygon| polygon.get_build_mode() == BuildMode::SOLIDS) {
            shapes.push(Shape::Polygon(points(&polygon.get_polygon())).transformed(transform));
            continue;
        }
        let parts =
            (0..collider.shape_owner_get_shape_count(owner)).filter_map(|i| collider.shape_owner_get_shape(owner, i));
        shapes.extend(parts.filter_map(convert).map(|shape| shape.transformed(transform)));
    }
    shapes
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
