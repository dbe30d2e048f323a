//! The members lose their leader, and elect one again.

use super::member::Standing;
use super::{Ensemble, EnsembleTask};
use crate::scenario::{Micros, Span};
use crate::server::{Failover, Host, Task};
use crate::trace::{Event, NodeId, Party};

/// Unless it is held, nothing is written and no session ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Leadership {
    Held,
    /// The leader has no majority. Unless a crash is the cause, it keeps its place if it gets one back in time.
    Doubted {
        until: Micros,
        has_crashed: bool,
    },
    Vacant {
        /// `None` while no majority can hold an election.
        elects_at: Option<Micros>,
    },
}

/// A `failover` fault that is under way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Forced {
    failover: Failover,
    promotes_at: Option<Micros>,
}

impl Ensemble {
    /// Whether both run, and pings pass between them.
    fn hears(&self, a: NodeId, b: NodeId, host: &impl Host) -> bool {
        self.members[a].health.is_running()
            && self.members[b].health.is_running()
            && !host.is_silent(Party::Node(a), Party::Node(b))
    }

    fn is_majority(&self, counts: impl Fn(NodeId) -> bool) -> bool {
        self.members.indices().filter(|&node| counts(node)).count() > self.members.len() / 2
    }

    fn has_majority(&self, node: NodeId, host: &impl Host) -> bool {
        self.is_majority(|other| self.hears(node, other, host))
    }

    pub(in crate::server) fn can_fail_over(&self) -> bool {
        self.forced.is_none()
    }

    /// The leader's crash follows.
    pub(in crate::server) fn begin_failover(
        &mut self,
        failover: Failover,
        lasts: Option<Micros>,
        host: &mut impl Host,
    ) {
        let promotes_at = lasts.map(|lasts| host.now() + lasts);
        self.forced = Some(Forced { failover, promotes_at });
        let missed_at = host.now() + self.chance.pick(self.timing.patience_after_crash);
        let until = promotes_at.map_or(missed_at, |promotes_at| promotes_at.min(missed_at));
        self.leadership = Leadership::Doubted { until: review_at(until, host), has_crashed: true };
    }

    /// Who runs, or who hears whom, may have changed.
    pub(in crate::server) fn review(&mut self, host: &mut impl Host) {
        while let Some(next) = self.next_leadership(host) {
            self.leadership = next;
            if matches!(next, Leadership::Vacant { .. }) {
                self.review_members(host);
            }
        }
        self.review_members(host);
        // A leader that wakes up ends what is overdue before it reads what has come.
        self.sweep(host);
        for node in self.members.indices() {
            if self.members[node].health.is_running() {
                self.catch_up(node, host);
            }
        }
    }

    fn next_leadership(&mut self, host: &mut impl Host) -> Option<Leadership> {
        let (now, leader) = (host.now(), self.store.leader);
        let stands = self.has_majority(leader, host);
        let is_anyone_running = self.members.iter().any(|member| member.health.is_running());
        let has_crashed = self.members[leader].health.is_down()
            || !self.is_majority(|node| !self.members[node].health.is_down());
        match self.leadership {
            Leadership::Held if stands => None,
            Leadership::Held => {
                let timing = &self.timing;
                let patience =
                    if has_crashed { timing.patience_after_crash } else { timing.patience_in_silence };
                let until = review_at(now + self.chance.pick(patience), host);
                Some(Leadership::Doubted { until, has_crashed })
            }
            Leadership::Doubted { has_crashed: false, .. } if stands => Some(Leadership::Held),
            Leadership::Doubted { until, has_crashed: false } if has_crashed => {
                let missed_at = now + self.chance.pick(self.timing.patience_after_crash);
                Some(Leadership::Doubted {
                    until: review_at(missed_at.min(until).max(now), host),
                    has_crashed,
                })
            }
            Leadership::Doubted { until, .. } if now < until => None,
            Leadership::Doubted { .. }
                if !(is_anyone_running || has_crashed || self.timing.ages_in_a_pause) =>
            {
                None
            }
            Leadership::Doubted { .. } => {
                let by_itself = now + self.chance.pick(self.timing.election);
                let elects_at = self.forced.and_then(|forced| forced.promotes_at).unwrap_or(by_itself);
                Some(Leadership::Vacant { elects_at: Some(review_at(elects_at.max(now), host)) })
            }
            Leadership::Vacant { elects_at: Some(elects_at) } if now < elects_at => None,
            Leadership::Vacant { elects_at: Some(_) } => Some(self.elect(host)),
            Leadership::Vacant { elects_at: None } if self.candidates(host).is_empty() => None,
            Leadership::Vacant { elects_at: None } => {
                let has_restarted = self.restarted_at == Some(now);
                let election = if has_restarted {
                    self.timing.election_after_restart
                } else {
                    self.timing.election_after_silence
                };
                let elects_at = now + self.chance.pick(election);
                Some(Leadership::Vacant { elects_at: Some(review_at(elects_at, host)) })
            }
        }
    }

    fn candidates(&self, host: &impl Host) -> Vec<NodeId> {
        self.members.indices().filter(|&node| self.has_majority(node, host)).collect()
    }

    /// Any candidate can win. Under the default seed it is the last leader, or else the first.
    fn elect(&mut self, host: &mut impl Host) -> Leadership {
        let (candidates, replaced) = (self.candidates(host), self.store.leader);
        let Some(&first) = candidates.first() else { return Leadership::Vacant { elects_at: None } };
        let failover = self.forced.take().map(|forced| forced.failover);
        let drawn = self.chance.draw(Span::between(0, candidates.len() as Micros - 1));
        let preferred =
            [failover.and_then(|it| it.to), drawn.map(|at| candidates[at as usize]), Some(replaced)];
        let winner = preferred.into_iter().flatten().find(|node| candidates.contains(node)).unwrap_or(first);
        if self.members[replaced].health.is_paused() && !self.timing.hangs_up {
            self.members[replaced].old_deadlines = Some(self.store.deadlines());
        }
        self.store.install(winner, self.timing.grace, host);
        if let Some(Failover { fault, .. }) = failover {
            host.record(Event::FaultEnded { fault, on: Some(Party::Node(replaced)) });
        }
        Leadership::Held
    }

    fn review_members(&mut self, host: &mut impl Host) {
        let now = host.now();
        for node in self.members.indices() {
            let is_in_touch =
                self.leadership == Leadership::Held && self.hears(node, self.store.leader, host);
            let member = &mut self.members[node];
            let gives_up_at = match (member.standing, self.leadership) {
                (Standing::Leaderless, _) => None,
                (Standing::InTouch, _) if is_in_touch => None,
                (_, Leadership::Vacant { .. }) => Some(now),
                (Standing::Adrift { gives_up_at }, _) => Some(gives_up_at),
                (Standing::InTouch, Leadership::Doubted { until, .. }) => Some(until),
                (Standing::InTouch, Leadership::Held) => {
                    Some(review_at(now + self.timing.patience_in_silence.usual, host))
                }
            };
            if let Some(gives_up_at) = gives_up_at {
                member.standing = Standing::Adrift { gives_up_at };
                if gives_up_at <= now && member.health.is_running() {
                    self.give_leader_up(node, host);
                }
            }
            if is_in_touch {
                self.members[node].standing = Standing::InTouch;
            }
        }
    }
}

/// Returns the time.
fn review_at(time: Micros, host: &mut impl Host) -> Micros {
    host.schedule(time, Task::Ensemble(EnsembleTask::Review));
    time
}
