//! Checks each `[[fault]]` against its kind, and resolves its names.

use rustc_hash::FxHashMap;

use super::Plan;
use crate::net::Sides;
use crate::redis::Command;
use crate::scenario::{
    Anchor, Cause, Duration, Error, Fault, FaultKind, Field, Limit, MS, Micros, Offset, Scenario, Section,
    Share, Span, Table, Topology,
};
use crate::server::{Backend, Servers};
use crate::trace::{FaultId, NodeId, Party};

#[derive(Clone, Debug)]
pub enum Onset {
    At(Span),
    /// When one of these processes first completes the step or command. None listed means any.
    After(Anchor, Vec<Party>),
    /// On each target separately, when it first completes the step or command.
    AfterOwn(Anchor),
}

#[derive(Clone, Debug)]
pub struct PlannedFault {
    pub kind: FaultKind,
    pub on: Vec<Party>,
    pub onset: Onset,
    /// `None` for an instant, or for the rest of the run.
    pub lasts: Option<Span>,
    /// The other side of a partition or delay. `None` is everyone else but the database.
    pub from: Option<Vec<Party>>,
    pub to: Option<NodeId>,
    pub by: Offset,
    pub share: Share,
    pub period: Micros,
    pub power_loss: bool,
    /// An operator's command, as typed and as parsed.
    pub run: Option<String>,
    pub command: Option<Command>,
    /// How many earlier faults have the same kind and first target. It keeps their random draws apart.
    pub ordinal: u32,
}

impl PlannedFault {
    pub const DEFAULT_SHARE: Share = Share(Share::WHOLE / 10);
    pub const DEFAULT_PERIOD: Micros = 100 * MS;

    /// Faults of one kind on one first target draw by their order among themselves.
    fn series(&self) -> (&'static str, Party) {
        (self.kind.word(), self.on.first().copied().unwrap_or(Party::Node(NodeId::FIRST)))
    }

    fn has_range(&self) -> bool {
        matches!(self.onset, Onset::At(at) if at.is_range())
            || self.lasts.is_some_and(|lasts| lasts.is_range())
            || self.by.size.is_range()
    }

    pub(super) fn latest_start(&self) -> Micros {
        if let Onset::At(at) = self.onset { at.high } else { 0 }
    }

    /// The most that this fault can hold a run up.
    pub(super) fn longest_effect(&self, servers: &Servers, lease: Micros) -> Micros {
        let failover = if servers.is_replicated() && self.kind.hits_nodes() {
            servers.failover_time().max(servers.down_after)
        } else {
            0
        };
        let length = self.lasts.map_or(failover, |lasts| lasts.high) + self.by.size.high;
        // Targets that each wait for their own step can be hit one after another, each leaving a key.
        let turns = if let Onset::AfterOwn(_) = self.onset { self.on.len() as Micros } else { 1 };
        length * turns + lease * (turns - 1)
    }

    /// Whom this partition or delay comes between.
    pub fn sides(&self) -> Sides<'_> {
        Sides { near: &self.on, far: self.from.as_deref() }
    }

    pub fn separates(&self, a: Party, b: Party) -> bool {
        self.sides().separate(a, b)
    }
}

type Blamed<T> = Result<T, (Cause, &'static str)>;

impl Plan {
    pub(super) fn add_faults(&mut self, scenario: &Scenario) -> Result<(), Error> {
        Limit::Faults.admit(scenario.faults.len())?;
        for (index, fault) in scenario.faults.iter().enumerate() {
            let planned = self
                .plan_fault(scenario, fault)
                .map_err(|(cause, key)| cause.at(Section::Fault(index), key))?;
            self.faults.push(planned);
        }
        self.number_faults();
        Ok(())
    }

    fn number_faults(&mut self) {
        let mut counts = FxHashMap::default();
        for fault in &mut self.faults {
            let count = counts.entry(fault.series()).or_insert(0);
            fault.ordinal = *count;
            *count += 1;
        }
    }

    /// The plan of the file with these faults deleted.
    pub fn without_faults(&self, deleted: &[FaultId]) -> Plan {
        let mut plan = self.clone();
        let mut ids = self.faults.indices();
        plan.faults.retain(|_| ids.next().is_some_and(|id| !deleted.contains(&id)));
        plan.number_faults();
        plan
    }

    /// Whether deleting this fault gives a later one other values from its ranges.
    pub fn redraws_without(&self, fault: FaultId) -> bool {
        let series = self.faults[fault].series();
        self.faults[fault + 1..].iter().any(|later| later.series() == series && later.has_range())
    }

    fn plan_fault(&mut self, scenario: &Scenario, fault: &Fault) -> Blamed<PlannedFault> {
        let kind = fault.kind.ok_or((Cause::Missing, "kind"))?;
        self.check_keys(kind, fault)?;
        let parties = |names: &[String], key| {
            let parties = self.resolve_all(scenario, names).map_err(|cause| (cause, key));
            parties.map(|parties| self.with_lock_in_database(parties, kind))
        };
        let on = if kind.follows_primary() {
            Vec::new()
        } else {
            parties(fault.on.as_deref().ok_or((Cause::Missing, "on"))?, "on")?
        };
        if let Some(&party) = on.iter().find(|&&party| !can_hit(kind, party)) {
            return Err((Cause::WrongTarget { kind, name: self.party_name(party) }, "on"));
        }
        let from = fault.from.as_deref().map(|from| parties(from, "from")).transpose()?;
        let from = from.or_else(|| self.all_but(&on, kind));
        if let Some(&party) = from.iter().flatten().find(|party| on.binary_search(party).is_ok()) {
            return Err((Cause::BothSides(self.party_name(party)), "from"));
        }
        let to = fault.to.as_ref().map(|to| {
            parties(std::slice::from_ref(to), "to")?[0]
                .as_node()
                .ok_or_else(|| (Cause::NotANode(to.clone()), "to"))
        });
        let onset = match (fault.at, fault.after, &fault.of) {
            (Some(at), None, None) => Onset::At(at.span),
            (None, Some(anchor), Some(of)) => match parties(std::slice::from_ref(of), "of")? {
                watched if watched[0].as_process().is_some() => Onset::After(anchor, watched),
                _ => return Err((Cause::NotAClient(of.clone()), "of")),
            },
            (None, Some(anchor), None) => {
                let clients: Vec<Party> =
                    on.iter().copied().filter(|party| party.as_process().is_some()).collect();
                let each_its_own = !kind.hits_links() && !on.is_empty() && clients.len() == on.len();
                if each_its_own { Onset::AfterOwn(anchor) } else { Onset::After(anchor, clients) }
            }
            _ => return Err((Cause::NeedsAtOrAfter, "at")),
        };
        let to = to.transpose()?;
        Limit::CommandLength
            .admit(fault.run.iter().flat_map(|line| line.chars()).count())
            .map_err(|cause| (cause, "run"))?;
        let command = fault.run.as_ref().map(|line| Command::parse(line, &mut self.names)).transpose();
        Ok(PlannedFault {
            kind,
            on,
            onset,
            lasts: fault.lasts,
            from,
            to,
            by: fault.by.unwrap_or(Offset { size: Span::exactly(0), backwards: false }),
            share: fault.share.unwrap_or(PlannedFault::DEFAULT_SHARE),
            period: fault.period.map_or(PlannedFault::DEFAULT_PERIOD, |period| period.0),
            power_loss: fault.power_loss.unwrap_or(false),
            run: fault.run.clone(),
            command: command.map_err(|message| (Cause::BadCommand(message), "run"))?,
            ordinal: 0,
        })
    }

    /// A database that keeps the lock is `r1` as well as `db`. Both are cut off together, and only `r1` can stop.
    fn with_lock_in_database(&self, mut parties: Vec<Party>, kind: FaultKind) -> Vec<Party> {
        let is_server = |party: &mut Party| party.as_process().is_none();
        if self.servers.backend == Backend::Database && parties.extract_if(.., is_server).count() > 0 {
            let database = kind.hits_links().then_some(Party::Database);
            parties.splice(0..0, [Party::Node(NodeId::FIRST)].into_iter().chain(database));
        }
        parties
    }

    /// There, the other side of a client's partition or delay is that database.
    fn all_but(&self, near: &[Party], kind: FaultKind) -> Option<Vec<Party>> {
        let applies = self.servers.backend == Backend::Database
            && kind.hits_links()
            && !near.contains(&Party::Database);
        applies.then(|| vec![Party::Node(NodeId::FIRST), Party::Database])
    }

    fn check_keys(&self, kind: FaultKind, fault: &Fault) -> Blamed<()> {
        let is_set = |key: &str| fault.field(key).is_some_and(Field::is_set);
        let common: &[&str] = if kind.follows_primary() {
            &["kind", "at", "after", "of"]
        } else {
            &["kind", "on", "at", "after", "of"]
        };
        let is_foreign = |key: &&&str| !common.contains(key) && !kind.own_keys().contains(key) && is_set(key);
        // A slot migration happens to the primary, and files may say so.
        let is_excused = |key: &str| kind == FaultKind::MigrateSlot && key == "on";
        if let Some(key) = fault.keys().iter().filter(is_foreign).find(|key| !is_excused(key)) {
            return Err((Cause::KeyNotForFault(kind), key));
        }
        let required: &[&'static str] = match kind {
            FaultKind::Pause | FaultKind::Stall | FaultKind::Throttle | FaultKind::MigrateSlot => &["for"],
            FaultKind::Delay | FaultKind::ClockJump => &["by"],
            FaultKind::Command => &["run"],
            _ => &[],
        };
        if let Some(key) = required.iter().find(|key| !is_set(key)) {
            return Err((Cause::Missing, key));
        }
        for (span, key) in [(fault.lasts, "for"), (fault.by.map(|by| by.size), "by")] {
            if span.is_some_and(|span| span.has_tail) {
                return Err((Cause::TailNotAllowed, key));
            }
        }
        match kind {
            FaultKind::Failover if !self.servers.is_consensus() && !self.servers.is_redis() => {
                Err((Cause::NotRedis(self.servers.recipe), "kind"))
            }
            FaultKind::Failover if !self.servers.has_replicas() => Err((Cause::NeedsReplicas, "kind")),
            FaultKind::Evict | FaultKind::Command | FaultKind::MigrateSlot if !self.servers.is_redis() => {
                Err((Cause::NotRedis(self.servers.recipe), "kind"))
            }
            FaultKind::MigrateSlot if self.servers.topology != Topology::Cluster => {
                Err((Cause::NeedsCluster, "kind"))
            }
            FaultKind::Delay if fault.by.is_some_and(|by| by.backwards) => Err((Cause::MustBePositive, "by")),
            _ if fault.period == Some(Duration(0)) => Err((Cause::MustBePositive, "period")),
            _ => Ok(()),
        }
    }
}

/// Whether a fault of this kind can name the party in its `on`.
pub fn can_hit(kind: FaultKind, party: Party) -> bool {
    match party {
        Party::Database => kind.hits_links(),
        Party::Detector => kind.hits_links() || matches!(kind, FaultKind::Pause | FaultKind::Crash),
        Party::Node(_) => kind.hits_nodes(),
        Party::Process(_) => kind.hits_clients(),
    }
}
