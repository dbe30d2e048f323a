//! One queue for everything that takes many runs. It works in slices between frames, the most wanted job
//! first, and a job starts again whenever what it is about changes.

use std::pin::Pin;
use std::rc::{Rc, Weak};
use std::task::{Context, Waker};

use gloo_timers::callback::Timeout;
use web_sys::MessageChannel;

use super::app::listen;
use super::{App, browser, dom};
use crate::analysis::Run;
use crate::explore::Budget;
use crate::scenario::Scenario;

const SLICE_MS: f64 = 4.0;
/// During a drag, work waits for the pointer to rest this long.
const REST_MS: u32 = 24;
/// How often a long job's progress is drawn.
const PROGRESS_MS: f64 = 80.0;

/// In the order in which they get time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Hunt,
    Exercise,
    Report,
    Cards,
    Danger,
    Why,
    Review,
    Styles,
    Map,
    Outlook,
    Odds,
    Ratings,
}

/// What a job works on. It reports by sending changes to the app.
pub struct Input {
    pub scenario: Rc<Scenario>,
    pub run: Rc<Run>,
    pub budget: Rc<Budget>,
}

pub type Task = Pin<Box<dyn Future<Output = ()>>>;

#[derive(Default)]
struct Slot {
    /// The run and whatever else the job's result depends on.
    basis: (Weak<Run>, String),
    budget: Rc<Budget>,
    task: Option<Task>,
}

#[derive(Default)]
pub struct Work {
    slots: [Slot; Job::Ratings as usize + 1],
    /// Unlike a timer, a message comes back with no minimum delay.
    channel: Option<MessageChannel>,
    is_awake: bool,
    resting: Option<Timeout>,
    drawn_at: f64,
    slices: u64,
}

impl Work {
    pub fn is_busy(&self, job: Job) -> bool {
        self.slots[job as usize].task.is_some()
    }

    /// In percent.
    pub fn progress(&self, job: Job) -> usize {
        let (done, total) = self.slots[job as usize].budget.progress.get();
        100 * done / total.max(1)
    }

    /// It stays stopped until what it is about changes.
    pub fn cancel(&mut self, job: Job) {
        self.slots[job as usize].task = None;
    }

    /// Stops a job that is no longer on screen, so that it starts again when it is.
    pub fn dismiss(&mut self, job: Job) {
        if self.is_busy(job) {
            self.forget(job);
        }
    }

    pub fn forget(&mut self, job: Job) {
        self.slots[job as usize] = Slot::default();
    }

    fn wake(&mut self) {
        let channel = self.channel.get_or_insert_with(|| {
            let channel = MessageChannel::new().expect("every browser with WebAssembly has message channels");
            listen(&channel.port1(), "message", |app, _| app.work.slice());
            channel.port1().start();
            channel
        });
        if !std::mem::replace(&mut self.is_awake, true) {
            _ = channel.port2().post_message(&0.into());
        }
    }

    /// Returns whether there is progress to draw.
    fn slice(&mut self) -> bool {
        let began = browser::now();
        self.is_awake = false;
        self.slices += 1;
        // A large map takes minutes, so the jobs after it get one slice in four.
        let is_waited_for = [Job::Outlook, Job::Odds, Job::Ratings].into_iter().any(|job| self.is_busy(job));
        let yields = self.slices.is_multiple_of(4) && is_waited_for;
        let is_next =
            |index: &usize| self.slots[*index].task.is_some() && !(yields && *index == Job::Map as usize);
        let Some(next) = (0..self.slots.len()).find(is_next).filter(|_| self.resting.is_none()) else {
            return false;
        };
        let slot = &mut self.slots[next];
        while browser::now() - began < SLICE_MS && slot.task.is_some() {
            slot.task.take_if(|task| task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready());
        }
        let is_news =
            slot.task.is_none() || (slot.budget.progress.get().1 > 0 && began - self.drawn_at > PROGRESS_MS);
        if is_news {
            self.drawn_at = began;
        }
        self.wake();
        is_news
    }
}

impl App {
    /// Returns the input for a job, unless it has already been started on this run with these details.
    pub fn due(&mut self, job: Job, details: String) -> Option<Input> {
        let (slot, run) = (&mut self.work.slots[job as usize], self.editor.run());
        if slot.basis.0.as_ptr() == Rc::as_ptr(run) && slot.basis.1 == details {
            return None;
        }
        *slot = Slot { basis: (Rc::downgrade(run), details), ..Slot::default() };
        Some(Input {
            scenario: self.editor.scenario().clone(),
            run: run.clone(),
            budget: slot.budget.clone(),
        })
    }

    pub fn start(&mut self, job: Job, task: Task) {
        self.work.slots[job as usize].task = Some(task);
        self.work.resting = self.editor.is_dragging().then(|| {
            Timeout::new(REST_MS, || {
                dom::post(Box::new(|app| {
                    app.work.resting = None;
                    app.work.wake();
                    false
                }));
            })
        });
        self.work.wake();
    }

    pub fn plan_work(&mut self) {
        // A hunt is about the scenario that it was asked of.
        if self.work.slots[Job::Hunt as usize].basis.0.as_ptr() != Rc::as_ptr(self.editor.run()) {
            self.work.cancel(Job::Hunt);
        }
        self.plan_exercise();
        self.plan_cards();
        self.plan_danger();
        self.plan_tab_work();
    }

    /// Progress with a Cancel button, while the job runs.
    pub fn progress(&self, job: Job) -> dom::El {
        let bar = dom::el("progress").attr("max", "100").attr("value", &self.work.progress(job).to_string());
        let cancel =
            self.label("button quiet", crate::text::answers::CANCEL).click(move |app| app.work.cancel(job));
        dom::el("span bar progress").with(bar).with(cancel).only_if(self.work.is_busy(job))
    }
}
