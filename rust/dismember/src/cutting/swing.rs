//! Follows a moving edge and a moving target from frame to frame, so that neither slips past the other.

use glam::{Affine3A, Vec3, Vec3A};

use super::Blade;

/// So many edges are followed on one target.
const MAX_EDGES: usize = 4;
/// These are fractions of the target's size. A sweep reaches back over the last one by `OVERLAP`, since a section's middle
/// shifts with its plane. A target that moves by less than `MIN_CHARGE` in a frame does not cut itself on a still edge,
/// and one that moves by more than `MAX_CHARGE` was teleported.
const OVERLAP: f32 = 0.015;
const MIN_CHARGE: f32 = 0.005;
const MAX_CHARGE: f32 = 0.5;
/// How fast what an edge has cut off is carried along and lifted, in m/s. A trunk then falls clear of its legs.
const DRAG: f32 = 1.5;
const LIFT: f32 = 0.5;

/// The hilt and the tip of an edge, a frame ago and now.
#[derive(Clone, Copy, Debug)]
pub struct Swing(pub [Vec3; 2], pub [Vec3; 2]);

/// A rigid part of a target.
#[derive(Clone, Copy, Debug)]
pub struct MovingPart {
    /// From its own space to the world's.
    pub transform: Affine3A,
    /// In the world. `None` if the part is gone.
    pub center: Option<Vec3>,
}

/// Where a target's parts were when each edge last came near. The newest is last.
#[derive(Clone, Debug, Default)]
pub struct SwingHistory(Vec<Passage>);

#[derive(Clone, Debug)]
struct Passage {
    edge: [Vec3; 2],
    transforms: Vec<Affine3A>,
    has_cut: bool,
}

impl Swing {
    /// What it has swept in the world, or else the line where it is.
    pub fn may_touch(&self, [min, max]: [Vec3A; 2], margin: f32) -> bool {
        let [low, high] = [Vec3::min, Vec3::max].map(|pick| Vec3A::from(pick(self.1[0], self.1[1])));
        let is_near_edge = || low.cmple(max + margin).all() && high.cmpge(min - margin).all();
        Blade::swept(self.0, self.1).map_or_else(is_near_edge, |blade| blade.may_touch([min, max], margin))
    }
}

impl SwingHistory {
    /// What a swing has swept, as each of the target's parts sees it. `None` if that is nothing.
    pub fn follow(&mut self, Swing(before, now): Swing, parts: &[MovingPart], size: f32) -> Option<Blade> {
        let last = self.0.iter().rposition(|it| it.edge == before).map(|index| self.0.remove(index));
        let last = last.filter(|last| last.transforms.len() == parts.len());
        self.0.drain(..self.0.len().saturating_sub(MAX_EDGES - 1));
        self.0.push(Passage { edge: now, transforms: parts.iter().map(|it| it.transform).collect(), has_cut: false });

        let carried = |(index, part): (usize, &MovingPart)| {
            let (center, earlier) = (part.center?, last.as_ref().map(|last| last.transforms[index]));
            let motion = earlier.map(|earlier| part.transform * earlier.inverse());
            let motion = motion.filter(|it| it.transform_point3(center).distance(center) < MAX_CHARGE * size);
            Some((center, before.map(|end| motion.unwrap_or_default().transform_point3(end))))
        };
        let mut edges: Vec<(Vec3, [Vec3; 2])> = parts.iter().enumerate().filter_map(carried).collect();
        let line = now[1] - now[0];
        let along = |point: Vec3| ((point - now[0]).dot(line) / line.length_squared()).clamp(0.0, 1.0);
        let gap = |point: Vec3| now[0].lerp(now[1], along(point)).distance(point);
        let &(center, nearest) = edges.iter().min_by(|a, b| gap(a.0).total_cmp(&gap(b.0)))?;
        let [travel, charge] =
            [now, nearest].map(|edge| (edge[0] - before[0]).lerp(edge[1] - before[1], along(center)));
        let is_charged = charge.length() > (MIN_CHARGE * size).max(2.0 * travel.length());
        let blade = Blade::swept(if is_charged { nearest } else { before }, now)?;

        if last.is_some_and(|last| !last.has_cut) {
            for (center, edge) in &mut edges {
                let back = [edge[0] - now[0], edge[1] - now[1]];
                let step = back[0].lerp(back[1], along(*center)).length();
                *edge = [0, 1].map(|end| edge[end] + back[end] * (OVERLAP * size / step).min(2.0));
            }
        }
        let drag = travel.try_normalize().filter(|_| !is_charged).map(|way| way * DRAG + Vec3::Y * LIFT);
        Some(blade.with_parts(edges, drag.unwrap_or_default()))
    }

    /// The last blade has cut. Its next sweep does not reach back, where it would shave the new face.
    pub fn note_cut(&mut self) {
        self.0.last_mut().into_iter().for_each(|last| last.has_cut = true);
    }
}
