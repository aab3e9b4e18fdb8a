use glam::{Affine2, Vec2};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec2,
    pub max: Vec2,
}

impl Default for Bounds {
    /// Holds no point and touches nothing.
    fn default() -> Self {
        Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY }
    }
}

impl Bounds {
    pub fn around(points: impl IntoIterator<Item = Vec2>) -> Self {
        points.into_iter().fold(Self::default(), |bounds, point| bounds.union(Self::at(point)))
    }

    pub fn at(point: Vec2) -> Self {
        Self { min: point, max: point }
    }

    pub fn between(first: Vec2, second: Vec2) -> Self {
        Self { min: first.min(second), max: first.max(second) }
    }

    pub fn center(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn touches(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub(crate) fn holds(self, other: Self) -> bool {
        self.min.cmple(other.min).all() && other.max.cmple(self.max).all()
    }

    pub fn transformed(self, transform: Affine2) -> Self {
        let corners = [self.min, self.max, Vec2::new(self.min.x, self.max.y), Vec2::new(self.max.x, self.min.y)];
        Self::around(corners.map(|corner| transform.transform_point2(corner)))
    }
}
