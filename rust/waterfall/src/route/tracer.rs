//! Builds a route from the top down.
//!
//! Water only descends, so by the time a spout is the highest one left, all that feeds it has
//! arrived. Branches that meet therefore merge, and a level of n steps costs n falls, not 2ⁿ.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, HashMap};

use glam::Vec2;

use super::{Fall, MOST_FALLS, Route, Source, Stream, StreamPoint, film_thickness};
use crate::level::Hit;
use crate::outline::Way;
use crate::run::{CLEARANCE, End, Run};
use crate::{Bounds, ColliderId, Level, Trajectory, landing};

/// A share of the source's flow too small to follow.
const NEGLIGIBLE: f32 = 1e-7;
/// Water that reaches one spout more often than this is going round in a crevice, and stays there.
const MOST_POURS: u8 = 4;

/// A place where a fall will start.
struct Spout {
    position: Vec2,
    velocity: Vec2,
    origin: Origin,
}

#[derive(Clone, Copy)]
enum Origin {
    Source,
    /// The end of the stream with this index.
    Stream(usize),
    /// A wall or a ceiling that turned a fall aside.
    Wall {
        collider: ColliderId,
        flow: f32,
    },
}

struct Tracer<'a> {
    level: &'a Level,
    source: &'a Source,
    route: Route,
    spouts: BinaryHeap<Spout>,
    /// Streams by collider, outline, last edge and way: runs that end alike are one stream.
    streams: HashMap<(ColliderId, usize, usize, Way), usize>,
    /// One for each stream.
    outlets: Vec<Outlet>,
}

#[derive(Default)]
struct Outlet {
    /// The flow that has joined the stream and not yet fallen from its end.
    waiting: f32,
    pours: u8,
}

pub(super) fn trace(level: &Level, source: &Source) -> Route {
    let mut tracer = Tracer {
        level,
        source,
        route: Route { run_speed: source.run_speed, ..Route::default() },
        spouts: BinaryHeap::from([Spout {
            position: source.position,
            velocity: source.velocity,
            origin: Origin::Source,
        }]),
        streams: HashMap::new(),
        outlets: Vec::new(),
    };
    while let Some(spout) = tracer.spouts.pop()
        && tracer.route.falls.len() < MOST_FALLS
    {
        tracer.pour(&spout);
    }
    tracer.route.bounds = tracer.route.bounds.grown(2.0);
    tracer.route
}

impl Tracer<'_> {
    fn pour(&mut self, spout: &Spout) {
        let (flow, side, source) = match spout.origin {
            Origin::Source => (self.source.flow, 0.0, None),
            Origin::Wall { collider, flow } => (flow, 0.0, Some(collider)),
            Origin::Stream(index) => {
                let stream = &self.route.streams[index];
                let outlet = &mut self.outlets[index];
                outlet.pours += u8::from(outlet.waiting > 0.0);
                (std::mem::take(&mut outlet.waiting), stream.side, Some(stream.collider))
            }
        };
        if flow <= NEGLIGIBLE * self.source.flow {
            return;
        }
        let acceleration = Vec2::new(0.0, self.source.gravity);
        let path = Trajectory { origin: spout.position, velocity: spout.velocity, acceleration };
        let hit = self.cast_down(&path);
        let fall = Fall {
            path,
            duration: hit.map_or_else(|| path.time_to_drop(self.source.reach), |hit| hit.time),
            flow,
            width: if source.is_none() { self.source.width } else { film_thickness(flow) },
            side,
            source,
            collider: hit.map(|hit| hit.collider),
            normal: hit.map_or(Vec2::ZERO, |hit| self.level.edge(hit, Way::Right).outward()),
        };
        self.route.bounds = self.route.bounds.union(path.bounds(0.0, fall.duration));
        self.route.falls.push(fall);
        if let Some(hit) = hit {
            self.land(&fall, hit);
        }
    }

    /// Casts in stages that double, so that a short fall never looks at the level far below it.
    fn cast_down(&self, path: &Trajectory) -> Option<Hit> {
        let (mut start, mut depth) = (0.0, 64.0_f32);
        loop {
            let end = path.time_to_drop(depth.min(self.source.reach));
            let hit = self.level.cast(path, start..=end, self.source.mask, None);
            if hit.is_some() || depth >= self.source.reach {
                return hit;
            }
            (start, depth) = (end, depth * 2.0);
        }
    }

    fn land(&mut self, fall: &Fall, hit: Hit) {
        let level = self.level;
        let surface = level.surface(hit.collider);
        if !surface.catches.unwrap_or(self.source.catch_all) {
            return;
        }
        self.route.inflows.push((hit.collider, fall.flow));
        let flow = fall.flow * (1.0 - surface.absorption);
        let (point, velocity) = (fall.path.position(hit.time), fall.path.velocity_at(hit.time));
        let edge = level.edge(hit, Way::Right);
        if !edge.faces_up() {
            self.spouts.push(Spout {
                position: point + fall.normal * CLEARANCE,
                velocity: Vec2::new(0.0, velocity.y.max(0.0)),
                origin: Origin::Wall { collider: hit.collider, flow },
            });
            return;
        }

        let is_clear =
            |from, to| level.cast(&Trajectory::line(from, to), 0.0..=1.0, self.source.mask, Some(hit)).is_none();
        let branches = landing::branches(edge, point, velocity, fall.width, is_clear);
        let from_crest = branches[0].edge.index != branches[1].edge.index;
        let mut runs: Vec<(Run, f32)> = (branches.into_iter())
            .filter(|branch| branch.share * flow > 0.0)
            .map(|branch| (Run::follow(level, self.source.mask, hit, branch.start, branch.edge), branch.share))
            .collect();
        runs.iter().for_each(|(run, _)| {
            self.route.bounds = self.route.bounds.union(Bounds::around(run.points.iter().copied()))
        });
        // On a flat, water that is dammed one way backs up and leaves by the other.
        if !from_crest && runs.iter().any(|(run, _)| run.end != End::Dammed) {
            runs.retain(|(run, _)| run.end != End::Dammed);
        }
        let total_share: f32 = runs.iter().map(|(_, share)| share).sum();
        for (run, share) in runs {
            self.join(hit, &run, flow * share / total_share);
        }
    }

    fn join(&mut self, hit: Hit, run: &Run, flow: f32) {
        let side = run.way.sign();
        let streams = &mut self.route.streams;
        let index = self.streams.entry((hit.collider, hit.outline, run.last_edge, run.way)).or_insert(usize::MAX);
        // Obstacles can part one edge into several stretches.
        let ends_alike = |stream: &Stream| {
            stream.points.last().zip(run.points.last()).is_some_and(|(a, b)| a.position.distance(*b) < 0.5)
        };
        if !streams.get(*index).is_some_and(ends_alike) {
            *index = streams.len();
            streams.push(Stream { collider: hit.collider, side, points: Vec::new(), dammed: run.end == End::Dammed });
            self.outlets.push(Outlet::default());
        }
        add_flow(&mut streams[*index], &run.points, flow);
        let outlet = &mut self.outlets[*index];
        match run.end {
            End::Spills { from, direction } if outlet.pours < MOST_POURS => {
                outlet.waiting += flow;
                let velocity = direction * self.source.run_speed;
                self.spouts.push(Spout { position: from, velocity, origin: Origin::Stream(*index) });
            }
            _ => self.route.dammed_flow += flow,
        }
    }
}

/// Lays `flow` along `run`, which ends where `stream` does. Both advance steadily in x.
fn add_flow(stream: &mut Stream, run: &[Vec2], flow: f32) {
    let advance = |position: Vec2| stream.side * position.x;
    let joins_at = stream.points.partition_point(|point| advance(point.position) <= advance(run[0]));
    stream.points[joins_at..].iter_mut().for_each(|point| point.flow += flow);
    if joins_at > 0 {
        let flow = stream.points[joins_at - 1].flow + flow;
        stream.points.insert(joins_at, StreamPoint { position: run[0], flow });
    } else {
        let head = stream.points.first().map_or(f32::INFINITY, |point| advance(point.position));
        let upstream = run.iter().take_while(|position| advance(**position) < head);
        stream.points.splice(0..0, upstream.map(|&position| StreamPoint { position, flow }));
    }
}

impl Ord for Spout {
    /// The highest on screen is the greatest.
    fn cmp(&self, other: &Self) -> Ordering {
        other.position.y.total_cmp(&self.position.y)
    }
}

impl PartialOrd for Spout {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Spout {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Spout {}
