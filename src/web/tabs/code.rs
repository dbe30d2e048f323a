//! The settings as code.

use crate::export::code;
use crate::text::page;
use crate::trace::ProcessId;
use crate::web::App;
use crate::web::dom::{El, el, text};
use crate::web::widgets::select;

impl App {
    pub(super) fn code_tab(&self) -> El {
        let (run, lang) = (self.editor.run(), self.lang());
        let (plan, process) = (&run.plan, ProcessId::new(self.tabs.coder.min(run.plan.processes.len() - 1)));
        let sample = code::call(plan, process, self.editor.playhead);
        let firsts = plan
            .processes
            .iter()
            .enumerate()
            .filter(|(index, process)| *index == 0 || plan.processes[index - 1].client != process.client);
        let clients: Vec<_> =
            firsts.map(|(index, process)| (index.to_string(), lang.client_title(&process.name))).collect();
        let library = lang.library(plan.library_of(process, self.editor.playhead));
        let heading = el("div bar")
            .with(
                select(self.say(page::CLIENT), &clients, &process.index().to_string())
                    .change(|app, process| app.tabs.coder = process.parse().unwrap_or(0)),
            )
            .with(text("span muted spacer", &format!("{library} · {}", sample.language)))
            .with(self.copy_button(&sample.code));
        let scripts = code::scripts(run, process);
        el("div stack")
            .with(heading)
            .with(text("pre code", &sample.code))
            .with(self.caption(page::SCRIPTS).only_if(!scripts.is_empty()))
            .with(
                el("div stack")
                    .all(scripts.iter().map(|(name, lua)| text("pre code", &format!("-- {name}\n{lua}")))),
            )
    }
}
