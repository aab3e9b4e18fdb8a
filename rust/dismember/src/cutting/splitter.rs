//! Splits one mesh's triangles along a cut.

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::classifier::CutClassifier;
use super::rings::{RimEdge, RimPoint};
use crate::mesh::{BoundaryLoop, Meshlet, MorphPositions, Shell};
use crate::{CutSide, Influences, MeshSurface, SkinnedMesh};

const SIDES: [CutSide; 2] = [CutSide::Body, CutSide::Limb];

/// A mesh that has been cut, but not closed.
pub(crate) struct OpenHalves {
    pub halves: [SkinnedMesh; 2],
    /// Where each side is open.
    pub rims: [Vec<RimEdge>; 2],
    /// Whether holes of its own are among those. Otherwise each is the other reversed.
    pub has_holes: bool,
}

impl OpenHalves {
    pub fn new(mesh: &SkinnedMesh, classifier: &CutClassifier) -> Self {
        let mut rims = [Vec::new(), Vec::new()];
        let mut halves = SIDES.map(|_| SkinnedMesh { surfaces: Vec::new(), boundaries: Vec::new() });
        for (index, surface) in mesh.surfaces.iter().enumerate() {
            let halved = SurfaceSplitter::new(index, surface, classifier).run(&mut rims);
            halves.iter_mut().zip(halved).for_each(|(half, surface)| half.surfaces.push(surface));
        }
        let split_edges = rims[0].len();
        for boundary in &mesh.boundaries {
            if let Some(side) = assign_boundary(boundary, mesh, classifier, &mut rims) {
                halves[side as usize].boundaries.push(Arc::clone(boundary));
            }
        }
        Self { halves, has_holes: rims.iter().any(|rim| rim.len() > split_edges), rims }
    }
}

/// Adds a hole that goes round the bone at the cut to the rims. Returns the side that keeps any other,
/// unless the cut runs through it.
fn assign_boundary(
    boundary: &BoundaryLoop,
    mesh: &SkinnedMesh,
    classifier: &CutClassifier,
    rims: &mut [Vec<RimEdge>; 2],
) -> Option<CutSide> {
    let side_of = |surface: usize, vertex: u32| {
        let surface = &mesh.surfaces[surface];
        let sample = || classifier.sample(surface.position(vertex), surface.influences(vertex));
        classifier.side_of_shell(boundary.shell).unwrap_or_else(|| classifier.side(sample()))
    };
    let at_rest =
        |(surface, ends): (usize, [u32; 2])| ends.map(|end| mesh.surfaces[surface].skinned(end, &classifier.at_rest));
    let (surface, [first, _]) = boundary.edges[0];
    let influences = mesh.surfaces[surface].influences(first);
    let center = influences.skin(boundary.center, &classifier.at_rest);
    let is_near = || center.distance(classifier.point) < 2.0 * center.distance(at_rest(boundary.edges[0])[0]);
    let goes_round_the_cut = || {
        let edges = boundary.edges.iter().map(|&edge| at_rest(edge));
        let area = edges.clone().map(|[from, to]| (from - center).cross(to - center)).sum::<Vec3>() / 2.0;
        let radius = (area.dot(classifier.axis).abs() / std::f32::consts::PI).sqrt();
        let is_level =
            edges.flatten().all(|point| (point - classifier.point).dot(classifier.axis).abs() < 2.0 * radius);
        is_level
            && radius < classifier.max_radius
            && (center - classifier.point).reject_from(classifier.axis).length() < radius
    };
    if classifier.closes_holes && classifier.is_in_line(influences) && is_near() && goes_round_the_cut() {
        for &(index, ends) in &boundary.edges {
            let (surface, [side, other_side]) = (&mesh.surfaces[index], ends.map(|end| side_of(index, end)));
            let point = |vertex: u32| RimPoint {
                shape: surface.shape(vertex),
                normal: surface.normal(vertex),
                influences: surface.influences(vertex),
                at_rest: surface.skinned(vertex, &classifier.at_rest),
                posed: surface.skinned(vertex, classifier.posed.as_ref().unwrap_or(&classifier.at_rest)),
                shell: boundary.shell,
                origin: (index, vertex),
            };
            if side == other_side {
                rims[side as usize].push(ends.map(point));
            }
        }
        return None;
    }
    let side = side_of(surface, first);
    boundary.edges.iter().all(|&(surface, [vertex, _])| side_of(surface, vertex) == side).then_some(side)
}

struct SurfaceSplitter<'a> {
    index: usize,
    surface: &'a MeshSurface,
    classifier: &'a CutClassifier,
    /// The surface with the new vertices, and no triangles.
    grown: MeshSurface,
    /// For each edge that is split, from its body end to its limb end: the new vertex, and its index in `points`.
    splits: FxHashMap<[u32; 2], (u32, usize)>,
    points: Vec<RimPoint>,
    /// The side of each vertex of the meshlets that were looked at.
    sides: Vec<CutSide>,
    /// That of the meshlet that is being split.
    shell: Shell,
}

impl<'a> SurfaceSplitter<'a> {
    fn new(index: usize, surface: &'a MeshSurface, classifier: &'a CutClassifier) -> Self {
        let grown = surface.without_triangles();
        Self {
            index,
            surface,
            classifier,
            grown,
            splits: FxHashMap::default(),
            points: Vec::new(),
            sides: Vec::new(),
            shell: Shell::default(),
        }
    }

    fn run(mut self, rims: &mut [Vec<RimEdge>; 2]) -> [MeshSurface; 2] {
        let mut lods = [0, 1].map(|_| self.grown.lods.clone());
        for (lod, meshlets) in self.surface.lods.iter().map(|lod| &lod.meshlets).enumerate() {
            for meshlet in meshlets {
                if let Some(side) = self.classifier.side_of_meshlet(meshlet).or_else(|| self.classify_vertices(meshlet))
                {
                    lods[side as usize][lod].meshlets.push(Arc::clone(meshlet));
                    continue;
                }
                self.shell = meshlet.shell;
                let mut triangles = SIDES.map(|_| Vec::with_capacity(meshlet.triangles.len() * 3 / 2));
                meshlet.triangles.iter().for_each(|&triangle| self.split(triangle, lod, &mut triangles, rims));
                for (lods, triangles) in lods.iter_mut().zip(triangles) {
                    lods[lod].meshlets.push(Arc::new(Meshlet::new(&self.grown, triangles, meshlet.shell, lod == 0)));
                }
            }
        }
        lods.map(|lods| {
            let mut half = self.grown.clone();
            half.lods = lods;
            half
        })
    }

    fn sample(&self, vertex: u32) -> Vec3 {
        self.classifier.sample(self.surface.position(vertex), self.surface.influences(vertex))
    }

    /// Notes the sides of the meshlet's vertices. Returns their side if they all have the same.
    fn classify_vertices(&mut self, meshlet: &Meshlet) -> Option<CutSide> {
        self.sides.resize(self.surface.vertex_count() as usize, CutSide::Body);
        let mut is_on = [false; 2];
        for &vertex in &meshlet.vertices {
            let side = self.classifier.side(self.sample(vertex));
            self.sides[vertex as usize] = side;
            is_on[side as usize] = true;
        }
        SIDES.into_iter().find(|&side| !is_on[1 - side as usize])
    }

    fn split(&mut self, triangle: [u32; 3], lod: usize, out: &mut [Vec<[u32; 3]>; 2], rims: &mut [Vec<RimEdge>; 2]) {
        let sides = triangle.map(|vertex| self.sides[vertex as usize]);
        // Turn the triangle so that the cut parts its first corner from the other two.
        let Some(first) = (0..3).find(|&i| sides[i] != sides[(i + 1) % 3] && sides[i] != sides[(i + 2) % 3]) else {
            return out[sides[0] as usize].push(triangle);
        };
        let [lone, b, c] = [0, 1, 2].map(|step| triangle[(first + step) % 3]);
        // Both triangles at an edge, and both surfaces at a seam, must compute the very same point.
        let edge = |other: u32| if sides[first] == CutSide::Body { [lone, other] } else { [other, lone] };
        let [(on_b, point_b), (on_c, point_c)] = [b, c].map(|other| self.split_edge(edge(other), lod));
        let (lone_side, other_side) = (sides[first] as usize, 1 - sides[first] as usize);
        out[lone_side].push([lone, on_b, on_c]);
        out[other_side].extend([[on_b, b, c], [on_b, c, on_c]]);
        if lod == 0 {
            rims[lone_side].push([point_b, point_c].map(|point| self.points[point].clone()));
            rims[other_side].push([point_c, point_b].map(|point| self.points[point].clone()));
        }
    }

    fn split_edge(&mut self, edge: [u32; 2], lod: usize) -> (u32, usize) {
        if let Some(&split) = self.splits.get(&edge) {
            return split;
        }
        let fraction = self.classifier.crossing(self.sample(edge[0]), self.sample(edge[1]));
        let point = self.point_on(edge, fraction);
        // A coarse level ends on the full level's rim, since one cap closes them all.
        let distance = |&other: &usize| self.points[other].at_rest.distance_squared(point.at_rest);
        let candidates = if lod == 0 { 0..0 } else { 0..self.points.len() };
        let index = candidates.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(self.points.len());
        if index == self.points.len() {
            self.points.push(point);
        }
        let (vertex, point) = (self.grown.vertex_count(), &self.points[index]);
        self.grown.added.push_between(
            edge.map(|end| self.surface.locate(end)),
            fraction,
            &point.shape,
            point.influences,
        );
        self.splits.insert(edge, (vertex, index));
        (vertex, index)
    }

    fn point_on(&self, edge: [u32; 2], fraction: f32) -> RimPoint {
        let format = self.surface.format();
        let [from, to] = edge.map(|end| self.surface.influences(end));
        let influences = Influences::new(from.scaled(1.0 - fraction).chain(to.scaled(fraction)), format.weights);
        let [start, end] = edge.map(|end| self.surface.shape(end));
        let mut shape: MorphPositions = start.iter().zip(&end).map(|(start, &end)| start.lerp(end, fraction)).collect();
        let on_skin = |matrices| from.skin(start[0], matrices).lerp(to.skin(end[0], matrices), fraction);

        // Mixed weights would skin a mixed position to a point off the edge, so it is moved to make up for that.
        let matrices = self.classifier.posed.as_ref().unwrap_or(&self.classifier.at_rest);
        let posed = on_skin(matrices);
        let miss = posed - influences.skin(shape[0], matrices);
        let correction = influences.basis(matrices).inverse() * miss;
        if from != to && correction.length() < start[0].distance(end[0]) {
            let morphs = if format.shapes_are_offsets { 1 } else { shape.len() };
            shape[..morphs].iter_mut().for_each(|position| *position += correction);
        }
        let normal = self.surface.normal(edge[0]).lerp(self.surface.normal(edge[1]), fraction);
        let at_rest = on_skin(&self.classifier.at_rest);
        RimPoint { shape, normal, influences, at_rest, posed, shell: self.shell, origin: (self.index, edge[0]) }
    }
}
