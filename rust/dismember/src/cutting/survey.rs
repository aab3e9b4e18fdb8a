//! How each shell of a character lies at one joint.

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

use super::classifier::CutClassifier;
use super::layer::{Corner, Layer, Sectors, area, contour};
use crate::mesh::{Meshlet, Shell};
use crate::rays::intersect_triangle;
use crate::{Anatomy, BonePoint, BoundMesh, Cut, CutSide, MeshSurface};

/// In radii of the limb: how far from a joint a flap or a pad may reach, and still be left in one piece.
const MAX_OVERHANG: f32 = 3.0;
/// A shell that lies beside the neck is hair if the head has this fraction of its vertices.
const MIN_HAIR_FRACTION: f32 = 0.25;

/// A mesh with its vertices in model space.
pub(super) struct RestMesh<'a> {
    bound: BoundMesh<'a>,
    positions: Vec<Vec<Vec3>>,
    meshlets: Vec<RestMeshlet<'a>>,
}

#[derive(Clone, Copy)]
struct RestMeshlet<'a> {
    surface: usize,
    meshlet: &'a Meshlet,
    bounds: [Vec3; 2],
    area: f32,
}

impl<'a> RestMesh<'a> {
    pub fn new(bound: BoundMesh<'a>, rest: &[Affine3A]) -> Self {
        let matrices = bound.binding.matrices(rest);
        let skinned =
            |surface: &MeshSurface| (0..surface.vertex_count()).map(|it| surface.skinned(it, &matrices)).collect();
        let positions: Vec<Vec<Vec3>> = bound.mesh.surfaces.iter().map(skinned).collect();
        let mut meshlets = Vec::new();
        for (index, surface) in bound.mesh.surfaces.iter().enumerate() {
            for meshlet in surface.meshlets() {
                let points = meshlet.vertices.iter().map(|&vertex| positions[index][vertex as usize]);
                let bounds = points.fold([Vec3::MAX, Vec3::MIN], |[min, max], point| [min.min(point), max.max(point)]);
                let area = meshlet.triangles.iter().map(|it| area(it.map(|v| positions[index][v as usize]))).sum();
                meshlets.push(RestMeshlet { surface: index, meshlet, bounds, area });
            }
        }
        Self { bound, positions, meshlets }
    }

    /// A vertex, about `joint`.
    fn corner(&self, surface: usize, vertex: u32, classifier: &CutClassifier, joint: Vec3) -> Corner {
        Corner {
            position: self.positions[surface][vertex as usize] - joint,
            margins: classifier.margins(self.bound.mesh.surfaces[surface].influences(vertex)),
        }
    }
}

/// How the weights divide one shell at a joint. The pairs are in the order of [`CutSide`].
pub(super) struct ShellSurvey {
    corners: [usize; 2],
    /// How far from the joint each side's vertices reach.
    reach: [f32; 2],
    /// Its weight line.
    line: Sectors,
}

impl ShellSurvey {
    pub fn has_line(&self) -> bool {
        !self.corners.contains(&0)
    }

    pub fn has_round_line(&self) -> bool {
        self.line.is_round()
    }

    pub fn line_radius(&self) -> f32 {
        self.line.radius()
    }

    /// The side that it can go to in one piece, as a lock of hair or the hem of a shirt can.
    pub fn whole_side(&self, radius: f32, may_be_hair: bool) -> Option<CutSide> {
        let [body, limb] = self.corners.map(|count| count as f32);
        let [body_is_near, limb_is_near] = self.reach.map(|reach| reach < MAX_OVERHANG * radius);
        if self.has_round_line() {
            None
        } else if may_be_hair && limb > MIN_HAIR_FRACTION * (body + limb) {
            Some(CutSide::Limb)
        } else if limb_is_near && (body > limb || !body_is_near) {
            Some(CutSide::Body)
        } else {
            body_is_near.then_some(CutSide::Limb)
        }
    }

    fn add(&mut self, side: CutSide, corners: usize, distance: f32) {
        self.corners[side as usize] += corners;
        self.reach[side as usize] = self.reach[side as usize].max(distance);
    }
}

/// All shells at one joint.
pub(super) struct Survey<'a> {
    pub shells: FxHashMap<Shell, ShellSurvey>,
    /// The area of the skin that the weights give to the limb.
    pub limb_area: f32,
    anatomy: &'a Anatomy,
    /// Each with the cut that follows the weights.
    skins: Vec<(&'a RestMesh<'a>, CutClassifier)>,
    pub bone: usize,
    joint: Vec3,
    /// The direction in which the limb leaves the joint.
    pub axis: Vec3,
}

impl<'a> Survey<'a> {
    pub fn new(anatomy: &'a Anatomy, skins: &'a [RestMesh<'a>], bone: usize, axis: Vec3) -> Self {
        let (joint, by_weight) = (anatomy.bones[bone].joint, Cut::square(BonePoint { bone, along: 0.0 }));
        let skins: Vec<_> =
            skins.iter().map(|skin| (skin, CutClassifier::new(&by_weight, anatomy, skin.bound, None))).collect();
        let mut shells: FxHashMap<Shell, ShellSurvey> = FxHashMap::default();
        let mut limb_area = 0.0;
        let blank = || ShellSurvey { corners: [0; 2], reach: [0.0; 2], line: Sectors::about(axis) };
        for (skin, classifier) in &skins {
            for &RestMeshlet { surface, meshlet, bounds: [min, max], area: whole_area } in &skin.meshlets {
                let shell = shells.entry(meshlet.shell).or_insert_with(blank);
                if let Some(side) = classifier.side_of_meshlet(meshlet) {
                    let reach = (min - joint).abs().max((max - joint).abs()).max_element();
                    shell.add(side, 3 * meshlet.triangles.len(), reach);
                    limb_area += if side == CutSide::Limb { whole_area } else { 0.0 };
                    continue;
                }
                for triangle in &meshlet.triangles {
                    let corners = triangle.map(|vertex| skin.corner(surface, vertex, classifier, joint));
                    for Corner { position, margins } in corners {
                        shell.add(if margins.x > 0.0 { CutSide::Limb } else { CutSide::Body }, 1, position.length());
                    }
                    limb_area += if corners[0].margins.x > 0.0 { area(corners.map(|it| it.position)) } else { 0.0 };
                    if let Some(line) = contour(&corners, corners.map(|corner| corner.margins.x)) {
                        shell.line.add(line.map(|end| end.position));
                    }
                }
            }
        }
        Self { shells, limb_area, anatomy, skins, bone, joint, axis }
    }

    /// What each shell has of the `crossed` bones' flesh, which are those of `cut`.
    pub fn layers(&self, cut: &Cut, crossed: &[usize], whole_side: impl Fn(Shell) -> Option<CutSide>) -> Vec<Layer> {
        let mut layers: Vec<Layer> = Vec::new();
        let mut indices: FxHashMap<Shell, usize> = FxHashMap::default();
        for (skin, by_weight) in &self.skins {
            let classifier = CutClassifier::new(cut, self.anatomy, skin.bound, None);
            let is_crossed = |bind: usize| crossed.contains(&self.anatomy.owner(skin.bound.binding.bone(bind)));
            for &RestMeshlet { surface, meshlet, .. } in &skin.meshlets {
                if meshlet.weight_ranges.iter().any(|range| is_crossed(range.bind)) {
                    let index = *indices.entry(meshlet.shell).or_insert_with(|| {
                        layers.push(Layer::new(meshlet.shell, whole_side(meshlet.shell)));
                        layers.len() - 1
                    });
                    for triangle in &meshlet.triangles {
                        let corners = triangle.map(|vertex| skin.corner(surface, vertex, &classifier, self.joint));
                        layers[index]
                            .add(corners, skin.corner(surface, triangle[0], by_weight, self.joint).margins.x > 0.0);
                    }
                }
            }
            for hole in &skin.bound.mesh.boundaries {
                let Some(&index) = indices.get(&hole.shell) else { continue };
                for &(surface, ends) in &hole.edges {
                    let is_on_limb = skin.corner(surface, ends[0], by_weight, self.joint).margins.x > 0.0;
                    let ends = ends.map(|end| skin.corner(surface, end, &classifier, self.joint));
                    layers[index].add_hem(ends, if is_on_limb { CutSide::Limb } else { CutSide::Body });
                }
            }
        }
        layers
    }

    /// How far along the axis it last leaves a shell that is all on the body, if that is within `max_depth`.
    pub fn depth_in_body(&self, max_depth: f32) -> Option<f32> {
        let span = self.axis * max_depth;
        let mut depth = None;
        for (skin, _) in &self.skins {
            for &RestMeshlet { surface, meshlet, bounds, .. } in &skin.meshlets {
                if self.shells[&meshlet.shell].corners[CutSide::Limb as usize] == 0
                    && crate::segment_intersects_aabb(self.joint, self.joint + span, bounds.map(Into::into))
                {
                    let triangles = meshlet.triangles.iter().map(|it| it.map(|v| skin.positions[surface][v as usize]));
                    let hits = triangles.filter_map(|corners| intersect_triangle(self.joint, span, corners));
                    depth = hits.map(|(fraction, _)| fraction * max_depth).chain(depth).reduce(f32::max);
                }
            }
        }
        depth
    }
}
