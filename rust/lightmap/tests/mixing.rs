//! Cuts made-up bakes into patches, runs the scheduler's jobs as the shaders would, and compares with the formula.

use fastrand::Rng;
use glam::{UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};
use half::f16;
use setpiece_lightmap::*;

const SIZE: UVec2 = UVec2::new(256, 128);
const THRESHOLD: f32 = 1e-4;
const DOORS: [&str; 2] = ["front", "back"];

/// A texture array of one channel.
#[derive(Clone)]
struct Texture(UVec2, Vec<f32>);

impl Texture {
    fn of(atlas: &Atlas) -> Self {
        Self(atlas.size, atlas.texels.iter().map(|texel| f16::from_bits(texel[0]).to_f32()).collect())
    }

    fn index(&self, texel: UVec2, layer: f32) -> usize {
        ((layer as u32 * self.0.y + texel.y) * self.0.x + texel.x) as usize
    }

    /// The layouts here have the same texels, so each read is of one texel's middle.
    fn read(&self, uv: Vec2, layer: f32) -> f32 {
        self.1[self.index((uv * self.0.as_vec2()).as_uvec2().min(self.0 - 1), layer)]
    }
}

/// A spot of light on one of two meshes, and for each set of open doors another that it adds or takes away.
struct Light([(usize, Vec2, f32); 4]);

impl Light {
    fn random(random: &mut Rng) -> Self {
        let mut spots =
            [1.0, 0.5, 0.3, 0.7].map(|peak| (random.usize(0..2), Vec2::new(random.f32(), random.f32()) * 100.0, peak));
        spots[2] = (spots[0].0, spots[0].1, -0.5);
        Self(spots)
    }

    fn at(&self, mesh: usize, point: Vec2, doors: [f32; 2]) -> f32 {
        let factors = [1.0, doors[0], doors[1], doors[0] * doors[1]];
        let spot = |((own, middle, peak), factor): (&(usize, Vec2, f32), f32)| {
            f32::from(*own == mesh) * factor * peak * (1.0 - point.distance(*middle) / 25.0).max(0.0)
        };
        self.0.iter().zip(factors).map(spot).sum()
    }

    /// With the two charts in either order.
    fn bake(&self, doors: [f32; 2], is_swapped: bool) -> BakedAtlas {
        let corner = |mesh: usize| Vec2::new(if (mesh == 1) == is_swapped { 8.0 } else { 136.0 }, 8.0);
        let chart =
            |mesh| (mesh, Chart { position: corner(mesh) / SIZE.as_vec2(), size: 100.0 / SIZE.as_vec2(), slice: 0 });
        let texel = |index: u32| {
            let point = UVec2::new(index % SIZE.x, index / SIZE.x).as_vec2() + 0.5;
            let mesh = usize::from((point.x < 128.0) == is_swapped);
            [f16::from_f32(self.at(mesh, point - corner(mesh), doors)).to_bits(); 3]
        };
        BakedAtlas {
            atlas: Atlas {
                size: SIZE,
                is_directional: false,
                texels: (0..SIZE.element_product()).map(texel).collect(),
            },
            layout: AtlasLayout { size: SIZE, slices: 1, charts: [0, 1].map(chart).into() },
        }
    }

    fn tiled(&self, is_whole: bool, random: &mut Rng) -> TiledLight {
        let probes = LightProbes::default();
        let mut light =
            if is_whole { TiledLight::whole(&self.bake([0.0; 2], false), &probes) } else { TiledLight::new(false) };
        for open in usize::from(is_whole)..4 {
            let is_open = [open & 1 != 0, open & 2 != 0];
            let switches = (0..2)
                .filter(|door| is_open[*door])
                .map(|door| Switch { states: vec![DOORS[door].into()], hash: String::new() });
            light.add_term(
                switches.collect(),
                &self.bake(is_open.map(f32::from), random.bool()),
                &probes,
                &(),
                THRESHOLD,
            );
        }
        light
    }
}

/// What `lightmap_sum.inc` does. Returns the number of texels read.
fn execute(run: &Run, textures: &[Texture], atlases: &mut [Texture; 3], adds_in_place: bool) -> usize {
    let table = |index: f32| *run.weights.get(index as usize).unwrap_or(&run.job.table[index as usize]);
    let mut reads = 0;
    for pass in &run.job.passes {
        assert!(pass.textures.len() <= SOURCES_PER_PASS && pass.earlier != Some(pass.target));
        for row in (0..pass.row_count()).map(|row| pass.row_index(row) as f32) {
            let (rect, cell): (Vec4, Vec4) = (table(row), table(row + 1.0));
            for texel in (0..rect.w as u32)
                .flat_map(|y| (0..rect.z as u32).map(move |x| UVec2::new(x, y) + rect.xy().as_uvec2()))
            {
                let index = atlases[0].index(texel, cell.x);
                assert!(adds_in_place || cell.y as u32 & 2 == 0);
                let start = [None, pass.earlier, Some(pass.target)][cell.y as usize & 3];
                let mut sum = start.map_or(0.0, |role| atlases[role as usize].1[index]);
                for entry in (cell.z as usize..cell.w as usize).step_by(3).map(|entry| entry as f32) {
                    let [head, mapping, bounds] = [0.0, 1.0, 2.0].map(|part| table(entry + part));
                    let uv = (mapping.xy() + mapping.zw() * (texel.as_vec2() + 0.5)).clamp(bounds.xy(), bounds.zw());
                    sum +=
                        table(head.x).x * head.y * textures[pass.textures[head.z as usize] as usize].read(uv, head.w);
                    reads += 1;
                }
                atlases[pass.target as usize].1[index] = sum;
            }
        }
    }
    reads
}

/// A whole lighting, some lamps, and then the two doors.
struct Blend {
    lights: Vec<Light>,
    states: Vec<StateInfo>,
    layout: AtlasLayout,
    terms: Terms,
    scheduler: Scheduler,
    textures: Vec<Texture>,
    atlases: [Texture; 3],
    adds_in_place: bool,
}

impl Blend {
    fn new(lamps: usize, adds_in_place: bool, random: &mut Rng) -> Self {
        let lights: Vec<Light> = (0..=lamps).map(|_| Light::random(random)).collect();
        let names = (0..=lamps).map(|lamp| lamp.to_string()).chain(DOORS.map(String::from));
        let states: Vec<_> = names
            .enumerate()
            .map(|(index, name)| StateInfo { index, name, is_additive: index > 0, is_door: index > lamps })
            .collect();
        let whole = lights[0].bake([0.0; 2], false);
        let (mut patched, mut textures) = (Vec::new(), vec![Texture::of(&whole.atlas)]);
        for (state, light) in lights.iter().enumerate() {
            let (bake, atlas) = light.tiled(state == 0, random).pack(1.0, |mesh| (String::new(), mesh as i32));
            let bake = SparseBake::from_bytes(&bake.to_bytes()).unwrap();
            patched.push(PatchedState {
                state,
                meshes: bake.meshes.iter().map(|mesh| mesh.sub_instance as usize).collect(),
                bake,
            });
            textures.push(Texture::of(&atlas));
        }
        let plan = BlendPlan::new(
            std::slice::from_ref(&whole.layout),
            &[(0, whole.layout.frame_of(&whole.layout.charts[&0]))],
            2,
        );
        let table = CellTable::new(&plan, AtlasContent::Light, &[WholeState { state: 0, layers: vec![1] }], &patched);
        let blank = Texture(
            plan.layout.size,
            vec![f32::NAN; (plan.layout.size.element_product() * plan.layout.slices) as usize],
        );
        let (terms, scheduler) = (Terms::new(&states, &patched), Scheduler::new(table, adds_in_place));
        Self {
            lights,
            states,
            layout: plan.layout,
            terms,
            scheduler,
            textures,
            atlases: [0; 3].map(|_| blank.clone()),
            adds_in_place,
        }
    }

    fn show(&mut self, weights: &[f32]) -> usize {
        let contribution = |(state, &weight): (&StateInfo, &f32)| Contribution {
            weight,
            gain: Vec3::ONE,
            is_additive: state.is_additive,
        };
        let contributions: Vec<_> = self.states.iter().zip(weights).map(contribution).collect();
        let mut weights: Vec<Vec3> = self.terms.weights(&contributions).collect();
        self.scheduler.table().add_whole_weights(&contributions, &mut weights);
        self.scheduler
            .update(&weights)
            .iter()
            .map(|run| execute(run, &self.textures, &mut self.atlases, self.adds_in_place))
            .sum()
    }
}

#[test]
fn after_any_changes_each_texel_is_the_weighted_sum_of_the_light_through_the_doors() {
    for seed in 0..6 {
        let mut random = Rng::with_seed(seed);
        let lamps = [2, 9, 31][seed as usize % 3];
        let mut blend = Blend::new(lamps, seed % 2 == 0, &mut random);
        let mut weights = vec![1.0; lamps + 3];
        for step in 0..45 {
            // One state changes twice and then goes still, while others change now and then.
            for state in
                [random.usize(..weights.len()), if step < 3 { 1 } else { lamps + 1 }].into_iter().take(1 + step % 2)
            {
                weights[state] = [0.0, 1.0, random.f32()][random.usize(0..3)];
            }
            blend.show(&weights);
            for _ in 0..200 {
                let (mesh, point) =
                    (random.usize(0..2), UVec2::new(random.u32(0..100), random.u32(0..100)).as_vec2() + 0.5);
                let (chart, doors) = (blend.layout.charts[&mesh], [weights[lamps + 1], weights[lamps + 2]]);
                let expected: f32 = blend
                    .lights
                    .iter()
                    .zip(&weights)
                    .map(|(light, weight)| weight * light.at(mesh, point, doors))
                    .sum();
                let found = blend.atlases[0].read(chart.position + chart.size * point / 100.0, chart.slice as f32);
                let most: f32 = blend
                    .lights
                    .iter()
                    .zip(&weights)
                    .map(|(light, weight)| {
                        weight * light.at(mesh, point, [1.0, 0.0]).max(light.at(mesh, point, [1.0; 2]))
                    })
                    .sum();
                assert!(
                    (found - expected).abs() <= 0.002 + 0.02 * most,
                    "seed {seed}, step {step}: {found} for {expected}"
                );
            }
        }
    }
}

#[test]
fn a_lamp_that_goes_on_changing_reads_only_its_own_texels_among_many() {
    let mut blend = Blend::new(40, true, &mut Rng::with_seed(7));
    let mut weights = vec![1.0; 43];
    weights[41..].fill(0.0);
    let all = blend.show(&weights);
    let reads = [0.9, 0.8, 0.7].map(|weight| {
        weights[1] = weight;
        blend.show(&weights)
    });
    // A spot of 25 texels' radius lies within five tiles of 16 each way.
    assert!(reads[2] > 0 && reads[2] <= 80 * 80 && all > 20 * reads[2], "{reads:?} of {all}");
    assert_eq!(blend.show(&weights), 0);
}

#[test]
fn a_lamp_is_stored_where_it_is_and_is_the_same_when_it_is_read_back() {
    let light = Light([(1, Vec2::splat(46.0), 1.0), (0, Vec2::ZERO, 0.0), (0, Vec2::ZERO, 0.0), (0, Vec2::ZERO, 0.0)]);
    let name = |mesh| (String::new(), mesh as i32);
    let (bake, atlas) = light.tiled(false, &mut Rng::with_seed(0)).pack(1.0, name);
    let texels = |term: &SparseTerm| term.patches.iter().map(|patch| patch.rect().1.element_product()).sum::<u32>();
    // The spot is 50 texels across, and its middle is the corner of four tiles.
    assert_eq!(bake.terms.iter().map(texels).collect::<Vec<_>>(), [64 * 64, 0, 0, 0]);
    let mut kept = TiledLight::new(false);
    kept.keep(&bake, &atlas, &[1], |_| true);
    let again = kept.pack(1.0, name);
    assert!(again.0 == bake && again.1.texels == atlas.texels);
}

#[test]
fn a_lamp_on_a_twentieth_of_a_large_atlas_takes_under_a_tenth_of_its_memory() {
    let (size, side) = (UVec2::splat(2048), 102);
    let radius = 2048.0 * (0.05 / std::f32::consts::PI).sqrt();
    let texel = |index: u32| {
        let distance = UVec2::new(index % size.x, index / size.x).as_vec2().distance(Vec2::new(700.0, 900.0));
        [f16::from_f32((1.0 - distance / radius).max(0.0)).to_bits(); 3]
    };
    let chart = |mesh: u32| {
        let corner = UVec2::new(mesh % 20, mesh / 20) * side + 2;
        (mesh as usize, Chart { position: corner.as_vec2() / 2048.0, size: Vec2::splat(98.0 / 2048.0), slice: 0 })
    };
    let baked = BakedAtlas {
        atlas: Atlas { size, is_directional: false, texels: (0..size.element_product()).map(texel).collect() },
        layout: AtlasLayout { size, slices: 1, charts: (0..400).map(chart).collect() },
    };
    let mut light = TiledLight::new(false);
    light.add_term(Vec::new(), &baked, &LightProbes::default(), &(), THRESHOLD);
    let share =
        light.pack(1.0, |mesh| (String::new(), mesh as i32)).1.texels.len() as f32 / baked.atlas.texels.len() as f32;
    assert!((0.05..0.1).contains(&share), "{share}");
}
