//! The OpenAPI description. Its schemas are derived from the types that the routes read and
//! write, and a test holds its operations to those of the router.

use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Value, json};

use super::operations;
use crate::app::App;

type Type = fn(&mut SchemaGenerator) -> Schema;

/// One method on one path.
pub(super) struct Operation {
    method: &'static str,
    path: &'static str,
    summary: &'static str,
    is_open: bool,
    query: Vec<(&'static str, Type)>,
    body: Option<Type>,
    status: u16,
    answer: Option<(&'static str, Type)>,
}

impl Operation {
    /// `route` is a method, a space and a path. Until told otherwise it needs a bearer and
    /// answers 200 with no body.
    pub(super) fn new(route: &'static str, summary: &'static str) -> Self {
        let (method, path) = route.split_once(' ').unwrap_or_default();
        Self {
            method,
            path,
            summary,
            is_open: false,
            query: Vec::new(),
            body: None,
            status: 200,
            answer: None,
        }
    }

    /// It needs no bearer.
    pub(super) fn open(self) -> Self {
        Self { is_open: true, ..self }
    }

    /// Adds query parameters of one type, with spaces between their names.
    pub(super) fn query<T: JsonSchema>(mut self, names: &'static str) -> Self {
        let kind: Type = SchemaGenerator::subschema_for::<T>;
        self.query.extend(names.split(' ').map(|name| (name, kind)));
        self
    }

    pub(super) fn takes<T: JsonSchema>(self) -> Self {
        Self { body: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    pub(super) fn gives<T: JsonSchema>(self) -> Self {
        Self { answer: Some(("application/json", SchemaGenerator::subschema_for::<T>)), ..self }
    }

    pub(super) fn streams(self) -> Self {
        Self {
            answer: Some(("text/event-stream", SchemaGenerator::subschema_for::<String>)),
            ..self
        }
    }

    pub(super) fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    fn describe(&self, types: &mut SchemaGenerator) -> Value {
        let text = types.subschema_for::<String>();
        let in_path =
            self.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let in_path = in_path
            .map(|name| json!({ "name": name, "in": "path", "required": true, "schema": text }));
        let in_query = self
            .query
            .iter()
            .map(|(name, kind)| json!({ "name": name, "in": "query", "schema": kind(types) }));
        let parameters: Value = in_path.chain(in_query).collect();
        let status = self.status.to_string();
        let mut operation = json!({
            "summary": self.summary,
            "parameters": parameters,
            "responses": {
                &status: { "description": "Success" },
                "default": { "$ref": "#/components/responses/Refusal" },
            },
        });
        if let Some((media, kind)) = self.answer {
            operation["responses"][status]["content"][media]["schema"] = kind(types).into();
        }
        if let Some(kind) = self.body {
            operation["requestBody"]["content"]["application/json"]["schema"] = kind(types).into();
        }
        if self.is_open {
            operation["security"] = json!([]);
        }
        operation
    }
}

pub(super) fn yaml(app: &App) -> String {
    let settings = SchemaSettings::draft2020_12()
        .with(|it| it.definitions_path = "/components/schemas".into());
    let mut types = settings.into_generator();
    let mut paths = json!({});
    for operation in operations::all() {
        paths[operation.path][operation.method.to_lowercase()] = operation.describe(&mut types);
    }
    let refusal = types.subschema_for::<operations::Refusal>();
    let document = json!({
        "openapi": "3.1.0",
        "info": {
            "title": "webhooks.cc local server",
            "version": webhooks_cc::VERSION,
            "description": format!("To get a bearer with no key, read {}.", app.url("/auth.md")),
        },
        "servers": [{ "url": app.base_url }],
        "security": [{ "bearer": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "bearer": { "type": "http", "scheme": "bearer" } },
            "responses": {
                "Refusal": {
                    "description": "A refusal",
                    "content": { "application/json": { "schema": refusal } },
                },
            },
            "schemas": types.take_definitions(true),
        },
    });
    yaml_serde::to_string(&document).expect("any JSON can be written as YAML")
}

/// The rows of a Markdown table of the operations.
pub(super) fn table() -> String {
    let row = |it: &Operation| format!("| `{} {}` | {} |\n", it.method, it.path, it.summary);
    operations::all().iter().map(row).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use axum::{body::Body, http::Request};
    use hyper::service::Service;
    use hyper_util::service::TowerToHyperService;

    use super::*;
    use crate::LocalServer;

    /// What only the pages call, and what is retired.
    const UNLISTED: [&str; 5] = [
        "/api/agent/auth",
        "/api/agent/identity/claim/",
        "/api/agent/registrations",
        "/api/auth/device-authorize",
        "/api/oauth2/authorize",
    ];

    #[tokio::test]
    async fn the_operations_are_those_of_the_router() {
        let server = LocalServer::start().await.unwrap();
        let mut routed = BTreeSet::new();
        for router in [server.app().router(), server.app().guard(crate::site::oauth::routes())] {
            // A router shows its paths only when printed, and their methods only in a 405.
            let printed = format!("{router:?}");
            let paths = printed.split('"').filter(|text| text.starts_with("/api/"));
            for path in paths.filter(|path| !UNLISTED.iter().any(|start| path.starts_with(start))) {
                let request =
                    Request::trace(path.replace(['{', '}'], "")).header("host", "localhost");
                let service = TowerToHyperService::new(router.clone());
                let Ok(answer) = service.call(request.body(Body::empty()).unwrap()).await;
                let methods = answer.headers()["allow"].to_str().unwrap().split(',');
                routed.extend(methods.filter(|it| *it != "HEAD").map(|it| format!("{it} {path}")));
            }
        }
        let listed =
            operations::all().iter().map(|it| format!("{} {}", it.method, it.path)).collect();
        let different: Vec<_> = routed.symmetric_difference(&listed).collect();
        assert!(different.is_empty(), "operations.rs and the routes disagree on {different:#?}");
    }
}
