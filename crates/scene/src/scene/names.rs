//! Names for objects and their files.

use std::collections::HashMap;

/// Names that differ in more than their capitals, as those of files must. Each has the last number put after it.
#[derive(Default)]
pub(crate) struct Names(HashMap<String, usize>);

impl Names {
    /// Takes `wanted`, or if that is taken, `wanted_2`, `wanted_3` and so on.
    pub fn unique(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_string();
        while self.0.contains_key(&name.to_lowercase()) {
            let number =
                self.0.entry(wanted.to_lowercase()).and_modify(|last| *last += 1).or_default();
            name = format!("{wanted}_{number}");
        }
        self.0.insert(name.to_lowercase(), 1);
        name
    }
}
