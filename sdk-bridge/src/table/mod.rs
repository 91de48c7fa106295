//! Every operation that other languages have, in one file for each area.

mod agent;
mod client;
mod connection;
mod credentials;
mod diagnostics;
mod durations;
mod endpoints;
mod events;
mod flow;
mod identity;
mod local;
mod providers;
mod requests;
mod sandbox;
mod send;
mod teams;
mod testing;
mod waits;

use crate::row::Area;

/// Generated code keeps this order.
pub(crate) const AREAS: &[Area] = &[
    client::AREA,
    sandbox::AREA,
    connection::AREA,
    endpoints::AREA,
    requests::AREA,
    waits::AREA,
    send::AREA,
    providers::AREA,
    flow::AREA,
    teams::AREA,
    testing::AREA,
    agent::AREA,
    credentials::AREA,
    durations::AREA,
    local::AREA,
    identity::AREA,
    events::AREA,
    diagnostics::AREA,
];
