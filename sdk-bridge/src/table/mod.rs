//! Every operation that other languages have, in one file for each area.

mod aauth;
mod agent;
mod client;
mod connection;
mod credentials;
mod diagnostics;
mod durations;
mod email;
mod emails;
mod endpoints;
mod events;
mod flow;
mod forwarding;
mod identity;
mod inspect;
mod local;
mod matchers;
mod placeholders;
mod providers;
mod requests;
mod rules;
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
    emails::AREA,
    send::AREA,
    providers::AREA,
    flow::AREA,
    forwarding::AREA,
    teams::AREA,
    testing::AREA,
    agent::AREA,
    credentials::AREA,
    matchers::AREA,
    inspect::AREA,
    rules::AREA,
    placeholders::AREA,
    email::AREA,
    durations::AREA,
    local::AREA,
    identity::AREA,
    aauth::AREA,
    events::AREA,
    diagnostics::AREA,
];
