//! The water as shapes to draw, on the bodies where those are shown.

use glam::{FloatExt, Vec2};

use crate::course::Way;
use crate::fall::{Fall, Landing, Target};
use crate::film::{Film, Rear};
use crate::pool::Pool;
use crate::{Level, SourceId, Trajectory, Water};

/// How a stretch of water ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    /// Other water or a solid carries on. It reaches this much further, to close a corner.
    Joined(f32),
    /// In the open, rounded off over this length.
    Free(f32),
}

/// Each pair is for the upstream and the downstream end.
pub struct FilmPiece {
    pub ends: [Vec2; 2],
    pub caps: [End; 2],
    pub direction: Vec2,
    /// 1 if the water lies to the left of `direction` on screen, -1 to the right.
    pub side: f32,
    pub thickness: [f32; 2],
    /// Seconds of travel at the upstream end.
    pub age: f32,
    pub speed: f32,
}

/// Each pair is for the upstream and the downstream end.
pub struct FallPiece {
    pub path: Trajectory,
    pub times: [f32; 2],
    pub caps: [End; 2],
    /// As it left the spout, and the speed that it had there.
    pub widths: [f32; 2],
    pub first_speed: f32,
    /// As for a film; 0 if it is centred on its path.
    pub side: f32,
    /// Seconds of travel at the path's time 0.
    pub age: f32,
    /// Of what it ends on; otherwise zero.
    pub normal: Vec2,
    /// The time by which it has faded away, if it does.
    pub fades_by: Option<f32>,
}

pub struct PoolPiece {
    pub bottom: f32,
    pub top: f32,
    /// The x of the left and the right side, each at the bottom and at the top.
    pub walls: [[f32; 2]; 2],
    /// Whether each side stands in the open.
    pub is_free: [bool; 2],
    pub level: f32,
    /// Of the whole pool.
    pub depth: f32,
    /// From 0 for still water to 1 for water that a torrent runs through.
    pub unrest: f32,
}

pub struct Splash {
    pub point: Vec2,
    pub normal: Vec2,
    pub width: f32,
    /// From 0 to 1.
    pub strength: f32,
    /// The same for as long as the splash lasts.
    pub seed: f32,
}

/// Takes the shapes in the order in which they cover each other.
pub trait Painter {
    fn film(&mut self, source: SourceId, piece: &FilmPiece);
    fn fall(&mut self, source: SourceId, piece: &FallPiece);
    fn pool(&mut self, source: SourceId, piece: &PoolPiece);
    fn splash(&mut self, source: SourceId, splash: &Splash);
}

impl Water {
    pub fn paint(&self, level: &Level, painter: &mut dyn Painter) {
        // Where a wall sends a film back over itself, the same one of the two is on top all along.
        for side in [1.0, -1.0] {
            for film in self.films.all.values().filter(|film| film.edge.side == side) {
                self.paint_film(film, level, painter);
            }
        }
        for (id, fall) in &self.falls {
            let seed = (slotmap::Key::data(&id).as_ffi() % 997) as f32;
            self.paint_fall(fall, seed, level, painter);
        }
        self.pools.all.values().for_each(|pool| paint_pool(pool, level, painter));
    }

    fn paint_film(&self, film: &Film, level: &Level, painter: &mut dyn Painter) {
        let shift = level.shift(film.edge.body);
        let [rear, front] = film.wet();
        let ends = [rear, front].map(|along| shift.transform_point2(film.point(along)));
        let thickness = film.thickness;
        // A rounded end must not stick out past the end of the edge.
        let room_behind = (film.cell.index as f32 + rear) * film.length + 1.0;
        let cells_ahead = (film.cell.count - 1 - film.cell.index) as f32;
        let room_ahead =
            (film.exit.along - front + if film.exit.along < 1.0 { 0.0 } else { cells_ahead }) * film.length;
        let (rear_cap, first_thickness) = match film.fed_by {
            Rear::Film(upstream) => (End::Joined(0.0), upstream),
            Rear::Landing => (End::Free(thickness.min(room_behind)), thickness),
            Rear::Pool(_) if film.edge.descent() > 0.3 => (End::Free(thickness), thickness),
            Rear::Pool(reach) if reach < 2.0 * thickness => (End::Joined(reach - 1.2), thickness),
            Rear::Pool(reach) => (End::Free(reach.min(3.0 * thickness)), thickness),
            Rear::Tail => (End::Free((2.5 * thickness).min(room_behind)), thickness),
        };
        let runs_on = matches!(film.exit.course.way, Way::Run(_)) && film.exit.wall.is_none();
        let front_cap = match film.link {
            _ if front < film.exit.along => {
                End::Free(if runs_on { thickness } else { thickness.min(room_ahead + 2.0) })
            }
            None if film.exit.wall.is_none() => End::Free(thickness),
            _ => End::Joined(thickness * film.exit.turn.max(0.0)),
        };
        let piece = FilmPiece {
            ends,
            caps: [rear_cap, front_cap],
            direction: shift.transform_vector2(film.edge.direction).normalize_or(Vec2::X),
            side: film.edge.side,
            thickness: [first_thickness, thickness],
            age: film.history.age + film.seconds_to(rear),
            speed: film.speed,
        };
        painter.film(film.history.source, &piece);
        if film.link.is_none()
            && film.given > 0.0
            && film.history.run < self.springs[film.history.source].source.reach - 80.0
        {
            let splash = Splash {
                point: ends[1],
                normal: Vec2::NEG_Y,
                width: thickness,
                strength: 0.4,
                seed: film.cell.edge as f32,
            };
            painter.splash(film.history.source, &splash);
        }
    }

    fn paint_fall(&self, fall: &Fall, seed: f32, level: &Level, painter: &mut dyn Painter) {
        let (ribbon, source) = (&fall.ribbon, fall.history.source);
        let is_own = fall.body == self.springs[source].source.body;
        let follows = fall
            .anchor
            .map_or(Vec2::ZERO, |_| level.shift(fall.body).transform_point2(fall.spout.origin) - fall.spout.origin);
        for index in 0..ribbon.piece_count() {
            let (old, young) = (&ribbon.knots[index], &ribbon.knots[index + 1]);
            let path = ribbon.path(index);
            let mut piece = FallPiece {
                path: Trajectory { origin: path.origin + follows, ..path },
                times: [young.age, old.age],
                caps: [End::Joined(0.0); 2],
                widths: [young.width, old.width],
                first_speed: young.velocity.length(),
                side: fall.spout.side,
                age: fall.history.age,
                normal: Vec2::ZERO,
                fades_by: fall.fades.then(|| ribbon.knots[0].age),
            };
            if index + 1 == ribbon.piece_count() && (young.age > 0.0 || is_own) {
                let length = young.width * if young.age > 0.0 { 1.5 } else { 0.3 };
                piece.caps[0] =
                    End::Free(length.min(path.position(young.age).distance(young.origin) + 0.3 * young.width));
            }
            match fall.landing.filter(|_| index == 0) {
                Some(landing) => {
                    let (point, normal) = self.shown_landing(&landing, level);
                    let time = piece.path.enters_line(point, normal);
                    let time = if (time - old.age).abs() < 0.15 { time } else { old.age };
                    (piece.times[1], piece.normal) = (time.max(young.age), normal);
                    let splash = splash(fall, &landing, piece.path.position(time), normal, seed);
                    splash.iter().for_each(|splash| painter.splash(source, splash));
                }
                None if index == 0 => piece.caps[1] = End::Free(0.7 * old.width),
                None => {}
            }
            painter.fall(source, &piece);
        }
    }

    fn shown_landing(&self, landing: &Landing, level: &Level) -> (Vec2, Vec2) {
        let shift = level.shift(landing.body);
        match landing.target {
            Target::Pool(id) => {
                let level = self.pools.all.get(id).map_or(landing.point.y, Pool::drawn_level);
                (shift.transform_point2(landing.point.with_y(level)), Vec2::NEG_Y)
            }
            _ => (
                shift.transform_point2(landing.point),
                shift.transform_vector2(landing.normal).normalize_or(Vec2::NEG_Y),
            ),
        }
    }
}

fn splash(fall: &Fall, landing: &Landing, point: Vec2, normal: Vec2, seed: f32) -> Option<Splash> {
    /// Water that lands at this speed foams fully. A step between two bodies makes none.
    const FULL_SPEED: f32 = 420.0;
    let velocity = landing.drop.flight(fall.ribbon.gravity).velocity_at(landing.drop.age);
    let impact = 0.5.lerp(1.0, -velocity.normalize_or_zero().dot(normal)) * velocity.length();
    let strength = (impact / FULL_SPEED).min(1.0) * (landing.drop.age * 6.0).min(1.0) * (landing.flow / 150.0).min(1.0);
    let width = landing.drop.width_now(fall.ribbon.gravity);
    let point = point - fall.spout.side * 0.5 * width * velocity.normalize_or_zero().perp();
    let strength = if fall.links == [None; 2] { strength.max(0.3) } else { strength };
    (strength > 0.12).then_some(Splash { point, normal, width, strength, seed })
}

fn paint_pool(pool: &Pool, level: &Level, painter: &mut dyn Painter) {
    /// The height of the tallest ripple.
    const RIPPLES: f32 = 3.0;
    let shift = level.shift(pool.anchor);
    let surface = pool.drawn_level();
    let sink = (shift.transform_point2(pool.center) - pool.center).y;
    let unrest = (pool.stir / 3000.0).sqrt().min(1.0);
    for shape in pool.under(surface - RIPPLES).iter().map(|wet| &wet.shape) {
        let top = shape.top.max(surface - RIPPLES);
        let (low, high) = (shape.floor(), shape.span_at(top));
        let x = |x, y| shift.transform_point2(Vec2::new(x, y)).x;
        let piece = PoolPiece {
            bottom: shape.bottom + sink,
            top: top + sink,
            walls: [0, 1].map(|end| [x(low[end], shape.bottom), x(high[end], top)]),
            is_free: [0, 1].map(|end| shape.bodies[end].is_none() && !pool.meets_its_stream(end, surface)),
            level: surface + sink,
            depth: pool.depth() + pool.level - surface,
            unrest,
        };
        painter.pool(pool.history.source, &piece);
    }
}
