//! Sets a key of a scene by its path. Whether there is such a key is left to the reader of scenes.

use tautcloth_simulation::Gravity;
use toml::{Table, Value};

use crate::build::OBSTACLE_SHAPES;
use crate::scene::Names;

/// The keys whose tables are objects, which have names, in the order in which they get those.
const OBJECTS: [&str; 5] = ["cloth", "paper", "network", "body", "obstacle"];

const MOST_KEYS: usize = 16;

pub(super) fn set(scene: &mut Table, path: &str, text: &str) -> Result<(), String> {
    value_at(scene, path).map(|value| *value = text.parse().unwrap_or_else(|_| text.into()))
}

/// The value at a `path`. A key that the `scene` lacks is added: as zeros if it is a vector with that default, or else as an empty table.
pub(crate) fn value_at<'a>(scene: &'a mut Table, path: &str) -> Result<&'a mut Value, String> {
    if path.split('.').any(str::is_empty) || path.split('.').count() > MOST_KEYS {
        return Err(format!(
            "write from 1 to {MOST_KEYS} keys with a dot between each two, such as contact.friction"
        ));
    }
    let (key, mut rest) = path.split_once('.').unwrap_or((path, ""));
    let dimension = if scene.get("planar") == Some(&true.into()) { 2 } else { 3 };
    let absent = match key {
        "gravity" => [0.0, 0.0, -Gravity::EARTH][3 - dimension..].to_vec().into(),
        _ => Value::Table(Table::new()),
    };
    let is_object = OBJECTS.contains(&key) && scene.contains_key(key) && !rest.is_empty();
    let mut place = scene.entry(key).or_insert(absent);
    if is_object {
        (place, rest) = object(place, key, rest)?;
    }
    let mut name = key;
    for key in rest.split_terminator('.') {
        (place, name) = (within(place, name, key)?, key);
        if ["velocity", "translate"].contains(&key) && place.as_table().is_some_and(Table::is_empty)
        {
            *place = vec![0.0; dimension].into();
        }
    }
    Ok(place)
}

/// The table among those of a `kind` of object whose name or number begins a `path`, and the rest of that. A lone one needs neither.
fn object<'a, 'p>(
    all: &'a mut Value,
    kind: &str,
    path: &'p str,
) -> Result<(&'a mut Value, &'p str), String> {
    let mut tables = match all {
        Value::Array(tables) => Vec::from_iter(tables),
        table => vec![table],
    };
    let mut taken = Names::default();
    let name = |table: &&mut Value| {
        let shape = OBSTACLE_SHAPES
            .into_iter()
            .find(|shape| kind == "obstacle" && table.get(shape).is_some());
        taken.unique(table.get("name").and_then(Value::as_str).or(shape).unwrap_or(kind))
    };
    let names = Vec::from_iter(tables.iter().map(name));
    let after = |name: &str| path.strip_prefix(name)?.strip_prefix('.');
    let named = names.iter().enumerate().filter_map(|(at, name)| Some((at, after(name)?)));
    let numbered = || (0..names.len()).find_map(|at| Some((at, after(&at.to_string())?)));
    let lone = (names.len() == 1).then_some((0, path));
    let (at, rest) =
        (named.min_by_key(|it| it.1.len()).or_else(numbered).or(lone)).ok_or_else(|| {
            format!("after {kind:?} it needs one of the names {names:?}, and then a key")
        })?;
    Ok((tables.swap_remove(at), rest))
}

/// What a `key` names within the `value` of this `name`. A table that lacks it gets it.
fn within<'a>(value: &'a mut Value, name: &str, key: &str) -> Result<&'a mut Value, String> {
    match (&*value, name) {
        (Value::String(_), "material") => {
            *value = Table::from_iter([("preset".into(), value.clone())]).into()
        }
        (Value::Boolean(true), "contact") => *value = Table::new().into(),
        _ => {}
    }
    let index = key.parse().ok().or(["x", "y", "z"].iter().position(|&axis| axis == key));
    match (value, index) {
        (Value::Array(items), Some(index)) => {
            let count = items.len();
            items
                .get_mut(index)
                .ok_or(format!("{name} has no item {key}; its {count} count from 0"))
        }
        (Value::Array(items), None) => match &mut items[..] {
            [only] => within(only, name, key),
            all => Err(format!("{name} has {} items; choose one by its number from 0", all.len())),
        },
        (table @ Value::Table(_), Some(0)) if key == "0" => Ok(table),
        (Value::Table(table), None) => Ok(table.entry(key).or_insert(Table::new().into())),
        (other, _) => {
            Err(format!("{name} is {other}, which has no {key:?}; set the whole of {name}"))
        }
    }
}
