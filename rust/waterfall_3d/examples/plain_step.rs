//! The baseline of the river benchmark: a bare shallow-water step of 256² cells on one thread, with no walls, tiles,
//! bodies or foam. It prints its best time, in milliseconds.

use std::time::Instant;

const STRIDE: usize = 258;
const CELLS: usize = STRIDE * STRIDE;
/// The cells that have all their neighbours.
const FIRST: usize = STRIDE + 1;
const COUNT: usize = CELLS - 2 * FIRST;
const DT: f32 = 1.0 / 60.0;
const RATIO: f32 = DT / 0.25;

fn from(plane: &[f32], start: usize) -> &[f32] {
    &plane[start..][..COUNT]
}

fn upwind(flow: f32, behind: f32, ahead: f32) -> f32 {
    flow.max(0.0) * behind + flow.min(0.0) * ahead
}

struct Grid {
    bed: Vec<f32>,
    depth: Vec<f32>,
    velocity: [Vec<f32>; 2],
    next: [Vec<f32>; 2],
    flux: [Vec<f32>; 2],
    /// The share of its outflow that each cell can supply.
    share: Vec<f32>,
}

impl Grid {
    fn step(&mut self) {
        for (axis, (ahead, aside)) in [(1, STRIDE), (STRIDE, 1)].into_iter().enumerate() {
            let [own, back, front, left, right] = [FIRST, FIRST - ahead, FIRST + ahead, FIRST - aside, FIRST + aside]
                .map(|at| from(&self.velocity[axis], at));
            let cross = from(&self.velocity[1 - axis], FIRST);
            let [depth, bed] = [&self.depth, &self.bed].map(|plane| [from(plane, FIRST), from(plane, FIRST + ahead)]);
            let next = &mut self.next[axis][FIRST..][..COUNT];
            for i in 0..COUNT {
                let carried = upwind(own[i], own[i] - back[i], front[i] - own[i])
                    + upwind(cross[i], own[i] - left[i], right[i] - own[i]);
                let free = own[i] - RATIO * (carried + 9.81 * (depth[1][i] + bed[1][i] - depth[0][i] - bed[0][i]));
                let mean = 0.5 * (depth[0][i] + depth[1][i]) + 1e-4;
                next[i] = free * mean / (mean + DT * 0.01 * (own[i] * own[i] + cross[i] * cross[i]).sqrt());
            }
        }
        std::mem::swap(&mut self.velocity, &mut self.next);
        for (axis, ahead) in [1, STRIDE].into_iter().enumerate() {
            let (own, near, far) =
                (from(&self.velocity[axis], FIRST), from(&self.depth, FIRST), from(&self.depth, FIRST + ahead));
            let flux = &mut self.flux[axis][FIRST..][..COUNT];
            for i in 0..COUNT {
                flux[i] = RATIO * upwind(own[i], near[i], far[i]);
            }
        }
        let [east, west] = [FIRST, FIRST - 1].map(|at| from(&self.flux[0], at));
        let [north, south] = [FIRST, FIRST - STRIDE].map(|at| from(&self.flux[1], at));
        let (depth, share) = (&mut self.depth[FIRST..][..COUNT], &mut self.share[FIRST..][..COUNT]);
        for i in 0..COUNT {
            share[i] = (depth[i]
                / (east[i].max(0.0) - west[i].min(0.0) + north[i].max(0.0) - south[i].min(0.0) + 1e-9))
                .min(1.0);
        }
        let [own, left, right, back, front] =
            [FIRST, FIRST - 1, FIRST + 1, FIRST - STRIDE, FIRST + STRIDE].map(|at| from(&self.share, at));
        for i in 0..COUNT {
            depth[i] += upwind(west[i], left[i], own[i]) - upwind(east[i], own[i], right[i])
                + upwind(south[i], back[i], own[i])
                - upwind(north[i], own[i], front[i]);
        }
    }
}

fn main() {
    let plane =
        |value: fn(f32, f32) -> f32| (0..CELLS).map(|i| value((i % STRIDE) as f32, (i / STRIDE) as f32)).collect();
    let zeros = || [vec![0.0; CELLS], vec![0.0; CELLS]];
    let mut grid = Grid {
        bed: plane(|x, z| 0.2 * (x * 0.1).sin() * (z * 0.13).cos()),
        depth: plane(|x, _| if x < 129.0 { 1.5 } else { 0.5 }),
        velocity: zeros(),
        next: zeros(),
        flux: zeros(),
        share: vec![0.0; CELLS],
    };
    let time = |_| {
        let start = Instant::now();
        grid.step();
        start.elapsed().as_secs_f64()
    };
    let best = (0..60).map(time).fold(f64::MAX, f64::min);
    std::hint::black_box(&grid.depth);
    println!("{}", best * 1e3);
}
