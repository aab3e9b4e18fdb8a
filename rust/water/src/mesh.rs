//! The meshes of a 3D water. `water_mesh.gdshaderinc` tells them apart by their kinds, and places their vertices.

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use setpiece_shaders::{CELLS_TO_EDGE, FINEST_CELL, GRID_SEAM, VERTEX_BILGE, VERTEX_GRID, VERTEX_RIVER};

use crate::shapes::river::RiverCourse;

const MAX_LEVELS: u32 = 16;
/// A river's cells are about this large, so that wakes show, unless it would have more vertices than this.
const RIVER_CELL: f32 = 0.2;
const MAX_RIVER_VERTICES: f32 = 120_000.0;
const MIN_RIVER_LANES: f32 = 8.0;

/// An indexed triangle mesh, with one entry for each vertex in each list but the last.
#[derive(Debug, Default)]
pub struct SurfaceMesh {
    /// The positions, which are zero where the shader places the vertex.
    pub positions: Vec<Vec3>,
    /// The normals at rest.
    pub normals: Vec<Vec3>,
    /// The first UV.
    pub uvs: Vec<Vec2>,
    /// The second UV: the kind of the vertex, and a number whose meaning follows from that.
    pub kinds: Vec<Vec2>,
    /// Three for each triangle.
    pub indices: Vec<i32>,
}

impl SurfaceMesh {
    /// How many rings of a [`Self::grid`] reach across a water of this length, from any point in it.
    pub fn levels_for(length: f32) -> u32 {
        let reach = FINEST_CELL * (CELLS_TO_EDGE - 4) as f32;
        ((1.1 * length / reach).log2().ceil() as u32).min(MAX_LEVELS - 1) + 1
    }

    /// Square rings, each with cells twice the size of the last. A vertex's UV counts cells from the middle, and its
    /// number is its level.
    pub fn grid(levels: u32) -> Self {
        const HOLE: i32 = CELLS_TO_EDGE / 2;
        let (mut mesh, steps) = (Self::default(), -CELLS_TO_EDGE..=CELLS_TO_EDGE);
        // Cells are drawn from the eye outward, so that no wave is blended over one that it hides.
        let outward = (0..CELLS_TO_EDGE).chain((-CELLS_TO_EDGE..0).rev());
        for level in 0..levels {
            let (first, row_length) = (mesh.positions.len(), 2 * CELLS_TO_EDGE + 1);
            for (z, x) in outward.clone().flat_map(|z| outward.clone().map(move |x| (z, x))) {
                if level == 0 || !(-HOLE..HOLE).contains(&x) || !(-HOLE..HOLE).contains(&z) {
                    let corner = (z + CELLS_TO_EDGE) * row_length + x + CELLS_TO_EDGE;
                    mesh.add_cell(first + corner as usize, row_length as usize);
                }
            }
            for (z, x) in steps.clone().flat_map(|z| steps.clone().map(move |x| (z, x))) {
                let seam = if level > 0 && x.abs().max(z.abs()) == HOLE { GRID_SEAM } else { 0.0 };
                let kind = Vec2::new(VERTEX_GRID, level as f32 + seam);
                mesh.add_vertex(Vec3::ZERO, Vec3::Y, Vec2::new(x as f32, z as f32), kind);
            }
        }
        mesh
    }

    /// A strip along a river. Its UV is in metres, across and along, and its number is the angle that it runs at.
    /// It `is_fine` for wakes, or else has a row for each point of the course.
    pub fn ribbon(river: &RiverCourse, to_local: Affine3A, is_fine: bool) -> Self {
        let points: Vec<_> = river.points().collect();
        let (width, length) =
            (river.cross_section().x, points.windows(2).map(|it| it[0].0.distance(it[1].0)).sum::<f32>());
        let cell = if is_fine { RIVER_CELL.max((width * length / MAX_RIVER_VERTICES).sqrt()) } else { f32::MAX };
        let lanes = (width / cell).clamp(MIN_RIVER_LANES, 1024.0) as u16;
        let steps = (length / cell / points.len() as f32).round().clamp(1.0, 16.0) as u8;
        let between = points.windows(2).flat_map(|ends| {
            let at = move |t: f32| (ends[0].0.lerp(ends[1].0, t), ends[0].1.lerp(ends[1].1, t).normalize_or(ends[0].1));
            (0..steps).map(move |step| at(f32::from(step) / f32::from(steps)))
        });
        let mut mesh = Self::default();
        let (mut along, mut last) = (0.0, None::<Vec3A>);
        for (point, tangent) in between.chain(points.last().copied()) {
            if let Some(last) = last.replace(point) {
                along += last.distance(point);
                let (row, lanes) = (mesh.positions.len(), usize::from(lanes));
                (0..lanes).for_each(|lane| mesh.add_cell(row - lanes - 1 + lane, lanes + 1));
            }
            let side = Vec3A::Y.cross(tangent).normalize_or(Vec3A::X);
            let normal = to_local.transform_vector3a(tangent.cross(side)).normalize_or_zero();
            let kind = Vec2::new(VERTEX_RIVER, tangent.x.atan2(tangent.z));
            for lane in 0..=lanes {
                let across = (f32::from(lane) / f32::from(lanes) - 0.5) * width;
                let position = to_local.transform_point3a(point + side * across);
                mesh.add_vertex(position.into(), normal.into(), Vec2::new(across, along), kind);
            }
        }
        mesh
    }

    /// A card for the water in each of so many boats' holds.
    pub fn bilges(count: usize) -> Self {
        Self::cards((0..count).map(|hold| Vec2::new(VERTEX_BILGE, hold as f32)))
    }

    /// A square for each kind, whose corners differ only in their UV.
    pub fn cards(kinds: impl IntoIterator<Item = Vec2>) -> Self {
        let mut mesh = Self::default();
        for kind in kinds {
            mesh.add_cell(mesh.positions.len(), 2);
            for (x, y) in [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)] {
                mesh.add_vertex(Vec3::ZERO, Vec3::Y, Vec2::new(x, y), kind);
            }
        }
        mesh
    }

    fn add_vertex(&mut self, position: Vec3, normal: Vec3, uv: Vec2, kind: Vec2) {
        self.positions.push(position);
        self.normals.push(normal);
        self.uvs.push(uv);
        self.kinds.push(kind);
    }

    /// The cell from `corner` to the next vertex, and to the next row.
    fn add_cell(&mut self, corner: usize, row_length: usize) {
        let offsets = [0, 1, row_length + 1, 0, row_length + 1, row_length];
        self.indices.extend(offsets.map(|offset| (corner + offset) as i32));
    }
}
