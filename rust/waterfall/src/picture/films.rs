use glam::Vec2;

use super::{End, FilmPiece, Painter, Splash};
use crate::course::Way;
use crate::film::{Film, Rear};
use crate::{Level, Water};

impl Water {
    pub(super) fn paint_film(&self, film: &Film, level: &Level, painter: &mut dyn Painter) {
        let shift = level.shift(film.edge.body);
        let [rear, front] = film.wet();
        let ends = [rear, front].map(|along| shift.transform_point2(film.point(along)));
        // A front has had no time to thicken, and would be a wall at the end of the film behind it.
        let behind = if let Rear::Film(upstream) = film.fed_by { upstream } else { 0.0 };
        let thickness = if front < film.exit.along { film.thickness.max(0.9 * behind) } else { film.thickness };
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
}
