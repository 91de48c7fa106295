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
