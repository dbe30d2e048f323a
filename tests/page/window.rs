//! What the browser does for the page: its history, its searches and its downloads.

use std::rc::Rc;

use leaseline::annex;
use leaseline::draw::{Grip, Handle, Item, Rect, Theme, Typeface};
use leaseline::editor::Action;
use leaseline::explore::{Task, Update};
use leaseline::page::view::Headline;
use leaseline::page::{
    Answer, Arrival, Effect, EntryId, Job, Layout, Msg, Page, PointerMsg, Setting, ShelfKind, Snapshot, Spot,
    Topic, Touch, Work,
};
use leaseline::scenario::{Place, Section, link};
use leaseline::text::Lang;

const WIDTH: f32 = 1000.0;

pub fn setting() -> Setting {
    Setting {
        lang: Lang::En,
        theme: None,
        system_theme: Theme::Light,
        typeface: Typeface::ARIAL,
        layout: Layout::Full,
        likes_motion: true,
        is_first_visit: false,
        own_base: "https://locks.example/".into(),
        public_base: String::new(),
    }
}

pub fn bundled(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

enum Search {
    Here(Task<Answer>),
    Annex(Task<annex::Answer>),
}

fn through_bytes<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    postcard::from_bytes(&postcard::to_vec(value).unwrap()).unwrap()
}

impl Search {
    fn advance(&mut self) -> Update<Answer> {
        match self {
            Search::Here(task) => task.advance(),
            Search::Annex(task) => {
                let Update { answer, percent, is_done } = through_bytes(&task.advance());
                Update { answer: answer.map(|answer| Answer::Annex(Rc::new(answer))), percent, is_done }
            }
        }
    }
}

pub struct Window {
    pub page: Page,
    entries: Vec<Arrival>,
    current: usize,
    searches: Vec<(Topic, u64, Search)>,
    /// The requests that have yet to be answered.
    pub fetches: Vec<ShelfKind>,
    pub download: Option<annex::File>,
    pub focus: Option<Spot>,
}

impl Window {
    pub fn load(setting: Setting, arrival: Arrival) -> Window {
        let next = arrival.kept.as_ref().map_or(1, |kept| kept.0 + 1000);
        let (page, effects) = Page::new(setting, arrival.clone(), next);
        let mut window = Window {
            page,
            entries: vec![arrival],
            current: 0,
            searches: Vec::new(),
            fetches: Vec::new(),
            download: None,
            focus: None,
        };
        window.carry_out(effects, true);
        window.send(Msg::Resize(WIDTH));
        window
    }

    pub fn by_link(fragment: &str) -> Window {
        Window::load(setting(), Arrival { fragment: fragment.into(), kept: None })
    }

    pub fn on(text: &str) -> Window {
        Window::by_link(&link::encode(text))
    }

    pub fn reloaded(&self) -> Window {
        let setting = Setting { lang: self.page.lang(), theme: Some(self.page.theme()), ..setting() };
        let mut window = Window::load(setting, self.entries[self.current].clone());
        window.send(Msg::Resize(self.page.editor().width()));
        window
    }

    pub fn send(&mut self, msg: Msg) {
        let is_arrival = matches!(msg, Msg::Arrived(_));
        let effects = self.page.update(msg);
        self.carry_out(effects, is_arrival);
    }

    fn carry_out(&mut self, effects: Vec<Effect>, is_arrival: bool) {
        for effect in effects {
            match effect {
                Effect::Start(Job { topic, ticket, work }) => {
                    self.searches.retain(|search| search.0 != topic);
                    let search = match work {
                        Work::Here(task) => Search::Here(task),
                        Work::Annex(text, query) => Search::Annex(annex::start(text, through_bytes(&query))),
                    };
                    self.searches.push((topic, ticket, search));
                }
                Effect::Stop(topic) => self.searches.retain(|search| search.0 != topic),
                Effect::Fetch(shelf) => self.fetches.push(shelf),
                Effect::Download(_, file) => self.download = Some(file),
                Effect::Focus(spot) => self.focus = Some(spot),
                Effect::DownloadPage(..) | Effect::Copy(_) | Effect::Remember(..) => {}
            }
        }
        self.keep_address(is_arrival);
    }

    fn keep_address(&mut self, is_arrival: bool) {
        let Some(snapshot) = self.page.snapshot() else { return };
        let kept: (EntryId, Snapshot) = (self.page.entry(), snapshot);
        if !is_arrival && self.entries[self.current].kept.as_ref().is_none_or(|earlier| earlier.0 != kept.0) {
            self.begin_entry(Arrival::default());
        }
        self.entries[self.current].kept = Some(kept);
    }

    /// As a browser does, it keeps only the latest entries.
    fn begin_entry(&mut self, arrival: Arrival) {
        self.entries.truncate(self.current + 1);
        self.entries.push(arrival);
        self.entries.drain(..self.entries.len().saturating_sub(10));
        self.current = self.entries.len() - 1;
    }

    pub fn paste_address(&mut self, fragment: &str) {
        self.begin_entry(Arrival { fragment: fragment.into(), kept: None });
        self.send(Msg::Arrived(self.entries[self.current].clone()));
    }

    /// Back, or Forward.
    pub fn go(&mut self, by: isize) {
        if let Some(index) = self.current.checked_add_signed(by).filter(|&index| index < self.entries.len()) {
            self.current = index;
            self.send(Msg::Arrived(self.entries[index].clone()));
        }
    }

    pub fn answer_fetch(&mut self, shelf: ShelfKind) {
        self.fetches.retain(|&pending| pending != shelf);
        self.send(Msg::Fetched(shelf, shelf.paths().into_iter().map(|path| Some(bundled(path))).collect()));
    }

    /// Returns whether the search goes on.
    pub fn advance(&mut self, topic: Topic) -> bool {
        let Some(index) = self.searches.iter().position(|search| search.0 == topic) else { return false };
        let (ticket, update) = (self.searches[index].1, self.searches[index].2.advance());
        let is_done = update.is_done;
        if is_done {
            self.searches.remove(index);
        }
        if is_done || update.answer.is_some() {
            self.send(Msg::Answered { topic, ticket, update });
        }
        !is_done
    }

    pub fn finish(&mut self, topic: Topic) {
        while self.advance(topic) {}
    }

    pub fn running(&self) -> Vec<Topic> {
        self.searches.iter().map(|search| search.0).collect()
    }

    pub fn text(&self) -> &str {
        &self.page.editor().document().text
    }

    pub fn edit(&mut self, action: Action) {
        self.send(Msg::Edit(action));
    }

    pub fn type_in(&mut self, section: Section, key: &'static str, value: &str) {
        self.send(Msg::Draft(Place { section, key }, value.into()));
        self.send(Msg::EndTyping);
    }

    /// The sentence at the top, if it is a verdict.
    pub fn verdict(&self) -> Option<String> {
        if let Headline::Verdict { text, .. } = self.page.screen().headline? { Some(text) } else { None }
    }

    pub fn labels(&self) -> Vec<String> {
        let shapes = self.page.scene().into_iter().flat_map(|scene| &scene.shapes);
        shapes.filter_map(|shape| Some(shape.label()?.0.into())).collect()
    }

    /// The place in the scene's list, and on screen.
    pub fn hotspot(&self, item: Item, grip: Grip) -> Option<(usize, Rect)> {
        let is_it =
            |handle| matches!(handle, Handle::Drag { item: it, grip: its, .. } if (it, its) == (item, grip));
        let mut hotspots = self.page.scene()?.hotspots.iter().enumerate();
        hotspots.find(|(_, hotspot)| is_it(hotspot.handle)).map(|(index, hotspot)| (index, hotspot.rect))
    }

    pub fn point(&mut self, msg: fn(Touch) -> PointerMsg, touch: Touch) {
        self.send(Msg::Pointer(msg(touch)));
    }
}

pub fn mouse(x: f32, y: f32) -> Touch {
    Touch { id: 1, x, y, is_finger: false, snaps: true, at_ms: 0.0 }
}
