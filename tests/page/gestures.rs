//! Pointers, from the press to the release.

use leaseline::draw::{Grip, Item};
use leaseline::editor::Chip;
use leaseline::page::{Msg, PointerMsg, Spot, Topic, Touch};
use leaseline::presets::{BLANK, OPENING};
use leaseline::scenario::{FaultKind, MS};
use leaseline::text::Lang;

use super::window::{Window, mouse};

const ON_CHIP: (f32, f32) = (200.0, -30.0);

/// In a straight line, across whatever lies between.
fn carry(window: &mut Window, kind: FaultKind, x: f32, y: f32, moves: usize) {
    window.send(Msg::Pointer(PointerMsg::PressChip(Chip::Fault(kind), mouse(ON_CHIP.0, ON_CHIP.1))));
    for share in (1..=moves).map(|step| step as f32 / moves as f32) {
        window.point(
            PointerMsg::Move,
            mouse(ON_CHIP.0 + (x - ON_CHIP.0) * share, ON_CHIP.1 + (y - ON_CHIP.1) * share),
        );
    }
}

#[test]
fn a_chip_lands_where_it_was_aimed_and_no_lane_moves_meanwhile() {
    for kind in [FaultKind::Pause, FaultKind::Crash, FaultKind::Partition, FaultKind::ClockJump] {
        for moves in [1, 3, 8, 40] {
            let mut window = Window::on(OPENING);
            let (_, bar) = window.hotspot(Item::Client(1), Grip::Body).unwrap();
            let zones = window.page.scene().unwrap().drop_zones.clone();
            carry(&mut window, kind, bar.centre(), bar.middle(), moves);
            assert_eq!(window.page.scene().unwrap().drop_zones, zones);
            window.point(PointerMsg::Lift, mouse(bar.centre(), bar.middle()));
            assert_eq!(
                window.page.editor().scenario().faults[1].on,
                Some(vec!["B".into()]),
                "{kind:?} in {moves}"
            );
            assert_eq!(window.focus, Some(Spot::Timeline));
        }
    }
}

#[test]
fn a_chip_pressed_with_a_wobble_is_added() {
    let mut window = Window::on(OPENING);
    carry(&mut window, FaultKind::Crash, ON_CHIP.0 + 4.0, ON_CHIP.1 + 3.0, 2);
    window.point(PointerMsg::Lift, mouse(ON_CHIP.0 + 4.0, ON_CHIP.1 + 3.0));
    assert_eq!(window.page.editor().scenario().faults.len(), 2);
}

#[test]
fn a_swipe_leaves_the_pause_alone_and_a_long_press_takes_it_along() {
    for (rest_ms, victim) in [(20.0, "A"), (500.0, "B")] {
        let mut window = Window::on(OPENING);
        let [(_, pause), (_, rival)] =
            [Item::Fault(0), Item::Client(1)].map(|it| window.hotspot(it, Grip::Body).unwrap());
        let finger =
            |across: f32, y, at_ms| Touch { is_finger: true, at_ms, ..mouse(pause.centre() + across, y) };
        window.point(PointerMsg::Press, finger(0.0, pause.middle(), 0.0));
        window.point(PointerMsg::Move, finger(0.0, pause.middle() + 9.0, rest_ms));
        window.point(PointerMsg::Move, finger(0.0, rival.middle(), rest_ms + 600.0));
        window.point(PointerMsg::Lift, finger(0.0, rival.middle(), rest_ms + 600.0));
        assert_eq!(window.text(), OPENING.replace("on = \"A\"", &format!("on = \"{victim}\"")));
    }
}

#[test]
fn the_left_edge_of_a_waiting_job_moves_it_and_keeps_its_work() {
    let mut window =
        Window::on("client = [{ name = 'A', work = '20s' }, { name = 'B', start = '5s', work = '8s' }]");
    let (_, job) = window.hotspot(Item::Client(1), Grip::Body).unwrap();
    window.point(PointerMsg::Press, mouse(job.x + 2.0, job.middle()));
    window.point(PointerMsg::Move, mouse(job.x + 120.0, job.middle()));
    window.point(PointerMsg::Lift, mouse(job.x + 120.0, job.middle()));
    assert!(
        window.text().contains("work = '8s'") && !window.text().contains("start = '5s'"),
        "{}",
        window.text()
    );
}

#[test]
fn a_failover_on_an_unreplicated_write_loses_the_lock_or_offers_to() {
    let plain = format!("{BLANK}[lock]\nrecipe = 'set-nx'\n");
    let rows = [
        (OPENING.into(), Some("Change both")),
        (BLANK.into(), Some("Change both")),
        (format!("{BLANK}[redis]\ntopology = 'sentinel'\ndown_after = '5s'"), Some("Turn that off")),
        (plain.clone(), Some("Detect it sooner")),
        (format!("{plain}[redis]\ntopology = 'sentinel'\ndown_after = '5s'"), None),
    ];
    for (text, offer) in rows {
        let mut window = Window::on(&text);
        let x = window.page.scene().unwrap().viewport.x(MS);
        carry(&mut window, FaultKind::Failover, x + 2.0, 200.0, 1);
        assert!(window.page.screen().transport.unwrap().status.contains("not yet replicated"));
        window.point(PointerMsg::Lift, mouse(x + 2.0, 200.0));
        window.finish(Topic::Selection);
        assert_eq!(window.page.screen().transport.unwrap().offer.map(|it| Lang::En.of(it)), offer, "{text}");
        window.send(Msg::TakeOffer);
        let summary = Lang::En.summary(window.page.editor().run());
        assert!(summary.headline.contains("both held the lock"), "{text}: {}", summary.headline);
        assert!(summary.detail.contains("was promoted before A's"), "{text}: {}", summary.detail);
    }
}
