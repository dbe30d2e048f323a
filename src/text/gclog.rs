//! What is said about a GC log.

use super::{Lang, plural};
use crate::gclog::{Dialect, Log, Problem, Stop};
use crate::scenario::MS;

phrases! {
    LONGEST_STOPS = "Longest stops:", "最长的几次停顿：";
    UNTIMED = "The log has no time stamps, so it shows how long each stop was but not when.",
        "日志没有时间戳，只能看出每次停顿的时长，看不出发生的时间。";
    UPTIME_ONLY = "The log has no dates, so times count from the start of the process.",
        "日志没有日期，时间从进程启动时算起。";
}

impl Lang {
    pub fn dialect(self, dialect: Dialect) -> &'static str {
        self.of(match dialect {
            Dialect::JdkLegacy => phrase!("JVM log (JDK 8 or older)", "JVM 日志（JDK 8 及更早）"),
            Dialect::JdkUnified => phrase!("JVM log (JDK 9 or newer)", "JVM 日志（JDK 9 及以上）"),
            Dialect::Go => phrase!("Go gctrace log", "Go gctrace 日志"),
            Dialect::Node => phrase!("Node --trace-gc log", "Node --trace-gc 日志"),
        })
    }

    pub fn log_problem(self, problem: Problem) -> String {
        match problem {
            Problem::NotAGcLog => say!(
                self,
                "this is not a GC log: no line comes from HotSpot's -Xlog:gc or -XX:+PrintGC, Go's gctrace or \
                 Node's --trace-gc. A compressed or UTF-16 log must first be saved as plain UTF-8 text",
                "这不是 GC 日志：没有任何一行来自 HotSpot 的 -Xlog:gc 或 -XX:+PrintGC、Go 的 gctrace 或 \
                 Node 的 --trace-gc。压缩过的或 UTF-16 编码的日志请先转存为 UTF-8 纯文本"
            ),
            Problem::NoPauses(dialect) => {
                let name = self.dialect(dialect);
                let flag = match dialect {
                    Dialect::JdkLegacy => "-XX:+PrintGCApplicationStoppedTime",
                    _ => "-Xlog:gc*,safepoint",
                };
                say!(
                    self,
                    "this is a {name}, but it has no pauses in it. To record every stop, run with {flag}",
                    "这是 {name}，但其中没有任何停顿。要记录每一次停顿，请加上 {flag}"
                )
            }
        }
    }

    pub fn log_summary(self, log: &Log) -> String {
        let name = self.dialect(log.dialect);
        let count = log.stops.len();
        let s = plural(count as u64);
        let max = self.length(log.max());
        let total = self.length(log.total());
        let covered = self.length(log.covered());
        let period = if log.timed { say!(self, " in {covered}", "{covered}内") } else { String::new() };
        say!(
            self,
            "{name}: {count} stop{s}{period}, {total} in all. The longest took {max}.",
            "{name}：{period}停顿 {count} 次，合计 {total}，最长 {max}。"
        )
    }

    pub fn log_stop(self, log: &Log, stop: Stop) -> String {
        let length = self.length(stop.length);
        let start = self.instant(stop.start, log.clock, MS);
        let uptime = self.instant(stop.start, None, MS);
        match log.clock {
            _ if !log.timed => length,
            Some(_) => {
                say!(self, "{length} from {start} (at {uptime})", "{length}，始于 {start}（第 {uptime}）")
            }
            None => say!(self, "{length} from {start}", "{length}，始于第 {start}"),
        }
    }
}
