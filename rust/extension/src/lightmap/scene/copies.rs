//! Private copies of the user's resources, which take the blend's values.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::{ClassDb, Engine, Sky, StandardMaterial3D};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use rustc_hash::FxHashMap;

use crate::util::convert::field;
use crate::util::nodes::Handle;

thread_local! {
    /// The user's resource for each copy that scripts can reach.
    static ORIGINALS: RefCell<FxHashMap<InstanceId, Handle<Resource>>> = RefCell::default();
}

/// The user's own resource, if this is a copy of it.
pub fn original<T: Inherits<Resource>>(resource: Gd<T>) -> Gd<T> {
    let found = ORIGINALS.with_borrow(|originals| originals.get(&resource.instance_id()).copied());
    found.and_then(|found| found.get()?.try_cast().ok()).unwrap_or(resource)
}

/// A value for a resource, or for one within it.
#[derive(Clone)]
pub struct ShownValue {
    pub names: Rc<[StringName]>,
    pub value: Variant,
    /// Which of the blenders that share a copy has given it. Of two values for one property, the later holds.
    pub author: u64,
}

/// Which later edits a copy keeps up with.
#[derive(Clone, Copy, PartialEq)]
pub enum Mirroring {
    /// It is told of them.
    None,
    /// Edits to the source are made to the copy.
    OneWay,
    /// Scripts and the inspector reach the copy too, so edits to it are made to the source.
    BothWays,
}

/// A property's values as they were last seen.
struct Mirrored {
    name: StringName,
    of_source: Variant,
    of_copy: Variant,
}

/// A copy of a resource, and of those within it that have other values.
pub struct ResourceCopy {
    pub source: Gd<Resource>,
    pub copy: Gd<Resource>,
    mirroring: Mirroring,
    /// How many of a value's names lead to this resource.
    depth: usize,
    values: Vec<ShownValue>,
    inner: Vec<(StringName, ResourceCopy)>,
    mirrored: Vec<Mirrored>,
}

/// Copies resources. A level has hundreds of lamps' materials, and `duplicate` lists the properties anew for each.
#[derive(Default)]
pub struct Duplicator {
    /// The properties of a new StandardMaterial3D.
    defaults: Vec<(StringName, Variant)>,
}

impl Duplicator {
    /// The properties that a copy can keep up with.
    pub fn names(&mut self, source: &Gd<Resource>) -> Vec<StringName> {
        match self.defaults_of(source) {
            Some(defaults) => defaults.iter().map(|(name, _)| name.clone()).collect(),
            None => plain_properties(&source.get_property_list()),
        }
    }

    /// `None` unless it is a plain StandardMaterial3D.
    fn defaults_of(&mut self, source: &Gd<Resource>) -> Option<&[(StringName, Variant)]> {
        if source.clone().try_cast::<StandardMaterial3D>().is_err() || source.get("script").booleanize() {
            return None;
        }
        if self.defaults.is_empty() {
            let new = StandardMaterial3D::new_gd();
            let names = plain_properties(&ClassDb::singleton().class_get_property_list("StandardMaterial3D"));
            self.defaults = names.into_iter().map(|name| (name.clone(), new.get(&name))).collect();
        }
        Some(&self.defaults)
    }

    fn duplicate(&mut self, source: &Gd<Resource>) -> Option<Gd<Resource>> {
        let Some(defaults) = self.defaults_of(source) else {
            return source.clone().call("duplicate", &[]).try_to().ok();
        };
        let mut copy = StandardMaterial3D::new_gd();
        for (name, default) in defaults {
            let value = source.get(name);
            if value != *default {
                copy.set(name, &value);
            }
        }
        Some(copy.upcast())
    }
}

impl ResourceCopy {
    /// `None` if the resource cannot be duplicated.
    pub fn new(source: Gd<Resource>, mirroring: Mirroring, duplicator: &mut Duplicator) -> Option<Self> {
        let copy = duplicator.duplicate(&source)?;
        if mirroring == Mirroring::BothWays {
            ORIGINALS.with_borrow_mut(|originals| originals.insert(copy.instance_id(), Handle::new(&source)));
        }
        let (values, inner, mirrored) = Default::default();
        let mut new = Self { source, copy, mirroring, depth: 0, values, inner, mirrored };
        new.list_properties();
        Some(new)
    }

    pub fn values(&self) -> &[ShownValue] {
        &self.values
    }

    /// Gives the copy these values, and the source's for all else.
    pub fn show(&mut self, values: Vec<ShownValue>) {
        for old in std::mem::replace(&mut self.values, values) {
            let name = &old.names[self.depth];
            if !self.drives(name) {
                self.copy.set(name, &self.source.get(name));
            }
        }
        self.show_inner();
        self.write_values();
        if self.mirrored.is_empty() {
            return;
        }
        // A setter may change other properties, as that of `fog_mode` does `fog_density`.
        let mut mirrored = std::mem::take(&mut self.mirrored);
        for property in &mut mirrored {
            property.of_source = self.source.get(&property.name);
            if self.copy.get(&property.name) != property.of_source && !self.drives(&property.name) {
                self.copy.set(&property.name, &property.of_source);
            }
        }
        self.write_values();
        if self.mirroring == Mirroring::BothWays {
            mirrored.iter_mut().for_each(|property| property.of_copy = self.copy.get(&property.name));
        }
        self.mirrored = mirrored;
    }

    /// Takes over the edits since the last call. An edit to a value that is driven wins until that is shown again.
    pub fn mirror_edits(&mut self) {
        self.return_edits();
        self.inner.iter_mut().for_each(|(_, inner)| inner.mirror_edits());
        let edited = self.mirrored.iter().filter(|property| self.source.get(&property.name) != property.of_source);
        let edited: Vec<StringName> = edited.map(|property| property.name.clone()).collect();
        if edited.is_empty() {
            return;
        }
        // Another shader has other uniforms.
        if edited.iter().any(|name| *name == "shader") {
            self.list_properties();
        }
        self.take_over(&edited);
    }

    /// Gives the copy the source's values of these properties, also of those that it was to show others for.
    pub fn take_over(&mut self, edited: &[StringName]) {
        edited.iter().for_each(|name| self.copy.set(name, &self.source.get(name)));
        let is_kept = |value: &&ShownValue| !matches!(&value.names[self.depth..], [name] if edited.contains(name));
        self.show(self.values.iter().filter(is_kept).cloned().collect());
    }

    /// Makes to the source the edits that the user has made to the copy.
    pub fn return_edits(&mut self) {
        if self.mirroring != Mirroring::BothWays {
            return;
        }
        self.inner.iter_mut().for_each(|(_, inner)| inner.return_edits());
        for property in &mut self.mirrored {
            let value = self.copy.get(&property.name);
            if value != property.of_copy {
                self.source.set(&property.name, &value);
                property.of_copy = value;
            }
        }
    }

    fn list_properties(&mut self) {
        if self.mirroring != Mirroring::None {
            let see = |name| Mirrored { of_source: self.source.get(&name), of_copy: self.copy.get(&name), name };
            self.mirrored = plain_properties(&self.source.get_property_list()).into_iter().map(see).collect();
        }
    }

    fn drives(&self, name: &StringName) -> bool {
        self.values.iter().any(|value| value.names[self.depth] == *name)
    }

    fn show_inner(&mut self) {
        let depth = self.depth;
        let mut old = std::mem::take(&mut self.inner);
        let nested = || self.values.iter().filter(|value| value.names.len() > depth + 1);
        for name in nested().map(|value| &value.names[depth]) {
            if self.inner.iter().any(|(other, _)| other == name) {
                continue;
            }
            let given = self.values.iter().rfind(|value| matches!(&value.names[depth..], [other] if other == name));
            let source = given.map_or_else(|| self.source.get(name), |given| given.value.clone());
            let Ok(source) = source.try_to::<Gd<Resource>>() else { continue };
            let kept = old.iter().position(|(other, inner)| other == name && inner.source == source);
            let kept = kept.map(|at| old.swap_remove(at).1);
            if let Some(mut inner) = kept.or_else(|| Self::new(source, self.mirroring, &mut Duplicator::default())) {
                inner.depth = depth + 1;
                inner.show(nested().filter(|value| value.names[depth] == *name).cloned().collect());
                self.inner.push((name.clone(), inner));
            }
        }
    }

    fn write_values(&mut self) {
        for ShownValue { names, value, .. } in &self.values {
            let name = &names[self.depth];
            let inner = self.inner.iter().find(|(other, _)| other == name).map(|(_, inner)| inner.copy.to_variant());
            let present = self.copy.get(name);
            if inner.is_some() || names.len() == self.depth + 1 {
                let value = inner.as_ref().unwrap_or(value);
                if present != *value {
                    self.copy.set(name, value);
                }
            } else if present.get_type() != VariantType::OBJECT {
                // It is a part of a value, such as `sky_rotation:y`.
                let path: String = names[self.depth..].iter().map(|name| format!(":{name}")).collect();
                self.copy.set_indexed(&path, value);
            }
        }
    }
}

impl Drop for ResourceCopy {
    fn drop(&mut self) {
        self.return_edits();
        ORIGINALS.with_borrow_mut(|originals| originals.remove(&self.copy.instance_id()));
        [&self.source, &self.copy].into_iter().filter_map(|sky| sky.clone().try_cast().ok()).for_each(keep_until_drawn);
    }
}

/// The saved properties of a list, but for bulk data and for those of every resource.
fn plain_properties(list: &Array<VarDictionary>) -> Vec<StringName> {
    let plain = |property: VarDictionary| {
        let name = field::<GString>(&property, "name").to_string();
        let is_stored = field::<i64>(&property, "usage") as u64 & PropertyUsageFlags::STORAGE.ord() != 0;
        let is_general = ["_", "resource_", "metadata/", "script"].iter().any(|start| name.starts_with(start));
        let is_bulk = field::<i32>(&property, "type") >= VariantType::DICTIONARY.ord();
        (is_stored && !is_general && (!is_bulk || name.starts_with("shader_parameter/"))).then(|| name.as_str().into())
    };
    list.iter_shared().filter_map(plain).collect()
}

/// Godot lists a changed sky for its next frame, and goes on to use it even if its level was freed meanwhile.
fn keep_until_drawn(sky: Gd<Sky>) {
    const LIFETIME: f64 = 1.0;
    if let Some(Ok(mut tree)) = Engine::singleton().get_main_loop().map(Gd::try_cast::<SceneTree>)
        && let Some(mut timer) = tree.create_timer_ex(LIFETIME).ignore_time_scale(true).done()
    {
        timer.set_meta("sky", &sky.to_variant());
    }
}
