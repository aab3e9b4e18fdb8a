//! Finds the part of a hull that is in each water.
//!
//! Where waters overlap, the first takes its part, and the next is given only what is left. Waters that only
//! touch, as the tiles of a sea do, are each cut from the whole hull.

use std::cell::RefCell;

use glam::Vec3A;
use setpiece_water::{BoundaryPlanes, HalfSpace, WaterBody, WaterSample};
use smallvec::SmallVec;

use super::BuoyantBody;
use super::region::{Convex, Region};
use crate::hull::HullPart;
use crate::submersion::{Face, Panels, Submersion, SurfacePlane, clip, split};

/// A part that reaches through a boundary by less than this fraction of its radius is not cut by it.
const GRAZING: f32 = 1e-3;

/// What of one part lies within the boundaries of one water. All of it is in the body's axes, except `flow`.
pub(super) struct SubmergedPart<'a> {
    pub water: &'a WaterBody,
    pub part: &'a HullPart,
    pub flow: &'a WaterSample,
    pub level: &'a SurfacePlane,
    pub cut: &'a Submersion,
    /// The closed surface that was cut.
    pub faces: &'a [Face],
}

/// Room for cutting, kept between calls so that no tick allocates.
#[derive(Default)]
struct Scratch {
    /// The faces that are the water's.
    inside: Vec<Face>,
    rest: Vec<Face>,
    spare: Vec<Face>,
    panels: Panels,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl BuoyantBody {
    /// Cuts the hull as if every surface were `raised` by so much.
    #[inline]
    pub(super) fn immerse(&self, waters: &[WaterBody], raised: f32, mut visit: impl FnMut(SubmergedPart)) {
        let near = || self.waters.iter().map(|&index| &waters[index as usize]);
        let parts =
            if self.is_in_a_wake || near().any(WaterBody::is_uneven) { self.hull.blocks() } else { &self.hull.whole };
        let to_body = self.state.pose.matrix3.transpose();
        let mut taken = SmallVec::<[Convex; 4]>::new();
        for (block, part) in parts.iter().enumerate() {
            let center = self.state.pose.transform_point3a(part.center);
            taken.clear();
            for (rank, water) in near().enumerate() {
                let mut boundaries = BoundaryPlanes::new();
                let mut flow = water.sample_region(center, part.extent(to_body.y_axis, self.id), &mut boundaries);
                if boundaries.iter().any(|boundary| boundary.offset < -part.radius) {
                    continue;
                }
                if water.has_external_heights {
                    self.apply_external_height(water.id, block, center, &mut flow);
                }
                boundaries.retain(|boundary| {
                    let normal = to_body * boundary.normal;
                    let is_near = boundary.offset < part.radius;
                    *boundary = HalfSpace { normal, offset: boundary.offset + normal.dot(part.center) };
                    is_near && part.support(normal) > boundary.offset + GRAZING * part.radius
                });
                let normal = flow.normal();
                let (up, origin) = (to_body * normal, self.state.center_of_mass);
                let height = (flow.height - center.y) * normal.y + raised + up.dot(part.center - origin);
                let level = &SurfacePlane { origin, up, height };
                let mut visit = |cut: &Submersion, faces: &[Face]| {
                    visit(SubmergedPart { water, part, flow: &flow, level, cut, faces })
                };

                let depth = level.depth_of(part.center);
                let dry = water
                    .dry_spaces()
                    .iter()
                    .filter(|it| (it.carrier == 0 || it.carrier != self.id) && it.is_near(center, part.radius));
                let covered = taken.len();
                for space in dry {
                    let to_part = |plane: &HalfSpace| {
                        let normal = to_body * plane.normal;
                        HalfSpace { normal, offset: normal.dot(part.center) - plane.distance(center - space.center) }
                    };
                    taken.push(
                        space.planes.iter().map(to_part).filter(|it| part.support(it.normal) > it.offset).collect(),
                    );
                }
                if taken.is_empty() && boundaries.is_empty() {
                    visit(&part.submersion(level), &part.faces);
                } else if let Some(region) = Region::new(part, &boundaries, level.half_space(), &taken) {
                    SCRATCH.with_borrow_mut(|scratch| {
                        scratch.cut(&part.faces, &region);
                        if !scratch.inside.is_empty() {
                            scratch.panels.fill(&scratch.inside);
                            visit(&scratch.panels.submersion(level), &scratch.inside);
                        }
                    });
                }
                taken.truncate(covered);
                if rank + 1 == self.waters.len() || (boundaries.is_empty() && depth > part.radius) {
                    break;
                }
                if depth >= -part.radius {
                    let surface = (depth <= part.radius).then(|| level.half_space());
                    taken.push(boundaries.into_iter().chain(surface).collect());
                }
            }
        }
    }

    /// The hull's wet faces in world space, for drawing. It may be called at any time after a step.
    pub fn wet_faces(&self, waters: &[WaterBody]) -> Vec<[Vec3A; 3]> {
        let mut wet = Vec::new();
        self.immerse(waters, 0.0, |submerged| {
            split(submerged.faces, &submerged.level.half_space(), &mut wet, &mut Vec::new())
        });
        let skin = wet.iter().filter(|face| face.is_skin);
        skin.map(|face| face.corners.map(|corner| self.state.pose.transform_point3a(corner))).collect()
    }
}

impl Scratch {
    /// Leaves what of `faces` is in the region in `inside`.
    fn cut(&mut self, faces: &[Face], region: &Region) {
        self.inside.clear();
        let mut planes = region.planes.iter();
        match planes.next() {
            Some(plane) => clip(faces, plane, &mut self.inside),
            None => self.inside.extend_from_slice(faces),
        }
        for plane in planes {
            self.spare.clear();
            clip(&self.inside, plane, &mut self.spare);
            std::mem::swap(&mut self.inside, &mut self.spare);
        }
        for hole in &region.holes {
            std::mem::swap(&mut self.inside, &mut self.rest);
            self.inside.clear();
            for plane in hole {
                self.spare.clear();
                split(&self.rest, plane, &mut self.spare, &mut self.inside);
                std::mem::swap(&mut self.rest, &mut self.spare);
            }
        }
    }
}
