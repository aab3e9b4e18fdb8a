use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, dvec3};
use setpiece_buoyancy::{Body, Hull, Solid, Spatial, Water, Wetting, push};

const GRAVITY: f64 = 9.8;
const SEA: Water =
    Water { center: DVec3::ZERO, heading: DVec2::X, size: DVec3::splat(1e5), density: 1000.0, current: DVec3::ZERO };

struct Block {
    position: DVec3,
    rotation: DQuat,
    velocity: Spatial,
    highest: f64,
}

/// Drops a box from `height` and steps it as the engines do: velocity first, then pose.
fn drop_box(size: DVec3, density: f64, height: f64, ticks_per_second: u32, seconds: u32) -> Block {
    let hull = Hull::new(vec![Solid::cuboid(size)]);
    let mass = density * size.element_product();
    let inertia = (size.length_squared() - size * size) * mass / 12.0;
    let tick = 1.0 / f64::from(ticks_per_second);
    let mut block = Block {
        position: DVec3::Y * height,
        rotation: DQuat::from_rotation_z(0.1),
        velocity: Spatial::default(),
        highest: f64::MIN,
    };
    for _ in 0..seconds * ticks_per_second {
        let axes = DMat3::from_quat(block.rotation);
        let body = Body {
            velocity: block.velocity,
            inverse_mass: 1.0 / mass,
            inverse_inertia: axes * DMat3::from_diagonal(inertia.recip()) * axes.transpose(),
            gravity: DVec3::NEG_Y * GRAVITY,
            outside_kick: Spatial::default(),
        };
        let pose = DAffine3::from_rotation_translation(block.rotation, block.position);
        block.velocity =
            body.velocity_after(push(&body, &Wetting::measure(&hull, pose, block.position, &SEA), tick), tick);
        block.position += block.velocity.linear * tick;
        block.rotation = (DQuat::from_scaled_axis(block.velocity.angular * tick) * block.rotation).normalize();
        block.highest = block.highest.max(block.position.y);
    }
    block
}

#[test]
fn a_square_beam_settles_at_the_known_heel() {
    for (density, expected) in [(100.0, 0.0), (250.0, 26.565), (300.0, 45.0), (500.0, 45.0), (750.0, 26.565)] {
        let up = drop_box(dvec3(1.0, 1.0, 6.0), density, 0.2, 60, 90).rotation * DVec3::Y;
        let heel = up.x.abs().min(up.y.abs()).asin().to_degrees();
        assert!((heel - expected).abs() < 1.0, "{density} kg/m³ heels {heel}°");
    }
}

#[test]
fn rafts_of_any_size_and_density_settle_at_their_draft_and_gain_no_height() {
    for width in [0.1, 1.0, 40.0] {
        for density in [1.0, 30.0, 400.0, 900.0] {
            for rate in [30, 120] {
                let raft = drop_box(dvec3(1.0, 0.25, 1.0) * width, density, width, rate, 60);
                let draft = 0.125 * width - raft.position.y;
                let case = format!("{width} m at {density} kg/m³ and {rate} Hz: draft {draft}");
                assert!((draft / (0.25 * width * density / 1000.0) - 1.0).abs() < 0.005, "{case}");
                assert!(raft.highest < width, "{case}");
            }
        }
    }
}

#[test]
fn a_dense_box_sinks_at_its_terminal_speed() {
    // Weight less buoyancy equals ½ρ·Cd·A·v², and a cube's Cd is between 0.8 and 1.4 in any attitude.
    let speed = -drop_box(DVec3::ONE, 8000.0, -2.0, 60, 30).velocity.linear.y;
    let drag_coefficient = 7000.0 * GRAVITY / (500.0 * speed * speed);
    assert!((0.8..1.4).contains(&drag_coefficient), "{drag_coefficient}");
}
