//! The local server as any HTTP client sees it: literal JSON, without the SDK's types.

mod capture;
mod claim;
mod controls;
mod data_file;
mod device_login;
mod discovery;
mod fixture;
mod limits;
mod registration;
mod sandbox;
mod tokens;
mod endpoints;
mod lists;
mod mocks;
mod search;
mod signatures;
mod stream;
mod teams;
