//! A user who does anything at all.

use std::rc::Rc;

use leaseline::annex::AxisChoice;
use leaseline::draw::Theme;
use leaseline::editor::{Action, Chip, Control, JobEdit, Reach};
use leaseline::explore::Scope;
use leaseline::gclog::Reader;
use leaseline::page::{
    CardMsg, ConsoleMsg, DialogKind, Export, Focus, Folded, ImportMsg, KeyPress, LessonMsg, LineId, LineMsg,
    Msg, PlayMsg, PointerMsg, SafetyMsg, ShareMsg, ShelfKind, Tab, Touch,
};
use leaseline::random::Stream;
use leaseline::redis::Key;
use leaseline::scenario::{self, FaultKind, PauseSource, Prediction, Recipe, Span, link};
use leaseline::trace::ThreadId;

use super::window::{Window, bundled, mouse};

const FILES: [&str; 11] = [
    "scenarios/lock-inside-transaction.toml",
    "scenarios/two-keys-deadlock.toml",
    "lessons/13-lock-inside-a-transaction.toml",
    "scenarios/gc-pause-42s.toml",
    "scenarios/blank.toml",
    "scenarios/failover-loses-lock.toml",
    "scenarios/redlock-restart.toml",
    "scenarios/get-then-del.toml",
    "lessons/03-lease-shorter-than-work.toml",
    "lessons/05-twenty-to-thirty-seconds.toml",
    "questions/04-stock-deduction.toml",
];
const KEYS: [&str; 17] = [
    "arrowleft",
    "arrowright",
    "arrowup",
    "arrowdown",
    "delete",
    "enter",
    "escape",
    " ",
    ".",
    ",",
    "f",
    "+",
    "-",
    "a",
    "p",
    "pagedown",
    "z",
];
const TYPED: [&str; 9] = ["", "2s", "9s", "45s", "1s..4s", "oops", "<b>", "B", "2"];

pub struct Wanderer(Stream);

impl Wanderer {
    pub fn new(seed: u64) -> Self {
        Wanderer(Stream::new(seed))
    }

    fn below(&mut self, count: usize) -> usize {
        self.0.draw(Span::between(0, count.max(1) as i64 - 1)) as usize
    }

    fn flip(&mut self) -> bool {
        self.below(2) == 0
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn chip(&mut self) -> Chip {
        if self.below(6) == 0 { Chip::Lease } else { Chip::Fault(self.pick(FaultKind::ALL)) }
    }

    /// Mostly on something that can be grabbed.
    fn place(&mut self, window: &Window) -> Touch {
        let hotspots = window.page.scene().map_or(&[][..], |scene| &scene.hotspots);
        let anywhere = mouse(self.below(1100) as f32 - 50.0, self.below(520) as f32 - 50.0);
        let on_one = hotspots
            .get(self.below(hotspots.len() * 3 / 2))
            .map(|it| mouse(it.rect.centre(), it.rect.middle()));
        Touch { is_finger: self.below(4) == 0, ..on_one.unwrap_or(anywhere) }
    }

    pub fn act(&mut self, window: &mut Window) {
        match self.below(22) {
            0..=3 => self.drag(window),
            4..=6 => self.press_key(window),
            7..=8 => self.fill_in(window),
            9 => self.type_text(window),
            10 => self.navigate(window),
            13..=14 => self.edit_code(window),
            11..=12 => {
                for topic in window.running() {
                    (0..self.below(12)).take_while(|_| window.advance(topic)).count();
                }
                window.fetches.clone().into_iter().for_each(|shelf| window.answer_fetch(shelf));
            }
            _ => {
                let msg = self.any_message(window);
                window.send(msg);
            }
        }
    }

    /// One in eight is left unfinished, for the next action to meet.
    fn drag(&mut self, window: &mut Window) {
        let from = self.place(window);
        window.send(Msg::Pointer(if self.flip() {
            PointerMsg::PressChip(self.chip(), from)
        } else {
            PointerMsg::Press(from)
        }));
        for _ in 0..self.below(3) {
            let to = Touch { is_finger: from.is_finger, ..self.place(window) };
            window.point(PointerMsg::Move, to);
        }
        match self.below(8) {
            0 => {}
            1 => window.point(PointerMsg::Cancel, from),
            2 => {
                window.point(PointerMsg::AlsoPress, Touch { id: 2, ..self.place(window) });
                window.point(PointerMsg::Move, self.place(window));
                window.point(PointerMsg::Lift, from);
            }
            _ => window.point(PointerMsg::Lift, from),
        }
    }

    /// Some drags are left unfinished.
    fn edit_code(&mut self, window: &mut Window) {
        let line = LineId { thread: ThreadId::new(self.below(3)), step: self.below(7) };
        let add = JobEdit::Add(self.pick(scenario::Action::ALL));
        let drag = [LineMsg::Grab(line), LineMsg::Over(self.below(8)), LineMsg::Drop];
        match self.below(5) {
            0 => window.edit(Action::EditJob(
                self.below(3),
                add,
                self.pick(&[Reach::OneClient, Reach::SameCode]),
            )),
            1 => window.send(Msg::Line(self.pick(&[LineMsg::Remove(line), LineMsg::Shift(line, 1)]))),
            _ => drag.into_iter().take(2 + self.below(4)).for_each(|msg| window.send(Msg::Line(msg))),
        }
    }

    fn press_key(&mut self, window: &mut Window) {
        let hotspot = Focus::Hotspot(self.below(16));
        let focus = self.pick(&[
            Focus::Page,
            Focus::Timeline,
            hotspot,
            hotspot,
            Focus::Chip,
            Focus::TabBar,
            Focus::Setting,
        ]);
        let key = self.pick(&KEYS);
        let press = KeyPress { key: key.into(), shift: self.below(3) == 0, command: key == "z", focus };
        window.page.meaning_of(&press).into_iter().for_each(|msg| window.send(msg));
    }

    fn fill_in(&mut self, window: &mut Window) {
        let screen = window.page.screen();
        let rows: Vec<_> = screen
            .selection
            .into_iter()
            .chain(screen.lock)
            .flat_map(|it| it.fields)
            .map(|it| it.row)
            .collect();
        let Some(row) = rows.get(self.below(rows.len())) else { return };
        window.send(match &row.control {
            Control::Choice(options) => Msg::Edit(Action::Set(row.place, self.pick(options).0)),
            _ => Msg::Draft(row.place, self.pick(&TYPED).into()),
        });
        if self.flip() {
            window.send(Msg::EndTyping);
        }
    }

    /// A slip, or the mending of one.
    fn type_text(&mut self, window: &mut Window) {
        let text = match window.text().strip_suffix("\noops") {
            Some(mended) => mended.into(),
            None => format!("{}\n{}", window.text(), self.pick(&["oops", "# a note"])),
        };
        window.edit(Action::Type(text));
    }

    fn navigate(&mut self, window: &mut Window) {
        let text = bundled(self.pick(&FILES));
        let fragment = link::encode(&text);
        match self.below(9) {
            0..=1 => window.go(-1),
            2 => window.go(1),
            3 => window.paste_address(&fragment),
            4 => window.paste_address(&fragment[..fragment.len() - 40]),
            5 => window.send(Msg::OpenLink(fragment)),
            6 => window.send(Msg::Open(text + "\noops")),
            _ => window.send(Msg::Open(text)),
        }
    }

    fn any_message(&mut self, window: &Window) -> Msg {
        let (index, is_on, typed) = (self.below(5), self.flip(), self.pick(&TYPED).to_string());
        let shelf = self.pick(&[ShelfKind::Scenarios, ShelfKind::Course]);
        match self.below(16) {
            0 => Msg::Edit(self.pick(&[
                Action::Undo,
                Action::Redo,
                Action::AddClient,
                Action::AcceptRemedy,
                Action::FocusKey(Some(Key(0))),
            ])),
            1 => Msg::Play(self.pick(&[
                PlayMsg::Toggle,
                PlayMsg::Step(1),
                PlayMsg::Step(-1),
                PlayMsg::NextSpeed,
                PlayMsg::Skip,
            ])),
            2 => Msg::Play(PlayMsg::Tick(240.0)),
            3..=4 => Msg::Lesson(self.lesson_message()),
            5 => Msg::Card(self.pick(&[
                CardMsg::Apply(index),
                CardMsg::ShowHowItBreaks(index),
                CardMsg::Attend(is_on),
                CardMsg::CloseComparison,
            ])),
            6 => Msg::Console(self.pick(&[
                ConsoleMsg::Filter(typed),
                ConsoleMsg::Node(index),
                ConsoleMsg::Type("DEL lock".into()),
                ConsoleMsg::Recall,
                ConsoleMsg::Enter,
            ])),
            7 => Msg::Safety(self.safety_message(index, typed)),
            8 => Msg::Share(self.pick(&[
                ShareMsg::Base(typed),
                ShareMsg::AsQuestion(is_on),
                ShareMsg::MayReveal(is_on),
                ShareMsg::Editable(is_on),
                ShareMsg::Save,
            ])),
            9 => Msg::Import(self.import_message(index, typed)),
            10 => Msg::Export(self.pick(&[
                Export::Svg,
                Export::Report,
                Export::Mermaid,
                Export::Trace,
                Export::Page,
                Export::Scenario,
            ])),
            11 => Msg::ShowTab(self.pick(&Tab::ALL)),
            12 => Msg::ShowDialog(self.pick(&[
                DialogKind::Shelf(shelf),
                DialogKind::Share,
                DialogKind::Import,
                DialogKind::Export,
                DialogKind::Keys,
            ])),
            13 => Msg::CloseDialog,
            _ => {
                let folded = self.pick(&[Folded::Chips, Folded::Selection, Folded::Lock, Folded::Cards]);
                self.pick(&[
                    Msg::Hunt,
                    Msg::TakeOffer,
                    window.running().first().map_or(Msg::Dismiss, |&topic| Msg::Cancel(topic)),
                    Msg::AnnexMissing("file".into()),
                    Msg::Reset,
                    Msg::ShowCodeOf(index),
                    Msg::GoToError,
                    Msg::Toggle(folded),
                    Msg::Search(typed.clone()),
                    Msg::Choose(ShelfKind::Course, index),
                    Msg::Present(is_on),
                    Msg::SwitchLang,
                    Msg::SwitchTheme,
                    Msg::SystemTheme(Theme::Dark),
                    Msg::HostTheme(None),
                    Msg::Resize(if is_on { 344.0 } else { 1000.0 }),
                    Msg::Copy(typed.clone()),
                    Msg::Copied(typed.clone()),
                    Msg::Complain(typed),
                ])
            }
        }
    }

    fn lesson_message(&mut self) -> LessonMsg {
        use LessonMsg::*;
        let prediction = self.pick(Prediction::ALL);
        self.pick(&[
            Start,
            Back,
            Next,
            Next,
            StartOver,
            Turn(1),
            Turn(-1),
            Predict(prediction),
            Reveal,
            Conceal,
            Hint,
            Solve,
            Leave,
            EditWhole,
        ])
    }

    fn safety_message(&mut self, index: usize, range: String) -> SafetyMsg {
        self.pick(&[
            SafetyMsg::Scope(Scope::Every),
            SafetyMsg::Add(Recipe::SetNx),
            SafetyMsg::ShowCell { row: 0, column: index },
            SafetyMsg::ShowItem(index),
            SafetyMsg::ExportMarkdown,
            SafetyMsg::ExportCsv,
            SafetyMsg::ExportSvg,
            SafetyMsg::Axis(index % 2, AxisChoice { path: "lock.lease".into(), range }),
            SafetyMsg::LoadCase { across: 0.3, up: 0.6 },
            SafetyMsg::Profile(PauseSource::G1),
            SafetyMsg::TakeAdvice,
        ])
    }

    fn import_message(&mut self, index: usize, typed: String) -> ImportMsg {
        let mut reader = Reader::default();
        reader.feed(b"[12.000s] GC(1) Pause Full (G1 Compaction Pause) 4090M->3811M(4096M) 8500.000ms\n");
        let read = ImportMsg::Read { ticket: 0, log: reader.finish().map(Rc::new) };
        self.pick(&[
            ImportMsg::Began { ticket: 0, dropped_at: Some((300.0, 90.0)) },
            ImportMsg::Progress { ticket: 0, percent: 50 },
            read.clone(),
            read,
            ImportMsg::Cancel,
            ImportMsg::Choose(0.5),
            ImportMsg::Client(index),
            ImportMsg::Started(typed),
            ImportMsg::Place,
        ])
    }
}
