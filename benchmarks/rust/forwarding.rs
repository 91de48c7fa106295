//! Deliveries by the local server, which stores, signs and logs each, against a plain relay.

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::TcpListener,
    process::Command,
    sync::mpsc,
};
use webhooks_cc::{CreateEndpointOptions, forwarding::DestinationInput};
use webhooks_cc_local::LocalServer;

use crate::{
    measure::{Row, median},
    wire::{Connection, flood, webhook},
};

const WARM_UP: usize = 2_000;
const BURST: usize = 10_000;
const ROUNDS: usize = 1_001;
const PATIENCE: Duration = Duration::from_secs(30);

/// A destination that answers 200 at once.
struct Receiver {
    url: String,
    /// The size of each body that has arrived.
    arrivals: mpsc::UnboundedReceiver<usize>,
}

struct Figures {
    per_second: f64,
    latency: f64,
}

pub async fn run() -> Result<()> {
    let mut receiver = Receiver::start().await?;
    for (keep_order, manner) in [(false, "8 at a time"), (true, "in order")] {
        let ours = through_the_server(&mut receiver, keep_order).await?;
        let peer = through_the_relay(&mut receiver, keep_order).await?;
        let row = |what| Row::new(format!("{manner}: {what}"), "a plain Node relay", 1.0);
        let burst = row("1 KB webhooks from 16 senders").unit("deliveries/s");
        burst.report(ours.per_second, peer.per_second);
        row("sending to arrival").report(ours.latency, peer.latency);
    }
    Ok(())
}

async fn through_the_server(receiver: &mut Receiver, keep_order: bool) -> Result<Figures> {
    let server = LocalServer::start().await?;
    let client = server.client();
    let slug = client.endpoints().create(CreateEndpointOptions::default()).await?.slug;
    let input =
        DestinationInput { keep_order: Some(keep_order), ..DestinationInput::to(&receiver.url) };
    client.destinations().create(&slug, input).await?;
    measure(server.webhook_url(), &webhook(&slug), receiver).await
}

async fn through_the_relay(receiver: &mut Receiver, keep_order: bool) -> Result<Figures> {
    let mut node = Command::new("node");
    node.args(["benchmarks/rust/peers/relay.mjs", &receiver.url]);
    node.args(keep_order.then_some("ordered")).stdout(Stdio::piped()).kill_on_drop(true);
    let mut relay = node.spawn().context("could not start node")?;
    let mut lines = BufReader::new(relay.stdout.take().context("no output")?).lines();
    let origin = lines.next_line().await?.context("the relay did not start")?;
    measure(&origin, &webhook("any"), receiver).await
}

async fn measure(origin: &str, request: &str, receiver: &mut Receiver) -> Result<Figures> {
    burst(origin, request, WARM_UP, receiver).await?;
    let per_second = BURST as f64 / burst(origin, request, BURST, receiver).await?.as_secs_f64();

    let (mut sender, mut times) = (Connection::open(origin).await?, Vec::new());
    for _ in 0..ROUNDS {
        let start = Instant::now();
        sender.send(request).await?;
        receiver.next().await?;
        times.push(start.elapsed());
        sender.receive().await?;
    }
    Ok(Figures { per_second, latency: median(times) })
}

/// The time from sending the first of `count` webhooks to the arrival of the last.
async fn burst(
    origin: &str,
    request: &str,
    count: usize,
    receiver: &mut Receiver,
) -> Result<Duration> {
    let start = Instant::now();
    flood(origin, request, count).await?;
    for _ in 0..count {
        receiver.next().await?;
    }
    Ok(start.elapsed())
}

impl Receiver {
    async fn start() -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}", listener.local_addr()?);
        let (sizes, arrivals) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                let sizes = sizes.clone();
                tokio::spawn(async move { answer(Connection::over(socket)?, sizes).await });
            }
        });
        Ok(Self { url, arrivals })
    }

    async fn next(&mut self) -> Result<()> {
        let size = tokio::time::timeout(PATIENCE, self.arrivals.recv()).await;
        ensure!(size == Ok(Some(1024)), "a delivery is missing or has changed");
        Ok(())
    }
}

async fn answer(mut connection: Connection, sizes: mpsc::UnboundedSender<usize>) -> Result<()> {
    loop {
        let size = connection.read_body().await?.len();
        connection.send("HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n").await?;
        sizes.send(size)?;
    }
}
