//! A job edited as code, on the stage.

use leaseline::editor::{Action, JobEdit, Reach};
use leaseline::export::listing::Change;
use leaseline::page::view::Carry;
use leaseline::page::{CardMsg, LineId, LineMsg, Msg, Topic};
use leaseline::scenario::{self, Step};
use leaseline::trace::ThreadId;

use super::window::{Window, bundled};

const OVERSELLS: &str = "begin, lock, read, work, write, unlock, commit 300ms";

fn oversell() -> Window {
    Window::on(&bundled("scenarios/lock-inside-transaction.toml"))
}

fn line(step: usize) -> LineId {
    LineId { thread: ThreadId::new(0), step }
}

/// Each client's steps, as the text has them.
fn jobs(window: &Window) -> Vec<String> {
    let clients = scenario::parse(window.text()).unwrap().clients;
    clients.iter().map(|client| client.job().iter().map(Step::spell).collect::<Vec<_>>().join(", ")).collect()
}

fn send(window: &mut Window, messages: &[LineMsg]) {
    messages.iter().for_each(|&msg| window.send(Msg::Line(msg)));
}

#[test]
fn one_drag_moves_the_unlock_past_the_commit_for_all_who_run_that_code() {
    let mut window = oversell();
    send(&mut window, &[LineMsg::Grab(line(5)), LineMsg::Over(6)]);
    let lines = window.page.screen().stage.unwrap().actors.remove(0).lines;
    assert_eq!(
        lines.iter().filter_map(|it| it.carry).collect::<Vec<_>>(),
        [Carry::Carried, Carry::LandsBelow]
    );
    assert_eq!(jobs(&window), [OVERSELLS; 2]);

    send(&mut window, &[LineMsg::Drop]);
    assert_eq!(jobs(&window), ["begin, lock, read, work, write, commit 300ms, unlock"; 2]);
    window.edit(Action::Undo);
    assert_eq!(jobs(&window), [OVERSELLS; 2]);
}

#[test]
fn a_drag_that_is_cancelled_or_cannot_run_changes_nothing() {
    let mut window = oversell();
    send(&mut window, &[LineMsg::Grab(line(5)), LineMsg::Over(6), LineMsg::Cancel, LineMsg::Drop]);
    send(&mut window, &[LineMsg::Grab(line(6)), LineMsg::Over(0), LineMsg::Drop]);
    send(&mut window, &[LineMsg::Shift(line(0), -1), LineMsg::Shift(line(6), 1), LineMsg::Remove(line(7))]);
    assert_eq!(jobs(&window), [OVERSELLS; 2]);
}

#[test]
fn a_transaction_is_removed_and_added_whole() {
    let mut window = oversell();
    send(&mut window, &[LineMsg::Remove(line(6))]);
    assert_eq!(jobs(&window), ["lock, read, work, write, unlock"; 2]);
    window.edit(Action::EditJob(1, JobEdit::Add(scenario::Action::Begin), Reach::OneClient));
    assert_eq!(jobs(&window)[1], "lock, begin, read, work, write, commit, unlock");

    send(&mut window, &[LineMsg::Remove(LineId { thread: ThreadId::new(1), step: 4 })]);
    window.edit(Action::EditJob(1, JobEdit::Add(scenario::Action::Write), Reach::OneClient));
    assert_eq!(jobs(&window)[1], "lock, begin, read, work, write, commit, unlock");

    // They no longer run the same code.
    send(&mut window, &[LineMsg::Shift(line(1), -1)]);
    assert_eq!(
        jobs(&window),
        ["read, lock, work, write, unlock", "lock, begin, read, work, write, commit, unlock"]
    );
}

#[test]
fn a_card_shows_its_fix_as_lines_of_code() {
    let mut window = oversell();
    window.finish(Topic::Cards);
    let card = window.page.screen().cards.unwrap().faces.remove(0);
    let has = |change, code: &str| card.difference.iter().any(|it| it.0 == change && it.1.trim() == code);
    assert!(has(Change::Removed, "tx.commit();") && has(Change::Added, "tx.commit();"), "{card:?}");
    assert!(has(Change::Kept, "} finally { lock.unlock(); }"), "{card:?}");
    // The read, the work and the write lie between, and must not seem to be gone.
    assert!(has(Change::Kept, "…"), "{card:?}");
    window.send(Msg::Card(CardMsg::Apply(card.index)));
    window.finish(Topic::Fix);
    assert_eq!(jobs(&window), ["lock, begin, read, work, write, commit 300ms, unlock"; 2]);
}
