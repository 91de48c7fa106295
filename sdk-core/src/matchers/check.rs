//! Running a matcher on one capture.

use super::{
    Kind, Matcher, Mismatch, body,
    mismatch::{quote, show_text},
};
use crate::{Request, json};

pub(super) type Check = Result<(), Mismatch>;

impl Matcher {
    pub(super) fn check(&self, request: &Request) -> Check {
        let miss = |found: &str| Mismatch::new(self, found);
        let pick = |keys: &[&str]| body::pick(request.text(), keys).map_err(miss);
        match &*self.0 {
            Kind::Method { method } => {
                require(method.eq_ignore_ascii_case(&request.method), || {
                    miss(&quote(&request.method))
                })
            }
            Kind::Header { name, value } => self.check_named(name, value, request.header(name)),
            Kind::QueryParam { key, value } => {
                self.check_named(key, value, request.query_params.get(key).map(String::as_str))
            }
            Kind::Path { pattern } => {
                let regex =
                    pattern.regex.as_ref().ok_or_else(|| miss("the glob too long to use"))?;
                require(regex.is_match(&request.path), || {
                    miss(&quote(&request.path)).near(&pattern.source, &request.path)
                })
            }
            Kind::BodyPath { path, value } => {
                // Dots alone come first, so that a key such as `tags[0]` is still found.
                let mut found = pick(&Vec::from_iter(path.split('.')))?;
                if found.is_none() && path.contains('[') {
                    let keys = json::parse_path(path);
                    found = pick(&Vec::from_iter(keys.iter().map(String::as_str)))?;
                }
                body::check_scalar(path, value, found.as_ref())
            }
            Kind::JsonField { field, value } => {
                // Here digits name a key, and never an item.
                let is_object = request.text().trim_ascii_start().starts_with('{');
                body::check_scalar(field, value, pick(&[field])?.as_ref().filter(|_| is_object))
            }
            Kind::BodySubset { subset } => body::check_subset(subset, pick(&[])?.as_ref()),
            Kind::ContentType { content_type } => {
                let declared = request.declared_type().ok_or_else(|| miss("none"))?;
                let [wanted, found] =
                    [content_type, declared].map(|it| json::trim(it).to_lowercase());
                let rest = found.strip_prefix(&wanted);
                require(rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(';')), || {
                    miss(&quote(declared)).near(&wanted, &found)
                })
            }
            Kind::Verified => self.check_verdict(request, true),
            Kind::Unverified => self.check_verdict(request, false),
            Kind::Email(criteria) => criteria.check(request),
            Kind::All { matchers } => check_all(matchers, request),
            Kind::Any { matchers } => self.check_any(matchers, request),
            Kind::Function(test) => require(test(request), || miss("false")),
        }
    }

    fn check_named(&self, name: &str, wanted: &Option<String>, found: Option<&str>) -> Check {
        match (wanted, found) {
            (_, None) => Err(Mismatch::new(self, "none")),
            (Some(wanted), Some(found)) if wanted != found => {
                Err(Mismatch::new(self, show_text(name, found)).near(wanted, found))
            }
            _ => Ok(()),
        }
    }

    fn check_verdict(&self, request: &Request, wanted: bool) -> Check {
        require(request.signature_verified == Some(wanted), || {
            let error = request.signature_error.as_deref().and_then(json::parse);
            let code = error.as_ref().and_then(|error| error["code"].as_str());
            let cause = code.map(|code| format!(" ({code:.40})")).unwrap_or_default();
            let found = match request.signature_verified {
                Some(true) => "a valid one".to_owned(),
                Some(false) => format!("an invalid one{cause}"),
                None if code.is_some() => format!("no verdict{cause}"),
                None => "no verdict (does the endpoint have a signing secret?)".to_owned(),
            };
            Mismatch::new(self, found)
        })
    }

    fn check_any(&self, matchers: &[Matcher], request: &Request) -> Check {
        let mut nearest: Option<Mismatch> = None;
        for matcher in matchers {
            let Err(miss) = matcher.check(request) else { return Ok(()) };
            if nearest.as_ref().is_none_or(|nearest| miss.closeness > nearest.closeness) {
                nearest = Some(miss);
            }
        }
        let nearest = nearest.unwrap_or_else(|| Mismatch::new(self, "no alternatives to try"));
        Err(Mismatch { expected: self.to_string(), ..nearest })
    }
}

/// Built-in parts after a miss still run, to measure closeness. Functions do not, as they may rely
/// on the parts before them.
fn check_all(matchers: &[Matcher], request: &Request) -> Check {
    let mut missed = false;
    combine(matchers.iter().map(|matcher| {
        let skipped = missed && matcher.has_function();
        let outcome = if skipped { Err(Mismatch::new("", "")) } else { matcher.check(request) };
        missed |= outcome.is_err();
        outcome
    }))
}

/// The first miss, with the mean closeness of all the parts.
pub(super) fn combine(parts: impl IntoIterator<Item = Check>) -> Check {
    let (mut first, mut total, mut count) = (None, 0.0, 0.0);
    for part in parts {
        total += part.as_ref().err().map_or(1.0, Mismatch::closeness);
        count += 1.0;
        first = first.or(part.err());
    }
    first.map_or(Ok(()), |miss| Err(Mismatch { closeness: f32::min(total / count, 0.999), ..miss }))
}

pub(super) fn require(holds: bool, miss: impl FnOnce() -> Mismatch) -> Check {
    if holds { Ok(()) } else { Err(miss()) }
}
