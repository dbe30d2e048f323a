//! What the command line says about files and expectations.

use super::{Lang, plural};
use crate::analysis::Mismatch;
use crate::scenario::Amount;

phrases! {
    NOTHING_TO_CHECK = "nothing to check: there is no [expect] with a verdict or a measure in it", "没有可检查的内容：缺少带结论或指标的 [expect]";
    NOT_UTF8 = "the file is not UTF-8 text; save it as UTF-8", "文件不是 UTF-8 文本，请另存为 UTF-8 编码";
    NO_FENCES = "the file has no `leaseline` code fence", "文件中没有 `leaseline` 代码块";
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
