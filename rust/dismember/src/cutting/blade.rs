use glam::{Vec3, Vec3A, Vec4};

/// What cuts: a whole plane, or the part of one that an edge has swept.
#[derive(Clone, Debug)]
pub struct Blade {
    plane: Vec4,
    /// The corners of what was swept, in order round it.
    corners: Option<[Vec3; 4]>,
    /// The middle of each moving part of the target, with the first two corners as that part sees them.
    parts: Vec<(Vec3, [Vec3; 2])>,
    drag: Vec3,
}

impl Blade {
    /// The points `p` for which `plane · (p, 1) = 0`. `None` if it has no normal or is not finite.
    pub fn from_plane(plane: Vec4) -> Option<Self> {
        Some(plane / plane.truncate().length()).filter(|plane| plane.is_finite()).map(|plane| Self {
            plane,
            corners: None,
            parts: Vec::new(),
            drag: Vec3::ZERO,
        })
    }

    /// What the line from a hilt to a tip has passed through between two moments. `None` if that has no area.
    pub fn swept([hilt_before, tip_before]: [Vec3; 2], [hilt, tip]: [Vec3; 2]) -> Option<Self> {
        let corners = [hilt_before, tip_before, tip, hilt];
        // The two ends may move against each other, as when it turns about its middle.
        let edge = (tip - hilt) + (tip_before - hilt_before);
        let [a, b] = [tip - tip_before, hilt - hilt_before].map(|travel| edge.cross(travel));
        let normal = a + b * a.dot(b).signum();
        let normal = (normal.length() > 1e-5 * edge.length_squared()).then(|| normal.try_normalize())??;
        let plane = normal.extend(-normal.dot(corners.iter().sum::<Vec3>() / 4.0));
        plane.is_finite().then_some(Self { plane, corners: Some(corners), parts: Vec::new(), drag: Vec3::ZERO })
    }

    pub(super) fn with_parts(self, parts: Vec<(Vec3, [Vec3; 2])>, drag: Vec3) -> Self {
        Self { parts, drag, ..self }
    }

    /// The velocity that it gives to what it cuts off, in world space.
    pub fn drag(&self) -> Vec3 {
        self.drag
    }

    /// With a normal of unit length.
    pub fn plane(&self) -> Vec4 {
        self.plane
    }

    /// False if it stays farther than `margin` from the box between two corners.
    pub fn may_touch(&self, [min, max]: [Vec3A; 2], margin: f32) -> bool {
        let (center, half_size) = (Vec3::from(min.midpoint(max)), Vec3::from(max - min) / 2.0 + margin);
        let is_beside = |corners: [Vec3; 4]| {
            let [low, high] = [Vec3::min, Vec3::max].map(|pick| corners.into_iter().fold(corners[0], pick));
            low.cmpgt(center + half_size).any() || high.cmplt(center - half_size).any()
        };
        self.plane.dot(center.extend(1.0)).abs() <= self.plane.truncate().abs().dot(half_size)
            && !self.corners.is_some_and(is_beside)
    }

    /// The same blade in another space.
    pub fn transform_by(&self, transform: glam::Affine3A) -> Option<Self> {
        let plane = Self::from_plane(glam::Mat4::from(transform.inverse()).transpose() * self.plane)?.plane;
        let moved = |point: Vec3| transform.transform_point3(point);
        let parts = self.parts.iter().map(|&(center, edge)| (moved(center), edge.map(moved))).collect();
        Some(Self { plane, corners: self.corners.map(|corners| corners.map(moved)), parts, drag: self.drag })
    }

    /// Whether it has passed a point of its plane. One on the line between two sweeps counts for both.
    pub fn covers(&self, point: Vec3) -> bool {
        let Some([a, b, c, d]) = self.corners else { return true };
        let nearest =
            self.parts.iter().min_by(|p, q| p.0.distance_squared(point).total_cmp(&q.0.distance_squared(point)));
        let [a, b] = nearest.map_or([a, b], |part| part.1);
        let is_inside = |[p, q, r]: [Vec3; 3]| {
            let area = (q - p).cross(r - p).dot(self.plane.truncate());
            let weight = |[from, to]: [Vec3; 2]| (from - point).cross(to - point).dot(self.plane.truncate()) / area;
            [[p, q], [q, r], [r, p]].into_iter().all(|edge| area != 0.0 && weight(edge) >= -1e-3)
        };
        // Where the two edges cross, what was swept is two triangles that meet there.
        let [from, to] = [d, c].map(|end| (b - a).cross(end - a).dot(self.plane.truncate()));
        let crossing = d.lerp(c, from / (from - to));
        if from * to < 0.0 { [[a, crossing, d], [b, c, crossing]] } else { [[a, b, c], [a, c, d]] }
            .into_iter()
            .any(is_inside)
    }
}
