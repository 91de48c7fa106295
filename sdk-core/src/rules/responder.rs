//! From an endpoint's settings and a capture to the answer.

use std::time::Duration;

use indexmap::IndexSet;

use super::{
    Filter, MockResponse, PreviewRequest, PreviewRule, PreviewedResponse, ResponsePreview,
    ResponseRule, Subject,
};
use crate::{
    Request, Timestamp,
    placeholders::{
        EndpointLabel, MAX_RENDERED_BYTES, RESPONSE_TEMPLATE_ROOTS, Scope, Template, TemplateMode,
        partial_request_context, response_template_mode,
    },
};

/// Headers with which a mock could change how browsers treat the capture host.
const BLOCKED_HEADERS: [&str; 4] =
    ["set-cookie", "strict-transport-security", "content-security-policy", "x-frame-options"];
const MAX_HEADER_NAME_BYTES: usize = 256;
const MAX_HEADER_VALUE_BYTES: usize = 8192;

/// An endpoint's mock response and rules, compiled once to answer any number of captures.
#[derive(Debug, Clone, Default)]
pub struct Responder {
    rules: Vec<(PreviewRule, Filter, Reply)>,
    fallback: Option<Reply>,
}

/// How to answer one capture.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    /// The rule that matched, if one did.
    pub rule: Option<PreviewRule>,
    /// The response, rendered and with only valid, safe headers; `None` for the plain 200.
    pub response: Option<MockResponse>,
}

impl Responder {
    /// Compiles the patterns and templates of an endpoint's settings.
    pub fn new(mock: Option<&MockResponse>, rules: &[ResponseRule]) -> Self {
        let applies =
            |rule: &ResponseRule| rule.enabled != Some(false) && !rule.conditions.is_empty();
        let compile = |(index, rule): (usize, &ResponseRule)| {
            let filter = Filter::new(rule.logic.unwrap_or_default(), &rule.conditions);
            (PreviewRule { index, name: rule.name.clone() }, filter, Reply::new(&rule.response))
        };
        let rules = rules.iter().enumerate().filter(|(_, rule)| applies(rule));
        Self { rules: rules.map(compile).collect(), fallback: mock.map(Reply::new) }
    }

    /// Whether every capture gets the plain 200.
    pub fn is_plain(&self) -> bool {
        self.rules.is_empty() && self.fallback.is_none()
    }

    /// The first matching rule's response, or else the mock response.
    pub fn answer(&self, request: &Request, endpoint: &EndpointLabel, now: Timestamp) -> Answer {
        self.choose_and_render(request, endpoint, now).0
    }

    /// The answer, as the preview route reports it. `sample` says that `request` was made up.
    pub fn preview(
        &self,
        request: &Request,
        endpoint: &EndpointLabel,
        now: Timestamp,
        sample: bool,
    ) -> ResponsePreview {
        let (answer, reply) = self.choose_and_render(request, endpoint, now);
        let templates = reply.into_iter().flat_map(Reply::templates);
        let unknown: IndexSet<_> =
            templates.flat_map(|template| template.unknown(RESPONSE_TEMPLATE_ROOTS)).collect();
        ResponsePreview {
            rule: answer.rule,
            response: answer.response.map(|MockResponse { status, body, headers, delay }| {
                PreviewedResponse { status, headers, body, delay: delay.unwrap_or_default() }
            }),
            unknown_placeholders: unknown.into_iter().map(str::to_owned).collect(),
            email: request.is_email(),
            request: PreviewRequest {
                id: (!sample).then(|| request.id.clone()),
                method: request.method.clone(),
                path: request.path.clone(),
                received_at: request.received_at,
                sample,
            },
        }
    }

    fn choose_and_render(
        &self,
        request: &Request,
        endpoint: &EndpointLabel,
        now: Timestamp,
    ) -> (Answer, Option<&Reply>) {
        if request.is_email() {
            return (Answer::default(), None);
        }
        let subject = Subject::of(request);
        let matched = self.rules.iter().find(|(_, filter, _)| filter.passes(&subject));
        let reply = matched.map(|(_, _, reply)| reply).or(self.fallback.as_ref());
        let rule = matched.map(|(rule, _, _)| rule.clone());
        (Answer { rule, response: reply.map(|reply| reply.render(subject, endpoint, now)) }, reply)
    }
}

#[derive(Debug, Clone)]
struct Reply {
    status: u16,
    delay: Option<Duration>,
    headers: Vec<(String, Template)>,
    body: Template,
    mode: TemplateMode,
    /// The first keys that the templates use, so that nothing else of a capture is copied.
    roots: Vec<&'static str>,
}

impl Reply {
    fn new(mock: &MockResponse) -> Self {
        let headers = mock.headers.iter().filter(|(name, _)| is_allowed_name(name));
        let mut reply = Self {
            status: mock.status,
            delay: mock.delay,
            headers: headers.map(|(name, value)| (name.clone(), Template::parse(value))).collect(),
            body: Template::parse(&mock.body),
            mode: response_template_mode(&mock.body, &mock.headers),
            roots: Vec::new(),
        };
        let used = |root: &&str| reply.templates().any(|template| template.uses(root));
        reply.roots = RESPONSE_TEMPLATE_ROOTS.iter().copied().filter(used).collect();
        reply
    }

    fn templates(&self) -> impl Iterator<Item = &Template> {
        [&self.body].into_iter().chain(self.headers.iter().map(|(_, value)| value))
    }

    fn render(
        &self,
        subject: Subject<'_>,
        endpoint: &EndpointLabel,
        now: Timestamp,
    ) -> MockResponse {
        let context = partial_request_context(subject, endpoint, &self.roots);
        let scope = Scope::new(&context, None, now);
        let header = |(name, template): &(String, Template)| {
            let (value, cut) = template.render(&scope, TemplateMode::Text, MAX_HEADER_VALUE_BYTES);
            (!cut && http::HeaderValue::try_from(value.as_bytes()).is_ok())
                .then(|| (name.clone(), value))
        };
        MockResponse {
            status: self.status,
            body: self.body.render(&scope, self.mode, MAX_RENDERED_BYTES).0,
            headers: self.headers.iter().filter_map(header).collect(),
            delay: self.delay,
        }
    }
}

fn is_allowed_name(name: &str) -> bool {
    name.len() <= MAX_HEADER_NAME_BYTES
        && http::HeaderName::try_from(name).is_ok_and(|it| !BLOCKED_HEADERS.contains(&it.as_str()))
}
