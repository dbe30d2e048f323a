//! The document: its types, TOML in and out, limits and share links.
//!
//! Text is read into a [`Scenario`], which holds only what the file says. `Plan::new` checks it as a
//! whole and fills in the defaults.

mod bare_times;
mod claim;
mod document;
mod edit;
mod error;
mod keywords;
mod layout;
pub mod limits;
pub mod link;
mod measure;
mod notation;
mod patch;
mod read;
mod spelling;
mod step;
mod table;
pub mod time;
mod values;

pub use claim::{Claim, FaultClass, HarmKind, Side};
pub use document::*;
pub use error::{Cause, Error, Place};
pub use keywords::*;
pub use limits::Limit;
pub use measure::{Amount, Expect, Measure, Verdict};
pub use notation::{Bucket, Condition, Edit, Relation};
pub use patch::patch;
pub use read::{locate, parse};
pub use step::Step;
pub use table::{Field, Shape, Table};
pub use time::{MS, Micros, Moment, SECOND, Span};
pub use values::*;
