//! Moves the playhead in real time.

use gloo_render::{AnimationFrame, request_animation_frame};

use super::dom::{El, el, send, text};
use super::widgets::icon;
use super::{App, browser};
use crate::editor::Action;
use crate::scenario::{MS, Micros};
use crate::text::page;

const SPEEDS: [u32; 4] = [4, 16, 64, 1];
/// However far in the view is zoomed, the playhead takes this long to cross it.
const FASTEST_CROSSING_MS: f64 = 1500.0;

#[derive(Default)]
pub struct Playback {
    speed: usize,
    next_frame: Option<AnimationFrame>,
}

impl Playback {
    pub fn stop(&mut self) {
        self.next_frame = None;
    }
}

impl App {
    fn end_of_play(&self) -> Micros {
        self.editor.run().findings.history.end.min(crate::draw::TimeRange::fit(self.editor.run()).to)
    }

    pub fn toggle_play(&mut self) {
        if self.playback.next_frame.take().is_none() {
            if self.editor.playhead >= self.end_of_play() {
                self.apply(Action::Seek(0));
            }
            self.await_frame();
        }
    }

    fn await_frame(&mut self) {
        let since = browser::now();
        self.playback.next_frame =
            Some(request_animation_frame(move |_| send(move |app| app.play(browser::now() - since))));
    }

    fn play(&mut self, elapsed_ms: f64) {
        let fastest = self.editor.view.length() as f64 / FASTEST_CROSSING_MS;
        let rate = (f64::from(SPEEDS[self.playback.speed]) * MS as f64).min(fastest);
        // A hidden tab gets no frames, and should not jump when it is shown again.
        let (time, end) =
            (self.editor.playhead + (elapsed_ms.min(100.0) * rate).ceil() as Micros, self.end_of_play());
        self.apply(Action::Seek(time.min(end)));
        if time < end { self.await_frame() } else { self.playback.stop() }
    }

    pub fn playback_controls(&self) -> El {
        let (outline, label) = if self.playback.next_frame.is_some() {
            (icon::PAUSE, page::PAUSE)
        } else {
            (icon::PLAY, page::PLAY)
        };
        let speed = text("button wide-only", &format!("{}×", SPEEDS[self.playback.speed]))
            .attr("title", self.say(page::SPEED));
        el("span bar")
            .with(self.icon_button(outline, label).click(App::toggle_play))
            .with(self.icon_button(icon::PREVIOUS, page::PREVIOUS_EVENT).act(Action::Step(-1)))
            .with(self.icon_button(icon::NEXT, page::NEXT_EVENT).act(Action::Step(1)))
            .with(speed.click(|app| app.playback.speed = (app.playback.speed + 1) % SPEEDS.len()))
    }
}
