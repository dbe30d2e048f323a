//! A long visit leaks nothing. This has a binary to itself, because it counts every byte of the process.

use std::alloc::System;

use cap::Cap;
use leaseline::page::{Msg, ShelfKind, Topic};
use leaseline::presets::OPENING;
use leaseline::scenario::link;

#[path = "page/wander.rs"]
mod wander;
#[allow(dead_code)]
#[path = "page/window.rs"]
mod window;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

/// A page keeps the undo history of this many earlier entries.
const KEPT_ENTRIES: usize = 20;

/// Does anything at all, and then comes back to the opening scenario often enough to push all that out.
fn live_bytes_after_round(window: &mut window::Window, seed: u64) -> usize {
    let mut wanderer = wander::Wanderer::new(seed);
    (0..500).for_each(|_| wanderer.act(window));
    for shelf in [ShelfKind::Scenarios, ShelfKind::Course] {
        window.answer_fetch(shelf);
    }
    (0..=KEPT_ENTRIES).for_each(|_| window.paste_address(&link::encode(OPENING)));
    window.send(Msg::Present(true));
    window.send(Msg::Cancel(Topic::File));
    window.download = None;
    ALLOCATOR.allocated()
}

#[test]
fn thousands_of_different_actions_leave_no_bytes_behind() {
    let mut window = window::Window::on(OPENING);
    let sizes: Vec<usize> = (1..=8).map(|seed| live_bytes_after_round(&mut window, seed)).collect();
    // Lists keep some spare room. A leak of five bytes an action would be more.
    assert!(sizes.iter().all(|&size| size < sizes[0] + 16_000), "{sizes:?}");
}
