//! Lessons, questions, present mode, embeds and exports, in words.

use super::{Lang, Phrase};
use crate::analysis::{Measures, Verdict};
use crate::explore::Outcome;
use crate::lesson::{Attempt, Flaw};
use crate::scenario::{Amount, Condition, Level, Measure, Prediction, Text};

phrases! {
    LESSONS = "Lessons", "课程";
    COURSE = "Lessons & questions", "课程与面试题";
    QUESTIONS = "Interview questions", "面试题";
    LOADING = "Loading…", "加载中…";
    NOT_LOADED = "This file could not be loaded from where the page is hosted:", "无法从页面所在的位置加载这个文件：";
    BACK = "Back", "上一步";
    NEXT = "Next", "下一步";
    NEXT_LESSON = "Next lesson", "下一课";
    LEAVE_LESSON = "Leave the lesson", "退出课程";
    RETURN_TO_LESSON = "Return to the lesson", "回到课程";
    EXPERIMENTING = "You are trying something of your own.", "你正在自由尝试。";
    START_OVER = "Start over", "重来";
    SHOW_HINT = "Hint", "提示";
    SHOW_SOLUTION = "Show a solution", "查看答案";
    WHAT_HAPPENS = "The worst that happens:", "最坏的结果是：";
    REVEAL = "Reveal", "揭晓";
    RIGHT = "You predicted it.", "你猜对了。";
    QUESTION = "Question", "问题";
    DEFAULT_PROMPT = "These are the settings, the planned jobs and the faults. What happens, and why?", "下面是配置、计划执行的任务和故障。会发生什么？为什么？";
    REASONING = "Your reasoning", "你的理由";
    SEND_ANSWER = "Get a link to my answer", "生成我的答案链接";
    CANDIDATE_SAID = "Predicted:", "预测：";
    NOTES = "Interviewer's notes", "面试官备注";
    FOLLOW_UPS = "Follow-ups", "追问";
    AS_QUESTION = "As a question, with the outcome hidden", "作为问题分享（隐藏结果）";
    ALLOW_REVEAL = "Give the candidate a Reveal button", "允许候选人点击“揭晓”";
    HIDE_OUTCOME = "Hide the outcome", "隐藏结果";
    EDIT_LESSON = "Edit the whole lesson", "编辑整个课程";
    START_LESSON = "Start the lesson", "开始课程";

    PRESENT = "Present", "演示";
    STOP_PRESENTING = "Stop presenting", "退出演示";
    EMBED = "Embed in a page", "嵌入网页";
    EDITABLE = "Let readers drag things", "允许读者拖动";
    OPEN_EDITOR = "Open in Leaseline", "在 Leaseline 中打开";

    EXPORT = "Export", "导出";
    EXPORT_SVG = "Picture, SVG", "图片（SVG）";
    EXPORT_PNG = "Picture, PNG", "图片（PNG）";
    EXPORT_REPORT = "Incident report, Markdown", "故障报告（Markdown）";
    EXPORT_MERMAID = "Sequence diagram, Mermaid", "时序图（Mermaid）";
    EXPORT_TRACE = "Trace, JSON", "完整轨迹（JSON）";
    EXPORT_PAGE = "This page as one offline file", "离线单文件（HTML）";
    NO_PNG = "The browser would not draw the picture. Export it as SVG instead.", "浏览器无法生成这张图片，请改为导出 SVG。";
    ALT_TEXT = "Alt text for the picture", "图片的替代文本";

    REPORT_TIMELINE = "Timeline", "时间线";
    REPORT_CAUSES = "Causes", "原因";
    REPORT_FIXES = "Fixes compared", "修复方案对比";
    REPORT_FIX = "Fix", "方案";
    REPORT_RESULT = "With faults moved and stretched", "移动、拉长故障之后";
    REPORT_COST = "Cost", "代价";
    REPORT_DATA = "Data", "数据";
    REPORT_VALUE = "Value", "数值";
    REPORT_SCENARIO = "Scenario", "场景";
}

pub fn level(level: Level) -> Phrase {
    match level {
        Level::Junior => phrase!("Junior", "初级"),
        Level::Mid => phrase!("Mid-level", "中级"),
        Level::Senior => phrase!("Senior", "高级"),
        Level::Staff => phrase!("Staff", "专家"),
    }
}

impl Lang {
    /// Puts the run's own figures in place of `{double_hold}` and the other measures' names.
    pub fn caption(self, text: &Text, measures: &Measures) -> String {
        Measure::ALL.iter().fold(self.text(text).trim().to_string(), |caption, &measure| {
            let figure = match measures.get(measure) {
                Amount::Time(length) => self.length(length),
                other => self.amount(other),
            };
            caption.replace(&format!("{{{}}}", measure.word()), &figure)
        })
    }

    pub fn prediction(self, prediction: Prediction) -> &'static str {
        self.brief_verdict(match prediction {
            Prediction::DoubleHold => Verdict::DoubleHold,
            Prediction::BadWrite => Verdict::BadWrite,
            Prediction::RanTwice => Verdict::RanTwice,
            Prediction::Stuck => Verdict::Stuck,
            Prediction::LockLost => Verdict::LockLost,
            Prediction::NobodyGotIn => Verdict::NobodyGotIn,
            Prediction::Safe => Verdict::Safe,
        })
    }

    pub fn condition(self, condition: &Condition) -> String {
        let relation = condition.relation.symbol().replace(">=", "≥").replace("<=", "≤");
        format!(
            "{} {relation} {}",
            self.of(super::terms::measure(condition.measure)),
            self.amount(condition.amount)
        )
    }

    pub fn attempt(self, attempt: Attempt) -> &'static str {
        self.of(match attempt {
            Attempt::Solved => phrase!("Solved.", "完成了。"),
            Attempt::NotYet => phrase!("Not yet.", "还没有达成。"),
            Attempt::ChangedFaults => phrase!(
                "That changes the faults more than the exercise allows.",
                "对故障的改动超出了练习允许的范围。",
            ),
            Attempt::ChangedJobs => phrase!("The jobs must keep their times.", "任务的时间必须保持原样。"),
            Attempt::ChangedSettings => phrase!("The settings must stay as they were.", "配置必须保持原样。"),
        })
    }

    pub fn only_lucky(self, outcome: &Outcome) -> String {
        let idle = phrase!("On its own, a job gets no work done", "单独运行时，有任务做不完工作");
        let breaks = outcome.counterexample().map_or(self.of(idle).into(), |found| self.breaks_at(found));
        say!(self, "It works only this time. {breaks}.", "只是这次没事：{breaks}。")
    }

    pub fn flaw(self, flaw: Flaw) -> String {
        match flaw {
            Flaw::NotShown(condition, actual) => {
                let claim = condition.spell();
                let actual = self.amount(actual);
                say!(
                    self,
                    "the step claims {claim}, and the run gives {actual}",
                    "这一步声称 {claim}，实际为 {actual}"
                )
            }
            Flaw::SolutionMisses(condition, actual) => {
                let goal = condition.spell();
                let actual = self.amount(actual);
                say!(
                    self,
                    "the goal is {goal}, and the solution gives {actual}",
                    "目标是 {goal}，参考答案的结果却是 {actual}"
                )
            }
            Flaw::AlreadySolved => self
                .of(phrase!(
                    "the goal is met before the learner does anything",
                    "学员还没动手，目标就已经达成了",
                ))
                .into(),
        }
    }
}
