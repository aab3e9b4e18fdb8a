use glam::{DAffine3, DQuat, DVec3, Vec3};
use setpiece_waterfall_3d::{
    BodyId, CollisionWorld, DRAW_LAYERS, DrawVisitor, EmitterId, EmitterSettings, FlowNetwork, FlowSettings, Part,
    Ribbon, Shape, Splash, SurfaceProperties,
};

pub const TICK: f64 = 1.0 / 60.0;
pub const GRAVITY: f64 = 9.8;
pub const FLOW: f64 = 0.1;

#[derive(Default)]
pub struct World {
    pub colliders: CollisionWorld,
    pub water: FlowNetwork,
}

/// One metre wide along x.
pub fn emitter(origin: [f64; 3], velocity: [f64; 3]) -> EmitterSettings {
    let settings = FlowSettings {
        strands: 12,
        mask: 1,
        catch_all: true,
        gravity: GRAVITY,
        run_speed: 1.5,
        reach: 30.0,
        density: 1000.0,
        cell_size: 0.0,
    };
    EmitterSettings { origin: origin.into(), span: DVec3::X, velocity: velocity.into(), flow: FLOW, settings }
}

pub fn cuboid(center: [f64; 3], size: [f64; 3]) -> Part {
    Part { shape: Shape::cuboid(size.into()).unwrap(), transform: DAffine3::from_translation(center.into()) }
}

/// Its floor is at y = 0, and is `width` by `length` inside. The walls, at +x, -x, +z and -z, are 0.1 thick.
pub fn tank(width: f64, length: f64, heights: [f64; 4]) -> Vec<Part> {
    let (x, z) = (width / 2.0 + 0.05, length / 2.0 + 0.05);
    vec![
        cuboid([0.0, -0.05, 0.0], [width + 0.2, 0.1, length + 0.2]),
        cuboid([x, heights[0] / 2.0, 0.0], [0.1, heights[0], length + 0.2]),
        cuboid([-x, heights[1] / 2.0, 0.0], [0.1, heights[1], length + 0.2]),
        cuboid([0.0, heights[2] / 2.0, z], [width + 0.2, heights[2], 0.1]),
        cuboid([0.0, heights[3] / 2.0, -z], [width + 0.2, heights[3], 0.1]),
    ]
}

/// The surface `y = height(x, z)` over a square of `cells` cells of that size, centred on the origin.
pub fn triangles(cells: i32, size: f32, height: impl Fn(f32, f32) -> f32) -> Vec<[Vec3; 3]> {
    let point = |column: i32, row: i32| {
        let [x, z] = [column, row].map(|index| (index as f32 - cells as f32 / 2.0) * size);
        Vec3::new(x, height(x, z), z)
    };
    let cell = |x, z| {
        [[point(x, z), point(x + 1, z), point(x, z + 1)], [point(x + 1, z), point(x + 1, z + 1), point(x, z + 1)]]
    };
    (0..cells * cells).flat_map(|index| cell(index % cells, index / cells)).collect()
}

pub fn terrain(points: i32, height: impl Fn(f64, f64) -> f64) -> Vec<Part> {
    let at = |index: i32| f64::from(index) - f64::from(points - 1) / 2.0;
    let heights = (0..points * points).map(|index| height(at(index % points), at(index / points)) as f32);
    whole(Shape::heightfield(points as usize, heights.collect()))
}

/// An emitter whose water is on cells of that size, and does not end.
pub fn spring(origin: [f64; 3], span: [f64; 3], flow: f64, cell_size: f64) -> EmitterSettings {
    let usual = emitter(origin, [0.0; 3]);
    EmitterSettings {
        span: span.into(),
        flow,
        settings: FlowSettings { reach: 300.0, cell_size, ..usual.settings },
        ..usual
    }
}

pub fn whole(shape: Option<Shape>) -> Vec<Part> {
    vec![Part { shape: shape.unwrap(), transform: DAffine3::IDENTITY }]
}

pub fn at(position: [f64; 3], rotation: DQuat) -> DAffine3 {
    DAffine3::from_rotation_translation(rotation, position.into())
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

impl World {
    pub fn add(&mut self, parts: &[Part]) -> BodyId {
        self.add_at(DAffine3::IDENTITY, parts)
    }

    pub fn add_at(&mut self, transform: DAffine3, parts: &[Part]) -> BodyId {
        let body = self.colliders.add_body(transform);
        self.colliders.set_parts(body, parts);
        body
    }

    /// One that `can_move` holds water as a level pool, and another as cells.
    pub fn add_vessel(&mut self, can_move: bool, transform: DAffine3, parts: &[Part]) -> BodyId {
        let body = self.add_at(transform, parts);
        self.colliders.set_surface(
            body,
            SurfaceProperties { is_animated: can_move, ..SurfaceProperties::default() },
            1,
        );
        body
    }

    /// A height map of `points` by `points`, a metre apart, round the origin.
    pub fn add_terrain(&mut self, points: i32, height: impl Fn(f64, f64) -> f64) -> BodyId {
        self.add(&terrain(points, height))
    }

    pub fn prewarm(&mut self, emitter: EmitterSettings) -> EmitterId {
        let root = self.pour(emitter);
        self.water.prewarm(&[root], &mut self.colliders, |_, _| ());
        root
    }

    /// Of the water under a point, or 0.
    pub fn depth(&self, point: [f64; 3]) -> f64 {
        self.water.sound(point.into()).map_or(0.0, |water| water.depth)
    }

    pub fn level(&self, point: [f64; 3]) -> f64 {
        self.water.sound(point.into()).map_or(f64::NAN, |water| water.surface)
    }

    /// Just under the surface that is under a point.
    pub fn velocity(&self, point: [f64; 3]) -> DVec3 {
        let water = self.water.sound(point.into());
        water
            .and_then(|it| self.water.sample(it.emitter, DVec3::from(point).with_y(it.surface - 1e-3)))
            .unwrap_or_default()
    }

    /// Ground that ends all water, with its top at `height`.
    pub fn add_drain(&mut self, center: [f64; 3], size: f64) -> BodyId {
        let body = self.add(&[cuboid([center[0], center[1] - 0.5, center[2]], [size, 1.0, size])]);
        self.colliders.set_surface(body, SurfaceProperties { catches: Some(false), ..SurfaceProperties::default() }, 1);
        body
    }

    pub fn pour(&mut self, emitter: EmitterSettings) -> EmitterId {
        self.water.add_emitter(emitter)
    }

    /// Checks afterwards that no water was made or lost.
    #[track_caller]
    pub fn run(&mut self, seconds: f64) {
        for _ in 0..(seconds / TICK).round() as u32 {
            self.water.step(&mut self.colliders, TICK);
        }
        let balance = self.water.balance();
        let found = balance.stored + balance.in_flight + balance.absorbed + balance.gone;
        assert!((found - balance.emitted).abs() <= 1e-4 * balance.emitted, "{balance:?}");
    }

    pub fn inflow(&self, body: BodyId) -> f64 {
        self.water.wetness(body).map_or(0.0, |wetness| wetness.inflow)
    }

    pub fn stored(&self) -> f64 {
        self.water.balance().stored
    }

    /// All the water that is in the world.
    pub fn held(&self) -> f64 {
        self.stored() + self.water.balance().in_flight
    }

    /// The mean flow onto a body in so many seconds.
    pub fn mean_inflow(&mut self, body: BodyId, seconds: u32) -> f64 {
        let sample = |_| {
            (0..4).for_each(|_| self.water.step(&mut self.colliders, TICK));
            self.inflow(body)
        };
        (0..15 * seconds).map(sample).sum::<f64>() / f64::from(15 * seconds)
    }

    pub fn draw(&mut self, points: &mut Points) {
        (0..DRAW_LAYERS).for_each(|layer| self.water.draw(layer, &self.colliders, points));
    }

    /// It is given up to 300 s to settle.
    #[track_caller]
    pub fn assert_at_rest(&mut self) {
        assert!((0..150).any(|_| self.is_at_rest()), "{} cells move", self.water.moving_cells());
    }

    fn is_at_rest(&mut self) -> bool {
        let casts = self.colliders.casts();
        let revisions = [(); 2].map(|()| {
            for _ in 0..15 {
                self.run(4.0 * TICK);
                self.draw(&mut Points::default());
            }
            self.water.revision()
        });
        (self.colliders.casts(), revisions[1], self.water.moving_cells()) == (casts, revisions[0], 0)
    }
}

/// Every point of a stream that is drawn.
#[derive(Default)]
pub struct Points(pub Vec<DVec3>);

impl DrawVisitor for Points {
    fn begin(&mut self, _: EmitterId) {}

    fn splash(&mut self, splash: &Splash) {
        assert!(splash.now.is_finite(), "{splash:?}");
    }

    fn ribbon(&mut self, ribbon: Ribbon) {
        for end in ribbon.now.ends {
            assert!(end.side.is_finite() && end.normal.is_finite() && end.fullness.is_finite(), "{end:?}");
            self.0.push(end.position.as_dvec3());
        }
    }
}
