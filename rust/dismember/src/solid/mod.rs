//! Rigid things, such as a crate or a pillar: cutting them, and the mass and the shapes of their pieces.

mod convex;
mod history;

use std::sync::Arc;

use glam::{Affine3A, Vec3};

pub use history::{SolidChange, SolidRecord, SolidSave};

use crate::save::{SaveError, SavedPlaneCut};
use crate::{
    Anatomy, Binding, Blade, BoundMesh, DividedMesh, Division, Kdop, PlaneCut, PosedPlane, Region, SkinnedMesh,
};

/// A part stays on if it is thinner or smaller than this, in metres, or than this fraction of what is cut.
const MIN_DEPTH: (f32, f32) = (0.002, 0.001);
const MIN_SIZE: (f32, f32) = (0.015, 0.005);
/// What a mesh that encloses nothing counts as thick, in metres.
const SHEET_THICKNESS: f32 = 0.005;

/// The meshes of one rigid body, in a space whose unit is a metre.
#[derive(Clone)]
pub struct Solid {
    /// Each mesh, with the transform from it to that space.
    pub meshes: Vec<(Arc<SkinnedMesh>, Affine3A)>,
}

/// A solid that a cut has made, with its measures.
pub struct SolidPiece {
    /// It lists all the meshes of what was cut. Some may be empty.
    pub solid: Solid,
    /// In m³.
    pub volume: f32,
    /// Its centroid.
    pub center: Vec3,
    /// Its triangles.
    pub triangles: Vec<[Vec3; 3]>,
    /// Its outermost points, and some more.
    outline: Vec<Vec3>,
}

impl Solid {
    /// The pieces that a blade makes, with the cut that [`Self::repeat`] takes. The first piece is the largest, of those
    /// that reach farthest toward `support`. `None` if nothing comes off.
    pub fn cut(&self, blade: &Blade, support: Vec3) -> Option<(Vec<SolidPiece>, SavedPlaneCut, Vec<usize>)> {
        let (anatomy, bindings, region) = (self.anatomy()?, self.bindings(), Region::default());
        let sources = self.sources(&bindings);
        let bound: Vec<BoundMesh> = sources.iter().map(|source| source.bound).collect();
        let plane = PosedPlane::new(blade.plane(), &anatomy, &bound, &anatomy.rig.rest)?;
        let [min_depth, min_size] = [MIN_DEPTH, MIN_SIZE].map(|(metres, fraction)| metres.max(fraction * anatomy.size));
        let mut division = Division::new(&sources, (&anatomy, &region), &plane, None, min_depth);
        let mut numbers = division.partition(min_size, |point| blade.covers(point));
        let mut pieces = self.assemble(&mut division, &numbers)?;

        let reach = |piece: &SolidPiece| piece.outline.iter().map(|point| point.dot(support)).fold(f32::MIN, f32::max);
        let farthest = pieces.iter().map(reach).fold(f32::MIN, f32::max);
        let supported = (0..pieces.len()).filter(|&index| reach(&pieces[index]) >= farthest - 0.01 * anatomy.size);
        let kept = supported.max_by(|&a, &b| pieces[a].volume.total_cmp(&pieces[b].volume))?;
        pieces.swap(0, kept);
        numbers.iter_mut().filter(|it| [0, kept].contains(it)).for_each(|number| *number = kept - *number);
        Some((pieces, SavedPlaneCut::new(&PlaneCut { plane, anchors: division.anchors() }, &anatomy), numbers))
    }

    /// Makes a cut that was made before, or on a peer.
    pub fn repeat(&self, change: &SolidChange) -> Result<Vec<SolidPiece>, SaveError> {
        let (anatomy, bindings, region) =
            (self.anatomy().ok_or(SaveError::NothingToCut)?, self.bindings(), Region::default());
        let cut = change.cut.read(&anatomy)?;
        let mut division =
            Division::new(&self.sources(&bindings), (&anatomy, &region), &cut.plane, None, 0.5 * MIN_DEPTH.0);
        let numbers: Vec<usize> =
            division.match_anchors(&cut.anchors).into_iter().map(|it| change.pieces[it]).collect();
        let is_sound = |piece: usize| division.thick_groups().any(|group| numbers[group] == piece);
        let are_sound = (0..=change.pieces.iter().copied().max().unwrap_or(0)).all(is_sound);
        are_sound.then(|| self.assemble(&mut division, &numbers)).flatten().ok_or(SaveError::NothingToCut)
    }

    /// It with its measures.
    pub fn measured(self) -> SolidPiece {
        let (mut triangles, mut outline, mut points) = (Vec::new(), Vec::new(), Vec::new());
        for (mesh, transform) in &self.meshes {
            let is_mirrored = transform.matrix3.determinant() < 0.0;
            for surface in mesh.surfaces.iter().filter(|surface| !surface.is_empty()) {
                points.resize(surface.vertex_count() as usize, Vec3::ZERO);
                for meshlet in surface.meshlets() {
                    meshlet
                        .vertices
                        .iter()
                        .for_each(|&it| points[it as usize] = transform.transform_point3(surface.position(it)));
                    let facing =
                        meshlet.triangles.iter().map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
                    triangles.extend(facing.map(|triangle| triangle.map(|vertex| points[vertex as usize])));
                    outline.extend(meshlet.flesh.iter().flat_map(|(_, points)| points.transformed_points(*transform)));
                }
            }
        }
        let origin = outline.iter().sum::<Vec3>() / outline.len().max(1) as f32;
        let (mut volume, mut moment, mut area, mut gap) = (0.0, Vec3::ZERO, 0.0, Vec3::ZERO);
        for [a, b, c] in triangles.iter().map(|corners| corners.map(|corner| corner - origin)) {
            let outward = (c - a).cross(b - a) / 2.0;
            volume += a.dot(outward) / 3.0;
            moment += (a + b + c) * (a.dot(outward) / 12.0);
            area += outward.length();
            gap += outward;
        }
        let is_closed = gap.length() < 0.2 * area && volume.abs() > 0.02 * SHEET_THICKNESS * area;
        let (volume, center) =
            if is_closed { (volume.abs(), origin + moment / volume) } else { (SHEET_THICKNESS * area, origin) };
        SolidPiece { solid: self, volume: volume.max(1e-9), center, triangles, outline }
    }

    fn assemble(&self, division: &mut Division, numbers: &[usize]) -> Option<Vec<SolidPiece>> {
        let count = Some(numbers.iter().max()? + 1).filter(|&count| count > 1)?;
        let piece = |fragment: crate::Fragment| {
            let meshes = self.meshes.iter().zip(fragment.meshes);
            let meshes =
                meshes.map(|((old, transform), new)| (new.map_or_else(|| Arc::clone(old), Arc::new), *transform));
            Self { meshes: meshes.collect() }.measured()
        };
        Some(division.assemble(numbers, count).into_iter().map(piece).collect())
    }

    /// That of one bone. `None` if it is empty, or absurdly large.
    fn anatomy(&self) -> Option<Anatomy> {
        let mut points = Kdop::default();
        for (mesh, transform) in &self.meshes {
            mesh.flesh().for_each(|(_, own)| points.extend(own.transformed_points(*transform)));
        }
        let (center, size) = points.center_and_size();
        (size.length() > 0.0 && size.length() + center.length() < 1e6).then(|| Anatomy::of_one_bone(size.length()))
    }

    fn bindings(&self) -> Vec<Binding> {
        self.meshes
            .iter()
            .map(|(mesh, it)| Binding(vec![(0, *it); mesh.binds().max().map_or(1, |last| last + 1)]))
            .collect()
    }

    fn sources<'a>(&'a self, bindings: &'a [Binding]) -> Vec<DividedMesh<'a>> {
        let bound = self.meshes.iter().zip(bindings).map(|((mesh, _), binding)| BoundMesh { mesh, binding });
        bound.map(|bound| DividedMesh { bound, is_prop: true, is_visible: true }).collect()
    }
}
