//! The caller's functions, which run on the thread of the call that needs them.

use std::{
    collections::BTreeMap,
    ffi::c_void,
    sync::atomic::{AtomicU64, Ordering},
};

use serde_json::{Value, json};
use webhooks_cc::{Error, Result};
use webhooks_cc_bridge::Question;

use crate::{
    generated::models::{whk_endpoint, whk_request},
    pointers::Text,
    results::parse,
    view::{Node, View},
};

/// A function that is told of something, as JSON.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct whk_listener {
    function: Option<extern "C" fn(user_data: *mut c_void, json: Text)>,
    user_data: *mut c_void,
}

/// A function that is asked for something, as JSON, and returns text, or NULL to fail.
///
/// The text is copied at once, and stays the function's to free.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct whk_supplier {
    function: Option<extern "C" fn(user_data: *mut c_void, json: Text) -> Text>,
    user_data: *mut c_void,
}

/// A function that tests a capture, which it borrows until it returns.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct whk_predicate {
    function: Option<extern "C" fn(user_data: *mut c_void, request: &whk_request) -> bool>,
    user_data: *mut c_void,
}

/// A function that makes webhooks go to an endpoint, which it borrows, and returns false to fail.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct whk_action {
    function: Option<extern "C" fn(user_data: *mut c_void, endpoint: &whk_endpoint) -> bool>,
    user_data: *mut c_void,
}

#[derive(Clone, Copy)]
pub(crate) enum Function {
    Action(whk_action),
    Listener(whk_listener),
    Supplier(whk_supplier),
    Predicate(whk_predicate),
}

impl From<whk_action> for Function {
    fn from(action: whk_action) -> Self {
        Self::Action(action)
    }
}

impl From<whk_listener> for Function {
    fn from(listener: whk_listener) -> Self {
        Self::Listener(listener)
    }
}

impl From<whk_supplier> for Function {
    fn from(supplier: whk_supplier) -> Self {
        Self::Supplier(supplier)
    }
}

impl From<whk_predicate> for Function {
    fn from(predicate: whk_predicate) -> Self {
        Self::Predicate(predicate)
    }
}

impl Function {
    fn is_set(self) -> bool {
        match self {
            Self::Action(action) => action.function.is_some(),
            Self::Listener(listener) => listener.function.is_some(),
            Self::Supplier(supplier) => supplier.function.is_some(),
            Self::Predicate(predicate) => predicate.function.is_some(),
        }
    }

    fn run(self, argument: &str) -> Result<Value> {
        let terminated = format!("{argument}\0");
        let json = Text::lend(&terminated);
        Ok(match self {
            Self::Action(whk_action { function, user_data }) => {
                let endpoint = whk_endpoint::new(parse::<Node>(argument.as_bytes())?);
                let has_worked = function.is_some_and(|act| act(user_data, &endpoint));
                return has_worked
                    .then_some(Value::Null)
                    .ok_or_else(|| Error::invalid_input("it returned false"));
            }
            Self::Listener(whk_listener { function, user_data }) => {
                json!(function.map(|listen| listen(user_data, json)))
            }
            Self::Supplier(whk_supplier { function, user_data }) => {
                let text = function.map_or(Text::NULL, |supply| supply(user_data, json));
                text.required("result")?.into()
            }
            Self::Predicate(whk_predicate { function, user_data }) => {
                let request = whk_request::new(parse::<Node>(argument.as_bytes())?);
                function.is_some_and(|test| test(user_data, &request)).into()
            }
        })
    }
}

/// The functions that a call or an object knows, by the numbers that stand for them in JSON.
#[derive(Clone, Default)]
pub(crate) struct Functions(BTreeMap<u64, Function>);

impl Functions {
    /// Returns the function's number, or `null` if there is no function.
    pub(crate) fn add(&mut self, function: Function) -> Value {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        if !function.is_set() {
            return Value::Null;
        }
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        self.0.insert(number, function);
        number.into()
    }

    pub(crate) fn inherit(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }

    pub(crate) fn answer(&self, question: Question) {
        if let Some(function) = self.0.get(&question.callback) {
            let result = function.run(&question.argument);
            let json = result.map(|value| value.to_string().into_bytes());
            question.answer(json.map_err(|error| error.to_string()));
        }
    }
}
