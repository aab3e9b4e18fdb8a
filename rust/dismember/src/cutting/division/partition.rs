//! Chooses which groups make up each piece: from a blade's path, or from the anchors of a cut that is replayed.

use glam::Vec3;

use super::groups::{Groups, Lump};
use crate::sets::DisjointSets;
use crate::{Anchor, CutSide};

/// The most pieces that one cut makes.
pub const MAX_PIECES: usize = 24;

impl Lump {
    pub(super) fn anchor(&self) -> Anchor {
        Anchor { side: [CutSide::Body, CutSide::Limb][self.side], center: self.bounds.center_and_size().0 }
    }
}

impl Groups {
    /// Each group's piece, where sections are cut if their middle `is_swept`. A piece that would be thin, or smaller than
    /// `min_size`, is not cut off.
    pub(super) fn pieces(&self, min_size: f32, is_swept: impl Fn(Vec3) -> bool) -> Vec<usize> {
        let mut sets = DisjointSets::new(self.list.len());
        self.sections.iter().filter(|it| !is_swept(it.center)).for_each(|it| _ = sets.join(it.ends[0], it.ends[1]));
        loop {
            let labels = sets.labels();
            let mut pieces = vec![Lump::default(); labels.iter().max().map_or(0, |last| last + 1)];
            for (group, &piece) in self.list.iter().zip(&labels) {
                pieces[piece].bounds.merge(&group.bounds);
                pieces[piece].is_thick |= group.is_thick;
            }
            let is_speck =
                |&piece: &usize| piece >= MAX_PIECES || !pieces[piece].is_thick || pieces[piece].size() < min_size;
            let longest_section = |piece: usize| {
                let own =
                    self.sections.iter().filter(|it| (labels[it.ends[0]] == piece) != (labels[it.ends[1]] == piece));
                own.max_by(|a, b| a.length.total_cmp(&b.length))
            };
            let Some(section) = (0..pieces.len()).rev().filter(is_speck).find_map(longest_section) else {
                return labels;
            };
            sets.join(section.ends[0], section.ends[1]);
        }
    }

    /// Each group's anchor. The meshes may have changed since those were noted: some may be new, and some missing.
    pub(super) fn match_anchors(&self, anchors: &[Anchor]) -> Vec<usize> {
        let own: Vec<Anchor> = self.list.iter().map(Lump::anchor).collect();
        let nearest = |to: Anchor, among: &[Anchor], is_open: &dyn Fn(usize) -> bool| {
            let distance = |index: &usize| among[*index].center.distance_squared(to.center);
            let open = (0..among.len()).filter(|&index| among[index].side == to.side && is_open(index));
            open.min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        let mutual = |group: usize| {
            nearest(own[group], anchors, &|_| true).filter(|&it| nearest(anchors[it], &own, &|_| true) == Some(group))
        };
        let matched: Vec<Option<usize>> = (0..own.len()).map(mutual).collect();
        let choose = |(&group, &matched_anchor): (&Anchor, &Option<usize>)| {
            let unmatched = || nearest(group, anchors, &|anchor| !matched.contains(&Some(anchor)));
            matched_anchor.or_else(unmatched).or_else(|| nearest(group, anchors, &|_| true)).unwrap_or(0)
        };
        own.iter().zip(&matched).map(choose).collect()
    }
}
