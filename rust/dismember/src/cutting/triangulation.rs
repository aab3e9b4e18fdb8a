//! Fills flat outlines with triangles. Every point is kept, so that a cap meets each edge of the skin.
//!
//! Points are numbered through all the outlines in turn, and triangles pass each edge against its outline's direction.

use glam::Vec2;
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

/// The most tests of a point against an ear that one outline may take.
const MAX_EAR_TESTS: usize = 4_000_000;

/// Twice the signed area between a point and each edge.
pub(super) fn wedges(outline: &[Vec2], apex: Vec2) -> impl Iterator<Item = f32> + Clone {
    outline.iter().zip(outline.iter().cycle().skip(1)).map(move |(from, to)| (from - apex).perp_dot(to - apex))
}

/// Whether a fan round `apex` stays inside the outline.
pub(super) fn is_star_shaped(outline: &[Vec2], apex: Vec2) -> bool {
    let areas = wedges(outline, apex);
    areas.clone().map(f32::abs).sum::<f32>() <= 1.002 * areas.sum::<f32>().abs()
}

pub(super) fn contains(outline: &[Vec2], point: Vec2) -> bool {
    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    let crossed = edges.filter(|(from, to)| {
        (from.y > point.y) != (to.y > point.y) && ((*to - *from).perp_dot(point - *from) > 0.0) == (to.y > from.y)
    });
    crossed.count() % 2 == 1
}

/// The Delaunay triangles of the first outline, with the others as holes. They are short, so they bend with a limb.
/// `None` if the outlines touch or cross.
pub(super) fn delaunay(outlines: &[Vec<Vec2>]) -> Option<Vec<[usize; 3]>> {
    let winding = wedges(&outlines[0], outlines[0][0]).sum::<f32>().signum();
    let nearness = 1e-5 * outlines[0].iter().map(|point| point.distance(outlines[0][0])).fold(0.0, f32::max);
    let (mut points, mut numbers, mut edges, mut faces) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut first = 0;
    for outline in outlines {
        let (start, mut kept) = (points.len(), 0);
        for (index, point) in outline.iter().enumerate() {
            if index > 0 && point.distance(outline[kept]).min(point.distance(outline[0])) <= nearness {
                faces.push([(index + 1) % outline.len(), index, kept].map(|corner| first + corner));
                continue;
            }
            kept = index;
            points.push(spade::mitigate_underflow(Point2::new(point.x.into(), (winding * point.y).into())));
            numbers.push(first + index);
        }
        let count = Some(points.len() - start).filter(|&count| count > 2)?;
        edges.extend((0..count).map(|index| [start + index, start + (index + 1) % count]));
        first += outline.len();
    }
    let mut is_crossed = false;
    let mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::try_bulk_load_cdt(points, edges.clone(), |_| {
        is_crossed = true
    })
    .ok()?;
    if is_crossed || mesh.num_vertices() != numbers.len() {
        return None;
    }
    let inner_edge = |ends: &[usize; 2]| {
        let [from, to] = ends.map(FixedVertexHandle::from_index);
        mesh.get_edge_from_neighbors(from, to)
    };
    let mut pending: Vec<_> = edges.iter().map(inner_edge).collect::<Option<_>>()?;
    let (mut is_filled, slivers) = (vec![false; mesh.num_all_faces()], faces.len());
    while let Some(edge) = pending.pop() {
        let face = edge.face().as_inner()?;
        if !std::mem::replace(&mut is_filled[face.index()], true) {
            let [a, b, c] = face.vertices().map(|vertex| numbers[vertex.index()]);
            faces.push([c, b, a]);
            pending.extend(face.adjacent_edges().into_iter().filter(|it| !it.is_constraint_edge()).map(|it| it.rev()));
        }
    }
    // Euler's formula.
    (faces.len() - slivers + 4 == numbers.len() + 2 * outlines.len()).then_some(faces)
}

/// Unlike a library's, this ends on any outline, even one that crosses itself.
pub(super) fn clip_ears(outline: &[Vec2]) -> Vec<[usize; 3]> {
    let winding = wedges(outline, outline[0]).sum::<f32>().signum();
    let rotation = |a: usize, b: usize, c: usize| winding * (outline[b] - outline[a]).perp_dot(outline[c] - outline[a]);
    let mut left: Vec<usize> = (0..outline.len()).collect();
    let (mut faces, mut index, mut tried, mut tests) = (Vec::new(), 0, 0, 0);
    while left.len() > 2 {
        index %= left.len();
        let [a, b, c] = [left.len() - 1, 0, 1].map(|step| left[(index + step) % left.len()]);
        let is_inside =
            |&other: &usize| rotation(a, b, other) > 0.0 && rotation(b, c, other) > 0.0 && rotation(c, a, other) >= 0.0;
        let is_empty = || !left.iter().filter(|&&other| other != a && other != c).any(is_inside);
        let is_convex = rotation(a, b, c) > 0.0;
        tests += if is_convex { left.len() } else { 1 };
        tried += 1;
        if (is_convex && (tests > MAX_EAR_TESTS || is_empty())) || tried > left.len().min(256) {
            faces.push([c, b, a]);
            left.remove(index);
            tried = 0;
        }
        index += 1;
    }
    faces
}
