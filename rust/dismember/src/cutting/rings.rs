//! Joins the edges where the skin ends into rings.

use glam::Vec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Influences;
use crate::mesh::{MorphPositions, Shell, weld_key};

/// An open line is closed if its gaps are less than this fraction of its length: half a tube is, a cape is not.
const MAX_GAP_FRACTION: f32 = 0.7;
/// More open lines than this are locks of hair or leaves, and are not joined to each other.
const MAX_BRIDGED_LINES: usize = 200;

/// A point where the skin ends.
#[derive(Clone)]
pub(crate) struct RimPoint {
    pub shape: MorphPositions,
    /// The skin's, in the mesh's space.
    pub normal: Vec3,
    pub influences: Influences,
    /// In model space.
    pub at_rest: Vec3,
    /// In the pose at the time of the cut, or with none in model space.
    pub posed: Vec3,
    pub shell: Shell,
    /// A surface, and a vertex of it next to this point. For a point that a cut has made, it is on the body's side.
    pub origin: (usize, u32),
}

/// An edge where the skin ends, in the direction that the skin's own triangle passes it.
pub(super) type RimEdge = [RimPoint; 2];

/// A closed loop of rim points, in the direction that the skin's own triangles pass them.
pub(crate) struct Ring(pub Vec<RimPoint>);

impl Ring {
    /// In model space.
    pub fn edges(&self) -> impl Iterator<Item = [Vec3; 2]> + Clone {
        self.0.iter().zip(self.0.iter().cycle().skip(1)).map(|(from, to)| [from.at_rest, to.at_rest])
    }

    /// Each point's share of its length.
    pub fn fractions(&self) -> Vec<f32> {
        let lengths: Vec<f32> = self.edges().map(|[from, to]| from.distance(to).max(1e-20)).collect();
        let (perimeter, count) = (lengths.iter().sum::<f32>(), lengths.len());
        (0..count).map(|n| lengths[n].midpoint(lengths[(n + count - 1) % count]) / perimeter).collect()
    }

    /// As long as its area, and pointing out of the flesh.
    pub fn area(&self) -> Vec3 {
        let origin = self.0[0].at_rest;
        self.edges().map(|[from, to]| (from - origin).cross(to - origin)).sum::<Vec3>() / 2.0
    }
}

/// Edges meet where their positions do, which joins them across UV seams and surfaces.
pub(super) fn join(edges: &[RimEdge]) -> Vec<Ring> {
    let key = |point: &RimPoint| weld_key(point.shape[0]);
    let count = edges.len();
    let edges = || edges.iter().filter(|[from, to]| key(from) != key(to));
    let mut leaving: FxHashMap<[u32; 3], SmallVec<[&RimEdge; 2]>> = FxHashMap::default();
    let mut surplus: FxHashMap<[u32; 3], i32> = FxHashMap::default();
    leaving.reserve(count);
    surplus.reserve(count);
    for edge in edges() {
        leaving.entry(key(&edge[0])).or_default().push(edge);
        *surplus.entry(key(&edge[0])).or_default() += 1;
        *surplus.entry(key(&edge[1])).or_default() -= 1;
    }
    let (mut rings, mut lines) = (Vec::new(), Vec::new());
    // An open line has to be walked from its start.
    for [start, _] in edges().filter(|edge| surplus[&key(&edge[0])] > 0).chain(edges()) {
        let mut points = vec![start];
        while let Some([_, next]) = leaving.get_mut(&key(points[points.len() - 1])).and_then(SmallVec::pop) {
            points.push(next);
        }
        match points[..] {
            [_] => {}
            [first, .., last] if key(first) == key(last) => {
                rings.push(Ring(points[1..].iter().copied().cloned().collect()))
            }
            _ => lines.push(points),
        }
    }
    rings.extend(bridge(lines));
    rings.retain(|ring| ring.0.len() > 2);
    rings
}

/// Leads each open line on to the nearest start of one, until that is its own.
fn bridge(mut lines: Vec<Vec<&RimPoint>>) -> Vec<Ring> {
    let length =
        |line: &[&RimPoint]| line.windows(2).map(|ends| ends[0].at_rest.distance(ends[1].at_rest)).sum::<f32>();
    let (mut rings, joins) = (Vec::new(), lines.len() <= MAX_BRIDGED_LINES);
    while let Some(mut ring) = lines.pop() {
        let (mut skin, mut gaps) = (length(&ring), 0.0);
        loop {
            let end = ring[ring.len() - 1].at_rest;
            let gap_to = |line: &[&RimPoint]| line[0].at_rest.distance(end);
            let nearest = (0..if joins { lines.len() } else { 0 })
                .min_by(|&a, &b| gap_to(&lines[a]).total_cmp(&gap_to(&lines[b])));
            let Some(next) = nearest.filter(|&next| gap_to(&lines[next]) < gap_to(&ring)) else {
                gaps += gap_to(&ring);
                break;
            };
            skin += length(&lines[next]);
            gaps += gap_to(&lines[next]);
            ring.extend(lines.swap_remove(next));
        }
        if gaps < MAX_GAP_FRACTION * skin {
            rings.push(Ring(ring.into_iter().cloned().collect()));
        }
    }
    rings
}
