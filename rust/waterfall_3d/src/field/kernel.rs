//! One step of the shallow-water equations on one tile, in loops that the compiler turns into SIMD.
//!
//! The grid is staggered: a cell has its volume, and the velocities of its west and south faces. Advection conserves
//! momentum (Stelling and Duinmeijer, 2003), fluxes are upwind, and Manning's friction is implicit. No sum depends on
//! the width of the vectors, so every instruction set gives the same bits.

use multiversion::multiversion;

/// The seconds by which a field moves on at a time. Fast or deep water takes several steps in them.
pub const FIELD_DT: f64 = crate::FIXED_DT / 2.0;
/// The cells along a tile's side.
pub const SIDE: usize = setpiece_shaders::PATCH_SIDE;
/// A plane has a border of one cell, which holds the neighbours' values.
pub const STRIDE: usize = SIDE + 2;
/// The share of its water that a cell may lose through one face in a step. One that loses as much on all sides at once
/// is overdrawn by a trace, and is dry until that has been made up.
pub const MAX_OUTFLOW: f32 = 0.45;
/// The cells that a wave may cross in a step.
pub const COURANT: f32 = 0.58;
/// Under a ceiling, pressure rises up to this many times as fast as a free surface would (Preissmann's slot).
pub const MAX_STIFFNESS: f32 = 15.0;
/// A body displaces at most this many times the water that is left beside it, so a dry cell has no level.
const MAX_LIFT: f32 = 9.0;
/// The share of a step's rise that is added to the pressure, which damps waves of a few cells.
pub const BULK_VISCOSITY: f32 = 0.22;
/// Water that is slower than this, in m/s, loses up to this share of its speed each second, so that ponds come to rest.
const CALM_SPEED: f32 = 0.15;
const CALM_DAMPING: f32 = 0.2;

pub type Plane = [f32; STRIDE * STRIDE];
pub type Row = [f32; SIDE];
type Line = [f32; STRIDE];

/// The numbers of a tile. Heights are in metres over the field's origin.
pub struct State {
    /// The water of each cell, over the area of a whole cell. It may be a trace below zero.
    pub volume: Plane,
    /// One over the cell's area, in whole cells.
    pub inverse_area: Plane,
    pub floor: Plane,
    /// From the floor to the ceiling.
    pub room: Plane,
    /// The thickness of what floats in it.
    pub lift: Plane,
    /// The level at which more of its surroundings have to be known.
    pub explore_at: Plane,
    /// The depth that flows.
    pub depth: Plane,
    /// The height of the surface, or of the pressure under a ceiling.
    pub level: Plane,
    /// The level that drives the flow.
    pub head: Plane,
    pub foam: Plane,
    /// Of the west and the south faces: the open share, the velocity, and the flow in m²/s.
    pub width: [Plane; 2],
    pub velocity: [Plane; 2],
    pub flux: [Plane; 2],
    /// Whether all its cells are whole, with no ceiling and nothing afloat.
    pub is_plain: bool,
    /// A bit for each row of the planes that has water.
    pub wet_rows: u32,
}

/// What the west and the south neighbour need of a tile, once its faces are known.
#[derive(Clone, Default)]
pub struct LowEdges([[Line; 4]; 2]);

/// What the east and the north neighbour need of it, once its cells are known.
#[derive(Clone, Default)]
pub struct HighEdges {
    lines: [[Line; 8]; 2],
    wet_rows: u32,
}

/// What is the same for all tiles in a step.
#[derive(Clone, Copy)]
pub struct Constants {
    pub dt: f32,
    /// The width of a cell.
    pub size: f32,
    pub gravity: f32,
    /// Manning's n.
    pub roughness: f32,
    /// Thinner water does not flow.
    pub dry_depth: f32,
    /// Deeper water flows as if it were this deep, which keeps the shortest step stable.
    pub max_depth: f32,
}

impl Default for State {
    fn default() -> Self {
        const ZERO: Plane = [0.0; _];
        Self {
            volume: ZERO,
            inverse_area: [1.0; _],
            floor: ZERO,
            room: [f32::MAX; _],
            lift: ZERO,
            explore_at: [f32::MAX; _],
            depth: ZERO,
            level: ZERO,
            head: ZERO,
            foam: ZERO,
            width: [ZERO; 2],
            velocity: [ZERO; 2],
            flux: [ZERO; 2],
            is_plain: true,
            wet_rows: 0,
        }
    }
}

// These two are one instruction each, as those that pass over a NaN are not.
#[inline(always)]
pub fn max(one: f32, other: f32) -> f32 {
    if one > other { one } else { other }
}

#[inline(always)]
pub fn min(one: f32, other: f32) -> f32 {
    if one < other { one } else { other }
}

#[inline(always)]
pub fn row(plane: &Plane, start: usize) -> &Row {
    plane[start..].first_chunk().expect("a row lies in its plane")
}

#[inline(always)]
pub fn row_mut(plane: &mut Plane, start: usize) -> &mut Row {
    plane[start..].first_chunk_mut().expect("a row lies in its plane")
}

/// x^(-4/3) to 1%: a guess from the exponent's bits, and one step of Newton's method.
#[inline(always)]
fn inverse_four_thirds(x: f32) -> f32 {
    let bits = x.to_bits();
    let guess = f32::from_bits(0x548d_2000_u32.wrapping_sub((bits >> 2) + (bits >> 4) + (bits >> 6) + (bits >> 8)));
    let root = guess * (4.0 / 3.0 - x * guess * guess * guess * (1.0 / 3.0));
    (root * root) * (root * root)
}

impl Constants {
    #[inline(always)]
    fn stiffness(&self, room: f32) -> f32 {
        max(min(self.max_depth / room - 1.0, MAX_STIFFNESS), 0.0)
    }

    /// The level over the floor of so deep a water.
    #[inline(always)]
    pub fn rise(&self, depth: f32, lift: f32, room: f32) -> f32 {
        let rise = depth + min(lift, MAX_LIFT * depth);
        rise + self.stiffness(room) * max(rise - room, 0.0)
    }

    /// The depth that has that level over the floor, with nothing afloat.
    pub fn depth_for(&self, rise: f32, room: f32) -> f32 {
        rise.clamp(0.0, room) + (rise - room).max(0.0) / (1.0 + self.stiffness(room))
    }
}

/// Calls `copy` for each place of the column or the row with that number, and its index in a plane.
#[inline(always)]
fn along(axis: usize, number: usize, mut copy: impl FnMut(usize, usize)) {
    match axis {
        0 => (0..STRIDE).for_each(|place| copy(place, place * STRIDE + number)),
        _ => (0..STRIDE).for_each(|place| copy(place, number * STRIDE + place)),
    }
}

impl State {
    /// Works out a cell's depth and level, after it has been changed from outside.
    pub fn refresh(&mut self, index: usize, constants: &Constants) {
        let depth = self.volume[index].max(0.0) * self.inverse_area[index];
        self.depth[index] = depth.min(self.room[index]);
        self.level[index] = self.floor[index] + constants.rise(depth, self.lift[index], self.room[index]);
        self.head[index] = self.level[index];
        self.is_plain &= self.inverse_area[index] == 1.0 && self.room[index] > 1e30;
        self.wet_rows |= u32::from(depth > 0.0) << (index / STRIDE);
    }

    /// Notes whether the cells that were not plain have gone.
    pub fn find_plainness(&mut self) {
        let cells = self.inverse_area.iter().zip(&self.room).zip(&self.lift);
        self.is_plain =
            cells.fold(true, |all, ((area, room), lift)| all & (*area == 1.0) & (*room > 1e30) & (*lift == 0.0));
    }

    #[inline(always)]
    fn high_planes(&mut self) -> [&mut Plane; 8] {
        let Self { floor, depth, head, foam, velocity: [u, v], flux: [p, q], .. } = self;
        [floor, depth, head, foam, u, v, p, q]
    }

    #[inline(always)]
    fn low_planes(&mut self, axis: usize) -> [&mut Plane; 4] {
        let [u, v] = &mut self.velocity;
        [&mut self.foam, u, v, &mut self.flux[axis]]
    }

    pub fn publish_cells(&mut self, edges: &mut HighEdges) {
        edges.wet_rows = self.wet_rows;
        for axis in 0..2 {
            for (plane, line) in self.high_planes().into_iter().zip(&mut edges.lines[axis]) {
                along(axis, SIDE, |place, index| line[place] = plane[index]);
            }
        }
    }
}

/// The first half of a step: the velocities and the fluxes of a tile's faces. `behind` are its west and south neighbours.
#[multiversion(targets("x86_64+avx2"))]
pub fn step_faces(state: &mut State, behind: [&HighEdges; 2], edges: &mut LowEdges, constants: &Constants) {
    for (axis, behind) in behind.into_iter().enumerate() {
        for (plane, line) in state.high_planes().into_iter().zip(&behind.lines[axis]) {
            along(axis, 0, |place, index| plane[index] = line[place]);
        }
    }
    let wet_rows = state.wet_rows | behind[0].wet_rows | (behind[1].wet_rows >> SIDE & 1);
    let mut new = [[[[0.0; SIDE]; 2]; 2]; SIDE];
    for (z, [west, south]) in new.iter_mut().enumerate() {
        if wet_rows >> z & 3 != 0 {
            face_row::<0, 1, STRIDE>(state, (z + 1) * STRIDE + 1, constants, west);
            face_row::<1, STRIDE, 1>(state, (z + 1) * STRIDE + 1, constants, south);
        }
    }
    for (z, faces) in new.iter().enumerate() {
        for (axis, [velocity, flux]) in faces.iter().enumerate() {
            *row_mut(&mut state.velocity[axis], (z + 1) * STRIDE + 1) = *velocity;
            *row_mut(&mut state.flux[axis], (z + 1) * STRIDE + 1) = *flux;
        }
    }
    for axis in 0..2 {
        for (plane, line) in state.low_planes(axis).into_iter().zip(&mut edges.0[axis]) {
            along(axis, 1, |place, index| line[place] = plane[index]);
        }
    }
}

/// `AHEAD` and `ASIDE` are the steps in a plane through the faces and along them.
#[inline(always)]
fn face_row<const AXIS: usize, const AHEAD: usize, const ASIDE: usize>(
    state: &State,
    start: usize,
    constants: &Constants,
    [new_velocity, new_flux]: &mut [Row; 2],
) {
    let Constants { dt, size, gravity, roughness, dry_depth, max_depth } = *constants;
    let (ratio, friction) = (dt / size, dt * gravity * roughness * roughness);
    let max_speed = MAX_OUTFLOW / ratio;
    let back = start - AHEAD;
    let both = |plane| [row(plane, back), row(plane, start)];
    let [depth, head, floor] = [&state.depth, &state.head, &state.floor].map(both);
    let [own, behind, ahead, left, right] =
        [start, back, start + AHEAD, start - ASIDE, start + ASIDE].map(|at| row(&state.velocity[AXIS], at));
    let flux = [back, start, start + AHEAD].map(|at| row(&state.flux[AXIS], at));
    let cross_flux = [back, start, back + ASIDE, start + ASIDE].map(|at| row(&state.flux[1 - AXIS], at));
    let cross = [back, start + ASIDE].map(|at| row(&state.velocity[1 - AXIS], at));
    let width = row(&state.width[AXIS], start);
    for x in 0..SIDE {
        let velocity = own[x];
        // Twice the flow into the water round the face, from each side.
        let from_behind = max(flux[0][x] + flux[1][x], 0.0);
        let from_ahead = max(-flux[1][x] - flux[2][x], 0.0);
        let from_left = max(cross_flux[0][x] + cross_flux[1][x], 0.0);
        let from_right = max(-cross_flux[2][x] - cross_flux[3][x], 0.0);
        let gained = from_behind * (behind[x] - velocity)
            + from_ahead * (ahead[x] - velocity)
            + from_left * (left[x] - velocity)
            + from_right * (right[x] - velocity);
        let entered = ratio * (from_behind + from_ahead + from_left + from_right);
        let mass = max((depth[0][x] + depth[1][x]) * width[x], entered + 1e-9);
        let free = velocity + ratio * (gained / mass - gravity * (head[1][x] - head[0][x]));

        let step_up = floor[1][x] - floor[0][x];
        let (forward, backward) = (depth[0][x] - max(step_up, 0.0), depth[1][x] + min(step_up, 0.0));
        let upwind = if free > 0.0 { forward } else { backward } - dry_depth;
        let sideways = 0.5 * (cross[0][x] + cross[1][x]);
        // A face that has just become wet has no speed yet to be slowed by.
        let along = 0.5 * (velocity + free);
        let speed = (along * along + sideways * sideways).sqrt();
        let calming = dt * CALM_DAMPING * max(1.0 - speed * (1.0 / CALM_SPEED), 0.0);
        let slowed = free / (1.0 + calming + friction * speed * inverse_four_thirds(max(upwind, 1e-5)));

        let section = width[x] * min(upwind, max_depth);
        let velocity = if section > 0.0 { max(min(slowed, max_speed), -max_speed) } else { 0.0 };
        new_velocity[x] = velocity;
        new_flux[x] = velocity * section;
    }
}

/// What the second half of a step found in a tile.
#[derive(Clone, Copy, Default)]
pub struct Stepped {
    pub needs_exploring: bool,
    /// The flow in over the west, east, south and north sides, in m²/s.
    pub inflows: [f32; 4],
}

/// The second half: the cells. `ahead` are the east and north neighbours, and each cell gains `growth` times its water.
#[multiversion(targets("x86_64+avx2"))]
pub fn step_cells(state: &mut State, ahead: [&LowEdges; 2], growth: f32, constants: &Constants) -> Stepped {
    for (axis, ahead) in ahead.into_iter().enumerate() {
        for (plane, line) in state.low_planes(axis).into_iter().zip(&ahead.0[axis]) {
            along(axis, SIDE + 1, |place, index| plane[index] = line[place]);
        }
    }
    let (mut unexplored, mut wet_rows) = ([0.0; SIDE], 0);
    for z in 1..=SIDE {
        let start = z * STRIDE + 1;
        let is_wet = match state.is_plain {
            true => cell_row::<true>(state, start, growth, constants, &mut unexplored),
            false => cell_row::<false>(state, start, growth, constants, &mut unexplored),
        };
        wet_rows |= u32::from(is_wet) << z;
    }
    state.wet_rows = wet_rows;
    let side =
        |axis: usize, first: usize, step: usize| (0..SIDE).map(|at| state.flux[axis][first + at * step]).sum::<f32>();
    Stepped {
        needs_exploring: unexplored.into_iter().fold(false, |needs, excess| needs | (excess > 0.0)),
        inflows: [
            side(0, STRIDE + 1, STRIDE),
            -side(0, STRIDE + SIDE + 1, STRIDE),
            side(1, STRIDE + 1, 1),
            -side(1, (SIDE + 1) * STRIDE + 1, 1),
        ],
    }
}

/// Returns whether the row has water.
#[inline(always)]
fn cell_row<const IS_PLAIN: bool>(
    state: &mut State,
    start: usize,
    growth: f32,
    constants: &Constants,
    unexplored: &mut Row,
) -> bool {
    let ratio = constants.dt / constants.size;
    let [west, east] = [start, start + 1].map(|at| row(&state.flux[0], at));
    let [south, north] = [start, start + STRIDE].map(|at| row(&state.flux[1], at));
    let [inverse_area, floor, room, lift, explore_at] =
        [&state.inverse_area, &state.floor, &state.room, &state.lift, &state.explore_at].map(|plane| row(plane, start));
    let [volumes, levels, depths, heads] =
        [&mut state.volume, &mut state.level, &mut state.depth, &mut state.head].map(|plane| row_mut(plane, start));
    let mut is_wet = false;
    for x in 0..SIDE {
        let volume = volumes[x] + (volumes[x] * growth + ratio * ((west[x] - east[x]) + (south[x] - north[x])));
        let depth = if IS_PLAIN { max(volume, 0.0) } else { max(volume, 0.0) * inverse_area[x] };
        let level = floor[x] + if IS_PLAIN { depth } else { constants.rise(depth, lift[x], room[x]) };
        heads[x] = level + BULK_VISCOSITY * (level - levels[x]);
        volumes[x] = volume;
        depths[x] = if IS_PLAIN { depth } else { min(depth, room[x]) };
        levels[x] = level;
        unexplored[x] = max(unexplored[x], min(level - explore_at[x], depth - 0.5 * constants.dry_depth));
        is_wet |= volume > 0.0;
    }
    is_wet
}

#[test]
fn the_friction_term_is_within_a_percent() {
    for depth in (-120..60).map(|step| 1.08_f32.powi(step)) {
        let ratio = inverse_four_thirds(depth) * depth.powf(4.0 / 3.0);
        assert!((ratio - 1.0).abs() < 0.015, "{ratio} at {depth} m");
    }
}
