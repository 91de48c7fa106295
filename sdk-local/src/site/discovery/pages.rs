//! The few pages of documentation, as Markdown for agents and as HTML for people.

use std::future::ready;

use axum::{
    extract::State,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::get,
};
use pulldown_cmark::{Options, Parser, html::push_html};

use super::{CACHEABLE, MARKDOWN, fill, openapi};
use crate::{
    app::{App, Routes, Shared},
    pages::{self, HTML, STYLE},
    site::inspector,
};

#[derive(Clone, Copy)]
struct Page {
    path: &'static str,
    markdown_path: &'static str,
    write: fn(&App) -> String,
}

const PAGES: [Page; 4] = [
    Page { path: "/", markdown_path: "/index.md", write: overview },
    Page { path: "/docs", markdown_path: "/docs.md", write: overview },
    Page { path: "/docs/api", markdown_path: "/docs/api.md", write: api },
    Page { path: "/docs/mcp", markdown_path: "/docs/mcp.md", write: mcp },
];

pub(super) fn routes() -> Routes {
    let style = get(pages::file(STYLE, include_str!("pages/docs.css")));
    PAGES.into_iter().fold(Routes::new().route("/assets/docs.css", style), |routes, page| {
        let asked_for = move |State(app): Shared, headers: HeaderMap| {
            ready(page.answer(&app, prefers_markdown(&headers)))
        };
        let markdown = move |State(app): Shared| ready(page.answer(&app, true));
        routes.route(page.path, get(asked_for)).route(page.markdown_path, get(markdown))
    })
}

pub(super) fn overview(app: &App) -> String {
    fill(include_str!("pages/overview.md"), app)
}

fn api(app: &App) -> String {
    fill(include_str!("pages/api.md"), app) + &openapi::table()
}

fn mcp(app: &App) -> String {
    fill(include_str!("pages/mcp.md"), app)
}

pub(super) fn everything(app: &App, skill: &str) -> String {
    [overview(app), crate::agents::guide_text(app), api(app), mcp(app), skill.into()].join("\n")
}

impl Page {
    fn answer(self, app: &App, as_markdown: bool) -> Response {
        let alternate =
            format!(r#"<{}>; rel="alternate"; type="text/markdown""#, app.url(self.markdown_path));
        let both = [(header::VARY, "Accept".to_owned()), (header::LINK, alternate)];
        if as_markdown {
            (both, [(header::CONTENT_TYPE, MARKDOWN), CACHEABLE], (self.write)(app)).into_response()
        } else if self.path == "/" {
            (both, pages::file(HTML, inspector::PAGE)).into_response()
        } else {
            let mut article = String::new();
            push_html(&mut article, Parser::new_ext(&(self.write)(app), Options::ENABLE_TABLES));
            let page = include_str!("pages/frame.html").replace("{article}", &article);
            (both, pages::file(HTML, page)).into_response()
        }
    }
}

/// Whether `Accept` names Markdown, and ranks it no lower than HTML.
fn prefers_markdown(headers: &HeaderMap) -> bool {
    let quality_of = |wanted: &str| {
        let lists = headers.get_all(header::ACCEPT).iter().filter_map(|value| value.to_str().ok());
        let quality = lists.flat_map(|list| list.split(',')).find_map(|range| {
            let mut parts = range.split(';').map(|part| part.trim().to_ascii_lowercase());
            (parts.next()? == wanted).then(|| {
                parts.find_map(|part| part.strip_prefix("q=")?.parse().ok()).unwrap_or(1.0)
            })
        });
        quality.unwrap_or(0.0_f32)
    };
    let markdown = quality_of("text/markdown");
    markdown > 0.0 && markdown >= quality_of("text/html")
}
