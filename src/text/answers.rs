//! The review, hunts and odds, in words, and the fixed phrases of every answer.

use super::{Lang, Phrase, plural, terms};
use crate::analysis::Verdict;
use crate::explore::{Check, NoFigures, Outlook, Proportion};
use crate::scenario::time::decimal;
use crate::scenario::{Micros, PauseSource, Place, Scenario, Section};

phrases! {
    TAB_WHY = "Why", "原因";
    NOTHING_WRONG = "Nothing went wrong in this run. “Break it for me” looks for the smallest fault that breaks it.", "这次运行没有出问题。点“帮我搞坏它”，可以找出能出问题的最小故障。";
    TRY_A_FIX = "Try a fix", "试试修复";
    BEFORE = "Before", "修改前";
    AFTER = "After", "修改后";
    NO_OVERLAP = "No overlap", "无双持有";
    NO_HELP = "Does not fix it", "没有解决";
    CHANGES = "Changes", "改动";
    NO_DIFFERENCE = "It does no harm here: the verdict is the same without it.", "它在这里没有造成危害：去掉它，结论也一样。";
    DANGER_MEANS = "Red on its track: starting there gives a double hold.", "轨道上的红色区域：从那里开始就会出现双持有。";

    BREAK_IT = "Break it for me", "帮我搞坏它";
    CANCEL = "Cancel", "取消";
    ALREADY_BROKEN = "This scenario already reaches the goal, with no added fault.", "这个场景不需要再加故障就已经出问题了。";
    NEEDS_FAULTS = "It comes on top of the faults that were there.", "它叠加在原有的故障之上。";
    REPLACED_FAULTS = "It replaces the earlier faults; Undo brings them back.", "它替换了原有的故障，可以撤销。";

    CHECKLIST = "Go-live checklist", "上线检查清单";
    MISSING = "Not met: ", "未满足：";
    IN_BRACKETS = "In brackets: the 95% interval of the sampling alone.", "括号内是 95% 置信区间，只反映抽样误差。";
    SHOW_ME = "Show me", "演示一下";
    SHOWN_ALREADY = "The run on screen shows it.", "当前这次运行就能看到。";
    POLLS_COUNTED = "The Metrics tab counts the polls, beside what waiting for a message would cost.", "“指标”页统计了轮询次数，并与等待解锁消息的做法作了对比。";
    REPLACED_RUN = "This run shows it, in place of your faults and starts; Undo brings them back.", "这次运行演示了这一点，它替换了原有的故障和开始时间，可以撤销。";
    TO_CHECK = "To check yourself: ", "需自行确认：";
    ALERT_RULES = "Alert rules for Prometheus", "Prometheus 告警规则";
    NOT_SHOWN = "no harm with these jobs", "对当前任务暂无影响";
    OVERLAP = "Overlap", "双持有";

    RISK_MAP = "Risk map", "风险图";
    ACROSS = "Across", "横轴";
    UP = "Up", "纵轴";
    RANGE = "Range", "范围";
    CLICK_A_CELL = "Click anywhere on the map to load that case.", "点击图上任意位置即可载入对应的情形。";
    ODDS = "Odds over seeds", "不同随机种子下的概率";
    NOTHING_VARIES = "Every seed ends the same way. Type a range, such as 10s..20s, as a start or a length to get odds.", "所有随机种子的结果都一样。把开始时间或时长写成范围（如 10s..20s），就能看到概率。";
    NO_RANGES = "Only the timing of libraries and elections varies here. Type a range, such as 10s..20s, as a start or a length to vary that too.", "这个场景里只有库的定时和选举耗时是随机的。把开始时间或时长写成范围（如 10s..20s），它们也会随机变化。";
    PAUSE_PROFILE = "Pause profile", "停顿模型";
    NO_PROFILE = "None chosen", "未选择";
    TYPED_PAUSES = "Your own pauses", "自行填写的停顿";
    PER_YEAR = "Per year, in a fleet", "整个集群每年的期望";
    DOUBLE_HOLDS_A_YEAR = "Double holds a year", "每年双持有次数";
    LOST_LOCKS_A_YEAR = "Lost locks a year", "每年丢锁次数";
    ASSUMED = "These pauses are an assumption, not a measurement. Edit them, or import your own GC log.", "这些停顿数据只是假设，并非实测。请修改它们，或导入你自己的 GC 日志。";
    FROM_LOG = "These pauses come from your GC log. A longer one than it shows may yet come.", "这些停顿来自你的 GC 日志，今后仍可能出现更长的停顿。";

    FROM_A_LOG = "Pauses from a GC log", "来自 GC 日志的停顿";
    IMPORT_LOG = "Import gc.log", "导入 gc.log";
    LOG_HELP = "Choose, drop or paste a GC log of a JVM, Go or Node. It is read here and never leaves your browser.", "选择、拖入或粘贴 JVM、Go 或 Node 的 GC 日志。日志只在本地读取，不会离开浏览器。";
    UNREADABLE = "The browser could not read the file.", "浏览器无法读取这个文件。";
    CHOOSE_LOG = "Choose a log…", "选择日志…";
    PASTE_LOG = "Or paste it here", "或粘贴到这里";
    LOG_OVERVIEW = "The longest stop in each part of the log. Click to choose another stretch.", "日志各时段中最长的停顿。点击可选择其他时段。";
    PROCESS_START = "Time of day when the process started, such as 03:00:00", "进程启动的时刻，例如 03:00:00";
}

pub fn check(check: Check) -> [Phrase; 2] {
    let (title, risk) = match check {
        Check::TakesALock => (
            phrase!("Every job takes the lock", "每个任务都加锁"),
            phrase!("A job with no lock runs beside any other.", "不加锁的任务会和其他任务同时执行。"),
        ),
        Check::DataInsideLock => (
            phrase!("Reads and writes are inside the lock", "读写都在锁内"),
            phrase!("Another job can come between a read and its write.", "其他任务可能插在读和写之间。"),
        ),
        Check::AtomicAcquire => (
            phrase!("Acquire is atomic", "加锁是原子操作"),
            phrase!(
                "A crash between SETNX and EXPIRE leaves a key that never expires.",
                "在 SETNX 和 EXPIRE 之间崩溃，会留下永不过期的锁。",
            ),
        ),
        Check::UniqueOwner => (
            phrase!("Each holder has its own id", "持有者标识唯一"),
            phrase!("Threads that share an id pass for one another.", "共用标识的线程会被当成同一个持有者。"),
        ),
        Check::CheckedRelease => (
            phrase!("Release checks the owner", "解锁时校验持有者"),
            phrase!("A late holder deletes its successor's lock.", "迟到的持有者会删掉后来者的锁。"),
        ),
        Check::ReleaseOnEveryPath => (
            phrase!("Every path releases", "每条路径都会解锁"),
            phrase!(
                "A job that ends without unlocking blocks the others.",
                "不解锁就结束的任务会挡住其他任务。",
            ),
        ),
        Check::KeyPerItem => (
            phrase!("One key per item", "每个业务对象一把锁"),
            phrase!(
                "Threads share one key, so one bad job holds them all up.",
                "多个线程共用一把锁，一个任务出问题就会拖住全部。",
            ),
        ),
        Check::LeaseCoversWork => (
            phrase!("A watchdog, or a lease of three times the work", "有看门狗，或租约不少于执行时长的三倍"),
            phrase!(
                "A slow job outlives its lease, and with no TTL a crash blocks for ever.",
                "任务一慢就会超过租约；没有过期时间则崩溃后永久阻塞。",
            ),
        ),
        Check::BoundedWait => (
            phrase!("The wait is bounded", "等待有上限"),
            phrase!("Waiters hang for as long as the key is stuck.", "锁不释放，等待者就一直挂着。"),
        ),
        Check::BriefWait => (
            phrase!("The wait is 50 to 200 ms", "等锁时间在 50 到 200 毫秒之间"),
            phrase!(
                "On a request's path, a longer wait piles threads up, and a shorter one turns callers away too soon.",
                "在请求链路上，等得太久会堆积线程，等得太短则会过早拒绝调用方。",
            ),
        ),
        Check::TwentyThreads => (
            phrase!("Twenty threads at once never overlap", "20 个线程并发时不会同时进入"),
            phrase!(
                "With no fault, twenty threads on one key must never overlap, lose the lock or harm the data.",
                "没有故障时，20 个线程争同一把锁，不应出现双持有、丢锁或错误写入。",
            ),
        ),
        Check::KillThePrimary => (
            phrase!("The kill-the-primary drill passes", "通过“杀掉主节点”演练"),
            phrase!(
                "Kill the primary while a job holds the lock: nobody else may get in.",
                "在任务持锁期间杀掉主节点，其他任务不应拿到锁。",
            ),
        ),
        Check::Alerts => (
            phrase!("Four metrics have alerts", "四项指标都配置了告警"),
            phrase!(
                "No run can check your monitoring. Count failed lock calls, lost locks and failed unlocks, and time the wait.",
                "模拟无法检查你的监控。请统计加锁失败、丢锁和解锁失败的次数，并记录等锁耗时。",
            ),
        ),
        Check::NoSpinning => (
            phrase!("Waiters do not spin", "等待时不空转"),
            phrase!(
                "Each waiter polls Redis several times a second.",
                "每个等待者每秒都要轮询 Redis 好几次。",
            ),
        ),
        Check::GuardedData => (
            phrase!("The data has its own guard", "数据自身应有防护"),
            phrase!(
                "No lease survives every pause, so a stale holder can still write.",
                "再长的租约也扛不住所有停顿，过期的持有者仍能写入。",
            ),
        ),
    };
    [title, risk]
}

pub fn pause_source(source: PauseSource) -> Phrase {
    match source {
        PauseSource::Log => phrase!("your GC log", "你的 GC 日志"),
        PauseSource::Zgc => Phrase("ZGC"),
        PauseSource::Shenandoah => Phrase("Shenandoah"),
        PauseSource::G1 => Phrase("G1"),
        PauseSource::Cms => Phrase("CMS"),
        PauseSource::Parallel => Phrase("Parallel"),
        PauseSource::Throttling => phrase!("CPU throttling", "CPU 限流"),
        PauseSource::Migration => phrase!("VM migration", "虚拟机迁移"),
    }
}

/// Two significant digits, which is all that an estimate deserves.
pub fn rough(number: f64) -> String {
    const UNIT: i64 = 1_000_000_000;
    let scaled = (number.min(1e9) * UNIT as f64) as i64;
    let step = 10_i64.pow(scaled.max(1).ilog10().saturating_sub(1));
    decimal((scaled + step / 2) / step * step, UNIT)
}

pub fn percent(Proportion { share, low, high }: Proportion) -> String {
    let [share, low, high] = [share, low, high].map(|part| {
        if part < 0.001 { rough(100.0 * part) } else { decimal((part * 1000.0).round() as i64, 10) }
    });
    format!("{share}% ({low}–{high}%)")
}

pub fn estimate(Proportion { share, low, high }: Proportion) -> String {
    if high == 0.0 { "0".into() } else { format!("{} ({}–{})", rough(share), rough(low), rough(high)) }
}

impl Lang {
    pub fn brief_verdict(self, verdict: Verdict) -> &'static str {
        self.of(match verdict {
            Verdict::DoubleHold => phrase!("Double hold", "双持有"),
            Verdict::BadWrite => phrase!("Bad write", "错误写入"),
            Verdict::RanTwice => phrase!("Repeated call", "重复调用"),
            Verdict::Deadlock => phrase!("Deadlock", "死锁"),
            Verdict::Stuck => phrase!("Stuck", "锁永不释放"),
            Verdict::LockLost => phrase!("Lock lost, not taken", "丢锁但无人拿到"),
            Verdict::CutShort => phrase!("Cut short", "运行被截断"),
            Verdict::NobodyGotIn => phrase!("Nobody gets in", "没人拿到锁"),
            Verdict::Starved => phrase!("Starved", "饥饿"),
            Verdict::NoWorkDone => phrase!("No work done", "任务均未完成"),
            Verdict::Unfinished => phrase!("Jobs unfinished", "任务未完成"),
            Verdict::Safe => phrase!("Safe", "安全"),
        })
    }

    pub fn odds_basis(self, runs: u64, unfinished: u64) -> String {
        let basis = say!(
            self,
            "Share of {runs} runs, with 95% intervals.",
            "{runs} 次运行中的占比，括号内为 95% 置信区间。"
        );
        self.sentences([basis].into_iter().chain((unfinished > 0).then(|| {
            say!(
                self,
                "{unfinished} ended with a job unfinished.",
                "其中 {unfinished} 次结束时仍有任务未完成。"
            )
        })))
    }

    pub fn no_figures(self, why: NoFigures) -> &'static str {
        self.of(match why {
            NoFigures::NoPauses => phrase!(
                "Yearly figures need pauses: import a GC log, type your own, or choose a profile.",
                "估算每年的次数需要停顿数据：请导入 GC 日志、自行填写，或选择一个停顿模型。",
            ),
            NoFigures::ObservedTooBriefly => phrase!(
                "The pauses were observed for less than an hour, which says nothing of a year.",
                "停顿的观测时间不足一小时，无法推算全年。",
            ),
            NoFigures::DoesNotExclude => phrase!(
                "No yearly figure: two get in even with no pause, whenever they meet.",
                "无法给出年度数字：即使没有停顿，两个任务只要相遇就会同时进入。"
            ),
            NoFigures::HoldOutlastsInterval => phrase!(
                "[fleet] hold is longer than every: an instance cannot hold the lock for longer than the time between its holds.",
                "[fleet] 的 hold 比 every 还长：一个实例的持锁时间不能超过两次加锁的间隔。",
            ),
        })
    }

    /// `None` if there is no pause to survive.
    pub fn recommendation(self, outlook: &Outlook) -> Option<String> {
        let pause = self.length(outlook.longest_pause?);
        Some(match outlook.lease.map(|lease| self.setting(lease).replace(' ', "\u{a0}")) {
            Some(lease) => say!(
                self,
                "A lease of {lease} is verified against every pause up to the longest, {pause}. A crashed holder then blocks the others for up to {lease}.",
                "已验证：{lease}的租约能扛住不超过 {pause}（最长停顿）的任何停顿。代价是持有者崩溃后，其他实例最多要等 {lease}。"
            ),
            None => say!(
                self,
                "No lease was found that survives the longest pause, {pause}, with these settings.",
                "在当前设置下，没有找到能扛住最长停顿（{pause}）的租约。"
            ),
        })
    }

    pub fn use_lease(self, lease: Micros) -> String {
        let lease = self.setting(lease);
        say!(self, "Use a lease of {lease}", "改用 {lease}的租约")
    }

    pub fn place_stops(self, count: usize) -> String {
        let s = plural(count as u64);
        say!(self, "Place {count} stop{s} on the timeline", "把 {count} 次停顿放到时间线上")
    }

    /// Names a setting on an axis: `GC pause 1 · Lasts`.
    pub fn axis(self, place: Place, scenario: &Scenario) -> String {
        let label = super::settings::label(place).map_or(place.key, |label| self.of(label));
        let owner = match place.section {
            Section::Fault(index) => scenario.faults[index].kind.map(|kind| {
                let number =
                    if scenario.faults.len() > 1 { format!(" {}", index + 1) } else { String::new() };
                format!("{}{number}", self.of(terms::fault(kind)))
            }),
            Section::Client(index) | Section::ClientLock(index) => {
                scenario.clients[index].name.as_deref().map(|name| self.client_title(name))
            }
            _ => None,
        };
        owner.map_or_else(|| label.into(), |owner| format!("{owner} · {label}"))
    }
}
