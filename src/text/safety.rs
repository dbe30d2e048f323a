//! The table of designs against faults.

use super::verify::{HOLDS, NO_WORK_DONE, NOT_FOUND_MEANS, VOTE_NEVER_SPLITS, harm};
use super::{Lang, Phrase, terms};
use crate::explore::{Comparison, Contender, Counterexample, Outcome, Scope, Worst};
use crate::scenario::{Guard, MS, Micros, Recipe};

phrases! {
    TAB_SAFETY = "Safety", "安全性";
    WHAT_BREAKS = "What breaks each design", "各种方案会被什么击穿";
    CLICK_TO_SEE = "Click a cell to see it happen.", "点击单元格即可看到全过程。";
    DESIGN = "Design", "方案";
    ADD_DESIGN = "+ Design", "+ 方案";
    FAULTS_TRIED = "Faults tried", "尝试的故障";
    REPLACED_DESIGN = "This run shows that cell. It replaces your scenario; Undo brings that back.",
        "这次运行演示了该单元格的结果。它替换了你的场景，可以撤销。";
}

pub fn scope(scope: Scope) -> Phrase {
    match scope {
        Scope::Usual => phrase!("One fault, usual kinds", "单个常见故障"),
        Scope::Every => phrase!("One fault, every kind", "单个故障，全部种类"),
        Scope::Two => phrase!("Two faults", "两个故障叠加"),
    }
}

impl Lang {
    /// Its name, and what sets it apart. `lease` is the one that the designs share.
    pub fn contender(self, contender: &Contender, lease: Option<Micros>) -> [String; 2] {
        let plan = &contender.plan;
        let library = plan.locking_libraries().next().unwrap_or(&plan.libraries.raw[0]);
        let recipe = self.of(terms::recipe(library.recipe));
        let mut traits: Vec<String> = Vec::from_iter(contender.is_own.then(|| recipe.into()));
        let has_watchdog = library.watchdog && plan.servers.is_redis();
        traits.extend(has_watchdog.then(|| self.of(phrase!("watchdog", "看门狗")).into()));
        traits.extend(library.permits.map(|permits| format!("permits = {permits}")));
        traits.extend(library.quorum.map(|_| self.node_count(plan.servers.voters())));
        traits
            .extend((plan.data.guard != Guard::None).then(|| self.of(terms::guard(plan.data.guard)).into()));
        traits
            .extend(plan.data.idempotent_calls.then(|| self.of(phrase!("idempotency key", "幂等键")).into()));
        if let Some(own) = library
            .lease
            .filter(|_| library.lease != lease && library.recipe != Recipe::None)
            .map(|own| self.setting(own))
        {
            traits.push(say!(self, "lease {own}", "租约 {own}"));
        }
        let name = if contender.is_own { self.of(phrase!("Your design", "你的方案")) } else { recipe };
        [name.into(), traits.join(self.of(phrase!(", ", "，")))]
    }

    /// The two lines of a cell.
    pub fn worst(self, worst: &Worst) -> [String; 2] {
        let only = |line: &str| [line.into(), String::new()];
        match (worst.counterexample(), worst) {
            (Some(found), _) => [self.of(harm(found.harm)).into(), self.smallest_cause(found)],
            (_, Worst::Outcome(Outcome::Holds)) => only(&format!("✓ {}", self.of(HOLDS))),
            (_, Worst::Outcome(Outcome::NoWorkDone)) => only(self.of(NO_WORK_DONE)),
            (_, Worst::Outcome(_)) => [phrase!("None found,", "未发现，"), phrase!("not proved", "未证实")]
                .map(|line| self.of(line).into()),
            _ => only("–"),
        }
    }

    fn smallest_cause(self, found: &Counterexample) -> String {
        let size = self.length(found.size);
        match (found.added, found.size) {
            (0, _) => self.of(phrase!("with no fault", "无故障也会")).into(),
            (2.., _) => self.of(phrase!("with a second fault", "叠加另一故障时")).into(),
            (_, 0) => String::new(),
            (_, ..=MS) => self.of(phrase!("at any size", "任意时长")).into(),
            _ => say!(self, "from {size}", "{size}起"),
        }
    }

    /// What the designs share, and what the cells mean.
    pub fn comparison_note(self, comparison: &Comparison, lease: Option<Micros>) -> String {
        let shared = match lease.map(|lease| self.setting(lease)) {
            Some(lease) => say!(
                self,
                "All have your job and a lease of {lease}.",
                "各方案使用相同的任务和 {lease}的租约。"
            ),
            None => self.of(phrase!("All have your job.", "各方案使用相同的任务。")).into(),
        };
        let cells = phrase!(
            "A cell gives the worst harm: a bad write, a repeated call, a stuck lock, then a double hold. “–”: the design has nothing that this fault could hit.",
            "单元格给出最严重的危害，依次为错误写入、重复调用、锁永不释放、双持有。“–”表示该方案不可能发生这种故障。"
        );
        let amber = phrase!(
            "Amber: two get in, but the data is safe, within the bounds of “Holds”.",
            "黄色：出现双持有，但在“验证通过”的范围内数据不会受损。"
        );
        let sampled = phrase!(
            "Two faults are sampled, not covered, so nothing is said to hold. Amber: two get in, and no bad write was found. A harm that the second fault does alone is in that fault's column.",
            "两个故障的组合只做了抽样，因此不会给出“验证通过”。黄色：出现双持有，未发现错误写入。另一个故障单独就能造成的危害，列在它自己那一列。"
        );
        let mut sentences = vec![shared, self.of(cells).into()];
        match comparison.scope {
            Scope::Two => sentences.push(self.of(sampled).into()),
            Scope::Usual | Scope::Every => sentences.extend([
                self.of(amber).into(),
                self.holds_means(comparison.longest),
                self.of(VOTE_NEVER_SPLITS).into(),
                self.of(NOT_FOUND_MEANS).into(),
            ]),
        }
        self.sentences(sentences)
    }
}
