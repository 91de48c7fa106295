//! The local server as any HTTP client sees it: literal JSON, without the SDK's types.

mod capture;
mod claim;
mod controls;
mod data_file;
mod device_login;
mod discovery;
mod email;
mod endpoints;
mod fixture;
mod floods;
mod forwarding;
mod limits;
mod lists;
mod mocks;
mod registration;
mod sandbox;
mod search;
mod signatures;
mod stream;
mod teams;
mod tokens;
