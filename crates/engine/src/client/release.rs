//! Frees a key in the way that `release` says.

use super::context::{Context, Cue};
use super::{Host, Voters};
use crate::redis::{Op, Request};
use crate::scenario::{MS, Recipe, Release};
use crate::server::Operation;
use crate::trace::CallResult;

#[derive(Clone, Debug, Default)]
pub(super) struct Releasing {
    /// Between the two commands of a release that is not atomic.
    is_comparing: bool,
}

impl Releasing {
    #[inline]
    pub fn start(&mut self, voters: Voters, cx: &mut Context<impl Host>) {
        let library = cx.library();
        self.is_comparing = library.release == Release::GetDel;
        match library.release {
            Release::Compare => free(Op::Release(library.layout()), voters, cx),
            Release::GetDel => cx.ask(library.layout().ownership_query(), voters),
            Release::Del => free(Op::Del, voters, cx),
        }
    }

    /// For a release that went to all the servers.
    #[inline]
    pub fn resume(&mut self, cue: Cue, cx: &mut Context<impl Host>) -> Option<CallResult> {
        (cue == Cue::Answered && self.on_answered(cx))
            .then(|| CallResult::Unlocked { was_ours: cx.verdict() })
    }

    /// Returns whether the release is over. Its answers are then in the tally.
    #[inline]
    pub fn on_answered(&mut self, cx: &mut Context<impl Host>) -> bool {
        let still_ours = cx.tally().yes;
        let deletes = self.is_comparing && !still_ours.is_empty();
        self.is_comparing = false;
        if deletes {
            free(Op::Del, still_ours, cx);
        }
        !deletes
    }
}

/// An unlock that comes too early shortens the TTL instead, and checks the owner no more than it would have.
#[inline]
fn free(op: Op, voters: Voters, cx: &mut Context<impl Host>) {
    let Some(left) = cx.hold.keeps_for else { return cx.ask(op, voters) };
    let shorten = match op {
        Op::Release(layout) => Op::Renew(layout),
        _ if cx.library().recipe == Recipe::ShedLock => Op::SetXx,
        _ => Op::Pexpire,
    };
    cx.send(Operation::Redis(Request { ttl_ms: (left + MS - 1) / MS, ..cx.request(shorten) }), voters);
}
