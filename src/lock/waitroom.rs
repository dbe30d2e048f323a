//! What the threads of one process share when they want the same key.

use std::collections::VecDeque;

#[derive(Clone, Debug, Default)]
pub struct Waitroom {
    /// Threads that listen for the unlock message. The first subscribes and the last unsubscribes.
    pub(super) listeners: u32,
    pub(super) sleepers: VecDeque<u32>,
    /// Messages that came while every listener was busy trying.
    pub(super) permits: u32,
    /// Who has the process's local lock, for libraries that keep one.
    pub(super) local_holder: Option<u32>,
    pub(super) local_queue: VecDeque<u32>,
}

impl Waitroom {
    /// An unlock message wakes one thread of each process.
    pub fn on_message(&mut self) -> Option<u32> {
        let woken = self.sleepers.pop_front();
        self.permits += u32::from(woken.is_none() && self.listeners > 0);
        woken
    }

    /// Gives up the local lock, if the thread has it.
    pub fn leave(&mut self, thread: u32) {
        self.local_holder.take_if(|holder| *holder == thread);
    }

    /// Passes a free local lock to the thread that has waited longest, which must then be woken.
    #[inline]
    pub fn hand_over(&mut self) -> Option<u32> {
        if self.local_queue.is_empty() || self.local_holder.is_some() {
            return None;
        }
        self.local_holder = self.local_queue.pop_front();
        self.local_holder
    }

    pub(super) fn stop_sleeping(&mut self, thread: u32) {
        for queue in [&mut self.sleepers, &mut self.local_queue] {
            if let Some(index) = queue.iter().position(|&sleeper| sleeper == thread) {
                queue.remove(index);
            }
        }
    }
}
