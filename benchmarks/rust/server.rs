//! The embedded server against its budgets: starting, capturing, streaming and listing.

use std::{
    io::{Read, Write},
    net::TcpListener,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use webhooks_cc::{CreateEndpointOptions, Timestamp};
use webhooks_cc_local::LocalServer;

use crate::{
    measure::{Row, median},
    wire::{Connection, SENDERS, flood, get, webhook},
};

const ROUNDS: usize = 301;
const FRAME: &str = "event: request";

/// A server with one endpoint.
struct Subject {
    server: LocalServer,
    slug: String,
}

pub async fn run() -> Result<()> {
    starting().await?;
    let (small, large) = (Subject::start().await?, Subject::start().await?);
    small.fill(10_000).await?;
    let seconds = large.fill(100_000).await?.as_secs_f64();
    let row = Row::budget("1 KB captures from 16 senders on the same cores").unit("captures/s");
    row.report(100_000.0 / seconds, 20_000.0);
    serving_a_page(&small).await?;
    reading_a_window(&large, &small).await?;
    streaming(&large).await
}

impl Subject {
    async fn start() -> Result<Self> {
        let server = LocalServer::start().await?;
        let slug = server.client().endpoints().create(CreateEndpointOptions::default()).await?.slug;
        Ok(Self { server, slug })
    }

    async fn fill(&self, count: usize) -> Result<Duration> {
        let start = Instant::now();
        flood(self.server.webhook_url(), &webhook(&self.slug), count).await?;
        Ok(start.elapsed())
    }

    /// Adds a few captures a minute after the rest, and returns a moment between the two.
    async fn open_window(&self) -> Result<Timestamp> {
        self.server.advance_clock(Duration::from_secs(60));
        let since = self.server.now() - Duration::from_secs(1);
        self.fill(SENDERS).await?;
        Ok(since)
    }

    fn get(&self, path: &str) -> String {
        get(&path.replace("SLUG", &self.slug), self.server.api_key())
    }

    /// The time to list a window, and to get its first capture from a new stream, as a wait does.
    async fn read_window(&self, since: Timestamp) -> Result<[Duration; 2]> {
        let since = since.as_millis();
        let mut connection = Connection::open(self.server.base_url()).await?;
        let start = Instant::now();
        connection.call(&self.get(&format!("/api/endpoints/SLUG/requests?since={since}"))).await?;
        let listing = start.elapsed();
        connection.send(&self.get(&format!("/api/stream/SLUG?since={since}"))).await?;
        connection.line_after(FRAME).await?;
        Ok([listing, start.elapsed() - listing])
    }
}

/// The first start in a process, which is the slowest.
async fn starting() -> Result<()> {
    let start = Instant::now();
    let server = LocalServer::start().await?;
    Connection::open(server.base_url()).await?.call(&get("/api/usage", server.api_key())).await?;
    Row::budget("first start to first answer").report(start.elapsed().as_secs_f64(), 20e-3);
    Ok(())
}

async fn streaming(subject: &Subject) -> Result<()> {
    let mut stream = Connection::open(subject.server.base_url()).await?;
    stream.send(&subject.get("/api/stream/SLUG")).await?;
    stream.line_after("event: connected").await?;
    let mut sender = Connection::open(subject.server.webhook_url()).await?;
    let (request, mut times) = (webhook(&subject.slug), Vec::new());
    for _ in 0..ROUNDS {
        let start = Instant::now();
        sender.send(&request).await?;
        stream.line_after(FRAME).await?;
        times.push(start.elapsed());
        sender.receive().await?;
    }
    Row::budget("sending a webhook to its stream frame").report(median(times), 0.5e-3);
    Ok(())
}

async fn reading_a_window(large: &Subject, small: &Subject) -> Result<()> {
    let (large_since, small_since) = (large.open_window().await?, small.open_window().await?);
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        rounds.push([large.read_window(large_since).await?, small.read_window(small_since).await?]);
    }
    for (task, what) in ["listing", "waiting"].into_iter().enumerate() {
        let time = |size: usize| median(rounds.iter().map(|round| round[size][task]).collect());
        // The same cost, within a tenth.
        let row = Row::new(format!("{what} with 100,000 older captures"), "10,000", 0.9);
        row.report(time(0), time(1));
    }
    Ok(())
}

/// Against the least that any server could do: write the finished bytes to the socket.
async fn serving_a_page(subject: &Subject) -> Result<()> {
    let request = subject.get("/api/endpoints/SLUG/requests?limit=1000");
    let mut ours = Connection::open(subject.server.base_url()).await?;
    let page = ours.call(&request).await?;
    ensure!(serde_json::from_slice::<Vec<serde_json::Value>>(page)?.len() == 1000, "a short page");
    let head = format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n", page.len());
    let (answer, mut incoming) = ([head.as_bytes(), page].concat(), vec![0; request.len()]);

    let listener = TcpListener::bind("127.0.0.1:0")?;
    let mut floor = Connection::open(&listener.local_addr()?.to_string()).await?;
    let (mut socket, _) = listener.accept()?;
    socket.set_nodelay(true)?;
    std::thread::spawn(move || {
        while socket.read_exact(&mut incoming).and_then(|()| socket.write_all(&answer)).is_ok() {}
    });

    Row::new("serving a page of 1,000 captures", "writing its bytes to a socket", 0.33)
        .compare(
            async || ours.call(&request).await.map(drop),
            async || floor.call(&request).await.map(drop),
        )
        .await
}
