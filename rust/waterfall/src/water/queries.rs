//! What a game can ask of the water.

use glam::Vec2;
use rustc_hash::FxHashSet;

use super::{Push, Water, Wetness};
use crate::course::Node;
use crate::{BodyId, Bounds, Source, SourceId};

/// One stretch of free fall.
#[derive(Clone, Copy, Debug)]
pub struct FallReport {
    pub from: Vec2,
    pub to: Vec2,
    pub flow: f32,
    /// What it leaves, which for a source's own fall is the source's body.
    pub source: BodyId,
    /// What it lands on, or what holds the pool that it lands in.
    pub target: Option<BodyId>,
}

impl Water {
    /// The falls that a source feeds or fed, its own first.
    pub fn falls_of(&self, source: SourceId) -> Vec<FallReport> {
        let report = |node| {
            let fall = if let Node::Fall(id) = node { self.falls.get(id)? } else { return None };
            let [from, front] = fall.ribbon.ends()?;
            let to = fall.landing.map_or(front, |landing| landing.point);
            Some(FallReport {
                from,
                to,
                flow: fall.flow,
                source: fall.body,
                target: fall.landing.map(|landing| landing.body),
            })
        };
        self.water_of(source).into_iter().filter_map(report).collect()
    }

    /// The velocity at `point` of the water that a source feeds or fed, and the source whose look it has there.
    /// `None` where that is dry.
    pub fn sample(&self, source: SourceId, point: Vec2) -> Option<(Vec2, &Source)> {
        let pools = self.pools.all.iter().filter_map(|(id, pool)| Some((Node::Pool(id), pool.velocity_at(point)?)));
        let falls = self.falls.iter().filter_map(|(id, fall)| Some((Node::Fall(id), fall.velocity_at(point)?)));
        let films = self.films.all.iter().filter_map(|(id, film)| Some((Node::Film(id), film.velocity_at(point)?)));
        let mut shared: Option<Vec<Node>> = None;
        let mut here = films.chain(falls).chain(pools).filter(|(node, _)| {
            self.source_of(*node) == Some(source) || shared.get_or_insert_with(|| self.water_of(source)).contains(node)
        });
        // Where a stream runs into a pool, the pool has the say.
        let first = here.next()?;
        let is_deep = |node: &Node| matches!(node, Node::Pool(id) if point.y > self.pools.all[*id].level + 2.0);
        let (node, velocity) = here.find(|(node, _)| is_deep(node)).unwrap_or(first);
        Some((velocity, &self.springs.get(self.source_of(node)?)?.source))
    }

    /// `None` if the body is dry.
    pub fn wetness(&self, body: BodyId) -> Option<&Wetness> {
        self.tallies.by_body.get(body)
    }

    /// The bodies that have become wet or dry since the last call.
    pub fn take_toggled(&mut self) -> Vec<BodyId> {
        std::mem::take(&mut self.tallies.toggled)
    }

    pub fn pushes(&self) -> &[Push] {
        &self.tallies.pushes
    }

    /// The bodies that are pushed and have water on them.
    pub fn loads(&self) -> impl Iterator<Item = (BodyId, &Wetness)> {
        self.tallies
            .wet
            .iter()
            .filter_map(|&body| Some((body, self.wetness(body)?)))
            .filter(|(_, tally)| tally.mass > 0.0)
    }

    /// The body that a source is inside of, so that it gives no water.
    pub fn blocker(&self, source: SourceId) -> Option<BodyId> {
        self.springs.get(source)?.blocked_by
    }

    /// The level matters to the water only inside these.
    pub fn areas(&self) -> impl Iterator<Item = Bounds> {
        (self.springs.values().map(|spring| &spring.surroundings))
            .chain(self.falls.values().map(|fall| &fall.surroundings))
            .chain(self.films.all.values().map(|film| &film.surroundings))
            .chain(self.pools.all.values().map(|pool| &pool.surroundings))
            .map(|surroundings| surroundings.area())
            .filter(|area| area.min.is_finite() && area.max.is_finite())
    }

    pub fn piece_count(&self) -> usize {
        self.falls.len() + self.films.all.len() + self.pools.all.len()
    }

    fn water_of(&self, source: SourceId) -> Vec<Node> {
        let reached = &mut FxHashSet::default();
        let fed =
            self.downstream(self.springs.get(source).and_then(|spring| spring.link).into_iter().collect(), reached);
        let own = self.nodes().filter(|node| self.source_of(*node) == Some(source));
        [fed, self.downstream(own.collect(), reached)].concat()
    }

    /// `nodes` and all that they lead to, nearest first, except what has been `reached` before.
    pub(super) fn downstream(&self, mut nodes: Vec<Node>, reached: &mut FxHashSet<Node>) -> Vec<Node> {
        nodes.retain(|node| reached.insert(*node));
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            let mut add = |link: Option<Node>| nodes.extend(link.filter(|link| reached.insert(*link)));
            match node {
                Node::Fall(id) => self.falls.get(id).into_iter().flat_map(|fall| fall.links).for_each(add),
                Node::Film(id) => add(self.films.all.get(id).and_then(|film| film.link)),
                Node::Pool(id) => self
                    .pools
                    .all
                    .get(id)
                    .into_iter()
                    .flat_map(|pool| &pool.outlets)
                    .for_each(|outlet| add(outlet.link)),
            }
            next += 1;
        }
        nodes
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = Node> {
        (self.falls.keys().map(Node::Fall))
            .chain(self.films.all.keys().map(Node::Film))
            .chain(self.pools.all.keys().map(Node::Pool))
    }

    pub(super) fn source_of(&self, node: Node) -> Option<SourceId> {
        Some(match node {
            Node::Fall(id) => self.falls.get(id)?.history.source,
            Node::Film(id) => self.films.all.get(id)?.history.source,
            Node::Pool(id) => self.pools.all.get(id)?.history.source,
        })
    }

    pub(super) fn source_of_mut(&mut self, node: Node) -> Option<&mut SourceId> {
        Some(match node {
            Node::Fall(id) => &mut self.falls.get_mut(id)?.history.source,
            Node::Film(id) => &mut self.films.all.get_mut(id)?.history.source,
            Node::Pool(id) => &mut self.pools.all.get_mut(id)?.history.source,
        })
    }
}
