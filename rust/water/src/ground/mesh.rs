//! The colliders round some water, as triangles.

use std::sync::Arc;

use glam::{Affine3A, BVec3A, IVec2, Vec2, Vec3, Vec3A, Vec3Swizzles};

/// A collider's surface, in its own space.
#[derive(Debug)]
pub enum GroundShape {
    /// Each is counter-clockwise when seen from outside.
    Triangles(Vec<[Vec3; 3]>),
    /// Heights a unit apart about the origin. One that is not finite is a hole.
    HeightField {
        /// The heights in each row along x.
        width: usize,
        #[expect(missing_docs, reason = "see the variant")]
        heights: Vec<f32>,
    },
    /// All that is under the plane y = 0.
    HalfSpace,
}

/// One collider in the world.
#[derive(Clone, Debug)]
pub struct GroundPart {
    /// Its surface.
    pub shape: Arc<GroundShape>,
    /// From its own space to the world's.
    pub transform: Affine3A,
}

impl PartialEq for GroundPart {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shape, &other.shape) && self.transform == other.transform
    }
}

/// The ground round a level surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Ground {
    /// The colliders, which may overlap.
    pub parts: Vec<GroundPart>,
    /// The y of the surface at rest.
    pub level: f32,
    /// The least and the greatest x and z of the water.
    pub bounds: [Vec2; 2],
}

impl GroundShape {
    /// The convex hull of some points. `None` if they have no volume.
    pub fn convex(points: &[Vec3]) -> Option<Self> {
        let points: Vec<_> = points.iter().map(|point| point.as_dvec3()).collect();
        let is_usable = points.len() > 3 && points.iter().all(|point| point.abs().max_element() < 1e9);
        let (corners, faces) = parry3d_f64::transformation::try_convex_hull(is_usable.then_some(&points)?).ok()?;
        Some(Self::Triangles(faces.iter().map(|face| face.map(|corner| corners[corner as usize].as_vec3())).collect()))
    }
}

impl Ground {
    /// The same without the small parts that lie over the surface or beside the water, so that it changes less often.
    pub fn near_water(mut self) -> Self {
        /// Looking through more triangles is left to the background.
        const SMALL: usize = 2000;
        let parts = std::mem::take(&mut self.parts);
        let is_near = |part: &GroundPart| {
            let mut is_near = !matches!(&*part.shape, GroundShape::Triangles(triangles) if triangles.len() <= SMALL);
            if !is_near {
                let bounds = [self.bounds[0] - 1.0, self.bounds[1] + 1.0];
                self.visit(part, bounds, |triangle| is_near |= triangle.iter().any(|corner| corner.y <= 0.0));
            }
            is_near
        };
        Self { parts: parts.into_iter().filter(is_near).collect(), ..self }
    }

    /// How many triangles it has at most.
    pub fn triangle_count(&self) -> usize {
        let count = |part: &GroundPart| match &*part.shape {
            GroundShape::Triangles(triangles) => triangles.len(),
            GroundShape::HeightField { heights, .. } => 2 * heights.len(),
            GroundShape::HalfSpace => 2,
        };
        self.parts.iter().map(count).sum()
    }

    /// Shows the triangles of a part that lie over or under `bounds`, with y measured from the surface.
    pub(super) fn visit(&self, part: &GroundPart, [min, max]: [Vec2; 2], mut visit: impl FnMut([Vec3A; 3])) {
        let transform = Affine3A::from_translation(Vec3::NEG_Y * self.level) * part.transform;
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        let mut show = |[a, b, c]: [Vec3A; 3]| {
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            if (a + b + c).abs().cmplt(Vec3A::splat(1e12)) == BVec3A::TRUE
                && (high.xz().cmpge(min) & low.xz().cmple(max)).all()
            {
                visit(if is_mirrored { [a, c, b] } else { [a, b, c] });
            }
        };
        let place = |point: Vec3| transform.transform_point3a(point.into());
        // The bounds in the part's own x and z, however it is tilted.
        let own_bounds = |reach: f32| {
            let (to_part, middle) = (transform.inverse(), min.midpoint(max).extend(0.0).xzy());
            let half = to_part.matrix3.abs() * Vec3A::from(((max - min) / 2.0).extend(reach).xzy());
            [-half, half].map(|half| (to_part.transform_point3a(middle.into()) + half).xz())
        };
        match &*part.shape {
            GroundShape::Triangles(triangles) => triangles.iter().for_each(|triangle| show(triangle.map(place))),
            GroundShape::HeightField { width, heights } => {
                let size = IVec2::new(*width as i32, (heights.len() / width.max(&1)) as i32);
                let middle = (size - 1).as_vec2() / 2.0;
                let [low, high] = own_bounds(1e3).map(|corner| (corner + middle).floor().as_ivec2());
                let corner = |x: i32, z: i32| {
                    place(Vec3::new(x as f32 - middle.x, heights[(z * size.x + x) as usize], z as f32 - middle.y))
                };
                for z in low.y.max(0)..=high.y.min(size.y - 2) {
                    for x in low.x.max(0)..=high.x.min(size.x - 2) {
                        let (right, far) = (corner(x + 1, z), corner(x, z + 1));
                        show([corner(x, z), far, right]);
                        show([right, far, corner(x + 1, z + 1)]);
                    }
                }
            }
            GroundShape::HalfSpace => {
                let [low, high] = own_bounds(1e3);
                let [a, b, c, d] =
                    [low, low.with_y(high.y), high, high.with_y(low.y)].map(|it| place(it.extend(0.0).xzy()));
                show([a, b, c]);
                show([a, c, d]);
            }
        }
    }
}
