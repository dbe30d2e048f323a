//! Moves the playhead in real time.

use gloo_render::{AnimationFrame, request_animation_frame};
use yew::prelude::*;

use super::app::{App, message};
use super::browser;
use super::widgets::icon;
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
        self.editor.run().findings.history.end.min(crate::draw::View::fit(self.editor.run()).to)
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
        let (link, since) = (self.link.clone(), browser::now());
        self.playback.next_frame = Some(request_animation_frame(move |_| {
            link.send_message(message(move |app| app.play(browser::now() - since)))
        }));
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

    pub fn playback_controls(&self) -> Html {
        let (outline, label) = if self.playback.next_frame.is_some() {
            (icon::PAUSE, page::PAUSE)
        } else {
            (icon::PLAY, page::PLAY)
        };
        let onclick = self.on(|app, _| app.playback.speed = (app.playback.speed + 1) % SPEEDS.len());
        html! {
            <>
                { self.icon_button(outline, label, Some(self.on(|app, _| app.toggle_play()))) }
                { self.icon_button(icon::PREVIOUS, page::PREVIOUS_EVENT, Some(self.act(Action::Step(-1)))) }
                { self.icon_button(icon::NEXT, page::NEXT_EVENT, Some(self.act(Action::Step(1)))) }
                <button class="wide-only" title={self.say(page::SPEED)} {onclick}>{ format!("{}×", SPEEDS[self.playback.speed]) }</button>
            </>
        }
    }
}
