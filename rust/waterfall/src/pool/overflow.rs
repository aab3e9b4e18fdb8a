//! Shares what stands above a pool's lips among its outlets.

use smallvec::SmallVec;

use super::{Outlet, Pool};
use crate::Source;
use crate::course::{Giver, History, PoolId, Transfer, thickness};

/// Lips this close in height share the overflow, so that it moves smoothly from one to the other.
const SHARED_LIPS: f32 = 1.5;

impl Pool {
    /// Lets out what stands above its lips. Returns the volume that has no room and no way out.
    pub(super) fn drain(&mut self, id: PoolId, source: &Source, seconds: f32, out: &mut Vec<Transfer>) -> f64 {
        let arrived = std::mem::take(&mut self.intake).volume;
        if arrived == 0.0 {
            self.history = History::new(self.history.source);
        }
        let (level, squeezed) = (self.level, (self.volume - self.basin.capacity()).max(0.0));
        let lowest = self.outlets.iter().find(|outlet| !outlet.is_drowned).map(|outlet| outlet.point().y);
        let excess = lowest.map_or(0.0, |lip| (self.volume - self.basin.volume_to(lip)).max(0.0) as f32);
        self.measure_apertures();
        let shares = self.overflow_shares();
        let brim =
            self.outlets.iter().zip(&shares).find(|(_, share)| **share > 0.0).map(|(outlet, _)| outlet.point().y);
        let above_brim = brim.map_or(0.0, |lip| (self.volume - self.basin.volume_to(lip)) as f32);
        // Off a floor that has tipped, the water needs time to slide.
        let fastest = |outlet: &Outlet| if outlet.is_shaft { f32::INFINITY } else { self.volume as f32 / 0.3 + 600.0 };
        let leak = |outlet: &Outlet| outlet.discharge(level, source).min(fastest(outlet));
        let leaks = self.outlets.iter().filter(|outlet| !outlet.is_weir());
        let leaked = leaks.map(|outlet| leak(outlet) * seconds).sum::<f32>();
        // A weir passes all that comes, so that the pool holds no more than its hollow does.
        let passing = (arrived.min(above_brim) - leaked).max(0.0);
        let wishes = self.outlets.iter().zip(shares).map(|(outlet, share)| {
            let pressed = if outlet.is_drowned { 0.0 } else { squeezed as f32 / 0.15 };
            if !outlet.is_weir() {
                return (leak(outlet) + pressed) * seconds;
            }
            let left = self.volume - f64::from(passing + leaked);
            let above_lip = (left - self.basin.volume_to(outlet.point().y)).max(0.0) as f32;
            passing * share + ((outlet.discharge(self.basin.level(left), source) + pressed) * seconds).min(above_lip)
        });
        let wishes: SmallVec<[f32; 4]> = wishes.collect();
        let wished: f32 = wishes.iter().sum();
        self.given = wished.min(excess);
        let mut volume_given = 0.0;
        for (index, wish) in wishes.into_iter().enumerate() {
            let volume = if wish > 0.0 { self.given * wish / wished } else { 0.0 };
            self.outlets[index].flow = volume / seconds;
            out.extend(self.outflow(id, index, volume, seconds, source));
            volume_given += f64::from(volume);
        }
        let lost = if self.outlets.is_empty() { squeezed } else { 0.0 };
        self.given += lost as f32;
        self.volume = (self.volume - volume_given - lost).max(0.0);
        self.find_level();
        lost
    }

    /// Passes `flow` through a full pool.
    pub fn pass(&mut self, id: PoolId, flow: f32, source: &Source, seconds: f32, out: &mut Vec<Transfer>) {
        self.measure_apertures();
        (self.stir, self.history.source) = (self.stir.max(flow), self.leader);
        let mut shares = self.overflow_shares();
        if let Some(first) = shares.iter().all(|share| *share == 0.0).then(|| shares.first_mut()).flatten() {
            *first = 1.0;
        }
        for (index, share) in shares.into_iter().enumerate() {
            self.outlets[index].flow += share * flow;
            out.extend(self.outflow(id, index, share * flow * seconds, seconds, source));
        }
        self.swell = self.full_swell(source);
    }

    pub(super) fn full_swell(&self, source: &Source) -> f32 {
        let weirs = self.outlets.iter().filter(|outlet| outlet.is_weir());
        let swell = weirs.map(|outlet| thickness(outlet.flow / source.run_speed)).fold(0.0, f32::max);
        // It must not seem to stand above a rim that stays dry.
        let dry = self.outlets.iter().find(|outlet| outlet.flow == 0.0);
        dry.map_or(swell, |dry| swell.min(self.outlets[0].head(dry.point().y) + 3.0))
    }

    fn measure_apertures(&mut self) {
        self.outlets.iter_mut().for_each(|outlet| outlet.measure(&self.basin, self.level));
    }

    /// How the water that passes through is shared among the outlets.
    fn overflow_shares(&self) -> SmallVec<[f32; 4]> {
        let lowest = self.outlets.iter().find(|outlet| outlet.is_weir());
        let lowest = lowest.map(|outlet| outlet.point().y).filter(|lip| self.level <= lip + 1e-3);
        let weight = |outlet: &Outlet| match lowest {
            Some(lip) if outlet.is_weir() => (1.0 - (lip - outlet.point().y) / SHARED_LIPS).max(0.0),
            _ => 0.0,
        };
        let total: f32 = self.outlets.iter().map(weight).sum();
        self.outlets.iter().map(|outlet| weight(outlet) / total.max(1.0)).collect()
    }

    fn outflow(&mut self, id: PoolId, index: usize, volume: f32, seconds: f32, source: &Source) -> Option<Transfer> {
        // A small pool that is tipped out all at once makes a gush, but none wider than itself.
        let widest = thickness(self.stir / source.run_speed).max(0.4 * (self.volume as f32).sqrt()).max(4.0);
        let outlet = &mut self.outlets[index];
        outlet.link.take_if(|_| volume <= 0.0);
        let (course, width) = outlet.stream(outlet.flow, self.level, source);
        let width = if outlet.is_shaft { width } else { width.min(widest) };
        outlet.width = width;
        let reach = self.bounds.max.x - self.bounds.min.x;
        let (giver, history) =
            (Giver::Pool { id, outlet: index, reach }, History { age: 0.0, run: 0.0, ..self.history });
        (volume > 0.0).then_some(Transfer {
            giver,
            from: self.anchor,
            course,
            link: outlet.link,
            volume,
            seconds,
            width,
            history,
        })
    }
}
