//! What the generated source may use. Which of it is needed depends on the table's rows.

#![allow(unused_imports)]

pub(crate) use std::mem::MaybeUninit;

pub(crate) use webhooks_cc::Result;

pub(crate) use crate::{
    call::{NO_RESULT, call},
    callbacks::{whk_action, whk_listener, whk_predicate, whk_supplier},
    cancel::whk_cancel,
    captures::{whk_response, whk_string_list, whk_string_map},
    error::whk_error,
    generated::{models::*, options::*, *},
    matchers::{matcher_json, whk_matcher},
    object::{classes, property, release},
    options::{Fields, Options, whk_bytes, whk_switch},
    pointers::{Array, OwnedText, Text},
    results::OwnedJson,
    view::{Node, node, views},
};
