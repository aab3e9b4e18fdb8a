//! Solves for the velocities of a tree of bodies with a damper in each joint, by Featherstone's articulated-body method.
//!
//! The result changes the bodies' momentum least, keeps the joints together, and has each damper's impulse in
//! proportion to how far its joint's new speed is from the wanted one. It is stable at any stiffness.

use glam::{Mat3A, Vec3A};

/// One body, in world axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct JointedBody {
    pub parent: Option<usize>,
    /// Where it is joined to its parent.
    pub pivot: Vec3A,
    pub center: Vec3A,
    pub mass: f32,
    /// About its centre.
    pub inertia: Mat3A,
    /// Of its centre. The solve replaces this and `angular`.
    pub linear: Vec3A,
    pub angular: Vec3A,
    /// The damper's impulse for each rad/s, over the moment of inertia of all that the joint carries.
    pub gain: f32,
    /// The angular velocity relative to its parent, or for the first to the world, that the damper works toward.
    pub wanted: Vec3A,
}

/// A body with all that hangs from it, as it answers to the angular and linear velocity of one point.
#[derive(Clone, Copy)]
struct Articulated {
    angular: Mat3A,
    coupling: Mat3A,
    linear: Mat3A,
    moment: Vec3A,
    momentum: Vec3A,
}

impl Articulated {
    /// The same, for a point that lies `offset` behind the present one.
    fn moved(self, offset: Vec3A) -> Self {
        let cross = Mat3A::from_cols(Vec3A::X.cross(offset), Vec3A::Y.cross(offset), Vec3A::Z.cross(offset));
        let (mixed, turned) = (self.coupling * cross, cross.transpose() * self.linear);
        Self {
            angular: self.angular + mixed + mixed.transpose() + turned * cross,
            coupling: self.coupling + turned,
            moment: self.moment + offset.cross(self.momentum),
            ..self
        }
    }

    fn add(&mut self, other: Self) {
        self.angular += other.angular;
        self.coupling += other.coupling;
        self.linear += other.linear;
        self.moment += other.moment;
        self.momentum += other.momentum;
    }
}

/// `wanted_linear` is the velocity that the first body's pivot is drawn to, with that body's gain.
pub(super) fn solve(bodies: &mut [JointedBody], wanted_linear: Vec3A) {
    let own = |body: &JointedBody| {
        let (moment, momentum) = (body.inertia * body.angular, body.linear * body.mass);
        let linear = Mat3A::IDENTITY * body.mass;
        Articulated { angular: body.inertia, coupling: Mat3A::ZERO, linear, moment, momentum }
            .moved(body.center - body.pivot)
    };
    let mut trees: Vec<Articulated> = bodies.iter().map(own).collect();
    let loads = loads(bodies);
    let mut inverses = vec![Mat3A::ZERO; bodies.len()];
    let damping = |index: usize, bodies: &[JointedBody]| bodies[index].gain * loads[index].1;
    for (index, body) in bodies.iter().enumerate().rev() {
        let (damping, tree) = (damping(index, bodies), &mut trees[index]);
        tree.moment += body.wanted * damping;
        let inverse = (tree.angular + Mat3A::IDENTITY * damping).inverse();
        inverses[index] = inverse;
        let (passed, turn) = (inverse * tree.coupling, inverse * tree.moment);
        let mut reduced = Articulated {
            angular: inverse * tree.angular * damping,
            coupling: passed * damping,
            linear: tree.linear - tree.coupling.transpose() * passed,
            moment: (turn - body.wanted) * damping,
            momentum: tree.momentum - tree.coupling.transpose() * turn,
        };
        match body.parent {
            Some(parent) => trees[parent].add(reduced.moved(body.pivot - bodies[parent].pivot)),
            None => {
                let damping = body.gain * loads[0].0;
                reduced.linear += Mat3A::IDENTITY * damping;
                tree.momentum = reduced.linear.inverse() * (reduced.momentum + wanted_linear * damping);
            }
        }
    }
    // The pivots' velocities.
    let mut velocities = vec![trees[0].momentum; bodies.len()];
    for index in 0..bodies.len() {
        let mut moment = trees[index].moment;
        if let Some(parent) = bodies[index].parent {
            velocities[index] =
                velocities[parent] + bodies[parent].angular.cross(bodies[index].pivot - bodies[parent].pivot);
            moment += bodies[parent].angular * damping(index, bodies);
        }
        let body = &mut bodies[index];
        body.angular = inverses[index] * (moment - trees[index].coupling * velocities[index]);
        body.linear = velocities[index] + body.angular.cross(body.center - body.pivot);
    }
}

/// For each joint, the mass of all that it carries, and about that load's moment of inertia as it swings.
fn loads(bodies: &[JointedBody]) -> Vec<(f32, f32)> {
    let mut loads = vec![(0.0, 0.0); bodies.len()];
    for (index, body) in bodies.iter().enumerate() {
        let own = (body.inertia.x_axis.x + body.inertia.y_axis.y + body.inertia.z_axis.z) / 3.0;
        for above in std::iter::successors(Some(index), |&below| bodies[below].parent) {
            loads[above].0 += body.mass;
            loads[above].1 += own + body.mass * body.center.distance_squared(bodies[above].pivot);
        }
    }
    loads
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(seed: u64, gain: f32) -> Vec<JointedBody> {
        let mut random = fastrand::Rng::with_seed(seed);
        let parents: Vec<_> = (0..9).map(|index| (index > 0).then(|| random.usize(..index))).collect();
        let mut vector = || Vec3A::from([(); 3].map(|()| random.f32() * 2.0 - 1.0));
        let body = |parent: Option<usize>| JointedBody {
            parent,
            pivot: vector(),
            center: vector(),
            mass: 2.0 + vector().x,
            inertia: Mat3A::from_diagonal((0.3 + 0.2 * vector()).into()),
            linear: vector(),
            angular: vector(),
            gain: if parent.is_some() { gain } else { 0.0 },
            wanted: vector(),
        };
        parents.into_iter().map(body).collect()
    }

    fn momenta(bodies: &[JointedBody]) -> [Vec3A; 2] {
        let moment = |body: &JointedBody| body.inertia * body.angular + body.center.cross(body.linear * body.mass);
        [bodies.iter().map(|body| body.linear * body.mass).sum(), bodies.iter().map(moment).sum()]
    }

    #[test]
    fn muscles_keep_momentum_and_joints_together_and_a_stiff_one_gets_its_way() {
        for seed in 0..50 {
            for gain in [0.0, 1.0, 1e3] {
                let mut bodies = tree(seed, gain);
                let before = momenta(&bodies);
                solve(&mut bodies, Vec3A::ZERO);
                assert!(before.iter().zip(momenta(&bodies)).all(|(a, b)| a.distance(b) < 0.05), "seed {seed}");
                for (body, parent) in bodies.iter().filter_map(|body| Some((body, &bodies[body.parent?]))) {
                    let at_pivot = |it: &JointedBody| it.linear + it.angular.cross(body.pivot - it.center);
                    assert!(at_pivot(body).distance(at_pivot(parent)) < 1e-4, "seed {seed}");
                    assert!(gain < 1e3 || (body.angular - parent.angular).distance(body.wanted) < 0.02, "seed {seed}");
                }
            }
        }
    }
}
