//! Wounds and stains. Each is drawn on a copy of the triangles under it, with their weights and blend shapes, so it
//! moves as the skin does and needs neither its UVs nor its material. `limb_wound.gdshader` and `limb_stain.gdshader`
//! read the attributes.

use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec3A};
use rustc_hash::FxHashMap;

use crate::mesh::{Meshlet, cap_vertex};
use crate::{Anatomy, BoundMesh, CutFace, MeshSurface, PackedAttribute, SkinnedMesh, Vertices};

/// In radii of a wound: how far its blood spreads round it, how far it runs down, and how far the skin may curve away.
const HALO: f32 = 3.2;
const TRICKLE: f32 = 9.0;
const DEPTH: f32 = 3.0;
/// How far a stain reaches from a rim, as a fraction of the character's size. It runs twice as far down.
const STAIN_REACH: f32 = 0.045;
/// A rim is followed by about so many of its points.
const RIM_POINTS: usize = 24;

/// A bullet hole or a gash, in model space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wound {
    /// The bone under it.
    pub bone: usize,
    /// Its middle.
    pub position: Vec3,
    /// The unit normal of the skin there.
    pub normal: Vec3,
    /// From one end of a gash to the other, along the skin. It is zero for a hole.
    pub slash: Vec3,
    /// Half its width.
    pub radius: f32,
    /// Whether it is in a thing that the character holds or wears.
    pub is_on_prop: bool,
}

impl Wound {
    /// The least and the greatest radius, as fractions of the character's size.
    pub const RADII: [f32; 2] = [0.0005, 0.08];
    /// The same for the length of a gash.
    pub const MAX_LENGTH: f32 = 0.3;

    /// Whether it is within those limits, and near the body.
    pub fn is_sound(&self, anatomy: &Anatomy) -> bool {
        (0.99 * Self::RADII[0]..1.01 * Self::RADII[1]).contains(&(self.radius / anatomy.size))
            && self.slash.length() < 1.01 * Self::MAX_LENGTH * anatomy.size
            && self.position.distance(anatomy.bones[self.bone].joint) < 10.0 * anatomy.size
            && self.normal.is_normalized()
    }

    /// How far from its middle the skin is open.
    pub fn reach(&self) -> f32 {
        self.radius + self.slash.length() / 2.0
    }

    /// Its decal on one mesh. `None` if it is not on that.
    pub fn decal(&self, bound: BoundMesh, anatomy: &Anatomy) -> Option<MeshSurface> {
        let along = self.slash.reject_from_normalized(self.normal).try_normalize();
        let along = along.unwrap_or_else(|| self.normal.any_orthonormal_vector());
        let to_wound = Mat3::from_cols(along, self.normal.cross(along), self.normal).transpose() / self.radius;
        let half_length = self.slash.length() / 2.0 / self.radius;
        let down = if self.is_on_prop { Vec2::ZERO } else { (to_wound * self.radius * -anatomy.plan.up()).truncate() };
        let halo = Vec3::new(HALO + half_length, HALO, DEPTH + 0.6 * half_length);
        let run = (down * TRICKLE).extend(0.0);
        let (min, max) = (run.min(Vec3::ZERO) - halo, run.max(Vec3::ZERO) + halo);
        let seed = (self.position.element_sum() / anatomy.size * 7919.0).rem_euclid(1.0);
        let local = |point: Vec3| to_wound * (point - self.position);
        let decal = Decal {
            bound,
            anatomy,
            bone: self.bone,
            center: self.position,
            reach: min.abs().max(max).length() * self.radius,
        };
        decal.build(
            along,
            |corners| {
                let [a, b, c] = corners.map(local);
                a.min(b).min(c).cmple(max).all() && a.max(b).max(c).cmpge(min).all()
            },
            |point, normal| {
                let (offset, facing) = (local(point), normal.dot(self.normal));
                let custom = [[seed, self.is_on_prop.into(), facing, halo.z], [down.x, down.y, 0.0, 0.0]];
                cap_vertex::attributes(u32::MAX, [offset.truncate(), Vec2::new(offset.z, half_length)], custom)
            },
        )
    }
}

/// The decal of the blood round a cut, on one mesh. `None` if that is not near.
pub fn stain(face: &CutFace, bound: BoundMesh, anatomy: &Anatomy) -> Option<MeshSurface> {
    let (rim, up) = (&face.rim, anatomy.plan.up());
    let outline: Vec<Vec3> =
        rim.outline.iter().step_by(1 + rim.outline.len() / RIM_POINTS).map(|it| it.position).collect();
    let reach = (STAIN_REACH * anatomy.size).min(2.5 * rim.radius?);
    let distance = |point: Vec3| {
        let gaps = outline.iter().zip(outline.iter().cycle().skip(1)).map(|(&from, &to)| {
            let along = ((point - from).dot(to - from) / from.distance_squared(to).max(1e-20)).clamp(0.0, 1.0);
            let gap = point - from.lerp(to, along);
            (gap - up * 0.5 * gap.dot(up).min(0.0)).length_squared()
        });
        gaps.fold(f32::MAX, f32::min).sqrt() / reach
    };
    let width = outline.iter().map(|point| point.distance(rim.center)).fold(0.0, f32::max);
    let decal = Decal { bound, anatomy, bone: face.cut.location.bone, center: rim.center, reach: width + 2.0 * reach };
    let to_body = anatomy.plan.axes.inverse();
    decal.build(
        up,
        |[a, b, c]| distance(a) < 1.0 + a.distance(b).max(a.distance(c)) / reach,
        |point, _| {
            let custom = [(to_body * point / anatomy.size).extend(distance(point)).into(), [0.0; 4]];
            cap_vertex::attributes(u32::MAX, [Vec2::ZERO; 2], custom)
        },
    )
}

/// The meshlets of a mesh's own surfaces whose boxes come within `radius` of a point.
fn near<'a>(
    mesh: &'a SkinnedMesh,
    matrices: &[Affine3A],
    center: Vec3,
    radius: f32,
) -> impl Iterator<Item = (&'a MeshSurface, &'a Arc<Meshlet>)> {
    let own = mesh.surfaces[..mesh.surfaces.len() - 1].iter();
    own.flat_map(|surface| surface.meshlets().iter().map(move |meshlet| (surface, meshlet))).filter(
        move |(_, meshlet)| {
            let ([min, max], center) = (meshlet.skinned_bounds(matrices), Vec3A::from(center));
            center.max(min).min(max).distance(center) <= radius
        },
    )
}

/// Whether a mesh, as `matrices` skin it, may have skin within `radius` of a point.
pub fn intersects_sphere(mesh: &SkinnedMesh, matrices: &[Affine3A], center: Vec3, radius: f32) -> bool {
    near(mesh, matrices, center, radius).next().is_some()
}

/// Where a decal lies, in model space.
#[derive(Clone, Copy)]
struct Decal<'a> {
    bound: BoundMesh<'a>,
    anatomy: &'a Anatomy,
    /// Another limb gets none of it, however near that lies at rest.
    bone: usize,
    center: Vec3,
    reach: f32,
}

impl Decal<'_> {
    /// Copies the triangles that it `covers`. `attributes` gives those of a point that has a normal.
    fn build(
        &self,
        tangent: Vec3,
        covers: impl Fn([Vec3; 3]) -> bool,
        attributes: impl Fn(Vec3, Vec3) -> [u32; 13],
    ) -> Option<MeshSurface> {
        let (Self { bound: BoundMesh { mesh, binding }, anatomy, .. }, own) = (*self, self.bone);
        let at_rest = binding.matrices(&anatomy.rig.rest);
        let is_in_line = |bone: usize| anatomy.is_in_limb(own, anatomy.owner(bone)) || anatomy.is_in_limb(bone, own);
        let mut vertices = Vertices::new(cap_vertex::format_like(mesh.cap().format()));
        let mut triangles = Vec::new();
        for (surface, meshlet) in near(mesh, &at_rest, self.center, self.reach) {
            if !meshlet.weight_ranges.iter().any(|range| is_in_line(binding.bone(range.bind))) {
                continue;
            }
            let mut points: FxHashMap<u32, (Vec3, Option<u32>)> =
                meshlet.vertices.iter().map(|&vertex| (vertex, (surface.skinned(vertex, &at_rest), None))).collect();
            for &triangle in &meshlet.triangles {
                if !covers(triangle.map(|vertex| points[&vertex].0)) {
                    continue;
                }
                let [a, b, c] = triangle.map(|vertex| surface.position(vertex));
                let outward = (c - a).cross(b - a).normalize_or_zero();
                triangles.push(triangle.map(|vertex| {
                    let (point, number) = points.entry(vertex).or_default();
                    *number.get_or_insert_with(|| {
                        let influences = surface.influences(vertex);
                        // A mesh may have no normals, or ones that were bent for a look.
                        let normal = Some(surface.normal(vertex)).filter(|it| it.dot(outward) > 0.5).unwrap_or(outward);
                        let to_model = Mat3::from(influences.basis(&at_rest));
                        let sign = to_model.determinant().signum();
                        let frame = [
                            PackedAttribute::normal(normal),
                            PackedAttribute::tangent(to_model.transpose() * tangent, sign),
                        ];
                        let words = attributes(*point, (to_model * normal).normalize_or_zero());
                        vertices.push(&surface.shape(vertex), &frame, &words, influences);
                        vertices.count() as u32 - 1
                    })
                }));
            }
        }
        (!triangles.is_empty()).then(|| MeshSurface::single(vertices, triangles))
    }
}
