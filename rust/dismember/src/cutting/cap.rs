//! Closes the rings that a cut leaves. A cap's edge is the skin's own vertices, with their weights
//! and blend shapes, so it stays closed however the skin moves.

use std::cell::OnceCell;

use glam::{Mat3, Vec2, Vec3};

use super::classifier::CutClassifier;
use super::projection::CapUvProjection;
use super::rings::{RimPoint, Ring};
use super::triangulation::{clip_ears, contains, delaunay, is_star_shaped};
use crate::mesh::Filling;
use crate::{Anatomy, BoundMesh, Influences, MeshSurface, PackedAttribute};

/// A ring is closed by a fan, which suits a bent ring best, if its perimeter squared is under so many times its area.
const MAX_FAN_RATIO: f32 = 26.0;
/// A ring round one of flesh that has this fraction of its area is a sleeve.
const MIN_FILLED_FRACTION: f32 = 0.35;
/// Only so many of the widest rings are asked whether another lies in them.
const MAX_OUTER_RINGS: usize = 128;

/// One ring of one mesh, with the holes in it.
pub(crate) struct Cap {
    pub mesh: usize,
    /// The outer one, and then the holes.
    pub rings: Vec<Ring>,
    pub is_flesh: bool,
    own: CapUvProjection,
    /// Rings that lie in each other share the outer one's. With one material they then show the same pixels, and cannot flicker.
    shared: CapUvProjection,
    /// How many wider caps of flesh it may overlap.
    layer: usize,
    faces: OnceCell<Faces>,
}

struct Faces {
    triangles: Vec<[usize; 3]>,
    /// The middle of a fan, which is numbered after the rings' points.
    apex: Option<RimPoint>,
}

impl Cap {
    /// The caps for each mesh's rings, widest first. `is_flesh` says whether a mesh's ring goes round flesh.
    pub(super) fn for_rings(rings: Vec<Vec<Ring>>, is_flesh: impl Fn(usize, &Ring) -> bool) -> Vec<Self> {
        let all =
            rings.into_iter().enumerate().flat_map(|(mesh, rings)| rings.into_iter().map(move |ring| (mesh, ring)));
        let mut all: Vec<_> = all.map(|(mesh, ring)| (CapUvProjection::new(&ring), mesh, ring)).collect();
        all.sort_by(|a, b| b.0.area.total_cmp(&a.0.area));
        let mut caps: Vec<Self> = Vec::new();
        for (own, mesh, ring) in all {
            let count = caps.len().min(MAX_OUTER_RINGS);
            let outer = &mut caps[..count];
            let has_hole =
                |cap: &&mut Self| cap.mesh == mesh && cap.own.surrounds(&own, -1.0) && cap.encloses(ring.0[0].at_rest);
            if let Some(cap) = outer.iter_mut().rev().find(has_hole) {
                cap.rings.push(ring);
                continue;
            }
            let (is_flesh, mut shared) = (is_flesh(mesh, &ring), None);
            for cap in outer.iter_mut().filter(|cap| cap.own.surrounds(&own, 1.0)) {
                shared.get_or_insert(cap.shared);
                let inside =
                    ring.0.iter().step_by(1 + ring.0.len() / 8).map(|point| point.at_rest.lerp(own.center, 0.1));
                cap.is_flesh &= !(is_flesh
                    && own.area > MIN_FILLED_FRACTION * cap.own.area
                    && inside.into_iter().all(|point| cap.encloses(point)));
            }
            let is_near =
                |cap: &&Self| cap.own.center.distance(own.center) < 0.25 * (cap.own.perimeter + own.perimeter);
            let layer = outer.iter().filter(|cap| cap.is_flesh).filter(is_near).map(|cap| cap.layer + 1).max();
            let (shared, layer) = (shared.unwrap_or(own), layer.unwrap_or(0));
            caps.push(Self { mesh, rings: vec![ring], is_flesh, own, shared, layer, faces: OnceCell::new() });
        }
        caps
    }

    /// The middle of its outer ring, in model space.
    pub fn center(&self) -> Vec3 {
        self.own.center
    }

    /// That of a circle as long as its outer ring.
    pub fn radius(&self) -> f32 {
        self.own.perimeter / std::f32::consts::TAU
    }

    fn encloses(&self, point: Vec3) -> bool {
        contains(&self.own.outline(&self.rings[0]), self.own.flat(point))
    }

    /// Adds it to the cap surface of a part of its mesh. It is reversed on the other side of the cut from its rings.
    pub(super) fn close(
        &self,
        surface: &mut MeshSurface,
        is_reversed: bool,
        (bound, classifier): (BoundMesh, &CutClassifier),
        anatomy: &Anatomy,
    ) {
        let Faces { triangles, apex } = self.faces.get_or_init(|| self.triangulate(surface.format().weights));
        let (first, sign) = (surface.vertex_count(), if is_reversed { -1.0 } else { 1.0 });
        let cover = (!self.is_flesh).then(|| self.cover(bound));
        let tissue_at = |point: &RimPoint| {
            anatomy
                .tissues
                .at(point.at_rest, point.influences.iter().map(|(bind, weight)| (bound.binding.bone(bind), weight)))
        };
        let points = || self.rings.iter().flat_map(|ring| &ring.0);
        let mut fillings: Vec<Filling> =
            points().map(|point| cover.unwrap_or_else(|| Filling::Flesh(tissue_at(point)))).collect();
        fillings.push(cover.unwrap_or_else(|| Filling::mean(fillings.iter().copied().zip(self.rings[0].fractions()))));
        for (point, filling) in points().chain(apex).zip(fillings) {
            let to_model = Mat3::from(point.influences.basis(&classifier.at_rest));
            let outward = to_model.transpose() * self.shared.frame.z_axis * to_model.determinant().signum();
            let frame = [
                PackedAttribute::normal(sign * classifier.normal(point.influences).unwrap_or(outward)),
                PackedAttribute::tangent(to_model.transpose() * self.shared.frame.x_axis, sign),
            ];
            let uv = (0.5 + 0.5 * self.shared.on_circle(point.at_rest)).clamp(Vec2::ZERO, Vec2::ONE);
            let attributes =
                filling.attributes([uv, self.shared.flat(point.at_rest) / anatomy.size], self.layer.min(4) as f32);
            surface.added.push(&point.shape, &frame, &attributes, point.influences);
        }
        let numbered =
            |&[a, b, c]: &[usize; 3]| if is_reversed { [a, c, b] } else { [a, b, c] }.map(|it| first + it as u32);
        surface.add_meshlet(0, triangles.iter().map(numbered).collect(), self.rings[0].0[0].shell);
    }

    /// What its mesh looks like at the start of its longest edge that is not on an earlier cap of flesh.
    fn cover(&self, bound: BoundMesh) -> Filling {
        let look = |point: &RimPoint| {
            let (index, vertex) = point.origin;
            let surface = &bound.mesh.surfaces[index];
            if std::ptr::eq(surface, bound.mesh.cap()) {
                return Filling::cover_at(surface, vertex);
            }
            let (vertices, vertex) = surface.locate(vertex);
            Some(Filling::Cover { surface: index, uv: vertices.uv(vertex), color: vertices.color(vertex) })
        };
        let looks =
            self.rings[0].0.iter().zip(self.rings[0].fractions()).filter_map(|(point, it)| Some((look(point)?, it)));
        let plain = Filling::Cover { surface: 0, uv: Vec2::ZERO, color: u32::MAX };
        looks.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(plain, |(look, _)| look)
    }

    fn triangulate(&self, weights: usize) -> Faces {
        let at_rest: Vec<Vec<Vec2>> = self.rings.iter().map(|ring| self.own.outline(ring)).collect();
        if let [outline] = &at_rest[..]
            && self.own.perimeter.powi(2) < MAX_FAN_RATIO * self.own.area
            && is_star_shaped(outline, Vec2::ZERO)
        {
            let count = outline.len();
            let triangles = (0..count).map(|n| [(n + 1) % count, n, count]).collect();
            return Faces { triangles, apex: Some(centroid_of(&self.rings[0], weights)) };
        }
        // A ring along a bent limb is flat only in the pose that it was cut in.
        let outer = &self.rings[0].0;
        let area: Vec3 =
            outer.windows(2).map(|it| (it[0].posed - outer[0].posed).cross(it[1].posed - outer[0].posed)).sum();
        let (u, v) = area.normalize_or(Vec3::Y).any_orthonormal_pair();
        let flat =
            |point: &RimPoint| Vec2::new(u.dot(point.posed - outer[0].posed), v.dot(point.posed - outer[0].posed));
        let posed: Vec<Vec<Vec2>> = self.rings.iter().map(|ring| ring.0.iter().map(flat).collect()).collect();
        let triangles = delaunay(&posed).or_else(|| delaunay(&at_rest)).unwrap_or_else(|| {
            let (mut triangles, mut first) = (Vec::new(), 0);
            for outline in &posed {
                triangles.extend(clip_ears(outline).into_iter().map(|it| it.map(|corner| first + corner)));
                first += outline.len();
            }
            triangles
        });
        Faces { triangles, apex: None }
    }
}

/// The ring's mean, by length.
fn centroid_of(ring: &Ring, weights: usize) -> RimPoint {
    let fractions = ring.fractions();
    let points = ring.0.iter().zip(fractions.iter().copied());
    RimPoint {
        shape: (0..ring.0[0].shape.len())
            .map(|morph| points.clone().map(|(point, fraction)| point.shape[morph] * fraction).sum())
            .collect(),
        influences: Influences::new(
            points.clone().flat_map(|(point, fraction)| point.influences.scaled(fraction)),
            weights,
        ),
        at_rest: points.map(|(point, fraction)| point.at_rest * fraction).sum(),
        ..ring.0[0].clone()
    }
}
