//! What a run's measures do not count, though its reader should know.

use super::Lang;
use crate::analysis::{Run, ThreadHistory, Verdict};
use crate::client::Backend;
use crate::scenario::{Action, Guard};
use crate::trace::{JobEvent, ServiceId};

/// A service that some job called, though its write was refused or rolled back.
fn called_in_vain(history: &ThreadHistory) -> Option<ServiceId> {
    let (mut called, mut refused) = (None, None);
    history.events.iter().find_map(|&(_, event)| {
        match event {
            JobEvent::Called { job, service, took_effect: true } => called = Some((job, service)),
            JobEvent::Write { job, accepted: false, .. } => refused = Some(job),
            JobEvent::TransactionEnded { committed: false } => refused = called.map(|(job, _)| job),
            JobEvent::Began => called = None,
            _ => {}
        }
        called.filter(|&(job, _)| refused == Some(job)).map(|(_, service)| service)
    })
}

impl Lang {
    pub(super) fn near_misses(self, run: &Run) -> impl Iterator<Item = String> {
        self.unlock_before_commit(run)
            .into_iter()
            .chain(self.call_in_vain(run))
            .chain(self.missing_commit(run))
    }

    /// Where no work gets done at all, the verdict says so itself.
    fn missing_commit(self, run: &Run) -> Option<String> {
        let mut processes =
            run.plan.processes.iter().filter(|_| run.findings.measures.verdict() == Verdict::Safe);
        let who = &processes.find(|process| run.plan.jobs[process.client].never_commits())?.name;
        Some(say!(
            self,
            "{who} never commits, so its write is rolled back.",
            "{who} 从未提交事务，它的写入会被回滚。"
        ))
    }

    fn unlock_before_commit(self, run: &Run) -> Option<String> {
        let plan = &run.plan;
        if run.findings.measures.verdict() != Verdict::Safe || plan.data.guard != Guard::None {
            return None;
        }
        let process = plan.processes.iter().find(|process| {
            let job = &plan.jobs[process.client];
            let library = &plan.libraries[process.library_at(0)];
            // Another key, or one that outlasts its unlock, may well cover the commit.
            library.backend() != Backend::None
                && library.hold_at_least == 0
                && job.keys.len() == 1
                && job.commits_after_unlock().next().is_some()
                && !job.keeps_data_inside_lock(plan.data.isolation)
                && job.has(Action::Read)
                && !job.has(Action::ReadForUpdate)
        })?;
        let who = &process.name;
        Some(say!(
            self,
            "That was luck: {who} unlocks before its commit, and a rival that reads in between gets the old value.",
            "这只是侥幸：{who} 先解锁后提交，对手若恰好在两者之间读取，拿到的就是旧值。"
        ))
    }

    /// For once-only work, such a call is a duplicate, which is a measure.
    fn call_in_vain(self, run: &Run) -> Option<String> {
        let mut threads = run.findings.history.threads.iter_enumerated().filter(|_| !run.plan.data.is_once());
        let (thread, service) =
            threads.find_map(|(thread, history)| Some((thread, called_in_vain(history)?)))?;
        let (who, service) = (run.plan.thread_name(thread), run.plan.service_name(service));
        Some(say!(
            self,
            "{who} called {service} though its write did not take effect, and nothing takes that call back.",
            "{who} 的写入没有生效，却调用了 {service}，这次调用无法撤回。"
        ))
    }
}
