//! Divides a level's surfaces among sites, and samples them.

use glam::{IVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::parallel::parallel_map;
use super::tracer::{BIAS, Tracer};

/// The least side of a cell of the grid, in metres.
const MIN_CELL: f32 = 0.9;
/// The grid grows coarser to keep to about so many samples.
const MAX_SURFELS: f32 = 200_000.0;
const SURFELS_PER_CELL: f32 = 5.0;
/// Each surface has at least so many, however small it is.
const MIN_SURFELS: f32 = 6.0;
/// Keeps the grid's points off the round numbers that walls stand at.
const ORIGIN: Vec3 = Vec3::new(0.137, 0.261, 0.193);

/// A sample of a surface.
pub struct Surfel {
    /// Just off the surface.
    pub point: Vec3,
    pub normal: Vec3,
    pub area: f32,
    pub instance: u32,
    pub site: u32,
}

pub struct Site {
    pub part: u32,
    pub area: f32,
}

pub struct Sites {
    pub sites: Vec<Site>,
    /// In the order of their instances.
    pub surfels: Vec<Surfel>,
    cell: f32,
    numbers: FxHashMap<(IVec3, u32), u32>,
}

/// The `index`th point of a sequence that fills the unit square evenly, after Roberts.
pub fn spread(index: usize) -> Vec2 {
    (glam::DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2) * index as f64 + 0.5).fract().as_vec2()
}

/// The `index`th of directions that fill the sphere evenly.
pub fn sphere_direction(index: usize) -> Vec3 {
    let (turn, height) = (std::f32::consts::TAU * spread(index).x, 2.0 * spread(index).y - 1.0);
    (Vec2::from_angle(turn) * (1.0 - height * height).max(0.0).sqrt()).extend(height)
}

impl Sites {
    pub fn new(tracer: &Tracer) -> Self {
        let area: f32 = tracer.triangles.iter().map(|triangle| triangle.area()).sum();
        let cell = (area * SURFELS_PER_CELL / MAX_SURFELS).sqrt().max(MIN_CELL);
        let mut sites = Self { sites: Vec::new(), surfels: Vec::new(), cell, numbers: FxHashMap::default() };
        let mut surfels = sample(tracer, cell * cell / SURFELS_PER_CELL);
        let part = |surfel: &Surfel| tracer.instances[surfel.instance as usize].part;
        let nodes = parallel_map(&surfels, |surfel| {
            sites
                .nodes_around(surfel.point)
                .into_iter()
                .find(|node| tracer.sees(surfel.point, sites.point_of(*node), part(surfel)))
        });
        // One that sees no point of the grid, as inside a lamp's shade, is a site of its own.
        for (surfel, node) in surfels.iter_mut().zip(nodes) {
            let next = sites.sites.len() as u32;
            surfel.site = node.map_or(next, |node| *sites.numbers.entry((node, part(surfel))).or_insert(next));
            sites.sites.extend((surfel.site == next).then(|| Site { part: part(surfel), area: 0.0 }));
            sites.sites[surfel.site as usize].area += surfel.area;
        }
        Self { surfels, ..sites }
    }

    /// The site of a point that is just off a surface of `part`.
    pub fn find(&self, tracer: &Tracer, point: Vec3, part: u32) -> Option<u32> {
        let visible =
            |node: IVec3| self.numbers.get(&(node, part)).filter(|_| tracer.sees(point, self.point_of(node), part));
        self.nodes_around(point).into_iter().find_map(visible).copied()
    }

    /// The corners of the cell that holds a point, the nearest first.
    fn nodes_around(&self, point: Vec3) -> [IVec3; 8] {
        let in_grid = ((point - ORIGIN) / self.cell).clamp(Vec3::splat(-1e9), Vec3::splat(1e9));
        let mut nodes = [0, 1, 2, 3, 4, 5, 6, 7]
            .map(|bits| in_grid.floor().as_ivec3() + IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2));
        nodes.sort_unstable_by_key(|node| node.as_vec3().distance_squared(in_grid).to_bits());
        nodes
    }

    fn point_of(&self, node: IVec3) -> Vec3 {
        ORIGIN + node.as_vec3() * self.cell
    }
}

fn sample(tracer: &Tracer, area_per_surfel: f32) -> Vec<Surfel> {
    let mut surfels = Vec::new();
    for (index, instance) in (0..).zip(&tracer.instances) {
        let triangles = &tracer.triangles[instance.triangles.clone()];
        let total: f32 = triangles.iter().map(|triangle| triangle.area()).sum();
        let area = total / (total / area_per_surfel).ceil().max(MIN_SURFELS);
        let is_two_sided = tracer.level.surfaces[instance.surface].is_two_sided;
        let mut owed = 0.5;
        for triangle in triangles.iter().filter(|_| area.is_normal()) {
            owed += triangle.area() / area;
            for _ in 0..owed as u32 {
                let ([a, b, c], at) = (triangle.corners, spread(surfels.len()));
                let at = if at.element_sum() > 1.0 { 1.0 - at } else { at };
                for normal in [triangle.normal, -triangle.normal].into_iter().take(1 + usize::from(is_two_sided)) {
                    let point = a + (b - a) * at.x + (c - a) * at.y + normal * BIAS;
                    surfels.push(Surfel { point, normal, area, instance: index, site: 0 });
                }
            }
            owed = owed.fract();
        }
    }
    surfels
}
