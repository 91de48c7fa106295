//! Verification over borrowed bytes. `src/verify/packed.ts` declares these functions.

use napi::{
    Env, Result, Task,
    bindgen_prelude::{AsyncTask, External},
};
use napi_derive::napi;
use webhooks_cc::providers::build_paypal_transmission_message;
use webhooks_cc_bridge::{AnyHandle, verify_packed};

use crate::{Code, record, throw};

/// Judges a packed request.
#[napi(catch_unwind)]
pub fn judge(
    packed: &[u8],
    body: Option<&[u8]>,
    keys: Option<&External<AnyHandle>>,
) -> Result<Option<String>, Code> {
    verify_packed(packed, body, keys.map(|keys| &**keys)).map_err(throw)
}

/// Judges a copy of it off the main thread, because PayPal's certificate has to be downloaded.
#[napi(catch_unwind)]
pub fn judge_later(
    packed: &[u8],
    body: Option<&[u8]>,
    keys: Option<&External<AnyHandle>>,
) -> AsyncTask<Judging> {
    AsyncTask::new(Judging(
        packed.into(),
        body.map(Vec::from),
        keys.map(|keys| AnyHandle::clone(keys)),
    ))
}

/// The arguments of `judge_later`.
pub struct Judging(Vec<u8>, Option<Vec<u8>>, Option<AnyHandle>);

impl Task for Judging {
    /// What `judge` would give, and the record of the error that it would throw.
    type Output = Vec<Option<String>>;
    type JsValue = Self::Output;

    fn compute(&mut self) -> Result<Self::Output> {
        Ok(match verify_packed(&self.0, self.1.as_deref(), self.2.as_ref()) {
            Ok(report) => vec![report, None],
            Err(error) => vec![None, Some(record(&error))],
        })
    }

    fn resolve(&mut self, _: Env, outcome: Self::Output) -> Result<Self::JsValue> {
        Ok(outcome)
    }
}

/// The text that PayPal signs.
#[napi(catch_unwind)]
pub fn paypal_message(body: &[u8], id: String, time: String, webhook_id: String) -> String {
    build_paypal_transmission_message(body, &id, &time, &webhook_id)
}
