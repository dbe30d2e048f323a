//! The tab bar, and what is in the open tab.

use std::rc::Rc;

use super::{Exchange, Found, Menu, SafetyTab};
use crate::analysis::{Run, Verdict};
use crate::draw::Palette;
use crate::explore::{Blame, Harm};
use crate::export::monitor::Line;
use crate::lesson::is_lesson;
use crate::page::{Answer, Page, Tab, Topic};
use crate::scenario::{MS, Micros, SECOND};
use crate::text::{Lang, answers, page};
use crate::trace::{Party, Trace};

/// How many lines of the command log are shown.
const LOG_LINES: usize = 10;

#[derive(Debug, PartialEq)]
pub struct Tabs {
    pub open: Tab,
    pub names: [&'static str; Tab::ALL.len()],
    pub is_busy: bool,
    pub content: TabContent,
}

#[derive(Debug, PartialEq)]
pub enum TabContent {
    /// The text has an error.
    Nothing,
    Why(WhyTab),
    Safety(Box<SafetyTab>),
    Redis(RedisTab),
    Metrics(MetricsTab),
    Code(CodeTab),
    Source(SourceTab),
}

/// The causal chain of one thing that went wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct Story {
    pub title: String,
    /// Each with its time, as a number and in words.
    pub lines: Vec<(Micros, String, String)>,
    pub blame: String,
}

impl Story {
    pub(in crate::page) fn new(harm: &Harm, blame: Option<&Blame>, run: &Run, lang: Lang) -> Story {
        let chain = harm.chain(run, blame);
        let is_brief =
            chain.first().zip(chain.last()).is_some_and(|(first, last)| last.0 - first.0 < 2 * SECOND);
        let stamp = |at| lang.instant(at, run.plan.clock, if is_brief { MS } else { 100 * MS });
        Story {
            title: lang.harm(harm, run),
            lines: chain.iter().map(|&(at, what)| (at, stamp(at), lang.happening(what, &run.plan))).collect(),
            blame: blame.map(|blame| lang.blame(blame, run)).unwrap_or_default(),
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct WhyTab {
    pub stories: Rc<[Story]>,
    /// For each story, how many of its lines the playhead has passed.
    pub passed: Vec<usize>,
    /// Where there is no story.
    pub remark: String,
    pub is_outdated: bool,
}

#[derive(Debug, PartialEq)]
pub struct LogLine {
    pub at: Micros,
    pub stamp: String,
    pub hue: usize,
    pub route: String,
    pub command: String,
    /// `None` if it was lost on the way.
    pub reply: Option<String>,
    pub is_current: bool,
}

#[derive(Debug, PartialEq)]
pub struct RedisTab {
    pub filter: String,
    pub lines: Vec<LogLine>,
    pub extent: String,
    pub has_prompt: bool,
    pub nodes: Menu,
    pub node: String,
    pub example: String,
    pub line: String,
    pub transcript: Vec<Exchange>,
}

#[derive(Debug, PartialEq)]
pub struct MetricsTab(pub Found);

#[derive(Debug, PartialEq)]
pub struct CodeTab {
    pub found: Found,
    pub copied: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct SourceTab {
    pub text: String,
    pub error: Option<String>,
    pub error_line: Option<usize>,
    /// Whether the run does what the file says it should, and that in words.
    pub expectation: Option<(bool, String)>,
    pub can_start_lesson: bool,
    pub is_in_lesson: bool,
}

impl Page {
    pub(super) fn tab_bar(&self) -> Tabs {
        let (lang, open) = (self.lang(), self.tabs.open);
        let store = if self.has_picture() { lang.store(&self.editor.run().plan) } else { "Redis" };
        let topics = self.queries_of_tab().into_iter().map(|query| query.topic());
        Tabs {
            open,
            names: Tab::ALL.map(|tab| tab.name().map_or(store, |name| lang.of(name))),
            is_busy: topics.filter_map(|topic| self.memo.percent(topic)).count() > 0,
            content: match open {
                Tab::Scenario => TabContent::Source(self.source_tab()),
                _ if !self.has_verdict() => TabContent::Nothing,
                Tab::Why => TabContent::Why(self.why_tab()),
                Tab::Safety => TabContent::Safety(Box::new(self.safety_tab())),
                Tab::Redis => TabContent::Redis(self.redis_tab()),
                Tab::Metrics => TabContent::Metrics(MetricsTab(self.found(Topic::Metrics))),
                Tab::Code => {
                    TabContent::Code(CodeTab { found: self.found(Topic::Code), copied: self.copied.clone() })
                }
            },
        }
    }

    fn why_tab(&self) -> WhyTab {
        let (run, lang) = (self.editor.run(), self.lang());
        let has_stories = !run.findings.windows.is_empty()
            || run.findings.first_damage().or(run.findings.deadlocked_at()).is_some();
        let stories = match self.memo.latest(Topic::Why) {
            Some(Answer::Why(stories)) if has_stories => stories.clone(),
            _ => Rc::default(),
        };
        let passed = |story: &Story| story.lines.iter().filter(|line| line.0 <= self.editor.playhead).count();
        WhyTab {
            passed: stories.iter().map(passed).collect(),
            stories,
            remark: match run.findings.measures.verdict() {
                _ if has_stories => String::new(),
                Verdict::Safe => lang.of(answers::NOTHING_WRONG).into(),
                // A run that ends too soon has no window to tell of.
                _ => lang.summary(run).detail,
            },
            is_outdated: has_stories && self.memo.current(Topic::Why, &self.editor).is_none(),
        }
    }

    fn redis_tab(&self) -> RedisTab {
        let (run, lang, console) = (self.editor.run(), self.lang(), &self.tabs.console);
        let (plan, exchanges, matches) = (&run.plan, &run.trace.exchanges, &console.matches);
        let past = matches.partition_point(|&index| exchanges[index].logged_at() <= self.editor.playhead);
        let first = past.saturating_sub(LOG_LINES / 2).min(matches.len().saturating_sub(LOG_LINES));
        let line = |(place, &index): (usize, &usize)| {
            let (exchange, line) = (&exchanges[index], Line::new(&exchanges[index], plan));
            LogLine {
                at: exchange.logged_at(),
                stamp: lang.instant(exchange.logged_at(), plan.clock, MS),
                hue: Palette::hue(plan, plan.holds[exchange.hold].process),
                route: format!("{} → {}", line.client, line.node),
                command: line.command,
                reply: line.reply,
                is_current: place + 1 == past,
            }
        };
        let nodes = plan.servers.node_ids().iter();
        RedisTab {
            filter: console.filter.clone(),
            lines: matches.iter().enumerate().skip(first).take(LOG_LINES).map(line).collect(),
            extent: match matches.len() {
                0 => lang.of(page::NO_COMMANDS).into(),
                1..=LOG_LINES => String::new(),
                all => lang.log_extent(LOG_LINES, all, exchanges.len() == Trace::LOGGED),
            },
            has_prompt: plan.servers.is_redis(),
            nodes: nodes.map(|node| (node.index().to_string(), plan.party_name(Party::Node(node)))).collect(),
            node: self.console_node().index().to_string(),
            example: format!("PTTL {}", plan.names.key_text(self.shown_key())),
            line: console.line.clone(),
            transcript: console.transcript.clone(),
        }
    }

    fn source_tab(&self) -> SourceTab {
        let (document, lang) = (self.editor.document(), self.lang());
        let expect = &document.scenario.expect;
        let expectation = match document.run.findings.measures.mismatches(expect).first() {
            Some(&mismatch) => Some((false, format!("[expect] {}", lang.mismatch(mismatch)))),
            None => expect.has_claims().then(|| (true, lang.of(page::EXPECT_MET).into())),
        };
        SourceTab {
            text: document.text.replace("\r\n", "\n"),
            error: document.error.as_ref().map(|error| lang.error(error)),
            error_line: document.error.as_ref().and_then(|error| error.line),
            expectation: expectation.filter(|_| self.has_verdict()),
            can_start_lesson: self.has_verdict() && self.lesson.is_none() && is_lesson(&document.scenario),
            is_in_lesson: self.lesson.is_some(),
        }
    }
}
