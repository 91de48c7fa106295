//! Every operation that other languages have, in one file for each area.

mod diagnostics;
mod durations;

use crate::row::Area;

/// Generated code keeps this order.
pub(crate) const AREAS: &[Area] = &[durations::AREA, diagnostics::AREA];
