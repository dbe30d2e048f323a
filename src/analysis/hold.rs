//! The states that a hold goes through. The meter and the history both follow this one machine.

use crate::redis::Word;
use crate::scenario::Micros;
use crate::trace::{CallResult, HoldEvent, LibraryId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LockCall {
    pub at: Micros,
    pub owner: Word,
    pub library: LibraryId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Phase {
    #[default]
    Idle,
    Acquiring,
    Holding,
    Releasing,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct HoldState {
    phase: Phase,
    /// The lock call that it acts under. This outlasts the hold, since a further unlock sends the same owner.
    call: Option<LockCall>,
    /// A lock call that is under way while it already holds.
    reentry: Option<LockCall>,
}

impl HoldState {
    pub fn phase(&self) -> Phase {
        self.phase
    }

    pub fn call(&self) -> Option<LockCall> {
        self.call
    }

    /// The lock call that it holds under.
    pub fn held(&self) -> Option<LockCall> {
        self.call.filter(|_| self.phase == Phase::Holding)
    }

    /// When the lock call that has not returned began.
    pub fn waiting_since(&self) -> Option<Micros> {
        let pending = if self.phase == Phase::Acquiring { self.call } else { self.reentry };
        pending.map(|call| call.at)
    }

    /// The owner that it is acquiring, holding or releasing as.
    pub fn owner(&self) -> Option<Word> {
        self.call.filter(|_| self.phase != Phase::Idle).map(|call| call.owner)
    }

    /// The owner that it is asking for while it holds.
    pub fn reentering_as(&self) -> Option<Word> {
        self.reentry.map(|call| call.owner)
    }

    #[inline]
    pub fn on_event(&mut self, at: Micros, event: HoldEvent) {
        match event {
            HoldEvent::LockCalled { owner, library } => self.on_lock_called(LockCall { at, owner, library }),
            HoldEvent::UnlockCalled { ends_hold: true } => self.phase = Phase::Releasing,
            HoldEvent::Returned(CallResult::Acquired { .. }) => self.on_acquired(),
            HoldEvent::Returned(_) if self.phase == Phase::Holding => self.reentry = None,
            HoldEvent::Returned(_) => self.phase = Phase::Idle,
            HoldEvent::UnlockCalled { ends_hold: false }
            | HoldEvent::Kept(_)
            | HoldEvent::Renewal(_)
            | HoldEvent::RenewalBlocked
            | HoldEvent::StillRenewing(_)
            | HoldEvent::NeverWoken
            | HoldEvent::StillRefused(_) => {}
        }
    }

    pub fn on_job_ended(&mut self) {
        self.phase = Phase::Idle;
        self.reentry = None;
    }

    fn on_lock_called(&mut self, call: LockCall) {
        if self.phase == Phase::Holding {
            self.reentry = Some(call);
        } else {
            self.phase = Phase::Acquiring;
            self.call = Some(call);
        }
    }

    fn on_acquired(&mut self) {
        // A job that locks again under a new owner holds as that from now on.
        if let Some(reentry) = self.reentry.take()
            && self.owner() != Some(reentry.owner)
        {
            self.call = Some(reentry);
        }
        self.phase = Phase::Holding;
    }
}
