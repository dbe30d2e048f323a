//! Any sequence of actions leaves the editor whole.

use leaseline::analysis::Run;
use leaseline::draw::{Grip, Handle};
use leaseline::editor::{Action, Control, Editor, Pointer};
use leaseline::plan;
use leaseline::presets::PRESETS;
use leaseline::scenario::Micros;
use leaseline::text::Lang;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::chips::all_chips;
use crate::forms::rows;
use crate::layout::flaws;
use crate::user::User;

const VALUES: &[&str] = &[
    "",
    "0",
    "2",
    "5",
    "0s",
    "1ms",
    "7s",
    "90s",
    "1s..3s",
    "-4s",
    "03:11:50",
    "none",
    "forever",
    "A",
    "B",
    "r2",
    "db",
    "A, B",
    "<b>\"",
    "锁",
    "work 2s, unlock",
    "lock, lock, work, check, write, unlock, unlock",
    "DEL lock",
];

/// What to do, which thing to do it to, and where on the timeline, as shares of its size.
type Impulse = (u8, Index, Index, (f32, f32), (f32, f32));

fn actions(editor: &Editor, (kind, first, second, from, to): Impulse) -> Vec<Action> {
    let scene = editor.scene(Lang::En);
    let pointer = |(x, y): (f32, f32)| {
        let (x, y) = (x * scene.width, y * scene.height);
        Pointer { time: scene.viewport.time(x), target: scene.target_at(x, y), snaps: second.index(4) > 0 }
    };
    let (chip, handle) = (*first.get(&all_chips()), first.get(&scene.hotspots).handle);
    let drag = |start| {
        vec![start, Action::Move(Some(pointer(from))), Action::Move(Some(pointer(to))), Action::Release]
    };
    let sign = *second.get(&[-1, 1]);
    vec![match kind {
        0..=2 => return drag(Action::Carry(chip)),
        3..=6 => return drag(Action::Grab(handle, pointer(from))),
        7 => return drag(Action::Grab(handle, pointer(from)))[..2].to_vec(),
        8..=13 => {
            let row = first.get(&rows(editor, Lang::En)).clone();
            match row.control {
                Control::Choice(options) => Action::Set(row.place, second.get(&options).0.clone()),
                _ => Action::Set(row.place, second.get(VALUES).to_string()),
            }
        }
        14..=15 => match handle {
            Handle::Drag { item, .. } | Handle::Header(item) => Action::Select(Some(item)),
            Handle::Fold(fold) => Action::ToggleFold(fold),
            Handle::Ruler => Action::Seek(pointer(to).time),
        },
        16 => {
            let mut lines: Vec<&str> = editor.text().split('\n').collect();
            lines.remove(first.index(lines.len()));
            return vec![
                Action::Type(lines.join("\n")),
                second.get(&[Action::Undo, Action::AcceptRemedy]).clone(),
            ];
        }
        17 => Action::Add(chip),
        18 => Action::Nudge(*first.get(&[Grip::Body, Grip::End]), sign),
        19 => Action::Retarget(sign),
        20 => Action::Zoom { factor: *second.get(&[0.5, 3.0, 900.0]), about: Some(pointer(to).time) },
        21 => Action::Pan(sign * editor.view.length() / 3 as Micros),
        22 => Action::Resize(320.0 + to.0.abs() * 1000.0),
        23 => Action::Step(sign),
        24..=25 => Action::AcceptRemedy,
        _ => first
            .get(&[
                Action::AddClient,
                Action::Delete,
                Action::Undo,
                Action::Redo,
                Action::Cancel,
                Action::Fit,
            ])
            .clone(),
    }]
}

proptest! {
    #![proptest_config(crate::seeded::seeded(120))]

    #[test]
    fn the_text_is_what_is_on_screen_and_undo_leads_back(
        // The fleets take too long in a debug build.
        preset in 0..PRESETS.len() - 2,
        impulses in prop::collection::vec(
            (0..30_u8, any::<Index>(), any::<Index>(), (0.0..1_f32, 0.0..1_f32), (-0.2..1.2_f32, -0.1..1.1_f32)),
            1..25,
        ),
    ) {
        let mut editor = Editor::new(PRESETS[preset].text);
        for impulse in impulses {
            actions(&editor, impulse).into_iter().for_each(|action| editor.apply(action));
            _ = (editor.status(Lang::Zh), editor.problem(), rows(&editor, Lang::Zh));
            prop_assert_eq!(flaws(&editor.scene(Lang::Zh)), [""; 0], "{}", editor.text());
            if !editor.is_dragging() && editor.document().error.is_none() {
                let (written, plan) = plan::load(editor.text()).unwrap();
                prop_assert_eq!(&written, &**editor.scenario());
                prop_assert_eq!(&Run::new(plan).findings.measures, editor.measures(), "{}", editor.text());
            }
        }
        editor.apply(Action::Cancel);
        while editor.document().history.can_undo() {
            editor.apply(Action::Undo);
        }
        prop_assert_eq!(editor.text(), PRESETS[preset].text);
    }
}
