//! Groups a loose limb's bones into a few rigid bodies.

use glam::{Affine3A, Quat, Vec3};

use crate::Cloud;

/// Lengths below these shares of the limb's size are too small for a body, or for a thickness.
const SHORTEST_SEGMENT: f32 = 0.14;
const THINNEST: f32 = 0.025;
/// Joint solvers jitter between bodies of very unlike mass.
const LIGHTEST_SHARE: f32 = 0.2;
const MOST_SEGMENTS: usize = 24;

/// One posed bone, in world space.
pub struct Link {
    /// An earlier link; `None` only for the first.
    pub parent: Option<usize>,
    pub joint: Vec3,
    pub axis: Vec3,
    pub flesh: Vec<Vec3>,
}

pub struct Segment {
    pub parent: Option<usize>,
    /// In world space: at the joint, with x along the bone.
    pub frame: Affine3A,
    /// The corners of its convex shape, in its frame.
    pub hull: Vec<Vec3>,
    pub center: Vec3,
    pub volume: f32,
}

pub struct Ragdoll {
    /// Each after its parent.
    pub segments: Vec<Segment>,
    /// For each link, the segment that carries it.
    pub carriers: Vec<usize>,
}

impl Ragdoll {
    pub fn new(links: &[Link]) -> Self {
        let reach_from =
            |joint: Vec3, points: &[Vec3]| points.iter().map(|point| point.distance(joint)).fold(0.0, f32::max);
        let mut reach = vec![0.0_f32; links.len()];
        for (index, link) in links.iter().enumerate() {
            for ancestor in std::iter::successors(Some(index), |&index| links[index].parent) {
                reach[ancestor] = reach[ancestor].max(reach_from(links[ancestor].joint, &link.flesh));
            }
        }
        let whole: Cloud = links.iter().flat_map(|link| link.flesh.iter().copied()).collect();
        let size = whole.center_and_size().1.length().max(1e-3);
        let shortest = SHORTEST_SEGMENT * size;

        // Each group is its first link, its parent group and its flesh so far.
        let mut groups: Vec<(&Link, Option<usize>, Vec<Vec3>)> = Vec::new();
        let mut carriers: Vec<usize> = Vec::new();
        for (link, reach) in links.iter().zip(reach) {
            let parent = link.parent.map(|parent| carriers[parent]);
            let merges = |&group: &usize| {
                let flesh = &groups[group].2;
                let span = flesh.first().map_or(0.0, |&point| reach_from(point, flesh));
                reach < shortest || span < shortest || groups.len() == MOST_SEGMENTS
            };
            let carrier = parent.filter(merges).unwrap_or_else(|| {
                groups.push((link, parent, Vec::new()));
                groups.len() - 1
            });
            groups[carrier].2.extend(&link.flesh);
            carriers.push(carrier);
        }

        let mut segments: Vec<Segment> =
            groups.iter().map(|(link, parent, flesh)| Segment::new(link, *parent, flesh, THINNEST * size)).collect();
        let lightest = LIGHTEST_SHARE * segments.iter().map(|segment| segment.volume).fold(0.0, f32::max);
        segments.iter_mut().for_each(|segment| segment.volume = segment.volume.max(lightest));
        Self { segments, carriers }
    }
}

impl Segment {
    fn new(link: &Link, parent: Option<usize>, flesh: &[Vec3], thickness: f32) -> Self {
        let frame = Affine3A::from_rotation_translation(
            Quat::from_rotation_arc(Vec3::X, link.axis.normalize_or(Vec3::X)),
            link.joint,
        );
        let into_frame = frame.inverse();
        let mut cloud: Cloud = flesh.iter().map(|&point| into_frame.transform_point3(point)).collect();
        let (center, _) = cloud.center_and_size();
        for axis in Vec3::AXES {
            cloud.add(center + axis * thickness);
            cloud.add(center - axis * thickness);
        }
        let mut hull: Vec<Vec3> = Vec::new();
        for point in cloud.points(Affine3A::IDENTITY) {
            if hull.iter().all(|known| known.distance(point) > 0.1 * thickness) {
                hull.push(point);
            }
        }
        Self { parent, frame, hull, center, volume: cloud.volume() }
    }
}
