use std::sync::LazyLock;

use arrayvec::ArrayVec;
use godot::classes::ProjectSettings;
use godot::prelude::*;
use setpiece_water::{MAX_CHOSEN_WAVES, MAX_WAVES, SharedTime, Swell, Wave, Waves, Wind};

use super::water_wave::{WaterWave, set_finite};
use crate::util::convert::ToGlam;
use crate::util::lock::Lock;
use crate::util::setters::{apply, godot_api_with_setters};

pub type WaveList = ArrayVec<Wave, MAX_WAVES>;

/// The waves of a [WaterVolume]: those that a wind raises on the open sea, or a list.
///
/// They are Gerstner waves, which the physics and the drawn surface share. Volumes that use one set also share
/// their [member WaterVolume.wave_time], so they meet with no step.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct WaveSet {
    /// The waves are about 0.02 times its square high: 0.2 m at 3 m/s, 2 m at 10 m/s. It can be animated.
    #[export(range = (0.0, 30.0, 0.01, or_greater, suffix = "m/s"))]
    #[var(set)]
    #[init(val = 4.0)]
    wind_speed: f32,

    /// Where the wind blows to, along the world's x and z.
    #[export]
    #[var(set)]
    #[init(val = Vector2::RIGHT)]
    wind_direction: Vector2,

    /// The global x and z that the waves are laid out from. When the level is shifted, shift this with it, and the sea
    /// stays as it was. A [WaterVolume2D] uses only x, in pixels.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m")]
    pub(super) origin: Vector2,

    /// At 0 all waves run with the wind. At 1 they cross as on the open sea.
    #[export_group(name = "Shape")]
    #[export(range = (0.0, 2.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    spread: f32,

    /// More look less regular, and cost more. A wind of over 6 m/s adds short waves to these.
    #[export(range = (1.0, 32.0))]
    #[var(set)]
    #[init(val = 16)]
    wave_count: i64,

    /// Picks the waves' directions and phases. It gives the same sea on every machine.
    #[export]
    seed: i64,

    /// When not empty, these are the waves, and the wind is not used. The first 32 count.
    #[export]
    listed_waves: Array<Option<Gd<WaterWave>>>,

    /// Multiplies the height of every wave.
    #[export(range = (0.0, 3.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    height_scale: f32,

    /// How pointed the crests are. Real waves have 1. It is held back where crests would loop over.
    #[export(range = (0.0, 2.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    pub(super) choppiness: f32,

    /// The significant height of long, even waves that run beside the others, whatever the wind.
    #[export_group(name = "Swell", prefix = "swell_")]
    #[export(range = (0.0, 6.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    swell_height: f32,

    /// From crest to crest, on deep water.
    #[export(range = (5.0, 400.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 60.0)]
    swell_length: f32,

    /// Where the swell travels, along the world's x and z.
    #[export]
    #[var(set)]
    #[init(val = Vector2::DOWN)]
    swell_direction: Vector2,

    /// The wind that was last asked for, and its waves.
    raised: Lock<Option<(Wind, WaveList)>>,
    /// The clock of the volumes that use it.
    pub(super) time: SharedTime,
    base: Base<Resource>,
}

#[apply(godot_api_with_setters)]
impl WaveSet {
    setters! {
        set_wind_speed(wind_speed: f32, 0.0..=100.0);
        set_spread(spread: f32, 0.0..=2.5);
        set_wave_count(wave_count: i64, 1..=MAX_CHOSEN_WAVES as i64);
        set_height_scale(height_scale: f32, 0.0..=100.0);
        set_swell_height(swell_height: f32, 0.0..=100.0);
        set_swell_length(swell_length: f32, 0.1..=1e4);
        set_choppiness(choppiness: f32, 0.0..=10.0);
    }

    /// The mean height of the highest third of the waves, from trough to crest, in metres.
    #[func]
    fn get_significant_height(&self) -> f32 {
        4.0 * self.list().iter().map(|wave| wave.amplitude.powi(2) / 2.0).sum::<f32>().sqrt()
    }

    /// The waves that are in use, from the wind or from the list, and then the swell's. They are copies.
    #[func]
    fn get_waves(&self) -> Array<Gd<WaterWave>> {
        self.list().iter().map(WaterWave::from_wave).collect()
    }

    #[func]
    fn set_wind_direction(&mut self, direction: Vector2) {
        set_finite(&self.to_gd(), "wind_direction", &mut self.wind_direction, direction);
    }

    #[func]
    fn set_swell_direction(&mut self, direction: Vector2) {
        set_finite(&self.to_gd(), "swell_direction", &mut self.swell_direction, direction);
    }

    #[func]
    fn set_origin(&mut self, origin: Vector2) {
        set_finite(&self.to_gd(), "origin", &mut self.origin, origin);
    }

    /// The sea at that time, or `None` if it is flat. `meter` and `origin` are in the solver's units.
    pub(super) fn waves_at(&self, time: f64, meter: f32, origin: glam::DVec2) -> Option<Waves> {
        let mut waves = self.list();
        for wave in &mut waves {
            wave.length *= meter;
            wave.amplitude *= meter;
        }
        // The height of a sea goes with the square of its wind.
        let wind_speed = self.listed_waves.is_empty().then(|| self.wind_speed * self.height_scale.sqrt());
        let sea = || Waves::with_origin(&waves, self.choppiness, gravity() * meter, time, origin);
        (!waves.is_empty()).then(|| sea().raised_by(wind_speed, self.swell().waves(0).count()))
    }

    fn list(&self) -> WaveList {
        let mut waves = match self.listed_waves.is_empty() {
            true => self.raised_by_wind(),
            false => self
                .listed_waves
                .iter_shared()
                .flatten()
                .take(MAX_CHOSEN_WAVES)
                .map(|wave| wave.bind().wave())
                .collect(),
        };
        waves.extend(self.swell().waves(self.seed as u64));
        waves.iter_mut().for_each(|wave| wave.amplitude *= self.height_scale);
        waves.retain(|wave| wave.amplitude > 0.0);
        waves
    }

    fn swell(&self) -> Swell {
        Swell { height: self.swell_height, length: self.swell_length, direction: self.swell_direction.to_glam() }
    }

    pub(super) fn has_too_many(&self) -> bool {
        self.listed_waves.len() > MAX_CHOSEN_WAVES
            && self.listed_waves.iter_shared().flatten().count() > MAX_CHOSEN_WAVES
    }

    fn raised_by_wind(&self) -> WaveList {
        let wind = Wind {
            speed: self.wind_speed,
            direction: self.wind_direction.to_glam(),
            spread: self.spread,
            wave_count: self.wave_count as usize,
            seed: self.seed as u64,
        };
        let mut raised = self.raised.lock();
        raised.take_if(|(old, _)| *old != wind);
        raised.get_or_insert_with(|| (wind, wind.waves(gravity()))).1.clone()
    }
}

/// The project's gravity, in m/s², which sets the waves' speed.
pub(super) fn gravity() -> f32 {
    static GRAVITY: LazyLock<f32> = LazyLock::new(|| {
        let setting = ProjectSettings::singleton().get_setting("physics/3d/default_gravity");
        setting.try_to::<f32>().ok().filter(|gravity| (0.01..1e4).contains(gravity)).unwrap_or_else(|| {
            godot_warn!(
                "WaveSet: the project's `default_gravity` is {setting}, so waves move as under 9.8 m/s². \
                 They follow a gravity from 0.01 to 10000."
            );
            9.8
        })
    });
    *GRAVITY
}
