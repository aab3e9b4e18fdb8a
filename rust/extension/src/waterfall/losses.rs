//! Decides which losses of water a user has not asked for, and makes warnings of those.

use godot::prelude::*;
use rustc_hash::FxHashMap;
use setpiece_waterfall::{BodyId, EmitterId, Limits, Loss, LossCause, LossReport, LossSite};

use super::lakes;
use super::root::{Warning, Warnings};
use super::scene::{Members, Mirror};
use crate::util::nodes::Handle;
use crate::util::report;

/// `roots` has all of the world's.
pub fn update_warnings<Root: Inherits<Node>>(
    warnings: &mut Warnings,
    losses: &[Loss],
    roots: &FxHashMap<EmitterId, (Handle<Root>, Limits)>,
    members: &Members<impl Mirror>,
) {
    let all_masks = roots.values().fold(0, |masks, (_, limits)| masks | limits.mask);
    let world = warnings.world;
    warnings.set_losses(losses.iter().filter_map(|loss| {
        let &(root, limits) = roots.get(&loss.emitter).filter(|it| !is_intended(loss, it.1, all_masks, members))?;
        Some((root.id(), describe(loss, limits, members, world)?))
    }));
}

fn is_intended(loss: &Loss, limits: Limits, all_masks: u32, members: &Members<impl Mirror>) -> bool {
    // A catcher that has been wet, or that another root's water can wet, is on its layers by choice.
    let stays_dry = |body: BodyId, layers: u32| {
        let catch = members.member(body).and_then(|member| members.catchers.catch_of(member));
        catch.is_some_and(|catch| catch.enabled) && layers & all_masks == 0 && !members.has_been_wet(body)
    };
    match (loss.cause, loss.site) {
        // An empty mask is a fault of the root, which tells of it already.
        (LossCause::Masked { .. }, _) if limits.mask == 0 => true,
        (LossCause::Masked { layers, falls_out: false }, Some(LossSite::Body(body))) => !stays_dry(body, layers),
        (LossCause::FallsOutOfReach | LossCause::RunsOutOfReach, _) => limits.reach < limits.default_reach,
        _ => false,
    }
}

/// `None` if its site has been freed.
fn describe(loss: &Loss, limits: Limits, members: &Members<impl Mirror>, world: InstanceId) -> Option<Warning> {
    let site: Option<Gd<Node>> = match loss.site {
        Some(LossSite::Body(body)) => members.transform(body).map(|_| members.node(body))?,
        Some(LossSite::Lake(key)) => Some(lakes::node(key)?),
        None => None,
    };
    let name = site.as_ref().map_or("a body made on the PhysicsServer".into(), |site| site.get_name().to_string());
    let LossReport { topic, message } = loss.describe(&name, limits, report::layers);
    let is_of_world = matches!(loss.cause, LossCause::TooManyCells { .. });
    let subject = if is_of_world { Some(world) } else { site.map(|site| site.instance_id()) };
    Some(Warning { topic, subject, message })
}
