//! Recordings of raw samples, and the windows that are cut from them. `docs/windows.md` gives the rules.
//! Every feature is computed by the runtime's own code.

mod channels;
mod cut;
mod decide;
mod digest;
mod events;
mod groups;
mod held_out;
mod labels;
mod measure;
mod scale;
mod signals;
mod variations;

pub use cut::{Settings, Windows};
pub use decide::Recorded;
pub(super) use decide::scored;
pub use signals::{Recording, Signals};
