//! A client's lane: what it believes, drawn apart from what the store holds.

use super::canvas::{Canvas, Glyph, Side, bars_at};
use super::lanes::Lane;
use super::*;
use crate::analysis::Stretch;
use crate::text::{Phrase, timeline as words};
use crate::trace::{CallResult, HoldEvent, HoldId, Renewal};

pub(super) const BAR: f32 = 26.0;
/// From the top of the bar to the middle of the row of marks.
const MARKS: f32 = BAR + 18.0;
const MOST_TARGETS: usize = 24;

fn visible_stretches<'a>(subject: &Subject<'a>, hold: HoldId) -> &'a [Stretch] {
    let (stretches, view) = (&subject.run.findings.history.holds[hold].stretches, subject.viewport.view);
    &stretches[stretches.partition_point(|stretch| stretch.to < view.from)
        ..stretches.partition_point(|stretch| stretch.from <= view.to)]
}

pub(super) fn draw(subject: &Subject, lane: &Lane, holds: &[HoldId], canvas: &mut Canvas) {
    let (lang, viewport, palette) = (subject.lang, &subject.viewport, subject.palette);
    let colour =
        if lane.item.is_some() { palette.holder(&subject.run.plan, holds[0]) } else { palette.muted };
    let (mut by_activity, mut frozen) = ([const { Vec::new() }; 3], [const { Vec::new() }; 3]);
    let pixel = viewport.span_of(1.0);
    for &hold in holds {
        let freezes = &subject.run.findings.history.frozen[subject.run.plan.holds[hold].process];
        for stretch in visible_stretches(subject, hold) {
            by_activity[stretch.activity as usize].push((stretch.from, stretch.to));
            let first = freezes.partition_point(|span| span.1 <= stretch.from);
            for (index, &(from, to)) in
                freezes.iter().enumerate().skip(first).take_while(|(_, span)| span.0 < stretch.to)
            {
                // Hundreds of brief pauses, each a pixel wide, would look like one long one.
                let thawed = freezes.get(index + 1).map_or(pixel, |next| next.0 - to);
                let (from, to) = (from.max(stretch.from), to.min(stretch.to));
                if to - from >= pixel.min(thawed) {
                    frozen[stretch.activity as usize].push((from, to));
                }
            }
        }
    }
    let [waiting, holding, unlocked] = by_activity.map(|spans| bars_at(&viewport.runs(spans), lane.y, BAR));
    let wide = |bars: Vec<Rect>| -> Vec<Rect> { bars.into_iter().filter(|bar| bar.width > 1.0).collect() };
    let (waiting, unlocked) = (wide(waiting), wide(unlocked));
    // In a lane of several processes, others may run while one is frozen.
    let height = if lane.is_shared(subject) { BAR / 2.0 } else { BAR };
    let [_, frozen, frozen_unlocked] = frozen.map(|spans| bars_at(&viewport.runs(spans), lane.y, height));

    let slim: Vec<Rect> =
        waiting.iter().map(|bar| Rect { y: bar.y + 3.0, height: BAR - 6.0, ..*bar }).collect();
    canvas.bars(&slim, 4.0, |shape| shape.tint(colour, 0.05).stroke(colour, 1.0).dashed());
    canvas.bars(&unlocked, 4.0, |shape| shape.tint(colour, 0.22).stroke(colour, 1.0));
    canvas.hatched(&frozen_unlocked, colour);
    canvas.bars(&holding, 4.0, |shape| shape.fill(colour));
    canvas.hatched(&frozen, colour);

    let texts = [lang.of(words::FROZEN_BELIEVING), lang.of(words::FROZEN)];
    for (bars, texts) in [(&frozen, &texts[..]), (&frozen_unlocked, &texts[1..])] {
        for &bar in bars.iter().filter(|bar| bar.height == BAR) {
            canvas.label_inside(bar, texts, palette.ink, true);
        }
    }
    for (index, bar) in uncovered(&holding, &frozen).into_iter().enumerate() {
        let texts =
            if index == 0 { [words::HOLDS_WORKING, words::HOLDS] } else { [words::WORKING, words::HOLDS] };
        canvas.label_inside(bar, &texts.map(|text| lang.of(text)), palette.surface, false);
    }
    for (bars, texts) in [
        (&uncovered(&unlocked, &frozen_unlocked), [words::WORKING_UNLOCKED, words::WORKING]),
        (&waiting, [words::WAITS_FOR_LOCK, words::WAITS]),
    ] {
        for bar in uncovered(bars, &holding) {
            canvas.label_inside(bar, &texts.map(|text| lang.of(text)), colour, false);
        }
    }
    draw_lapses_and_marks(subject, lane, holds, colour, canvas);
    add_targets(subject, lane, holds, colour, canvas);
}

/// The parts of the bars that no cover lies on. Both lists run left to right.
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
    parts.retain(|part| part.width > 20.0);
    parts
}

/// A mark's glyph, whether it is bad news, and its labels from the longest down.
fn mark_of(event: HoldEvent) -> Option<(Glyph, bool, &'static [Phrase])> {
    Some(match event {
        HoldEvent::Renewal(Renewal::Renewed) => (Glyph::Dot, false, &[words::RENEWED]),
        HoldEvent::Renewal(Renewal::Refused) => {
            (Glyph::Cross, true, &[words::RENEWAL_REFUSED, words::REFUSED])
        }
        HoldEvent::Renewal(Renewal::Failed) => (Glyph::Cross, true, &[words::RENEWAL_FAILED]),
        HoldEvent::Renewal(Renewal::GaveUp) => (Glyph::Cross, true, &[words::GAVE_UP, words::RENEWAL_FAILED]),
        HoldEvent::RenewalBlocked => (Glyph::DashedRing, false, &[words::RENEWAL_BLOCKED, words::BLOCKED]),
        HoldEvent::Returned(CallResult::GaveUp) => (Glyph::Ring, false, &[words::NOT_ACQUIRED]),
        HoldEvent::Returned(CallResult::Failed) => (Glyph::Cross, true, &[words::LOCK_ERROR]),
        HoldEvent::Returned(CallResult::Checked { held: Some(true) }) => {
            (Glyph::Up, false, &[words::CHECK_PASSED])
        }
        HoldEvent::Returned(CallResult::Checked { .. }) => (Glyph::Cross, true, &[words::CHECK_FAILED]),
        HoldEvent::Returned(CallResult::Unlocked { was_ours: None | Some(false) }) => {
            (Glyph::Cross, true, &[words::UNLOCK_FAILED])
        }
        _ => return None,
    })
}

/// Bad news gets the room first, and routine renewals last.
fn draw_lapses_and_marks(
    subject: &Subject,
    lane: &Lane,
    holds: &[HoldId],
    colour: Colour,
    canvas: &mut Canvas,
) {
    let (lang, viewport, palette, y) = (subject.lang, &subject.viewport, subject.palette, lane.y + MARKS);
    let events = holds.iter().flat_map(|&hold| {
        subject.run.findings.history.holds[hold].events_within(viewport.view.from, viewport.view.to)
    });
    let mut marks: Vec<_> =
        events.filter_map(|&(at, event)| Some((viewport.x(at), mark_of(event)?))).collect();
    marks.sort_by_key(|&(x, (glyph, is_bad, _))| (!is_bad, glyph == Glyph::Dot, x as i32));
    marks.dedup_by_key(|&mut (x, (_, is_bad, _))| (is_bad, x as i32 / 4));
    marks.retain(|&(x, (glyph, is_bad, _))| {
        canvas.mark((x, y), glyph, if is_bad { palette.harm } else { colour })
    });

    let lapses = || holds.iter().flat_map(|&hold| &subject.run.findings.lapses[hold]);
    let strips =
        bars_at(&viewport.runs(lapses().map(|lapse| (lapse.from, lapse.to))), lane.y + BAR + 2.0, 4.0);
    canvas.bars(&strips, 1.0, |shape| shape.fill(palette.harm));
    if let Some((lapse, (left, right))) = lapses()
        .filter_map(|lapse| Some((lapse, viewport.pixels(lapse.from, lapse.to)?)))
        .max_by_key(|(lapse, _)| lapse.to - lapse.from)
    {
        let (gone, length) = (lang.of(words::LOCK_GONE), lang.length(lapse.to - lapse.from));
        let whole = format!("{gone} · {length}");
        // Under the strip if it can be, since further left it would seem to be about an earlier time.
        let tries = [(&*whole, true), (gone, true), (&whole, false), (gone, false), (&length, true)];
        tries.into_iter().any(|(text, is_under)| {
            let width = subject.typeface.width(Font::SMALL_BOLD, text);
            let places = if is_under {
                [left + 2.0, left + 9.0, right - width - 9.0]
            } else {
                [left - width - 7.0; 3]
            };
            places.into_iter().any(|x| canvas.label(x, y, text, Font::SMALL_BOLD, palette.harm))
        });
    }
    let mut labelled = Vec::new();
    for (x, (_, _, texts)) in marks {
        let mut place = |text: &Phrase| {
            canvas.label_beside(
                (x, y),
                &[Side::Right, Side::Left],
                lang.of(*text),
                Font::SMALL,
                palette.muted,
            )
        };
        if !labelled.contains(&texts) && texts.iter().any(&mut place) {
            labelled.push(texts);
        }
    }
}

fn add_targets(subject: &Subject, lane: &Lane, holds: &[HoldId], colour: Colour, canvas: &mut Canvas) {
    let Some(item) = lane.item else { return };
    let history = &subject.run.findings.history;
    let jobs = history.holds[holds[0]]
        .stretches
        .chunk_by(|a, b| a.job == b.job)
        .map(|job| (job[0].from, job[job.len() - 1].to));
    // In a crowd, one grip over everything moves them all.
    let everything = || {
        let stretches = holds
            .iter()
            .flat_map(|&hold| [history.holds[hold].stretches.first(), history.holds[hold].stretches.last()])
            .flatten();
        stretches.map(|stretch| (stretch.from, stretch.to)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    };
    let mut spans: Vec<_> = jobs
        .filter(|&(from, to)| subject.viewport.pixels(from, to).is_some())
        .take(MOST_TARGETS + 1)
        .collect();
    if holds.len() > 1 || spans.len() > MOST_TARGETS {
        spans = everything().into_iter().collect();
    }
    for (index, &(from, to)) in spans.iter().enumerate() {
        add_job_target(subject, lane, item, (from, to), index == 0, colour, canvas);
    }
}

fn add_job_target(
    subject: &Subject,
    lane: &Lane,
    item: Item,
    (from, to): (Micros, Micros),
    is_first: bool,
    colour: Colour,
    canvas: &mut Canvas,
) {
    let Some(run) = subject.viewport.pixels(from, to) else { return };
    let bar = Rect::between(run, lane.y, BAR);
    // A job that was turned away at once still needs something to hold it by.
    let body = if bar.width < 8.0 { Rect { x: bar.x - 3.0, width: 8.0, ..bar } } else { bar };
    if bar.width < 3.0 {
        canvas.shapes.push(Shape::rect(Rect { x: bar.x - 1.5, width: 3.0, ..bar }, 1.5).fill(colour));
    }
    if subject.options.selected == Some(item) {
        let ring = Rect::new(body.x - 2.5, body.y - 2.5, body.width + 5.0, body.height + 5.0);
        canvas.shapes.push(Shape::rect(ring, 6.0).stroke(subject.palette.ink, 1.2));
    }
    let handle = |grip| Handle::Drag { item, grip, from, to };
    canvas.target(body, handle(Grip::Body), is_first.then(|| subject.lang.job_of(lane.title())));
    if subject.options.editable && bar.width >= 30.0 {
        for (grip, time, x) in [(Grip::Start, from, bar.x - 3.0), (Grip::End, to, bar.right() - 8.0)] {
            if subject.viewport.view.contains(time) {
                canvas.target(Rect { x, width: 11.0, ..bar }, handle(grip), None);
            }
        }
    }
}

/// The job as its client intends it, for a question.
pub(super) fn draw_planned(subject: &Subject, lane: &Lane, holds: &[HoldId], canvas: &mut Canvas) {
    let plan = &subject.run.plan;
    let (job, colour) = (
        &plan.jobs[plan.processes[plan.holds[holds[0]].process].client],
        subject.palette.holder(plan, holds[0]),
    );
    let work: Micros = job.steps.iter().filter_map(|step| step.length).map(|length| length.low).sum();
    let span = (job.start.low, job.start.low + work);
    let Some(bar) = subject.viewport.pixels(span.0, span.1).map(|run| Rect::between(run, lane.y, BAR)) else {
        return;
    };
    canvas.shapes.push(Shape::rect(bar, 4.0).tint(colour, 0.14).stroke(colour, 1.2).dashed());
    let text = subject.lang.planned_work(work);
    if !canvas.label_inside(bar, &[&text], colour, false) {
        canvas.label_beside(
            (bar.x + bar.width / 2.0, bar.bottom()),
            &[Side::Below],
            &text,
            Font::SMALL_BOLD,
            colour,
        );
    }
    if let Some(item) = lane.item {
        add_job_target(subject, lane, item, span, true, colour, canvas);
    }
}
