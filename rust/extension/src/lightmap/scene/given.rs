//! Checks the values that a state gives against the scene.

use std::collections::BTreeMap;

use godot::classes::ClassDb;
use godot::prelude::*;

use super::property::{PropertyRef, PropertySlot, declaration};
use crate::lightmap::state::StateSettings;
use crate::util::convert::{ToGlam, field};
use crate::util::report::listed;

/// A value that fits its property.
pub struct GivenValue {
    pub path: String,
    pub setting: PropertyRef,
    pub value: Variant,
}

/// The values that fit the scene, and the paths of those that do not.
pub fn check(root: &Gd<Node>, values: &BTreeMap<String, Variant>) -> (Vec<GivenValue>, Vec<String>) {
    let (mut usable, mut faulty) = (Vec::new(), Vec::new());
    for path in values.keys() {
        let fitted = PropertyRef::find(root, path).and_then(|setting| {
            let value = coerced(&setting, path, values).filter(is_finite)?;
            Some(GivenValue { path: path.clone(), setting, value })
        });
        match fitted {
            Some(given) => usable.push(given),
            None => faulty.push(path.clone()),
        }
    }
    (usable, faulty)
}

/// A state's values that fit the scene, and the paths of those that do not.
pub fn usable_values(root: &Gd<Node>, state: &StateSettings) -> (BTreeMap<String, Variant>, Vec<String>) {
    let (usable, faulty) = check(root, &state.properties());
    (usable.into_iter().map(|given| (given.path, given.value)).collect(), faulty)
}

pub fn describe_faulty(state: &StateSettings, paths: Vec<String>) -> String {
    let dictionaries = if state.is_door { "`properties` and `shut_properties`" } else { "`properties`" };
    format!(
        "{} gives {}, which the scene lacks or which has a wrong value. Mend its {dictionaries}, or capture it again.",
        state.label(),
        listed(paths)
    )
}

/// The value for `path` in the type of its property.
fn coerced(setting: &PropertyRef, path: &str, values: &BTreeMap<String, Variant>) -> Option<Variant> {
    use VariantType as Type;
    let value = values.get(path)?;
    let mut wanted = setting.read().get_type();
    if leads_through_node(setting) {
        return None;
    }
    if matches!(wanted, Type::NIL | Type::OBJECT) {
        let mut holders = setting.holder().into_iter().chain(swapped_holder(path, values));
        let declared = holders.find_map(|(holder, name)| declaration(&holder, &name))?;
        wanted = Type::from_ord(field(&declared, "type"));
        if value.try_to::<Gd<Object>>().is_ok_and(|object| !has_class(&object, &declared)) {
            return None;
        }
    }
    let is_vector = |kind| matches!(kind, Type::COLOR | Type::VECTOR3 | Type::VECTOR4);
    match (wanted, value.get_type()) {
        (Type::FLOAT, Type::INT) => Some((value.to::<i64>() as f64).to_variant()),
        (Type::NIL, _) | (Type::OBJECT, Type::NIL) => Some(value.clone()),
        (Type::STRING, Type::STRING_NAME) | (Type::STRING_NAME, Type::STRING) => Some(value.clone()),
        // A shader takes a colour for a vector, and the other way round.
        (wanted, given) if is_vector(wanted) && is_vector(given) && path.contains(":shader_parameter/") => {
            Some(value.clone())
        }
        (wanted, given) => (wanted == given).then(|| value.clone()),
    }
}

/// Whether the property is that of an object which is no resource, and so cannot be copied.
fn leads_through_node(setting: &PropertyRef) -> bool {
    setting.owner.slot != PropertySlot::Node
        && setting.property.get_subname_count() > 1
        && setting.holder().is_some_and(|(holder, _)| holder.try_cast::<Resource>().is_err())
}

/// As [`PropertyRef::holder`], where the state also gives a resource on the way, such as another sky.
fn swapped_holder(path: &str, values: &BTreeMap<String, Variant>) -> Option<(Gd<Object>, StringName)> {
    path.rmatch_indices(':').find_map(|(at, _)| {
        let resource: Gd<Resource> = values.get(&path[..at])?.try_to().ok()?;
        let mut names = path[at + 1..].split(':');
        let last = names.next_back()?;
        let holder = names.try_fold(resource, |holder, name| holder.get(name).try_to().ok())?;
        Some((holder.upcast(), last.into()))
    })
}

/// A script's class is taken on trust.
fn has_class(object: &Gd<Object>, declared: &VarDictionary) -> bool {
    let classes = declared.get("class_name").unwrap_or_default().to_string();
    classes.split(',').any(|class| !ClassDb::singleton().class_exists(class) || object.is_class(class))
}

fn is_finite(value: &Variant) -> bool {
    use VariantType as Type;
    match value.get_type() {
        Type::FLOAT => value.to::<f64>().abs() < 1e12,
        Type::COLOR => value.to::<Color>().to_glam().is_finite(),
        Type::VECTOR2 | Type::VECTOR3 | Type::VECTOR4 | Type::QUATERNION | Type::BASIS | Type::TRANSFORM3D => {
            value.call("is_finite", &[]).to()
        }
        _ => true,
    }
}
