//! Each job at ten times its usual size. It may take ten times the time and memory, and half as
//! much again for the processor's caches and for buffers that grow by doubling.

use anyhow::{Result, ensure};
use serde_json::{from_value, json};
use webhooks_cc::{
    ListRequestsOptions, MockResponse, PageOptions, Request, ResponseRule, SearchOptions,
    SendOptions, WaitOptions, WebhooksCC,
    email::{EmailContent, extract_from_email},
    inspect::{ExportFormat, ExportRequestsOptions, diff_requests, generate_request_schema},
    match_body_path,
    rules::Responder,
};
use webhooks_cc_local::LocalServer;

use crate::{
    email::TABLE_ROW,
    fixtures::{endpoint_with, order},
    heap,
    measure::{Row, in_turns},
};

const TARGET: f64 = 1.0 / 1.5;

/// An endpoint that has captured `count` orders of 1 KB.
struct Filled {
    slug: String,
    count: u32,
}

/// Compares a job on two inputs, of which the second is ten times the first.
async fn check<I, T>(
    name: &str,
    inputs: &[I; 2],
    job: impl AsyncFn(&I) -> Result<T>,
) -> Result<()> {
    let [usual, tenfold] = inputs;
    let row = |what| Row::new(format!("{name}: {what}"), "10 x a tenth of it", TARGET);
    let (large, small) = in_turns(async || job(tenfold).await, async || job(usual).await).await?;
    row("time").report(large, 10.0 * small);
    let (large, small) = (heap::peak(job(tenfold)).await?, heap::peak(job(usual)).await?);
    row("memory").unit("B").report(large, 10.0 * small);
    Ok(())
}

pub async fn run() -> Result<()> {
    let server = LocalServer::start().await?;
    let client = server.client();
    let fill = async |count: u32| {
        anyhow::Ok(Filled { slug: endpoint_with(&client, count as usize, 1 << 10).await?, count })
    };
    pages(&client, &[fill(100).await?, fill(1000).await?]).await?;
    backlogs(&client, &[fill(1000).await?, fill(10_000).await?]).await?;
    bodies(&client).await?;
    responses(&server).await?;
    mail().await
}

async fn pages(client: &WebhooksCC, endpoints: &[Filled; 2]) -> Result<()> {
    let list = async |it: &Filled| {
        let options = ListRequestsOptions { limit: Some(it.count), ..Default::default() };
        Ok(client.requests().list(&it.slug, options).await?)
    };
    check("a page of 1,000", endpoints, &list).await?;
    for (name, format) in [("HAR", ExportFormat::Har), ("curl", ExportFormat::Curl)] {
        check(&format!("exporting 1,000 as {name}"), endpoints, async |it| {
            let options = ExportRequestsOptions { format, limit: Some(it.count), since: None };
            Ok(client.requests().export(&it.slug, options).await?)
        })
        .await?;
    }
    let samples = [list(&endpoints[0]).await?, list(&endpoints[1]).await?];
    check("a schema from 1,000", &samples, async |it| {
        Ok(generate_request_schema(it, &Default::default())?)
    })
    .await
}

async fn backlogs(client: &WebhooksCC, endpoints: &[Filled; 2]) -> Result<()> {
    check("iterating over 10,000", endpoints, async |it| {
        let (captures, mut count) = (client.requests().iter(&it.slug, PageOptions::default())?, 0);
        while captures.next().await?.is_some() {
            count += 1;
        }
        ensure!(count == it.count);
        Ok(())
    })
    .await?;
    check("waiting for the last of 10,000", endpoints, async |it| {
        let last = match_body_path("id", format!("order_{}", it.count - 1));
        Ok(client.requests().wait_for(&it.slug, WaitOptions::matching(last)).await?)
    })
    .await?;
    check("waiting for all of 10,000", endpoints, async |it| {
        Ok(client.requests().wait_for_all(&it.slug, it.count, Default::default()).await?)
    })
    .await?;
    check("searching 10,000 for the oldest", endpoints, async |it| {
        let (slug, q) = (Some(it.slug.clone()), Some("ORDER_0".into()));
        let found =
            client.requests().search(SearchOptions { slug, q, ..Default::default() }).await?;
        ensure!(found.len() == 1);
        Ok(())
    })
    .await
}

fn capture(id: usize, size: usize) -> Request {
    Request { body: Some(order(id, size).to_string()), path: "/".into(), ..Default::default() }
}

async fn bodies(client: &WebhooksCC) -> Result<()> {
    let pairs = [100_000, 1_000_000].map(|size| [capture(1, size), capture(2, size)]);
    check("comparing two of 1 MB", &pairs, async |[left, right]| {
        Ok(diff_requests(left, right, &Default::default()))
    })
    .await?;
    check("sending, capturing and reading 1 MB", &pairs, async |[request, _]| {
        let slug = client.endpoints().create(Default::default()).await?.slug;
        let options = SendOptions { body: Some(request.text().into()), ..Default::default() };
        client.endpoints().send(&slug, &options).await?;
        ensure!(client.requests().wait_for(&slug, Default::default()).await?.body == request.body);
        Ok(client.endpoints().delete(&slug).await?)
    })
    .await
}

async fn responses(server: &LocalServer) -> Result<()> {
    // No rule matches, so that all are tried before the mock response is filled in.
    let responder = |rules: usize, placeholders: usize| {
        let rule = |index| {
            let conditions = json!([
                { "field": "body_path", "path": "items[1].sku", "op": "eq", "value": format!("B-{index}") },
                { "field": "body", "op": "regex", "value": format!(r"refund_{index}\d+") },
            ]);
            json!({ "logic": "or", "conditions": conditions, "response": { "status": 500 } })
        };
        let rules: Vec<ResponseRule> = from_value((0..rules).map(rule).collect())?;
        let body = "<li>{{ json.items[1].name | upper }}".repeat(placeholders);
        let mock: MockResponse = from_value(json!({ "status": 200, "body": body }))?;
        anyhow::Ok(Responder::new(Some(&mock), &rules))
    };
    for (name, sizes) in [
        ("answering by 50 rules", [(5, 1, 1 << 10), (50, 1, 1 << 10)]),
        ("answering with 1,000 placeholders", [(0, 100, 1 << 10), (0, 1000, 1 << 10)]),
        ("answering 1 MB by rules and placeholders", [(5, 10, 100_000), (5, 10, 1_000_000)]),
    ] {
        let [usual, tenfold] = sizes.map(|(rules, placeholders, size)| {
            responder(rules, placeholders).map(|responder| (responder, capture(1, size)))
        });
        check(name, &[usual?, tenfold?], async |(responder, request)| {
            let response = responder.answer(request, &Default::default(), server.now()).response;
            ensure!(response.is_some_and(|it| it.status == 200 && !it.body.contains("{{")));
            Ok(())
        })
        .await?;
    }
    Ok(())
}

async fn mail() -> Result<()> {
    /// The most HTML that a capture holds.
    const FULL_SIZE: usize = 256 << 10;
    for (shape, piece) in [
        ("a table", TABLE_ROW),
        ("nested tags", "<div>"),
        ("codes on one line", "code 4829, "),
        ("links on one line", "http://a.test/( "),
    ] {
        let mails = [FULL_SIZE / 10, FULL_SIZE].map(|size| EmailContent {
            html: Some(piece.repeat(size / piece.len())),
            ..Default::default()
        });
        let name = format!("extracting from 256 KB of {shape}");
        check(&name, &mails, async |mail| Ok(extract_from_email(mail))).await?;
    }
    Ok(())
}
