//! Turns the owner that a server shows into the simulation's name for it.

use std::collections::BTreeMap;
use std::sync::Mutex;

use leaseline::plan::Plan;
use leaseline::redis::{Atom, Names};

pub struct Owners {
    names: Mutex<Names>,
    /// The simulation's name for each owner that a library made up.
    aliases: Mutex<BTreeMap<String, String>>,
}

impl Owners {
    pub fn new(plan: &Plan) -> Self {
        Owners { names: Mutex::new(plan.names.clone()), aliases: Mutex::default() }
    }

    pub fn add_alias(&self, value: &str, name: String) {
        self.aliases.lock().unwrap().insert(value.into(), name);
    }

    pub fn atom(&self, value: &str) -> Atom {
        let aliases = self.aliases.lock().unwrap();
        self.names.lock().unwrap().atom(aliases.get(value).map_or(value, String::as_str))
    }
}
