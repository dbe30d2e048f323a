//! What the selected fault has to do with the outcome.

use serde::{Deserialize, Serialize};

use super::{Answer, Source};
use crate::analysis::Run;
use crate::draw::TimeRange;
use crate::explore::{Mask, Outbox, danger, matters, unmasked};
use crate::scenario::Micros;
use crate::trace::FaultId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FaultEffect {
    pub fault: usize,
    /// The start times that give a double hold.
    pub danger: Vec<(Micros, Micros)>,
    pub matters: bool,
    /// The file without the settings that keep this fault from losing the lock.
    pub exposed: Option<(Mask, String)>,
}

pub(super) async fn effect(source: &Source, fault: usize, view: TimeRange, outbox: &Outbox<Answer>) {
    let (id, budget) = (FaultId::new(fault), &outbox.budget);
    let run = Run::new(source.plan.clone());
    let danger = danger(run.plan.clone(), id, (view.from, view.to), budget).await;
    let matters = matters(&run, id, budget).await;
    let exposed = unmasked(&source.scenario, &run, id, budget).await;
    let exposed = exposed.map(|(mask, scenario)| (mask, source.text_of(&scenario)));
    outbox.send(Answer::Selection(FaultEffect { fault, danger, matters, exposed }));
}
