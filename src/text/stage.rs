//! What the stage says of each client, the store and the data.

use super::{Lang, timeline};
use crate::analysis::{Belief, CallOutcome, StepResult, Watchdog};
use crate::client::{Backend, Library};
use crate::plan::{JobStep, Plan};
use crate::scenario::{Action, Micros};
use crate::trace::Ending;

phrases! {
    STAGE = "At the playhead", "播放头所在时刻";
    NO_KEY = "free", "无人持有";
    REMOVE_LINE = "Remove this line", "删除这一行";
    UNLOCKING = "is unlocking", "正在解锁";
    NEVER_WRITTEN = "not written yet", "尚未写入";
}

impl Lang {
    pub fn belief(self, belief: Belief) -> &'static str {
        self.of(match belief {
            Belief::NotStarted => phrase!("not started", "尚未开始"),
            Belief::Waiting => phrase!("waits for the lock", "正在等锁"),
            Belief::Holds { .. } => phrase!("believes it holds", "认为自己持有锁"),
            Belief::RunsUnlocked => phrase!("has no lock", "没有持锁"),
            Belief::Ended(Ending::Finished) => phrase!("done", "已经完成"),
            Belief::Ended(Ending::LockFailed) => phrase!("turned away", "没有拿到锁"),
            Belief::Ended(Ending::ReadFailed) => phrase!("gave up on its read", "读取超时，已放弃"),
            Belief::Ended(Ending::RolledBack) => phrase!("lost its transaction", "事务已回滚"),
            Belief::Ended(Ending::Aborted) => phrase!("knows it lost the lock", "已知道锁丢了"),
            Belief::Ended(Ending::Interrupted) => phrase!("interrupted", "已被中断"),
            Belief::Ended(Ending::Crashed) | Belief::Down => phrase!("crashed", "已崩溃"),
        })
    }

    /// The note beside a line of code.
    pub fn step_result(self, result: StepResult, step: &JobStep, plan: &Plan) -> String {
        let note = match (result, step.action) {
            (StepResult::Running(done), Action::Work) => {
                let (done, all) = (self.length(done), self.span(step.length.unwrap_or_default()));
                return say!(self, "{done} of {all}", "{done} / {all}");
            }
            (StepResult::Running(waited), Action::Lock) => return self.length(waited),
            (StepResult::Read(row, is_outdated), _) => {
                let row = self.row(row, &plan.data);
                return if is_outdated { say!(self, "{row}, outdated", "{row}（旧快照）") } else { row };
            }
            (StepResult::WaitsForRow(other), _) => return self.waits_for(&plan.thread_name(other)),
            (StepResult::Staged, _) => phrase!("uncommitted", "未提交"),
            (StepResult::RolledBack, _) => timeline::ROLLED_BACK,
            (StepResult::Done, Action::Commit) => timeline::COMMITTED,
            (StepResult::Skipped, _) => phrase!("skipped", "已跳过"),
            (StepResult::Called(CallOutcome::TookEffect), _) => phrase!("called", "已调用"),
            (StepResult::Called(CallOutcome::Repeated), _) => phrase!("called again", "重复调用"),
            (StepResult::Called(CallOutcome::Dropped), _) => phrase!("repeat dropped", "已去重"),
            (StepResult::Returned(true), Action::CheckExists) => phrase!("someone holds", "有人持有"),
            (StepResult::Returned(true), Action::Lock) => phrase!("granted", "成功"),
            (StepResult::Returned(true), Action::Check) => phrase!("still held", "仍持有"),
            (StepResult::Returned(false), _) => phrase!("fails", "失败"),
            (StepResult::TimedOut, _) => phrase!("timed out", "超时"),
            (StepResult::Written, _) => phrase!("written", "已写入"),
            (StepResult::BadWrite, _) => phrase!("bad write", "错误写入"),
            (StepResult::WriteRefused, _) => phrase!("refused", "被拒绝"),
            _ => return String::new(),
        };
        self.of(note).into()
    }

    /// Only a lock in Redis calls it a watchdog.
    pub fn watchdog(self, watchdog: Watchdog, library: &Library) -> String {
        let name = self.of(match library.backend() {
            Backend::Redis | Backend::None => phrase!("Watchdog", "看门狗"),
            Backend::Consensus => phrase!("Session", "会话"),
            Backend::Kubernetes => phrase!("Renew loop", "续期循环"),
            Backend::Database => phrase!("Ping", "心跳查询"),
        });
        match watchdog {
            Watchdog::None if library.permits.is_some() => {
                say!(self, "A permit has no lease", "许可没有租约")
            }
            Watchdog::None if library.backend() == Backend::Database => {
                say!(self, "Its lock has no lease, only a connection", "这把锁没有租约，只跟着连接走")
            }
            Watchdog::None => self.of(phrase!("Nothing renews its lease", "租约不会续期")).into(),
            Watchdog::Idle => say!(self, "{name}: no lock to keep", "{name}：没有需要续期的锁"),
            Watchdog::Running | Watchdog::Overdue(0) => {
                say!(self, "{name}: a renewal is due", "{name}：该续期了")
            }
            Watchdog::RenewsIn(left) => {
                let left = self.length(left);
                say!(self, "{name}: renews in {left}", "{name}：{left}后续期")
            }
            Watchdog::Overdue(late) => {
                let late = self.length(late);
                say!(self, "{name}: renewal is {late} overdue", "{name}：续期已晚了 {late}")
            }
            Watchdog::Retrying => {
                say!(self, "{name}: a renewal failed, and it tries again", "{name}：续期失败，正在重试")
            }
            Watchdog::Stopped => say!(self, "{name}: no longer renews", "{name}：已停止续期"),
        }
    }

    pub fn on_nodes(self, owner: &str, count: usize, all: usize) -> String {
        say!(self, "{owner} on {count}/{all}", "{owner}（{count}/{all} 个节点）")
    }

    pub fn time_left(self, left: Micros) -> String {
        let left = self.length(left);
        say!(self, "{left} left", "还剩 {left}")
    }

    pub fn does_not_back(self, who: &str) -> String {
        say!(self, "{who}'s lock is gone", "{who} 的锁已经不在")
    }

    pub fn written_by(self, row: &str, who: &str) -> String {
        say!(self, "{row}, written by {who}", "{row}，由 {who} 写入")
    }

    /// The name of a line's handle.
    pub fn line_of_job(self, code: &str) -> String {
        say!(self, "{code} Drag it or press ↑ or ↓ to move it", "{code} 拖动或按 ↑、↓ 可移动这一行")
    }

    pub fn others_on_key(self, holding: usize, all: usize) -> String {
        match holding {
            0 => say!(self, "Also on this key: {all} more", "这个键上还有 {all} 个竞争者"),
            _ => say!(
                self,
                "Also on this key: {all} more, with {holding} holding it",
                "这个键上还有 {all} 个竞争者，其中 {holding} 个持有锁"
            ),
        }
    }
}
