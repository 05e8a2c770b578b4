use super::{Checked, ensure};
use crate::engine::{Event, Instance};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Callback {
    CycleStart,
    PreExecute(Instance),
    Execute(Instance),
    PostExecute(Instance),
    CycleEnd,
}

/// The order of the callbacks that [`Stage`](crate::engine::Stage) promises.
pub(super) struct Contract {
    /// An in-order backend accepts an instruction first, and may stall on it afterwards.
    stalls_are_refusals: bool,
    last: Callback,
    is_refused: bool,
    accepted: u64,
}

impl Contract {
    pub fn new(stalls_are_refusals: bool) -> Self {
        Self { stalls_are_refusals, last: Callback::CycleEnd, is_refused: false, accepted: 0 }
    }

    pub fn callback(&mut self, callback: Callback) -> Checked {
        use Callback::{CycleEnd, CycleStart, Execute, PostExecute, PreExecute};
        let last = std::mem::replace(&mut self.last, callback);
        let is_in_order = match (last, callback) {
            (CycleEnd, next) => next == CycleStart,
            (_, CycleEnd) => true,
            (CycleStart | PostExecute(_), PreExecute(next)) => next.sequence == self.accepted,
            (PreExecute(offered), Execute(next)) => offered == next,
            (Execute(offered), PostExecute(next)) => offered == next && !self.is_refused,
            _ => false,
        };
        ensure!(is_in_order, "the stage callback {callback:?} must not follow {last:?} here");
        self.accepted += u64::from(matches!(callback, PostExecute(_)));
        self.is_refused = false;
        Ok(())
    }

    pub fn event(&mut self, event: Event) -> Checked {
        match event {
            Event::Stalled { .. } => self.is_refused = self.stalls_are_refusals,
            Event::Dispatched { instruction: Instance { sequence, .. }, .. } => {
                ensure!(
                    sequence + 1 == self.accepted,
                    "instruction {sequence} is dispatched, but was not the last accepted"
                );
            }
            Event::CycleEnded { .. } => ensure!(
                self.last == Callback::CycleEnd,
                "the stages were not told that the cycle ends"
            ),
            _ => {}
        }
        Ok(())
    }
}
