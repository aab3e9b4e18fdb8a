//! A little water, and what happens to it in a step.

use glam::DVec3;

use crate::BodyId;
use crate::field::FieldId;
use crate::pool::PoolId;

/// Standing water.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sink {
    Pool(PoolId),
    Lake(u64),
    Field(FieldId),
}

impl Sink {
    pub fn pool(self) -> Option<PoolId> {
        let Self::Pool(pool) = self else { return None };
        Some(pool)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    pub body: BodyId,
    pub normal: DVec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parcel {
    pub volume: f64,
    pub position: DVec3,
    /// Relative to what it runs on.
    pub velocity: DVec3,
    /// `None` in the air.
    pub contact: Option<Contact>,
    /// Where it was a step ago.
    pub from: DVec3,
    /// Where its path since then bent most, and after what share of the step.
    pub knee: Option<(DVec3, f64)>,
    /// Across its path and along the sheet, of unit length.
    pub side: DVec3,
    /// The width of sheet that it stands for.
    pub spread: f64,
    /// How white it is, from 0 to 1.
    pub froth: f64,
    /// Since it last landed or left an edge.
    pub distance: f64,
    /// The lowest point of this run, and the angle that it has turned through since.
    pub lowest: DVec3,
    pub turning: f64,
    /// The least height that it has had, and how far it has gone since.
    pub deepest: f64,
    pub wandered: f64,
    /// Ground that is higher than this is that of the field which it has left.
    pub brink: f64,
    /// Where its last fall began.
    pub spout: Spout,
    /// The last body that it was on.
    pub last_body: Option<BodyId>,
    /// Whether it has met a wall since it last landed.
    pub is_walled: bool,
    /// It is drawn up to its position, and goes no further.
    pub has_ended: bool,
}

/// Where one strand of a stream starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nozzle {
    pub position: DVec3,
    pub velocity: DVec3,
    /// Along the sheet, of unit length.
    pub side: DVec3,
    pub width: f64,
    /// Its place along the sheet, in metres.
    pub across: f64,
    /// In m³/s.
    pub flow: f64,
    pub froth: f64,
    /// The body that it leaves, and the height under which it has left that.
    pub body: Option<BodyId>,
    pub brink: f64,
}

impl Nozzle {
    /// Whether it differs from another by rounding alone.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.flow - other.flow).abs() < 2e-4 * self.flow
            && self.position.abs_diff_eq(other.position, 1e-4)
            && self.velocity.abs_diff_eq(other.velocity, 1e-4)
    }

    /// The water of one step.
    pub fn parcel(&self) -> Parcel {
        Parcel {
            volume: self.flow * crate::FIXED_DT,
            position: self.position,
            velocity: self.velocity,
            contact: None,
            from: self.position,
            knee: None,
            side: self.side,
            spread: self.width,
            froth: self.froth.max(0.1),
            distance: 0.0,
            lowest: self.position,
            turning: 0.0,
            deepest: self.position.y,
            wandered: 0.0,
            brink: self.brink,
            spout: Spout { point: self.position, body: self.body, order: self.body.is_some().into() },
            last_body: self.body,
            is_walled: false,
            has_ended: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spout {
    pub point: DVec3,
    /// `None` for a stream's own emitter.
    pub body: Option<BodyId>,
    /// How many falls came before it.
    pub order: u32,
}

/// Water that runs into a rigid body. Only its speed along the normal is lost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JetImpact {
    /// The body that is struck.
    pub body: BodyId,
    /// Where it is struck, in the world.
    pub point: DVec3,
    /// Out of the body.
    pub normal: DVec3,
    /// The water's velocity, in m/s.
    pub velocity: DVec3,
    /// The water that arrives, in kg/s.
    pub mass_flow: f64,
}

/// Where water strikes something, or enters standing water.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    pub lane: usize,
    pub point: DVec3,
    /// Where its sink takes it.
    pub entry: DVec3,
    pub normal: DVec3,
    pub velocity: DVec3,
    pub spread: f64,
    pub volume: f64,
    /// The share of the step that had passed.
    pub lateness: f64,
    pub target: Option<BodyId>,
    pub sink: Option<Sink>,
    /// Where it fell from, if it fell.
    pub spout: Option<Spout>,
}

/// Water that circles in a hollow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stall {
    pub lane: usize,
    pub body: BodyId,
    pub point: DVec3,
    pub volume: f64,
}

/// The water on one body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Touch {
    /// What came onto it in the step.
    pub arrived: f64,
    pub mass: f64,
    /// The mass times its mean position in the body's space.
    pub moment: DVec3,
}

/// What some parcels did in a step. Volumes are in m³.
#[derive(Clone, Debug, Default)]
pub struct StepEvents {
    pub touches: Vec<(BodyId, Touch)>,
    pub jet_impacts: Vec<JetImpact>,
    pub impacts: Vec<Impact>,
    pub stalls: Vec<Stall>,
    pub absorbed: f64,
    pub gone: f64,
    /// What goes on to the next step.
    pub in_flight: f64,
}

impl StepEvents {
    pub fn touch(&mut self, body: BodyId) -> &mut Touch {
        let index = self.touches.iter().rposition(|touch| touch.0 == body).unwrap_or_else(|| {
            self.touches.push((body, Touch::default()));
            self.touches.len() - 1
        });
        &mut self.touches[index].1
    }

    pub fn clear(&mut self) {
        self.touches.clear();
        self.jet_impacts.clear();
        self.impacts.clear();
        self.stalls.clear();
        (self.absorbed, self.gone, self.in_flight) = Default::default();
    }

    pub fn add(&mut self, other: &Self) {
        for (body, touch) in &other.touches {
            let sum = self.touch(*body);
            sum.arrived += touch.arrived;
            sum.mass += touch.mass;
            sum.moment += touch.moment;
        }
        self.jet_impacts.extend(&other.jet_impacts);
        self.impacts.extend(&other.impacts);
        self.stalls.extend(&other.stalls);
        self.absorbed += other.absorbed;
        self.gone += other.gone;
        self.in_flight += other.in_flight;
    }
}
