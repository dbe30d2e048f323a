//! The forms that each kind of fault can take: whom it hits, and from whom it cuts them off.

use crate::client::Backend;
use crate::explore::probe::lease_of;
use crate::plan::{DATABASE_NAME, Onset, Plan, PlannedFault, can_hit, names_client};
use crate::scenario::{Fault, FaultKind, Micros, Moment, Offset, Persistence, Recipe, Scenario, Span};
use crate::trace::{NodeId, Party, ProcessId};

/// What makes one such fault larger than another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scale {
    /// It happens in an instant, or for good.
    None,
    /// Its `for`.
    Length,
    /// Its `by`.
    Shift,
}

/// A fault, but for its start and its size.
#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    fault: Fault,
    pub(super) scale: Scale,
}

impl Form {
    /// That of a fault in some file, with this client in place of any that it hits. It has no other to cut off.
    pub fn like(fault: &Fault, file: &Scenario, client: &str) -> Option<Form> {
        let is_client = |name: &String| names_client(name, file);
        let hits_client = fault.on.iter().flatten().any(is_client);
        let recast = |names: &Vec<String>, has_client: bool| {
            let servers = names.iter().filter(|name| !is_client(name)).cloned();
            servers.chain(has_client.then(|| client.into())).collect::<Vec<String>>()
        };
        let on = fault.on.as_ref().map(|on| recast(on, hits_client));
        let from = fault.from.as_ref().map(|from| recast(from, !hits_client && from.iter().any(is_client)));
        let is_cut_off_from_nobody = from.as_ref().is_some_and(Vec::is_empty);
        (!is_cut_off_from_nobody).then(|| Form::of(&Fault { on, from, ..fault.clone() }))
    }

    /// That of a fault in the file that is searched.
    pub fn of(fault: &Fault) -> Form {
        let (scale, lasts) = match (fault.by, fault.lasts) {
            (Some(_), lasts) => (Scale::Shift, lasts.map(|lasts| Span::exactly(lasts.high))),
            (None, Some(_)) => (Scale::Length, None),
            (None, None) => (Scale::None, None),
        };
        let by = fault.by.map(|by| Offset { size: Span::exactly(0), ..by });
        Form { fault: Fault { at: None, after: None, of: None, lasts, by, ..fault.clone() }, scale }
    }

    /// Every form of this kind on a client. `instant` is the shortest time that the search tells apart.
    pub fn on_client(kind: FaultKind, process: ProcessId, plan: &Plan, instant: Micros) -> Vec<Form> {
        let client = Party::Process(process);
        if !can_hit(kind, client) {
            return Vec::new();
        }
        let plain = Form::plain(kind, &[client], plan);
        let database = plain.from(&[Party::Database], plan);
        // A write that waits for the database keeps its job in the lock, while no renewal gets through.
        let detector = plan.servers.has_replicas().then_some(Party::Detector);
        let everyone: Vec<Party> = nodes(plan).chain(detector).chain([Party::Database]).collect();
        let both = plain.from(&everyone, plan);
        let is_in_database = plan.servers.backend == Backend::Database;
        match kind {
            // With no power, it never closes its connection.
            FaultKind::Crash if is_in_database => {
                let crash = Form { scale: Scale::None, ..plain };
                vec![crash.clone(), crash.losing_power()]
            }
            FaultKind::Partition if is_in_database => vec![plain],
            FaultKind::Delay if is_in_database => vec![plain.lasting(instant), plain],
            // A job that has crashed does not go on, however soon its process is back.
            FaultKind::Crash => vec![Form { scale: Scale::None, ..plain }],
            FaultKind::Partition => {
                let some_nodes = some_nodes(plan).map(|nodes| plain.from(&nodes, plan));
                [plain, database, both].into_iter().chain(some_nodes).collect()
            }
            // One late message can be overtaken, and a link that stays slow keeps its order.
            FaultKind::Delay => {
                let for_a_while = [1, 2].map(|thirds| plain.lasting(lease_of(plan) * thirds / 3));
                [plain.lasting(instant), database.lasting(instant), plain, database, both]
                    .into_iter()
                    .chain(for_a_while)
                    .collect()
            }
            FaultKind::ClockJump => vec![plain.clone(), plain.backwards()],
            _ => vec![plain],
        }
    }

    /// Every form of this kind on servers that nothing else has happened to. A partition can leave `holder` with
    /// the primary.
    pub fn on_servers(kind: FaultKind, holder: ProcessId, plan: &Plan) -> Vec<Form> {
        Form::on_nodes(kind, &unlike_nodes(plan).collect::<Vec<_>>(), holder, plan)
    }

    /// The same where other faults may have set any node apart.
    pub fn on_every_server(kind: FaultKind, holder: ProcessId, plan: &Plan) -> Vec<Form> {
        match plan.faults.is_empty() {
            true => Form::on_servers(kind, holder, plan),
            false => Form::on_nodes(kind, &nodes(plan).collect::<Vec<_>>(), holder, plan),
        }
    }

    fn on_nodes(kind: FaultKind, targets: &[Party], holder: ProcessId, plan: &Plan) -> Vec<Form> {
        let primary = Party::Node(NodeId::FIRST);
        if !can_hit(kind, primary) {
            return Vec::new();
        }
        if kind.follows_primary() {
            return vec![Form::plain(kind, &[], plan)];
        }
        let mut forms: Vec<Form> = targets.iter().map(|&node| Form::plain(kind, &[node], plan)).collect();
        match kind {
            FaultKind::Crash if plan.servers.persistence == Persistence::EverySecond => {
                forms.extend(forms.clone().into_iter().map(Form::losing_power));
            }
            FaultKind::ClockJump => forms.extend(forms.clone().into_iter().map(Form::backwards)),
            FaultKind::Partition if plan.servers.has_replicas() => {
                let mut others: Vec<Party> = nodes(plan).skip(1).collect();
                forms.push(forms[0].from(&others, plan));
                others.push(Party::Detector);
                forms.push(forms[0].from(&others, plan));
                forms.push(Form::plain(kind, &[primary, Party::Process(holder)], plan));
            }
            _ => {}
        }
        forms
    }

    fn plain(kind: FaultKind, on: &[Party], plan: &Plan) -> Form {
        let has = |key| kind.own_keys().contains(&key);
        let fault = Fault {
            kind: Some(kind),
            on: (!on.is_empty()).then(|| names(on, plan)),
            run: has("run").then(|| "FLUSHDB".into()),
            by: has("by").then_some(Offset { size: Span::exactly(0), backwards: false }),
            ..Fault::default()
        };
        let scale = match (has("by"), has("for")) {
            (true, _) => Scale::Shift,
            (false, true) => Scale::Length,
            (false, false) => Scale::None,
        };
        Form { fault, scale }
    }

    fn from(&self, far_side: &[Party], plan: &Plan) -> Form {
        Form { fault: Fault { from: Some(names(far_side, plan)), ..self.fault.clone() }, ..*self }
    }

    fn lasting(&self, length: Micros) -> Form {
        Form { fault: Fault { lasts: Some(Span::exactly(length)), ..self.fault.clone() }, ..*self }
    }

    fn backwards(mut self) -> Form {
        self.fault.by = self.fault.by.map(|by| Offset { backwards: true, ..by });
        self
    }

    fn losing_power(mut self) -> Form {
        self.fault.power_loss = Some(true);
        self
    }

    /// Whether it only comes between a client and the database.
    pub(super) fn only_hits_database(&self) -> bool {
        matches!(self.fault.from.as_deref(), Some([far_side]) if far_side == DATABASE_NAME)
    }

    /// The fault as a file has it.
    pub fn placed(&self, at: Moment, size: Micros) -> Fault {
        let mut fault = Fault { at: Some(at), ..self.fault.clone() };
        match (self.scale, &mut fault.by) {
            (Scale::Length, _) => fault.lasts = Some(Span::exactly(size)),
            (Scale::Shift, Some(by)) => by.size = Span::exactly(size),
            _ => {}
        }
        fault
    }

    /// The same in a plan, which spares checking the file again.
    pub(super) fn place(&self, fault: &mut PlannedFault, at: Micros, size: Micros) {
        fault.onset = Onset::At(Span::exactly(at));
        match self.scale {
            Scale::Length => fault.lasts = Some(Span::exactly(size)),
            Scale::Shift => fault.by.size = Span::exactly(size),
            Scale::None => {}
        }
    }
}

fn names(parties: &[Party], plan: &Plan) -> Vec<String> {
    parties.iter().map(|&party| plan.party_name(party)).collect()
}

fn nodes(plan: &Plan) -> impl Iterator<Item = Party> + use<> {
    plan.servers.node_ids().iter().map(Party::Node)
}

/// One node for each part that a node can play: the primary and a replica, or a node that a client is cut off
/// from and one that it is not. A lock that takes its nodes in turn tells them all apart.
fn unlike_nodes(plan: &Plan) -> impl Iterator<Item = Party> + use<> {
    let takes_turns = |recipe| matches!(recipe, Recipe::RedissonMulti | Recipe::RedissonRedlock);
    let are_all_unlike = plan.libraries.iter().any(|library| takes_turns(library.recipe));
    let other = if plan.servers.is_replicated() { 1 } else { plan.servers.nodes - 1 };
    let is_unlike = move |&(index, _): &(usize, Party)| are_all_unlike || index == 0 || index == other;
    nodes(plan).enumerate().filter(is_unlike).map(|(_, node)| node)
}

/// The most nodes that a client can lose and go on: a minority, or the member that its session is on.
fn some_nodes(plan: &Plan) -> Option<Vec<Party>> {
    let minority = (plan.servers.voters() - 1) / 2;
    match plan.servers.voters() {
        1 => plan.servers.is_consensus().then(|| nodes(plan).take(1).collect()),
        voters => Some(nodes(plan).skip(voters - minority.max(1)).collect()),
    }
}
