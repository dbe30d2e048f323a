//! The settings as code.

use yew::prelude::*;

use crate::export::code;
use crate::text::page;
use crate::web::App;
use crate::web::widgets::{group, select, text};

impl App {
    pub(super) fn code_tab(&self) -> Html {
        let (run, lang) = (self.editor.run(), self.lang());
        let (plan, process) = (&run.plan, self.tabs.coder.min(run.plan.processes.len() - 1));
        let sample = code::call(plan, process, self.editor.playhead);
        let firsts = plan
            .processes
            .iter()
            .enumerate()
            .filter(|(index, process)| *index == 0 || plan.processes[index - 1].client != process.client);
        let clients =
            firsts.map(|(index, process)| (index.to_string(), lang.client_title(&process.name))).collect();
        let on_choice = self.on(|app, process: String| app.tabs.coder = process.parse().unwrap_or(0));
        let library =
            lang.library(&plan.rules[usize::from(plan.processes[process].rules_at(self.editor.playhead))]);
        let heading = [
            select(self.say(page::CLIENT), clients, &process.to_string(), on_choice),
            text("span", "muted spacer", format!("{library} · {}", sample.language)),
            self.copy_button(&sample.code),
        ];
        let scripts: Vec<Html> = code::scripts(run, process)
            .into_iter()
            .map(|(name, lua)| text("pre", "code", format!("-- {name}\n{lua}")))
            .collect();
        let caption = (!scripts.is_empty()).then(|| self.caption(page::SCRIPTS));
        group(
            "div",
            "stack",
            [group("div", "bar", heading), text("pre", "code", sample.code)]
                .into_iter()
                .chain(caption)
                .chain(scripts),
        )
    }
}
