//! Moving a fault or a change to another lane, whether by pointer or by key.

use super::Editor;
use crate::draw::{Item, Target};
use crate::plan::{Plan, can_hit};
use crate::scenario::Scenario;
use crate::trace::{Party, ProcessId};

/// The name that `on` takes for a target.
pub(super) fn target_name(target: Target, scenario: &Scenario, plan: &Plan) -> String {
    let client = client_name(target.party, scenario, plan).filter(|_| target.whole_client);
    client.map_or_else(|| plan.party_name(target.party), String::from)
}

fn client_name<'s>(party: Party, scenario: &'s Scenario, plan: &Plan) -> Option<&'s str> {
    scenario.clients[plan.processes[party.as_process()?].client].name.as_deref()
}

/// Gives another target to a fault or change that has exactly one. Returns whether it can go there.
pub(super) fn retarget(item: Item, target: Target, scenario: &mut Scenario, plan: &Plan) -> bool {
    let name = target_name(target, scenario, plan);
    let on = match item {
        Item::Fault(index) => {
            let fault = &mut scenario.faults[index];
            let is_other_side = fault.from.as_ref().is_some_and(|from| from.contains(&name));
            if is_other_side || !fault.kind.is_some_and(|kind| can_hit(kind, target.party)) {
                return false;
            }
            &mut fault.on
        }
        Item::Change(index) if target.party.as_process().is_some() => &mut scenario.changes[index].on,
        _ => return false,
    };
    let Some([only]) = on.as_deref_mut() else { return false };
    *only = name;
    true
}

/// In the order of the lanes: the first client, the nodes, the other clients, the database.
fn parties_from_top(plan: &Plan) -> Vec<Party> {
    let mut parties: Vec<Party> = plan.parties().filter(|&party| party != Party::Detector).collect();
    parties.sort_by_cached_key(|party| match party {
        Party::Process(process) if *process == ProcessId::FIRST => 0_usize,
        Party::Node(_) => 1,
        _ => 2,
    });
    parties
}

impl Editor {
    /// Moves the selection to the nearest lane that it can go to: upwards if `direction` is negative.
    pub(super) fn retarget(&mut self, direction: i64) {
        let plan = &self.run.plan;
        let mut scenario = self.draft();
        let Some(item) = self.selected else { return };
        let on = match item {
            Item::Fault(index) => &scenario.faults[index].on,
            Item::Change(index) => &scenario.changes[index].on,
            _ => return,
        };
        let mut parties = parties_from_top(plan);
        if direction < 0 {
            parties.reverse();
        }
        let is_named = |name: &str| on.iter().flatten().any(|named| named == name);
        let is_hit = |&party: &Party| {
            is_named(&plan.party_name(party)) || client_name(party, &scenario, plan).is_some_and(is_named)
        };
        let Some(current) = parties.iter().rposition(is_hit) else { return };
        let mut further = parties[current + 1..].iter().copied().map(Target::only);
        if further.any(|target| retarget(item, target, &mut scenario, plan)) {
            self.commit(scenario);
        }
    }
}
