//! The estimate of where light goes, in rows of rooms.

use glam::{Affine3A, UVec2, Vec2, Vec3};
use setpiece_lightmap::transport::*;
use setpiece_lightmap::{Atlas, AtlasLayout, BakedAtlas, Chart, Owners};

const ROOM: Vec3 = Vec3::new(4.0, 3.0, 4.0);
const TEXEL: f32 = 0.2;

/// A rectangle that is a node and a mesh of its own. Its front is where `up × across` points.
fn add_quad(level: &mut Level, corner: Vec3, across: Vec3, up: Vec3, is_two_sided: bool) -> usize {
    let uvs = vec![[Vec2::ZERO, Vec2::X, Vec2::ONE], [Vec2::ZERO, Vec2::ONE, Vec2::Y]];
    let triangles = uvs.iter().map(|uvs| uvs.map(|uv| corner + across * uv.x + up * uv.y)).collect();
    let node = level.places.len();
    level.places.push(Some(Affine3A::IDENTITY));
    level.surfaces.push(Surface {
        node,
        mesh: node,
        triangles,
        uvs,
        texels: Vec2::new(across.length(), up.length()) / TEXEL,
        albedo: 0.5,
        is_transparent: false,
        is_two_sided,
    });
    node
}

/// Rooms along x with one floor, which is mesh 0. Each of `doors` is a wall that has an opening, and a leaf that vanishes.
fn house(rooms: usize, doors: &[usize]) -> Level {
    let mut level = Level { bounces: 3, ..Level::default() };
    let (x, y, z) = (Vec3::X * ROOM.x * rooms as f32, Vec3::Y * ROOM.y, Vec3::Z * ROOM.z);
    for (corner, across, up) in [(Vec3::ZERO, x, z), (y, z, x), (Vec3::ZERO, y, x), (z, x, y)] {
        add_quad(&mut level, corner, across, up, false);
    }
    for wall in 0..=rooms {
        let start = Vec3::X * ROOM.x * wall as f32;
        add_quad(&mut level, start, z * if doors.contains(&wall) { 0.75 } else { 1.0 }, y, true);
        for (index, _) in doors.iter().enumerate().filter(|(_, door)| **door == wall) {
            let leaf = add_quad(&mut level, start + z * 0.75 + Vec3::X * 1e-3 * index as f32, z * 0.25, y, true);
            level.switches.push(LevelSwitch { moves: vec![(leaf, None)], ..LevelSwitch::default() });
        }
    }
    level
}

fn lamp(room: usize, spot: usize, doors: usize) -> Source {
    let place = Affine3A::from_translation(Vec3::new(ROOM.x * room as f32 + 1.0 + 0.5 * spot as f32, 2.0, 2.0));
    let light = Light { node: None, place, energy: 1.0, kind: LightKind::Point { range: 1e3, decay: 2.0, cone: -1.0 } };
    Source { lights: vec![light], others: (0..doors).collect(), ..Source::default() }
}

fn switch_sets(estimates: &[Estimate]) -> Vec<Vec<usize>> {
    estimates.iter().map(|estimate| estimate.switches.clone()).collect()
}

#[test]
fn fifty_lamps_in_twelve_closed_rooms_take_as_many_bakes_as_one_room_has_lamps() {
    let transport = Transport::new(house(12, &[]));
    let estimates: Vec<Estimate> =
        (0..50).map(|index| transport.estimate(&lamp(index % 12, index / 12, 0), 1.0).remove(0)).collect();
    let requests: Vec<_> = estimates
        .iter()
        .enumerate()
        .map(|(state, estimate)| BakeRequest { state, estimate, is_alone: false })
        .collect();
    let bakes = batch(&transport, &requests);
    assert_eq!((bakes.len(), bakes.concat().len()), (5, 50));
    for members in bakes {
        assert!(members.iter().all(|one| members.iter().all(|other| one == other || one % 12 != other % 12)));
    }
}

#[test]
fn a_lamp_meets_the_doors_of_its_room_and_two_that_close_one_opening_are_baked_together() {
    let transport = Transport::new(house(5, &[1, 3, 3]));
    let sets = |room| switch_sets(&transport.estimate(&lamp(room, 2, 3), 1.0));
    assert_eq!(sets(0), [vec![], vec![0]]);
    assert_eq!(sets(4), [Vec::<usize>::new()]);
    assert!(sets(2).contains(&vec![1, 2]) && sets(2).iter().all(|set| !set.contains(&0)), "{:?}", sets(2));
}

#[test]
fn another_material_takes_a_bake_only_of_the_lamps_that_shine_on_it() {
    let mut level = house(3, &[]);
    let last_wall = level.places.len() - 1;
    level.switches.push(LevelSwitch { restyles: vec![last_wall], is_lighting: true, ..LevelSwitch::default() });
    let transport = Transport::new(level);
    let sets = |room| switch_sets(&transport.estimate(&lamp(room, 2, 1), 1.0));
    assert_eq!([sets(0), sets(2)], [vec![vec![]], vec![vec![], vec![0]]]);
}

#[test]
fn a_door_is_opened_only_in_a_bake_that_has_no_other_light_near_it() {
    let transport = Transport::new(house(4, &[1, 3]));
    let estimates: Vec<_> = (0..4)
        .flat_map(|room| transport.estimate(&lamp(room, 2, 2), 1.0).into_iter().map(move |each| (room, each)))
        .collect();
    let requests: Vec<_> =
        estimates.iter().map(|(state, estimate)| BakeRequest { state: *state, estimate, is_alone: false }).collect();
    let rooms = |members: Vec<usize>| {
        members.iter().map(|member| (estimates[*member].0 / 2, estimates[*member].1.switches.len())).collect::<Vec<_>>()
    };
    let mut bakes: Vec<_> = batch(&transport, &requests).into_iter().map(rooms).collect();
    bakes.iter_mut().for_each(|bake| bake.sort_unstable());
    assert_eq!(bakes, [vec![(0, 0), (0, 0), (1, 0), (1, 0)], vec![(0, 1), (1, 1)], vec![(0, 1), (1, 1)]]);
}

#[test]
fn one_floor_is_divided_at_the_walls_and_so_is_the_air() {
    let transport = Transport::new(house(3, &[]));
    let sources = [0, 1, 2].map(|room| lamp(room, room, 0));
    let estimates = sources.each_ref().map(|source| transport.estimate(source, 1.0).remove(0));
    let chart = Chart { position: Vec2::ZERO, size: Vec2::ONE, slice: 0 };
    let layout = AtlasLayout { size: UVec2::new(120, 40), slices: 1, charts: [(0, chart)].into() };
    let probes = [0.1, 3.9, 4.1, 7.9, 8.1].map(|x| Vec3::new(x, 1.0, 1.0));
    let atlas = Atlas { size: layout.size, ..Atlas::default() };
    let shared = SharedBake::new(&transport, &estimates.each_ref(), &BakedAtlas { atlas, layout }, &probes);
    for room in 0..3 {
        let owned = shared.owned_by(room);
        // The far corners of the others lie in a wall.
        for texel in (0..120 * 40).map(|index| UVec2::new(index % 120, index / 120)).filter(|texel| texel.x % 40 != 39)
        {
            assert_eq!(owned.has_texel(0, texel.as_vec2() + 2.5), texel.x as usize / 40 == room, "{texel}");
        }
        assert!((0..5).all(|probe| owned.has_probe(probe) == (probe / 2 == room)));
    }
    let reach = transport.reach(&sources[1], &estimates[1..2]);
    let holds = |point: Vec3| reach.iter().any(|[min, max]| point.cmpge(*min).all() && point.cmple(*max).all());
    let mut random = fastrand::Rng::with_seed(0);
    for point in (0..500).map(|_| Vec3::new(3.0 * random.f32(), random.f32(), random.f32()) * ROOM) {
        assert!(
            (point.x - 4.0).abs() < 0.05
                || (point.x - 8.0).abs() < 0.05
                || holds(point) == (4.0..8.0).contains(&point.x),
            "{point}"
        );
    }
}

#[test]
fn lamps_on_two_sides_of_a_wall_that_is_thinner_than_a_texel_share_no_bake() {
    for (thickness, most_bakes) in [(0.4, 5), (0.2, 12)] {
        let corner = |room: usize| Vec3::new((room % 4) as f32, 0.0, (room / 4) as f32) * (ROOM + thickness);
        let mut level = Level { bounces: 3, ..Level::default() };
        let (x, y, z) = (Vec3::X * ROOM.x, Vec3::Y * ROOM.y, Vec3::Z * ROOM.z);
        for room in 0..12 {
            let faces = [(Vec3::ZERO, x, z), (y, z, x), (Vec3::ZERO, y, x), (z, x, y), (Vec3::ZERO, z, y), (x, y, z)];
            faces
                .into_iter()
                .for_each(|(start, across, up)| _ = add_quad(&mut level, corner(room) + start, across, up, false));
        }
        let transport = Transport::new(level);
        let estimate = |index: usize| {
            let mut source = lamp(0, index / 12, 0);
            source.lights[0].place.translation += glam::Vec3A::from(corner(index % 12));
            transport.estimate(&source, 1.0).remove(0)
        };
        let estimates: Vec<Estimate> = (0..50).map(estimate).collect();
        let request = |(state, estimate)| BakeRequest { state, estimate, is_alone: false };
        let bakes = batch(&transport, &estimates.iter().enumerate().map(request).collect::<Vec<_>>());
        assert!(bakes.len() <= most_bakes, "{} bakes with walls of {thickness} m", bakes.len());
        let are_neighbours = |a: &usize, b: &usize| a != b && corner(a % 12).distance(corner(b % 12)) < 5.0;
        let has_neighbours = bakes.iter().any(|bake| bake.iter().any(|a| bake.iter().any(|b| are_neighbours(a, b))));
        assert_eq!(has_neighbours, thickness > TEXEL * 2_f32.sqrt());
    }
}
