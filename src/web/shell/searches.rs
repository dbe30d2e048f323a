//! Runs the page's searches in turn, in slices between frames.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use wasm_bindgen_futures::spawn_local;
use web_sys::MessageChannel;

use super::annex::{self, Search};
use super::{send, with_page};
use crate::explore::{Task, Update};
use crate::page::{Answer, Job, Msg, Topic, Work};
use crate::web::browser;

const SLICE_MS: f64 = 4.0;
/// During a drag, work waits for the pointer to rest this long.
const REST_MS: u32 = 24;
/// How often a long search's progress is drawn.
const PROGRESS_MS: f64 = 80.0;

enum Runner {
    Here(Task<Answer>),
    AwaitingAnnex,
    InAnnex(Search),
}

impl Runner {
    /// `None` if the annex has failed.
    fn advance(&mut self) -> Option<Update<Answer>> {
        match self {
            Runner::Here(task) => Some(task.advance()),
            Runner::AwaitingAnnex => None,
            Runner::InAnnex(search) => {
                let Update { answer, percent, is_done } =
                    postcard::from_bytes(&search.advance().ok()?).ok()?;
                Some(Update { answer: answer.map(|answer| Answer::Annex(Rc::new(answer))), percent, is_done })
            }
        }
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        if let Runner::InAnnex(search) = self {
            search.free();
        }
    }
}

struct Running {
    topic: Topic,
    ticket: u64,
    runner: Runner,
    reported_at: f64,
}

#[derive(Default)]
struct Queue {
    /// The first has the next turn.
    running: Vec<Running>,
    /// Unlike a timer, a message comes back with no minimum delay.
    channel: Option<MessageChannel>,
    is_awake: bool,
    resting: Option<Timeout>,
}

thread_local! {
    static QUEUE: RefCell<Queue> = RefCell::default();
}

impl Queue {
    fn wake(&mut self) {
        let channel = self.channel.get_or_insert_with(|| {
            let channel = MessageChannel::new().expect("every browser with WebAssembly has message channels");
            browser::listen(&channel.port1(), "message", |_| {
                QUEUE.with_borrow_mut(Queue::take_turn).into_iter().for_each(send)
            });
            channel.port1().start();
            channel
        });
        if !std::mem::replace(&mut self.is_awake, true) {
            _ = channel.port2().post_message(&0.into());
        }
    }

    /// Returns what the page is to hear of it.
    fn take_turn(&mut self) -> Option<Msg> {
        self.is_awake = false;
        let is_ready = |it: &Running| !matches!(it.runner, Runner::AwaitingAnnex);
        let next = self.running.iter().position(is_ready).filter(|_| self.resting.is_none())?;
        let mut running = self.running.remove(next);
        self.wake();
        let began = browser::now();
        let mut update = Update { answer: None, percent: 0, is_done: false };
        while !update.is_done && browser::now() - began < SLICE_MS {
            let Some(later) = running.runner.advance() else {
                // What has trapped cannot be freed.
                std::mem::forget(running);
                return Some(Msg::AnnexMissing(annex::FILE.into()));
            };
            update = Update { answer: later.answer.or(update.answer), ..later };
        }
        let (topic, ticket) = (running.topic, running.ticket);
        let shows_progress = update.percent > 0 && began - running.reported_at > PROGRESS_MS;
        let is_news = update.is_done || update.answer.is_some() || shows_progress;
        if is_news {
            running.reported_at = began;
        }
        self.running.extend((!update.is_done).then_some(running));
        is_news.then_some(Msg::Answered { topic, ticket, update })
    }
}

pub fn stop(topic: Topic) {
    QUEUE.with_borrow_mut(|queue| queue.running.retain(|running| running.topic != topic));
}

pub fn start(Job { topic, ticket, work }: Job) {
    stop(topic);
    let runner = match work {
        Work::Here(task) => Runner::Here(task),
        Work::Annex(text, query) => {
            spawn_local(start_in_annex(ticket, text, postcard::to_vec(&query).unwrap_or_default()));
            Runner::AwaitingAnnex
        }
    };
    let resume = || {
        QUEUE.with_borrow_mut(|queue| {
            queue.resting = None;
            queue.wake();
        });
    };
    QUEUE.with_borrow_mut(|queue| {
        queue.running.push(Running { topic, ticket, runner, reported_at: 0.0 });
        queue.resting = with_page(|page| page.editor().is_dragging()).then(|| Timeout::new(REST_MS, resume));
        queue.wake();
    });
}

async fn start_in_annex(ticket: u64, text: String, query: Vec<u8>) {
    let Some(search) = annex::load().await.and_then(|annex| annex.search(&text, &query).ok()) else {
        return send(Msg::AnnexMissing(annex::FILE.into()));
    };
    let runner = Runner::InAnnex(search);
    QUEUE.with_borrow_mut(|queue| {
        if let Some(running) = queue.running.iter_mut().find(|running| running.ticket == ticket) {
            running.runner = runner;
            queue.wake();
        }
    });
}
