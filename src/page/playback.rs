//! Plays a run as a story: the future is hidden, quiet stretches pass quickly, and each key event gets a beat.

use super::Page;
use crate::analysis::{Beat, beats, cast};
use crate::draw::{Flight, TimeRange};
use crate::editor::Action;
use crate::scenario::Micros;

/// How many holds the story and the stage are about.
pub(super) const CAST: usize = 3;
/// How long time stands still at a beat, and the share of that in which its message travels.
const BEAT_MS: f64 = 1600.0;
const FLIGHT_SHARE: f64 = 0.7;
/// All the stretches between beats together, and the longest that any one takes.
const TRAVEL_MS: f64 = 7000.0;
const LONGEST_STRETCH_MS: f64 = 1800.0;
/// How long a first visit or a reveal plays for, at most.
const BRIEF_MS: f64 = 10_000.0;
/// A hidden tab gets no frames, and should not jump when it is shown again.
const LONGEST_FRAME_MS: f64 = 250.0;
const SPEEDS: [f64; 4] = [1.0, 2.0, 4.0, 0.5];

#[derive(Clone, Copy, Debug)]
pub enum PlayMsg {
    Toggle,
    /// So many milliseconds have passed.
    Tick(f64),
    /// To the next or previous event.
    Step(i64),
    NextSpeed,
    /// Any input ends a playback that the user did not ask for.
    Skip,
}

/// The way from one beat to the next, and the stay there. The last has no beat, and leads to the end.
struct Leg {
    from: Micros,
    to: Micros,
    sets_out_ms: f64,
    arrives_ms: f64,
    beat: Option<Beat>,
}

struct Playback {
    legs: Vec<Leg>,
    now_ms: f64,
    is_running: bool,
    /// The speed of a playback that the user did not ask for.
    brief_speed: Option<f64>,
    /// Where the playhead was, and goes back to.
    rest: Micros,
}

impl Playback {
    fn leg(&self) -> usize {
        self.legs.partition_point(|leg| leg.sets_out_ms <= self.now_ms).saturating_sub(1)
    }

    fn length_ms(&self) -> f64 {
        self.legs.last().map_or(0.0, |last| last.arrives_ms)
    }

    fn time(&self) -> Micros {
        let leg = &self.legs[self.leg()];
        let share = ((self.now_ms - leg.sets_out_ms) / (leg.arrives_ms - leg.sets_out_ms).max(1.0)).min(1.0);
        // Nothing of a beat is seen before its caption.
        if self.now_ms >= leg.arrives_ms {
            leg.to
        } else {
            leg.from + ((leg.to - leg.from - 1).max(0) as f64 * share) as Micros
        }
    }

    fn beats_reached(&self) -> usize {
        self.legs.partition_point(|leg| leg.beat.is_some() && leg.arrives_ms <= self.now_ms)
    }
}

/// A stretch four times as long takes twice the time.
fn legs(beats: Vec<Beat>, from: Micros, end: Micros) -> Vec<Leg> {
    let stops =
        beats.into_iter().filter(|beat| (from..=end).contains(&beat.at)).map(|beat| (beat.at, Some(beat)));
    let mut legs: Vec<Leg> = Vec::new();
    for (to, beat) in stops.chain([(end, None)]) {
        let from = legs.last().map_or(from, |last| last.to);
        legs.push(Leg { from, to, sets_out_ms: 0.0, arrives_ms: 0.0, beat });
    }
    let weight = |leg: &Leg| ((leg.to - leg.from) as f64).sqrt();
    let whole = legs.iter().map(weight).sum::<f64>().max(1.0);
    let mut now_ms = 0.0;
    for leg in &mut legs {
        leg.sets_out_ms = now_ms;
        leg.arrives_ms = now_ms + (TRAVEL_MS * weight(leg) / whole).min(LONGEST_STRETCH_MS);
        now_ms = leg.arrives_ms + BEAT_MS;
    }
    legs
}

#[derive(Default)]
pub(super) struct Player {
    playback: Option<Playback>,
    speed: usize,
    /// Whether the user has put the playhead where it is, so that Play starts there.
    pub is_cued: bool,
}

/// Where a playback stands.
pub(super) struct Position {
    pub beat: Option<Beat>,
    pub reached: usize,
    pub count: usize,
}

impl Page {
    pub(super) fn on_play(&mut self, msg: PlayMsg) {
        let speed = self.speed();
        match (msg, &mut self.player.playback) {
            (PlayMsg::NextSpeed, _) => self.player.speed = (self.player.speed + 1) % SPEEDS.len(),
            (PlayMsg::Toggle, None) => self.play(self.player.is_cued),
            (PlayMsg::Step(direction), None) => self.edit(Action::Step(direction)),
            (PlayMsg::Tick(_) | PlayMsg::Skip, None) => {}
            (PlayMsg::Tick(elapsed_ms), Some(playback)) if playback.is_running => {
                playback.now_ms +=
                    elapsed_ms.clamp(0.0, LONGEST_FRAME_MS) * playback.brief_speed.unwrap_or(speed);
            }
            (_, Some(Playback { brief_speed: Some(_), .. })) => self.stop_playing(),
            (PlayMsg::Toggle, Some(playback)) => playback.is_running ^= true,
            (PlayMsg::Step(direction), Some(playback)) => {
                let wanted = (playback.beats_reached() as i64 + direction - 1).max(0) as usize;
                playback.now_ms = playback.legs[wanted].arrives_ms + BEAT_MS * FLIGHT_SHARE;
                playback.is_running = false;
            }
            (PlayMsg::Tick(_) | PlayMsg::Skip, Some(_)) => {}
        }
        self.follow_playback();
    }

    fn follow_playback(&mut self) {
        match &self.player.playback {
            Some(playback) if playback.now_ms > playback.length_ms() => {
                self.player.is_cued = false;
                self.stop_playing();
            }
            Some(playback) => self.editor.apply(Action::Seek(playback.time())),
            None => {}
        }
    }

    fn play(&mut self, from_playhead: bool) {
        if !self.is_told() || self.editor.is_dragging() {
            return;
        }
        let (run, key, rest) = (self.editor.run(), self.shown_key(), self.editor.playhead);
        let end = run.findings.history.end.min(TimeRange::fit(run).to).min(self.editor.view.to).max(0);
        let from = if from_playhead && rest < end { rest } else { self.editor.view.from.clamp(0, end) };
        let legs = legs(beats(run, key, &cast(run, key, CAST)), from, end);
        self.player.playback =
            Some(Playback { legs, now_ms: 0.0, is_running: true, brief_speed: None, rest });
    }

    pub(super) fn play_briefly(&mut self) {
        if self.setting.likes_motion {
            self.play(false);
        }
        if let Some(playback) = &mut self.player.playback {
            playback.brief_speed = Some((playback.length_ms() / BRIEF_MS).max(1.0));
        }
        self.follow_playback();
    }

    /// Goes to the finished picture.
    pub(super) fn stop_playing(&mut self) {
        if let Some(playback) = self.player.playback.take() {
            self.editor.playhead = playback.rest;
        }
    }

    pub(super) fn resting_playhead(&self) -> Micros {
        self.player.playback.as_ref().map_or(self.editor.playhead, |playback| playback.rest)
    }

    /// Whether the future is hidden, be the playback running or paused.
    pub(super) fn is_unfolding(&self) -> bool {
        self.player.playback.is_some()
    }

    /// Whether the page wants a tick for each frame.
    pub fn is_playing(&self) -> bool {
        self.player.playback.as_ref().is_some_and(|playback| playback.is_running)
    }

    pub fn is_playing_unasked(&self) -> bool {
        self.player.playback.as_ref().is_some_and(|playback| playback.brief_speed.is_some())
    }

    pub(super) fn speed(&self) -> f64 {
        SPEEDS[self.player.speed]
    }

    pub(super) fn position(&self) -> Option<Position> {
        let playback = self.player.playback.as_ref()?;
        let reached = playback.beats_reached();
        let beat = reached.checked_sub(1).and_then(|index| playback.legs[index].beat);
        Some(Position { beat, reached, count: playback.legs.len() - 1 })
    }

    pub(super) fn flight(&self) -> Option<Flight> {
        let playback = self.player.playback.as_ref().filter(|_| self.setting.likes_motion)?;
        let leg = &playback.legs[playback.leg()];
        let progress = ((playback.now_ms - leg.arrives_ms) / (BEAT_MS * FLIGHT_SHARE)) as f32;
        (0.0..0.999).contains(&progress).then_some(Flight { message: leg.beat?.message?, progress })
    }
}
