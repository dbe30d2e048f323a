//! What the command line says about files and expectations.

use super::{Lang, plural};
use crate::analysis::Mismatch;
use crate::explore::Outcome;
use crate::scenario::{Amount, Claim};

phrases! {
    NOTHING_TO_CHECK = "nothing to check: there is no [expect] with a verdict or a measure in it", "没有可检查的内容：缺少带结论或指标的 [expect]";
    NOT_UTF8 = "the file is not UTF-8 text; save it as UTF-8", "文件不是 UTF-8 文本，请另存为 UTF-8 编码";
    NO_FENCES = "the file has no `leaseline` code fence", "文件中没有 `leaseline` 代码块";
    NOTHING_TO_FIX = "Nothing went wrong in this run, so there is nothing to fix. `leaseline verify` says what would break it.",
        "这次运行没有出问题，不需要修复。`leaseline verify` 可以找出什么会让它出问题。";
    NO_FIX = "None of the usual fixes applies.", "常见的修复方法都不适用。";
    PASSED = "ok", "通过";
    FAILED = "FAILED", "失败";
}

impl Lang {
    pub fn mismatch(self, mismatch: Mismatch) -> String {
        let name = mismatch.place().key;
        let (got, wanted) = match mismatch {
            Mismatch::Verdict { expected, actual } => (actual.word().into(), expected.word().into()),
            Mismatch::Amount { expected, actual, .. } => (self.amount(actual), self.amount(expected)),
        };
        match mismatch {
            Mismatch::Amount { expected: Amount::Time(_), within, .. } => {
                let within = self.setting(within);
                say!(
                    self,
                    "{name} is {got}, expected {wanted} within {within}",
                    "{name} 为 {got}，预期 {wanted}（容差 {within}）"
                )
            }
            _ => say!(self, "{name} is {got}, expected {wanted}", "{name} 为 {got}，预期 {wanted}"),
        }
    }

    /// `expected` is the key of `[expect]` that lists the claim.
    pub fn false_claim(self, claim: Claim, expected: &str, outcome: Option<&Outcome>) -> String {
        let claim = claim.spell();
        match outcome.map(|outcome| self.outcome(outcome)) {
            Some(got) => say!(self, "{claim}: {got}, expected {expected}", "{claim}：{got}，预期 {expected}"),
            None => say!(self, "{claim}: that fault cannot happen here", "{claim}：这里不可能发生这种故障"),
        }
    }

    pub fn impossible_harm(self, claim: Claim) -> String {
        let claim = claim.spell();
        say!(self, "{claim}: these jobs cannot do that harm", "{claim}：这些任务不可能造成这种危害")
    }

    pub fn tally(self, passed: usize, failed: usize) -> String {
        say!(self, "{passed} passed, {failed} failed", "{passed} 个通过，{failed} 个失败")
    }

    pub fn more_windows(self, count: usize) -> String {
        let s = plural(count as u64);
        say!(
            self,
            "… and {count} more window{s}; --json lists them all",
            "……另有 {count} 个窗口，可用 --json 查看全部"
        )
    }
}
