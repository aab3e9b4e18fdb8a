//! Covers a piece with a few convex shapes, by splitting it at its most concave faces: along a flat one, and square
//! to a curved one.

use std::f32::consts::PI;

use glam::{Mat3, Vec3};

use super::SolidPiece;
use crate::{ConvexPart, Kdop};

const MAX_SHAPES: usize = 16;
/// A piece that fills this fraction of its hull gets only that.
const MIN_FILL: f32 = 0.92;
/// A hollow that is shallower than this fraction of the piece's size is filled.
const MAX_CONCAVITY: f32 = 0.025;
/// A hollow has flat walls if they face no more ways than this. A box has six.
const MAX_WALLS: usize = 6;
/// About so many of a mesh's smaller triangles are looked at.
const SAMPLES: usize = 200;
/// A lone hull has its corners in so many directions, beside those of a 26-DOP.
const DIRECTIONS: usize = 30;

/// A convex part of space, with what the piece has in it.
struct Cell {
    /// Parts of triangles, each with its outward normal.
    faces: Vec<(Vec<Vec3>, Vec3)>,
    points: Vec<Vec3>,
    bounds: Kdop,
    /// The depth of its deepest hollow, with the normal and the offset of the plane that it is to be split by.
    split: Option<(f32, Vec3, f32)>,
}

/// A face of a cell.
struct Facet {
    center: Vec3,
    normal: Vec3,
    area: f32,
    /// How far the cell reaches in front of it.
    concavity: f32,
}

/// The normal and a point of the plane that halves a curved hollow: through its middle, and square to the direction
/// in which its faces turn toward each other most.
fn halving_plane(facets: &[Facet]) -> (Vec3, Vec3) {
    let area: f32 = facets.iter().map(|it| it.area).sum();
    let middle = facets.iter().map(|it| it.area / area * it.center).sum::<Vec3>();
    let turn = |it: &Facet| {
        let inward = it.area / area * (middle - it.center);
        Mat3::from_cols(it.normal * inward.x, it.normal * inward.y, it.normal * inward.z)
    };
    let size = |matrix: &Mat3| matrix.to_cols_array().iter().map(|it| it.abs()).sum::<f32>();
    let turns: Mat3 = facets.iter().map(turn).sum();
    // The eigenvector of the largest eigenvalue, by repeated squaring. The shift makes all eigenvalues positive.
    let shifted = 0.5 * (turns + turns.transpose()) + size(&turns) * Mat3::IDENTITY;
    let power = (0..8).fold(shifted, |power, _| (power / size(&power)) * (power / size(&power)));
    let longest =
        [power.x_axis, power.y_axis, power.z_axis].into_iter().max_by(|a, b| a.length().total_cmp(&b.length()));
    (longest.and_then(Vec3::try_normalize).unwrap_or(facets[0].normal), middle)
}

impl SolidPiece {
    /// How far it reaches from the origin.
    pub fn reach(&self) -> f32 {
        self.outline.iter().map(|point| point.length()).fold(0.0, f32::max)
    }

    /// The sides of the box round it.
    pub fn size(&self) -> Vec3 {
        let [low, high] = [Vec3::min, Vec3::max].map(|pick| self.outline.iter().copied().fold(self.center, pick));
        high - low
    }

    /// The corners of each shape.
    pub fn convex_shapes(&self) -> Vec<Vec<Vec3>> {
        let bounds: Kdop = self.outline.iter().copied().collect();
        let (middle, size) = bounds.center_and_size();
        let hull =
            ConvexPart::from_points(bounds.points().chain((0..DIRECTIONS).filter_map(|it| self.extreme(it))), middle);
        if self.volume >= MIN_FILL * hull.volume && !hull.corners.is_empty() {
            return vec![with_core(hull.corners.into_iter())];
        }
        let outward = |[a, b, c]: &[Vec3; 3]| (c - a).cross(b - a);
        let large = self.triangles.iter().map(|it| outward(it).length()).sum::<f32>() / SAMPLES as f32;
        let stride = 1 + self.triangles.len() / SAMPLES;
        let sampled =
            self.triangles.iter().enumerate().filter(|(index, it)| index % stride == 0 || outward(it).length() > large);
        let faces = sampled.filter_map(|(_, it)| Some((it.to_vec(), outward(it).try_normalize()?))).collect();
        let points = if stride > 1 { self.outline.clone() } else { Vec::new() };
        let tolerance = MAX_CONCAVITY * size.length();
        let mut cells = vec![Cell::new(faces, points, tolerance)];
        for _ in 0..2 * MAX_SHAPES {
            let splits = cells.iter().enumerate().filter_map(|(index, cell)| Some((index, cell.split?)));
            let worst = splits.max_by(|a, b| a.1.0.total_cmp(&b.1.0)).filter(|_| cells.len() < MAX_SHAPES);
            let Some((index, (_, normal, offset))) = worst else { break };
            let cell = cells.swap_remove(index);
            cells.extend([1.0, -1.0].map(|sign| cell.behind(sign * normal, sign * offset, tolerance)));
            cells.retain(|cell| !cell.bounds.is_empty());
        }
        let shapes = cells.iter().filter(|cell| !cell.bounds.is_empty()).map(|cell| with_core(cell.bounds.points()));
        Some(shapes.collect::<Vec<_>>()).filter(|it| !it.is_empty()).unwrap_or_else(|| vec![with_core(bounds.points())])
    }

    /// Its outermost point in one of the directions of a Fibonacci sphere.
    fn extreme(&self, index: usize) -> Option<Vec3> {
        let (height, angle) =
            (1.0 - (2 * index + 1) as f32 / DIRECTIONS as f32, index as f32 * PI * (3.0 - 5.0_f32.sqrt()));
        let direction = (glam::Vec2::from_angle(angle) * (1.0 - height * height).sqrt()).extend(height);
        let higher = |best: (f32, Vec3), point: &Vec3| {
            if point.dot(direction) > best.0 { (point.dot(direction), *point) } else { best }
        };
        Some(self.outline.iter().fold((f32::MIN, *self.outline.first()?), higher).1)
    }
}

impl Cell {
    fn new(faces: Vec<(Vec<Vec3>, Vec3)>, points: Vec<Vec3>, tolerance: f32) -> Self {
        let bounds: Kdop = faces.iter().flat_map(|face| &face.0).chain(&points).copied().collect();
        let outermost: Vec<Vec3> = bounds.points().collect();
        let describe = |(corners, normal): &(Vec<Vec3>, Vec3)| {
            let offset = normal.dot(corners[0]);
            Facet {
                center: corners.iter().sum::<Vec3>() / corners.len() as f32,
                normal: *normal,
                area: corners.windows(2).map(|it| (it[0] - corners[0]).cross(it[1] - corners[0]).length()).sum(),
                concavity: outermost.iter().map(|point| point.dot(*normal) - offset).fold(0.0, f32::max),
            }
        };
        let mut facets: Vec<Facet> = faces.iter().map(describe).collect();
        facets.retain(|facet| facet.concavity > tolerance && facet.area > 0.0);
        let deepest = |a: &&Facet, b: &&Facet| a.concavity.total_cmp(&b.concavity);
        let split = facets.iter().max_by(deepest).map(|worst| {
            let mut normals: Vec<Vec3> = Vec::new();
            for facet in &facets {
                if normals.len() <= MAX_WALLS && normals.iter().all(|known| known.dot(facet.normal) < 0.999) {
                    normals.push(facet.normal);
                }
            }
            let walls = facets.iter().filter(|it| normals.len() <= MAX_WALLS && it.concavity > 0.5 * worst.concavity);
            let wall = walls.max_by(|a, b| a.area.total_cmp(&b.area));
            let (normal, point) = wall.map_or_else(|| halving_plane(&facets), |it| (it.normal, it.center));
            (worst.concavity, normal, normal.dot(point))
        });
        Self { faces, points, bounds, split }
    }

    /// Its part behind a plane. A face in the plane belongs to the side that it faces away from.
    fn behind(&self, normal: Vec3, offset: f32, tolerance: f32) -> Self {
        let height =
            |point: &Vec3| Some(point.dot(normal) - offset).filter(|it| it.abs() > 0.01 * tolerance).unwrap_or(0.0);
        let clip = |(corners, own): &(Vec<Vec3>, Vec3)| {
            if corners.iter().all(|corner| height(corner) >= 0.0) {
                let is_in_plane = corners.iter().all(|corner| height(corner) == 0.0);
                return (is_in_plane && own.dot(normal) > 0.0).then(|| (corners.clone(), *own));
            }
            let mut kept = Vec::new();
            for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                let [start, end] = [from, to].map(height);
                kept.extend((start <= 0.0).then_some(*from));
                kept.extend((start * end < 0.0).then(|| from.lerp(*to, start / (start - end))));
            }
            Some((kept, *own))
        };
        let points = self.points.iter().copied().filter(|point| height(point) < 0.0).collect();
        Self::new(self.faces.iter().filter_map(clip).collect(), points, tolerance)
    }
}

/// Each point once, and some round their middle.
fn with_core(points: impl Iterator<Item = Vec3>) -> Vec<Vec3> {
    let mut corners: Vec<Vec3> = Vec::new();
    for point in points {
        if !corners.contains(&point) {
            corners.push(point);
        }
    }
    let middle = corners.iter().sum::<Vec3>() / corners.len().max(1) as f32;
    corners.extend(ConvexPart::core_round(middle));
    corners
}
