//! Turns the owner that a server shows into the simulation's name for it.

use std::collections::BTreeMap;
use std::sync::Mutex;

use leaseline::plan::Plan;
use leaseline::redis::{Atom, Key, Names, Word};
use leaseline::scenario::Action;

#[derive(Clone, Copy, PartialEq)]
pub struct Call {
    pub key: Key,
    pub owner: Word,
    pub action: Action,
}

pub struct Owners {
    /// The calls that have not returned, oldest first, for servers that show no owner.
    pub calls: Mutex<Vec<Call>>,
    names: Mutex<Names>,
    /// The simulation's name for each owner that a library made up.
    aliases: Mutex<BTreeMap<String, String>>,
}

impl Owners {
    pub fn new(plan: &Plan) -> Self {
        Owners { calls: Mutex::default(), names: Mutex::new(plan.names.clone()), aliases: Mutex::default() }
    }

    pub fn add_alias(&self, value: &str, name: String) {
        self.aliases.lock().unwrap().insert(value.into(), name);
    }

    pub fn atom(&self, value: &str) -> Atom {
        let aliases = self.aliases.lock().unwrap();
        let (value, side) = value.strip_suffix(":write").map_or((value, ""), |value| (value, ":write"));
        self.names
            .lock()
            .unwrap()
            .atom(&format!("{}{side}", aliases.get(value).map_or(value, String::as_str)))
    }

    pub fn word(&self, value: &str) -> Option<Word> {
        if let Atom::Word(word) = self.atom(value) { Some(word) } else { None }
    }
}
