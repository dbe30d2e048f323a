//! Frees a key in the way that `release` says.

use super::context::{Context, Cue};
use super::{Host, Voters};
use crate::redis::Op;
use crate::scenario::Release;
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
        let op = match library.release {
            Release::Compare => Op::Release(library.layout()),
            Release::GetDel => library.layout().ownership_query(),
            Release::Del => Op::Del,
        };
        cx.ask(op, voters);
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
            cx.ask(Op::Del, still_ours);
        }
        !deletes
    }
}
