//! Moves a stream with a shift of the origin.

use glam::DVec3;

use super::Stream;
use super::parcel::StepEvents;

impl Stream {
    pub fn translate(&mut self, offset: DVec3) {
        for row in &mut self.rows {
            for parcel in row.parcels.iter_mut().flatten() {
                (parcel.deepest, parcel.brink) = (parcel.deepest + offset.y, parcel.brink + offset.y);
                let points = [&mut parcel.position, &mut parcel.from, &mut parcel.lowest, &mut parcel.spout.point];
                points.into_iter().chain(parcel.knee.as_mut().map(|(knee, _)| knee)).for_each(|point| *point += offset);
            }
            row.events.translate(offset);
            row.bounds = row.bounds.translated(offset);
        }
        self.events.translate(offset);
        self.followed.iter_mut().chain([&mut self.emitter]).for_each(|emitter| emitter.origin += offset);
        self.changes.iter_mut().chain([&mut self.bounds]).for_each(|bounds| *bounds = bounds.translated(offset));
        self.outlet += offset;
        for nozzle in self.nozzles.iter_mut().flatten() {
            (nozzle.position, nozzle.brink) = (nozzle.position + offset, nozzle.brink + offset.y);
        }
    }
}

impl StepEvents {
    fn translate(&mut self, offset: DVec3) {
        self.jet_impacts.iter_mut().for_each(|jet| jet.point += offset);
        self.stalls.iter_mut().for_each(|stall| stall.point += offset);
        for impact in &mut self.impacts {
            impact.point += offset;
            impact.entry += offset;
            if let Some(spout) = &mut impact.spout {
                spout.point += offset;
            }
        }
    }
}
