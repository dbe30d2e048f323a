//! What is wrong with a scenario, where, and what to do about it.

use super::{Lang, terms};
use crate::scenario::{Cause, Error, FORMAT_VERSION, Limit, Section, Shape};

/// Quotes what someone typed, cut to a length that fits a message.
fn quoted(text: &str) -> String {
    let shown: String =
        text.chars().take(60).map(|char| if char.is_control() { ' ' } else { char }).collect();
    format!("\"{shown}{}\"", if text.chars().nth(60).is_some() { "…" } else { "" })
}

impl Lang {
    /// The place and the cause.
    pub fn error(self, error: &Error) -> String {
        let line = error.line.map(|line| say!(self, "line {line}", "第 {line} 行"));
        let key =
            error.place.map(|place| format!("{} {}", place.section.header(), place.key).trim().to_string());
        let place: Vec<String> = line.into_iter().chain(key.filter(|key| !key.is_empty())).collect();
        let (place, cause) = (place.join(self.of(phrase!(", ", "，"))), self.cause(&error.cause));
        if place.is_empty() { cause } else { say!(self, "{place}: {cause}", "{place}：{cause}") }
    }

    pub fn cause(self, cause: &Cause) -> String {
        let fixed = |phrase| self.of(phrase).to_string();
        match cause {
            Cause::Syntax(message) => {
                say!(self, "this is not valid TOML: {message}", "不是合法的 TOML：{message}")
            }
            Cause::Punctuation(char) => {
                let code = *char as u32;
                say!(
                    self,
                    "TOML needs plain ASCII punctuation here, not “{char}” (U+{code:04X})",
                    "这里要用半角符号，不能用“{char}”（U+{code:04X}）"
                )
            }
            Cause::Fence => {
                fixed(phrase!("remove this Markdown code fence", "请删掉这一行 Markdown 代码块标记"))
            }
            Cause::NewerVersion(version) => say!(
                self,
                "this is format {version}, and this Leaseline reads format {FORMAT_VERSION}",
                "文件格式版本为 {version}，当前 Leaseline 只能读取版本 {FORMAT_VERSION}"
            ),
            Cause::UnknownKey { key, nearest } => match (quoted(key), nearest) {
                (key, Some(nearest)) => say!(
                    self,
                    "unknown key {key}; did you mean \"{nearest}\"?",
                    "未知的键 {key}，是不是想写 \"{nearest}\"？"
                ),
                (key, None) => say!(self, "unknown key {key}", "未知的键 {key}"),
            },
            Cause::MisplacedKey { key, home: Section::Top } => {
                say!(
                    self,
                    "\"{key}\" belongs at the top of the file, above the first table",
                    "\"{key}\" 应写在文件开头、第一个表之前"
                )
            }
            Cause::MisplacedKey { key, home } => {
                let home = home.header();
                say!(self, "\"{key}\" belongs under {home}", "\"{key}\" 应写在 {home} 下")
            }
            Cause::WrongBrackets { name, many: true } => {
                say!(self, "write [[{name}]], with double brackets", "应写成 [[{name}]]（双层方括号）")
            }
            Cause::WrongBrackets { name, .. } => say!(
                self,
                "write [{name}] as one table, with single brackets",
                "应写成一个 [{name}] 表（单层方括号）"
            ),
            Cause::Expected(shape) => self.expected(*shape),
            Cause::UnknownWord { word, options } => {
                let (word, options) = (quoted(word), options.join(", "));
                say!(self, "{word} is not one of: {options}", "{word} 不在可选值之中：{options}")
            }
            Cause::NeedsUnit(number) => say!(
                self,
                "{number} needs a unit: write \"{number}s\" or \"{number}ms\"",
                "{number} 缺少单位：请写 \"{number}s\" 或 \"{number}ms\""
            ),
            Cause::BadDuration(text) => {
                let text = quoted(text);
                say!(
                    self,
                    "{text} is not a duration such as \"42.3s\", \"800ms\" or \"1m30s\"",
                    "{text} 不是有效的时长，例如 \"42.3s\"、\"800ms\"、\"1m30s\""
                )
            }
            Cause::BadClock(text) => {
                let text = quoted(text);
                say!(
                    self,
                    "{text} is not a time of day such as \"03:11:42.5\"",
                    "{text} 不是有效的时刻，例如 \"03:11:42.5\""
                )
            }
            Cause::NeedsClock => fixed(phrase!(
                "a time of day needs `clock`, the time of day at which the run begins",
                "使用时刻之前，请先用 `clock` 设定起始时刻",
            )),
            Cause::BeforeClock => fixed(phrase!(
                "this time is before `clock`, when the run begins",
                "这个时刻早于 `clock` 设定的起始时刻",
            )),
            Cause::ReversedRange => fixed(phrase!(
                "the range is reversed: put the smaller end first",
                "范围写反了：较小的值应在前"
            )),
            Cause::RangeNotAllowed => {
                fixed(phrase!("this takes one value, not a range", "这里只能是单个值，不能是范围"))
            }
            Cause::CannotEndThen => fixed(phrase!(
                "no length of work ends the job then, because it is frozen, waiting or not yet begun",
                "无论执行多久，任务都不会在这个时刻结束：那时它正在停顿、等锁，或者还没开始",
            )),
            Cause::BadTail => fixed(phrase!(
                "write a tail as \"p50 200ms, p99 8s\", with a p50 above zero and no larger than the p99",
                "长尾应写成 \"p50 200ms, p99 8s\"，其中 p50 大于零且不超过 p99",
            )),
            Cause::TailNotAllowed => fixed(phrase!(
                "only a duration that is drawn at each use can have a p50 and a p99",
                "只有每次使用都重新取值的时长才能写成 p50 和 p99",
            )),
            Cause::InStep { number, step, cause } => {
                let (step, cause) = (quoted(step), self.cause(cause));
                say!(self, "step {number}, {step}: {cause}", "第 {number} 步 {step}：{cause}")
            }
            Cause::StepTakesNothing(action) => {
                let action = action.word();
                say!(self, "nothing can follow \"{action}\"", "\"{action}\" 后面不能再写内容")
            }
            Cause::CallNeedsName => fixed(phrase!(
                "name what is called, as in \"call erp 2s\"",
                "请写出被调用的服务，例如 \"call erp 2s\""
            )),
            Cause::NoTransaction => {
                fixed(phrase!("no \"begin\" has opened a transaction", "前面没有 \"begin\" 开启事务"))
            }
            Cause::NestedTransaction => {
                fixed(phrase!("a transaction is open already; commit it first", "已经有事务开启，请先提交"))
            }
            Cause::SameKeyTwice(key) => {
                let key = quoted(key);
                say!(self, "two of the job's keys both become {key}", "任务里有两个键都变成了 {key}")
            }
            Cause::NeedsCounter => fixed(phrase!(
                "only a counter has a starting value, not once-only work",
                "只有计数器才有初始值，一次性任务没有"
            )),
            Cause::MustBePositive => fixed(phrase!("this must be more than zero", "必须大于零")),
            Cause::Missing => fixed(phrase!("this key is required", "缺少这个必填项")),
            Cause::Limit(limit) => self.limit(*limit),
            Cause::NoClients => fixed(phrase!(
                "there is no [[client]], so there is nothing to run",
                "没有任何 [[client]]，无法运行"
            )),
            Cause::ReservedName(name) => say!(
                self,
                "\"{name}\" is a server's name; call the client something else",
                "\"{name}\" 是服务器的名字，请给客户端换一个"
            ),
            Cause::DuplicateName(name) => say!(
                self,
                "two clients would be named \"{name}\" (`count` numbers its processes from 1)",
                "有两个客户端都叫 \"{name}\"（`count` 会从 1 开始给进程编号）"
            ),
            Cause::UnknownName { name, known } => {
                let (name, known) = (quoted(name), known[known.len().saturating_sub(16)..].join(", "));
                say!(
                    self,
                    "nothing is named {name}; the names are {known}",
                    "找不到 {name}，可用的名字有：{known}"
                )
            }
            Cause::NeedsAtOrAfter => fixed(phrase!(
                "a fault takes either `at` or `after`, and `of` only with `after`",
                "`at` 和 `after` 必须二选一，`of` 只能与 `after` 连用",
            )),
            Cause::KeyNotForFault(kind) => {
                let kind = kind.word();
                say!(self, "the fault \"{kind}\" does not take this key", "\"{kind}\" 故障不接受这个键")
            }
            Cause::WrongTarget { kind, name } => {
                let kind = kind.word();
                say!(self, "the fault \"{kind}\" cannot happen to {name}", "\"{kind}\" 故障不能作用于 {name}")
            }
            Cause::NotAClient(name) => say!(self, "{name} is not a client", "{name} 不是客户端"),
            Cause::NotANode(name) => say!(self, "{name} is not a Redis node", "{name} 不是 Redis 节点"),
            Cause::BothSides(name) => say!(self, "{name} is on both sides", "{name} 同时出现在两侧"),
            Cause::BadCommand(message) => {
                say!(self, "Redis would answer: {message}", "Redis 会返回：{message}")
            }
            Cause::LeaseTooShort => fixed(phrase!("a lease must be at least 3 ms", "租约不能短于 3 毫秒")),
            Cause::NeedsLease(recipe) => {
                let recipe = self.of(terms::recipe(*recipe));
                say!(
                    self,
                    "{recipe} always expires, so it needs a lease",
                    "{recipe} 总会设置过期时间，必须指定租约"
                )
            }
            Cause::NeedsReplicas => fixed(phrase!(
                "a failover needs a replica to promote: set [redis] topology = \"sentinel\"",
                "主从切换需要有从节点：请设置 [redis] topology = \"sentinel\"",
            )),
            Cause::NeedsCluster => fixed(phrase!(
                "only a cluster has slots to migrate: set [redis] topology = \"cluster\"",
                "只有集群才有槽迁移：请设置 [redis] topology = \"cluster\"",
            )),
            Cause::NeedsQuorumRecipe(recipe) => {
                let recipe = self.of(terms::recipe(*recipe));
                say!(
                    self,
                    "{recipe} talks to one server, and independent nodes need a quorum lock such as recipe = \"redlock\"",
                    "{recipe} 只连接一个服务器，独立多节点需要多数派锁，例如 recipe = \"redlock\""
                )
            }
            Cause::TwoStores(one, other) => {
                let (one, other) = (self.of(terms::recipe(*one)), self.of(terms::recipe(*other)));
                say!(
                    self,
                    "a scenario has one store, and {one} and {other} are two",
                    "一个场景只能有一种存储，而 {one} 和 {other} 是两种"
                )
            }
            Cause::NoSuchCall(recipe) => {
                let recipe = self.of(terms::recipe(*recipe));
                say!(self, "{recipe} has no such call", "{recipe}没有这种调用")
            }
            Cause::NotRedis(recipe) => {
                let recipe = self.of(terms::recipe(*recipe));
                say!(
                    self,
                    "this needs Redis, and {recipe} is another store",
                    "这一项需要 Redis，而 {recipe} 是另一种存储"
                )
            }
            Cause::UnknownPath(path) => {
                let path = quoted(path);
                say!(
                    self,
                    "{path} names no setting here; paths look like lock.lease, client.A.work or fault.1.for",
                    "{path} 没有对应的设置；路径的写法如 lock.lease、client.A.work、fault.1.for"
                )
            }
            Cause::NotALink => fixed(phrase!("this is not a Leaseline link", "这不是 Leaseline 的链接")),
            Cause::LinkCutShort => fixed(phrase!(
                "the link is cut short or altered, as chat apps do to long ones; ask for it again, or for the file",
                "链接不完整或被改动过（聊天软件常会截断长链接），请重新获取链接或改用文件",
            )),
        }
    }

    fn expected(self, shape: Shape) -> String {
        let wanted = match shape {
            Shape::Choice(options) => {
                let options = options.join(", ");
                return say!(
                    self,
                    "expected one of these, in quotes: {options}",
                    "应为以下之一（带引号）：{options}"
                );
            }
            Shape::List(example) => {
                return say!(
                    self,
                    "expected a list such as [\"{example}\"]",
                    "应为列表，例如 [\"{example}\"]"
                );
            }
            Shape::Flag => phrase!("true or false, without quotes", " true 或 false（不带引号）"),
            Shape::Count => phrase!("a whole number, zero or more, without quotes", "非负整数（不带引号）"),
            Shape::Share => phrase!(
                "a share above 0 and at most 1, such as 0.1 or \"10%\"",
                "大于 0 且不超过 1 的比例，例如 0.1 或 \"10%\"",
            ),
            Shape::Word => phrase!("text in quotes", "带引号的文本"),
            Shape::Text => phrase!(
                "text in quotes, or { en = \"…\", zh = \"…\" }",
                "带引号的文本，或 { en = \"…\", zh = \"…\" }",
            ),
            Shape::Names => phrase!("a name or a list of names, in quotes", "名字或名字列表（带引号）"),
            Shape::Steps => phrase!(
                "a list of steps such as [\"lock\", \"work 5s\", \"unlock\"]",
                "步骤列表，例如 [\"lock\", \"work 5s\", \"unlock\"]",
            ),
            Shape::Duration | Shape::DurationOr(_) | Shape::Offset | Shape::Span | Shape::Moment => {
                phrase!("a duration in quotes, such as \"30s\"", "带引号的时长，例如 \"30s\"")
            }
            Shape::Clock => phrase!("a time of day such as \"03:11:29\"", "时刻，例如 \"03:11:29\""),
            Shape::Version => {
                phrase!("a version in quotes, such as \"3.27.2\"", "带引号的版本号，例如 \"3.27.2\"")
            }
        };
        let wanted = self.of(wanted);
        say!(self, "expected {wanted}", "应为{wanted}")
    }

    pub fn limit(self, limit: Limit) -> String {
        let unit = match limit {
            Limit::Bytes => phrase!("bytes in a scenario", "字节（场景大小）"),
            Limit::Processes => phrase!("client processes", "个客户端进程"),
            Limit::Threads => phrase!("threads", "个线程"),
            Limit::Holds => phrase!("keys, summed over all threads", "个键（各线程合计）"),
            Limit::Faults => phrase!("faults", "个故障"),
            Limit::Changes => phrase!("changes", "次配置变更"),
            Limit::Settings => phrase!("different combinations of lock settings", "种不同的锁配置组合"),
            Limit::Steps => phrase!("steps", "个步骤"),
            Limit::Nodes => phrase!("Redis nodes", "个 Redis 节点"),
            Limit::Resends => phrase!("resends", "次重发"),
            Limit::NameLength => phrase!("characters in a name or key", "个字符（名字或键）"),
            Limit::CommandLength => phrase!("characters in a command", "个字符（命令）"),
            Limit::Days => phrase!("days", "天"),
            Limit::Events => phrase!("events in a run", "个事件（单次运行）"),
            Limit::Records => phrase!("trace entries in a run", "条轨迹记录（单次运行）"),
        };
        let (most, unit) = (limit.most(), self.of(unit));
        say!(self, "past the limit of {most} {unit}", "超过上限：{most} {unit}")
    }
}
