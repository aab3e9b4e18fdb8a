//! Puts a source's water where it would be after a long time, without simulating that time.
//!
//! The flow is followed from the top down. By the time a piece is the highest one left, all that feeds it has
//! arrived, so branches that meet merge, and a level of n steps costs n falls, not 2ⁿ.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::{Turnover, Water};
use crate::course::{Intake, Node, Transfer};
use crate::fall::Sky;
use crate::level::Ground;
use crate::{Level, SourceId, Streamer};

/// Water that comes to one piece more often than this is going round, and stays there.
const MOST_VISITS: u8 = 16;

#[derive(Default)]
struct Visits {
    /// The flow that it has passed on, and that which it has yet to.
    passed: f32,
    waiting: f32,
    count: u8,
}

impl Water {
    pub fn prewarm(&mut self, sources: &[SourceId], level: &mut Level, streamer: &mut dyn Streamer, seconds: f32) {
        let ground = &mut Ground { level, streamer };
        let held = |water: &Self| {
            let ledger = water.ledger();
            ledger.stored + ledger.in_flight
        };
        let before = held(self);

        // A first pass fills the hollows. The rest of it is undone, since water now ends at their surfaces.
        let kept = (std::mem::take(&mut self.falls), std::mem::take(&mut self.films), std::mem::take(&mut self.spouts));
        let tallies = std::mem::take(&mut self.tallies);
        let flows: FxHashMap<_, (Intake, Vec<f32>)> =
            self.pools.flows().map(|(id, intake, flows)| (id, (*intake, flows.map(|flow| *flow).collect()))).collect();
        self.follow(sources, ground, seconds);
        ((self.falls, self.films, self.spouts), self.tallies) = (kept, tallies);
        for (id, intake, outlets) in self.pools.flows() {
            let (old_intake, old_flows) = flows.get(&id).cloned().unwrap_or_default();
            *intake = old_intake;
            outlets.enumerate().for_each(|(index, flow)| *flow = old_flows.get(index).copied().unwrap_or(0.0));
        }

        self.follow(sources, ground, seconds);
        self.tallies.forget_stock();
        for film in self.films.all.values() {
            self.tallies.note_film(film, &self.springs[film.history.source].source, ground.level);
        }
        for pool in self.pools.all.values() {
            self.tallies.note_pool(pool, &self.springs[pool.history.source].source, ground.level);
        }
        self.tallies.end_prewarm(seconds);
        self.tick = Turnover::default();
        self.total.emitted += held(self) - before;
        self.wake();
    }

    fn follow(&mut self, sources: &[SourceId], ground: &mut Ground, seconds: f32) {
        self.falls.values_mut().for_each(|fall| fall.forget_intake());
        let mut transfers: Vec<Transfer> = Vec::new();
        for &id in sources {
            self.springs[id].link = None;
            transfers.extend(self.emit(id, ground, seconds));
        }
        let mut visits: FxHashMap<Node, Visits> = FxHashMap::default();
        let mut highest_first = BinaryHeap::new();
        let mut order = 0_u32..;
        loop {
            for transfer in transfers.drain(..) {
                let Some((node, volume)) = self.pour(Transfer { link: None, ..transfer }, ground, seconds) else {
                    continue;
                };
                let had = || Visits { passed: self.flow_before(node, volume), ..Visits::default() };
                visits.entry(node).or_insert_with(had).waiting += volume / seconds;
                highest_first.push(Reverse(((self.height(node) * 8.0) as i64, order.next(), node)));
            }
            let Some(Reverse((_, _, node))) = highest_first.pop() else { break };
            let visit = visits.entry(node).or_default();
            let flows = [visit.passed, std::mem::take(&mut visit.waiting)];
            if flows[1] > 0.0 && visit.count < MOST_VISITS {
                (visit.passed, visit.count) = (flows[0] + flows[1], visit.count + 1);
                self.fill(node, flows, ground, seconds, &mut transfers);
            }
        }
    }

    /// The flow that a piece had before it was given `volume`.
    fn flow_before(&self, node: Node, volume: f32) -> f32 {
        match node {
            Node::Fall(id) => self.falls[id].flow,
            Node::Film(id) => self.films.all[id].flow() * (1.0 - volume / self.films.all[id].volume),
            Node::Pool(_) => 0.0,
        }
    }

    fn height(&self, node: Node) -> f32 {
        match node {
            Node::Fall(id) => self.falls[id].spout.origin.y,
            Node::Film(id) => self.films.all[id].point(self.films.all[id].exit.along).y - 1.0,
            Node::Pool(id) => self.pools.all[id].level,
        }
    }

    fn fill(&mut self, node: Node, flows: [f32; 2], ground: &mut Ground, seconds: f32, out: &mut Vec<Transfer>) {
        let Some(id) = self.source_of(node) else { return };
        let source = &self.springs[id].source;
        match node {
            Node::Fall(id) => {
                self.falls[id].fill(id, flows, &mut Sky { ground, pools: &self.pools, source, seconds }, out)
            }
            Node::Film(id) => out.push(self.films.all[id].fill(id, flows, &self.pools, source, seconds)),
            Node::Pool(id) if self.pools.brim(id, ground, source) => {
                self.pools.all[id].pass(id, flows[1], source, seconds, out)
            }
            Node::Pool(_) => {}
        }
    }
}
