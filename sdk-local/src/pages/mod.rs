//! The pages that a person sees. They are static: scripts fetch the rest and insert it as text.

use axum::{http::header, routing::get};

use crate::app::Routes;

pub(crate) const HTML: &str = "text/html; charset=utf-8";
pub(crate) const SCRIPT: &str = "text/javascript; charset=utf-8";
pub(crate) const STYLE: &str = "text/css; charset=utf-8";

/// Path, content type and content.
const FILES: &[(&str, &str, &str)] = &[
    ("/", HTML, include_str!("home.html")),
    ("/agent/claim", HTML, include_str!("claim.html")),
    ("/cli/verify", HTML, include_str!("login.html")),
    ("/assets/claim.js", SCRIPT, include_str!("claim.js")),
    ("/assets/home.js", SCRIPT, include_str!("home.js")),
    ("/assets/login.js", SCRIPT, include_str!("login.js")),
    ("/assets/person.js", SCRIPT, include_str!("person.js")),
    ("/assets/style.css", STYLE, include_str!("style.css")),
];

/// Nothing inline, nothing from elsewhere, and no frame around the page.
const POLICY: &str = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; \
                      frame-ancestors 'none'";

pub(crate) fn routes() -> Routes {
    let logo = get(file("image/png", include_bytes!("icon-512.png").as_slice()));
    FILES.iter().fold(
        Routes::new().route("/icon-512.png", logo),
        |routes, &(path, content_type, content)| {
            routes.route(path, get(file(content_type, content)))
        },
    )
}

/// A page, or a file that one loads, with the headers that confine it.
pub(crate) fn file<T>(
    content_type: &'static str,
    content: T,
) -> ([(header::HeaderName, &'static str); 3], T) {
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    (headers, content)
}
