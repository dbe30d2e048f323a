//! The bars that show a client waiting, holding, working without the lock, and frozen.

use super::{BAR_HEIGHT, ClientLane};
use crate::analysis::{Activity, Stretch};
use crate::draw::canvas::Canvas;
use crate::draw::shape::Align;
use crate::draw::{Rect, Subject};
use crate::scenario::Micros;
use crate::text::timeline as words;
use crate::trace::HoldId;

/// The parts of a bar that are narrower than this get no label.
const LEAST_LABELLED: f32 = 20.0;

fn visible_stretches<'a>(
    subject: &Subject<'a>,
    hold: HoldId,
    activity: Activity,
) -> impl Iterator<Item = &'a Stretch> {
    let stretches = &subject.history.holds[hold].stretches;
    let view = subject.viewport.view;
    let first = stretches.partition_point(|stretch| stretch.to < view.from);
    let end = stretches.partition_point(|stretch| stretch.from <= view.to);
    stretches[first..end].iter().filter(move |stretch| stretch.activity == activity)
}

/// The parts of a stretch in which the process was frozen, without those too brief to draw.
fn frozen_parts(
    stretch: &Stretch,
    freezes: &[(Micros, Micros)],
    pixel: Micros,
) -> impl Iterator<Item = (Micros, Micros)> {
    let first = freezes.partition_point(|&(_, to)| to <= stretch.from);
    let overlapping = freezes.iter().enumerate().skip(first).take_while(|&(_, &(from, _))| from < stretch.to);
    overlapping.filter_map(move |(index, &(from, to))| {
        // Hundreds of brief pauses, each a pixel wide, would look like one long one.
        let thawed = freezes.get(index + 1).map_or(pixel, |&(next, _)| next - to);
        let from = from.max(stretch.from);
        let to = to.min(stretch.to);
        (to - from >= pixel.min(thawed)).then_some((from, to))
    })
}

/// The parts of the bars that no cover lies on, and that could take a label. Both lists run left to right.
fn uncovered(bars: &[Rect], covers: &[Rect]) -> Vec<Rect> {
    let mut parts = Vec::new();
    for bar in bars {
        let mut left = bar.x;
        let first = covers.partition_point(|cover| cover.right() <= bar.x);
        for cover in covers[first..].iter().take_while(|cover| cover.x < bar.right()) {
            parts.push(Rect { x: left, width: cover.x - left, ..*bar });
            left = cover.right();
        }
        parts.push(Rect { x: left, width: bar.right() - left, ..*bar });
    }
    parts.retain(|part| part.width > LEAST_LABELLED);
    parts
}

struct Bars {
    waiting: Vec<Rect>,
    holding: Vec<Rect>,
    unlocked: Vec<Rect>,
    frozen_holding: Vec<Rect>,
    frozen_unlocked: Vec<Rect>,
}

impl ClientLane<'_> {
    pub(super) fn draw_bars(&self, canvas: &mut Canvas) {
        let bars = Bars {
            waiting: self.bars_of(Activity::Waiting),
            holding: self.bars_of(Activity::Holding),
            unlocked: self.bars_of(Activity::Unlocked),
            frozen_holding: self.frozen_bars_of(Activity::Holding),
            frozen_unlocked: self.frozen_bars_of(Activity::Unlocked),
        };
        let colour = self.colour;
        let slim = |bar: &Rect| Rect { y: bar.y + 3.0, height: BAR_HEIGHT - 6.0, ..*bar };
        let waiting: Vec<Rect> = bars.waiting.iter().map(slim).collect();
        canvas.bars(&waiting, 4.0, |shape| shape.tint(colour, 0.05).stroke(colour, 1.0).dashed());
        canvas.bars(&bars.unlocked, 4.0, |shape| shape.tint(colour, 0.22).stroke(colour, 1.0));
        canvas.hatched(&bars.frozen_unlocked, colour);
        canvas.bars(&bars.holding, 4.0, |shape| shape.fill(colour));
        canvas.hatched(&bars.frozen_holding, colour);
        self.label_bars(&bars, canvas);
    }

    /// Of what is no wider than a pixel, only a hold is drawn.
    fn bars_of(&self, activity: Activity) -> Vec<Rect> {
        let stretches = self.holds.iter().flat_map(|&hold| visible_stretches(self.subject, hold, activity));
        let times = stretches.map(|stretch| (stretch.from, stretch.to));
        let mut bars = self.subject.viewport.bars(times, self.lane.y, BAR_HEIGHT);
        bars.retain(|bar| activity == Activity::Holding || bar.width > 1.0);
        bars
    }

    fn frozen_bars_of(&self, activity: Activity) -> Vec<Rect> {
        let subject = self.subject;
        let pixel = subject.viewport.span_of(1.0);
        let parts = self.holds.iter().flat_map(|&hold| {
            let freezes = &subject.history.frozen[subject.plan.holds[hold].process];
            visible_stretches(subject, hold, activity)
                .flat_map(move |stretch| frozen_parts(stretch, freezes, pixel))
        });
        // In a lane of several processes, others may run while one is frozen.
        let height = if self.lane.is_shared(subject) { BAR_HEIGHT / 2.0 } else { BAR_HEIGHT };
        subject.viewport.bars(parts, self.lane.y, height)
    }

    fn label_bars(&self, bars: &Bars, canvas: &mut Canvas) {
        let Subject { lang, palette, .. } = *self.subject;
        if !self.lane.is_shared(self.subject) {
            let believing = lang.of(words::FROZEN_BELIEVING);
            let frozen = lang.of(words::FROZEN);
            for &bar in &bars.frozen_holding {
                canvas.label_inside(bar, &[believing, frozen], palette.ink, Align::Centre);
            }
            for &bar in &bars.frozen_unlocked {
                canvas.label_inside(bar, &[frozen], palette.ink, Align::Centre);
            }
        }
        let mut label = |bar, long, short, colour| {
            canvas.label_inside(bar, &[lang.of(long), lang.of(short)], colour, Align::Left);
        };
        for (index, bar) in uncovered(&bars.holding, &bars.frozen_holding).into_iter().enumerate() {
            let long = if index == 0 { words::HOLDS_WORKING } else { words::WORKING };
            label(bar, long, words::HOLDS, palette.surface);
        }
        // A job with several keys may well hold another.
        let plan = self.subject.plan;
        let has_one_key = plan.job_of(plan.holds[self.holds[0]].thread).keys.len() == 1;
        for bar in uncovered(&uncovered(&bars.unlocked, &bars.frozen_unlocked), &bars.holding) {
            label(
                bar,
                if has_one_key { words::WORKING_UNLOCKED } else { words::WITHOUT_THIS_KEY },
                if has_one_key { words::WORKING } else { words::WITHOUT },
                self.colour,
            );
        }
        for bar in uncovered(&bars.waiting, &bars.holding) {
            label(bar, words::WAITS_FOR_LOCK, words::WAITS, self.colour);
        }
    }
}
