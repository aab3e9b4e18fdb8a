//! Finds the part of a hull that is in each water.
//!
//! Where waters overlap, the first takes its part, and the next is given only what is left.

use std::cell::RefCell;

use glam::Vec3A;

use super::Float;
use crate::cut::{Cut, Face, HalfSpace, Level, Panels, split};
use crate::hull::Piece;
use crate::water::Banks;
use crate::{Flow, Water};

/// A piece that reaches through a bank by less than this share of its radius is not cut by it.
const GRAZING: f32 = 1e-3;

/// What of one piece lies within the banks of one water. All of it is in the body's axes, except `flow`.
pub(super) struct Dip<'a> {
    pub water: &'a Water,
    pub piece: &'a Piece,
    pub flow: &'a Flow,
    pub level: &'a Level,
    pub cut: &'a Cut,
    /// The closed surface that was cut.
    pub faces: &'a [Face],
}

/// Room for cutting, kept between calls so that no tick allocates.
#[derive(Default)]
struct Bench {
    /// What no water has taken yet.
    left: Vec<Face>,
    inside: Vec<Face>,
    spare: Vec<Face>,
    panels: Panels,
}

thread_local! {
    static BENCH: RefCell<Bench> = RefCell::default();
}

impl Float {
    /// Cuts the hull as if every surface were `raised` by so much.
    #[inline]
    pub(super) fn immerse(&self, waters: &[Water], raised: f32, mut visit: impl FnMut(Dip)) {
        let near = || self.waters.iter().map(|&index| &waters[index as usize]);
        let pieces = if near().any(Water::is_uneven) { self.hull.blocks() } else { &self.hull.whole };
        let to_body = self.body.pose.matrix3.transpose();
        for (block, piece) in pieces.iter().enumerate() {
            let center = self.body.pose.transform_point3a(piece.center);
            let mut is_whole = true;
            for (rank, water) in near().enumerate() {
                let mut banks = Banks::new();
                let mut flow = water.locate(center, piece.extent(to_body.y_axis), &mut banks);
                if banks.iter().any(|bank| bank.offset < -piece.radius) {
                    continue;
                }
                if water.is_probed {
                    self.apply_probe(water.key, block, center, &mut flow);
                }
                banks.retain(|bank| {
                    let normal = to_body * bank.normal;
                    let is_near = bank.offset < piece.radius;
                    *bank = HalfSpace { normal, offset: bank.offset + normal.dot(piece.center) };
                    is_near && piece.support(normal) > bank.offset + GRAZING * piece.radius
                });
                let normal = flow.normal();
                let (up, origin) = (to_body * normal, self.body.center_of_mass);
                let height = (flow.height - center.y) * normal.y + raised + up.dot(piece.center - origin);
                let level = &Level { origin, up, height };
                let mut visit = |cut: &Cut, faces: &[Face]| visit(Dip { water, piece, flow: &flow, level, cut, faces });

                let is_last = rank + 1 == self.waters.len();
                if is_whole && banks.is_empty() {
                    visit(&piece.cut(level), &piece.faces);
                    if is_last || level.depth_of(piece.center) > piece.radius {
                        break;
                    }
                    if level.depth_of(piece.center) < -piece.radius {
                        continue;
                    }
                }
                BENCH.with_borrow_mut(|bench| {
                    let was_visited = is_whole && banks.is_empty();
                    if std::mem::take(&mut is_whole) {
                        bench.left.clone_from(&piece.faces);
                    }
                    bench.take_within(&banks);
                    if !was_visited {
                        bench.panels.fill(&bench.inside);
                        visit(&bench.panels.cut(level), &bench.inside);
                    }
                    if !is_last {
                        bench.spare.clear();
                        split(&bench.inside, &level.half_space(), &mut bench.spare, &mut bench.left);
                    }
                });
            }
        }
    }

    /// The hull's wet faces in world space, for drawing. It may be called at any time after a step.
    pub fn wet_faces(&self, waters: &[Water]) -> Vec<[Vec3A; 3]> {
        let mut wet = Vec::new();
        self.immerse(waters, 0.0, |dip| split(dip.faces, &dip.level.half_space(), &mut wet, &mut Vec::new()));
        let skin = wet.iter().filter(|face| face.is_skin);
        skin.map(|face| face.corners.map(|corner| self.body.pose.transform_point3a(corner))).collect()
    }
}

impl Bench {
    /// Moves what is within the banks from `left` to `inside`.
    fn take_within(&mut self, banks: &Banks) {
        std::mem::swap(&mut self.inside, &mut self.left);
        self.left.clear();
        for bank in banks {
            self.spare.clear();
            split(&self.inside, bank, &mut self.spare, &mut self.left);
            std::mem::swap(&mut self.inside, &mut self.spare);
        }
    }
}
