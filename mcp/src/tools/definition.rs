//! What a tool is, and how one is listed and called.

use std::{
    panic::AssertUnwindSafe,
    sync::{Arc, OnceLock},
};

use futures_util::{FutureExt, future::BoxFuture};
use rmcp::{
    ErrorData, RoleServer,
    model::{self, JsonObject, ToolAnnotations},
    service::RequestContext,
};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use webhooks_cc::{Error, ErrorKind, Result};

use super::schemas;

/// What a tool does to the world, from which clients decide whether to ask the person.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Reads,
    /// Adds something, and harms nothing that was there.
    Adds,
    /// Replaces or deletes, with the same outcome if repeated.
    Changes,
    /// May call a URL of the caller's choice, on stdio only.
    MayCallOut,
    /// Exists to call a URL of the caller's choice, so the remote server leaves it out.
    CallsOut,
}

type Run<C> = Box<dyn Fn(C, JsonObject) -> BoxFuture<'static, Result<Value>> + Send + Sync>;

/// A tool that works with a `C`.
pub(crate) struct Tool<C> {
    name: &'static str,
    effect: Effect,
    description: &'static str,
    make_input_schema: fn() -> JsonObject,
    input_schema: OnceLock<Arc<JsonObject>>,
    output_type: fn(&mut SchemaGenerator) -> Schema,
    run: Run<C>,
}

impl<C: Send + 'static> Tool<C> {
    pub(super) fn new<I, O, F>(
        name: &'static str,
        effect: Effect,
        run: fn(C, I) -> F,
        description: &'static str,
    ) -> Self
    where
        I: DeserializeOwned + JsonSchema + Send + 'static,
        O: Serialize + JsonSchema,
        F: Future<Output = Result<O>> + Send + 'static,
    {
        let run = move |context, arguments: JsonObject| {
            let input = serde_path_to_error::deserialize(Value::Object(arguments));
            async move { Ok(json!(run(context, input.map_err(bad_argument)?).await?)) }.boxed()
        };
        Self {
            name,
            effect,
            description,
            make_input_schema: schemas::input::<I>,
            input_schema: OnceLock::new(),
            output_type: SchemaGenerator::subschema_for::<O>,
            run: Box::new(run),
        }
    }

    pub(super) fn is_local_only(&self) -> bool {
        self.effect == Effect::CallsOut
    }

    /// Runs the tool until it ends or the client cancels.
    pub(crate) async fn call(
        &self,
        context: C,
        mut arguments: JsonObject,
        request: &RequestContext<RoleServer>,
    ) -> Result<Value> {
        schemas::check(self.input_schema(), &mut arguments)?;
        // A panic would leave the client waiting for ever.
        let work = AssertUnwindSafe((self.run)(context, arguments)).catch_unwind();
        match request.ct.run_until_cancelled(work).await {
            Some(Ok(outcome)) => outcome,
            Some(Err(_)) => Err(Error::new(ErrorKind::Internal, format!("{} crashed", self.name))),
            None => Err(Error::new(ErrorKind::Cancelled, "The call was cancelled")),
        }
    }

    fn input_schema(&self) -> &Arc<JsonObject> {
        self.input_schema.get_or_init(|| Arc::new((self.make_input_schema)()))
    }

    fn describe(&self, types: &mut SchemaGenerator) -> model::Tool {
        let calls_out = matches!(self.effect, Effect::MayCallOut | Effect::CallsOut);
        let annotations = ToolAnnotations::new()
            .read_only(self.effect == Effect::Reads)
            .destructive(self.effect == Effect::Changes || calls_out)
            .idempotent(matches!(self.effect, Effect::Reads | Effect::Changes))
            .open_world(calls_out);
        let title = self.name[..1].to_uppercase() + &self.name[1..].replace('_', " ");
        let output = (self.output_type)(types);
        model::Tool::new(self.name, self.description, self.input_schema().clone())
            .with_title(title)
            .with_annotations(annotations)
            .with_raw_output_schema(Arc::new(schemas::output(output.as_value(), types)))
    }
}

fn bad_argument(error: serde_path_to_error::Error<serde_json::Error>) -> Error {
    let place = error.path().iter().next().map(|_| format!("{}: ", error.path()));
    let cause = webhooks_cc::json::cause_of(error.inner());
    Error::invalid_input(format!("Invalid arguments: {}{cause}", place.unwrap_or_default()))
}

/// The tools that are on offer together. Their schemas are made when first asked for.
pub(crate) struct ToolSet<C> {
    tools: Vec<Tool<C>>,
    listing: OnceLock<Vec<model::Tool>>,
}

impl<C> FromIterator<Tool<C>> for ToolSet<C> {
    fn from_iter<T: IntoIterator<Item = Tool<C>>>(tools: T) -> Self {
        Self { tools: tools.into_iter().collect(), listing: OnceLock::new() }
    }
}

impl<C: Send + 'static> ToolSet<C> {
    pub(crate) fn listing(&self) -> Vec<model::Tool> {
        let describe_all = || {
            let mut types = schemas::output_types();
            self.tools.iter().map(|tool| tool.describe(&mut types)).collect()
        };
        self.listing.get_or_init(describe_all).clone()
    }

    pub(crate) fn find(&self, name: &str) -> Result<&Tool<C>, ErrorData> {
        let tool = self.tools.iter().find(|tool| tool.name == name);
        tool.ok_or_else(|| ErrorData::invalid_params(format!("Unknown tool: {name:.100}"), None))
    }
}
