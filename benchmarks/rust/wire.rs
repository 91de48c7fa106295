//! A bare HTTP/1.1 client, so that the load generator leaves the cores to the server.

use anyhow::{Context, Result, ensure};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    task::JoinSet,
};

pub const SENDERS: usize = 16;

/// One connection, which is kept open.
pub struct Connection {
    socket: BufReader<TcpStream>,
    line: String,
    body: Vec<u8>,
}

/// A GET with a bearer.
pub fn get(path: &str, key: &str) -> String {
    format!("GET {path} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {key}\r\n\r\n")
}

/// A webhook with a JSON body of 1,024 bytes.
pub fn webhook(slug: &str) -> String {
    let items = r#"{"sku":"A-1001","quantity":2,"price":19.99},"#.repeat(20);
    let start = format!(r#"{{"type":"order.created","items":[{items}{{}}],"note":""#);
    format!(
        "POST /w/{slug}/orders HTTP/1.1\r\nhost: localhost\r\nuser-agent: benchmark\r\n\
         content-type: application/json\r\ncontent-length: 1024\r\n\r\n{start:x<1022}\"}}"
    )
}

/// Sends a request `count` times, each sender waiting for one answer before it sends the next.
pub async fn flood(origin: &str, request: &str, count: usize) -> Result<()> {
    let mut senders = JoinSet::new();
    for sender in 0..SENDERS {
        let (mut connection, request) = (Connection::open(origin).await?, request.to_owned());
        senders.spawn(async move {
            for _ in (sender..count).step_by(SENDERS) {
                connection.call(&request).await?;
            }
            Ok(())
        });
    }
    senders.join_all().await.into_iter().collect()
}

impl Connection {
    /// Connects to an `http://` origin.
    pub async fn open(url: &str) -> Result<Self> {
        Self::over(TcpStream::connect(url.trim_start_matches("http://")).await?)
    }

    /// Takes either end of a connection.
    pub fn over(socket: TcpStream) -> Result<Self> {
        socket.set_nodelay(true)?;
        Ok(Self { socket: BufReader::new(socket), line: String::new(), body: Vec::new() })
    }

    /// Sends a request without waiting for its answer.
    pub async fn send(&mut self, request: &str) -> Result<()> {
        Ok(self.socket.write_all(request.as_bytes()).await?)
    }

    /// Reads up to the next line that starts with `prefix`, and returns the rest of that line.
    pub async fn line_after(&mut self, prefix: &str) -> Result<&str> {
        loop {
            self.line.clear();
            ensure!(self.socket.read_line(&mut self.line).await? > 0, "the connection closed");
            if self.line.starts_with(prefix) {
                return Ok(self.line[prefix.len()..].trim());
            }
        }
    }

    /// Reads a 200 answer, and returns its body.
    pub async fn receive(&mut self) -> Result<&[u8]> {
        let status = self.line_after("HTTP/1.1 ").await?;
        ensure!(status == "200 OK", "the server answered {status}");
        self.read_body().await
    }

    /// Reads the rest of a request or an answer, and returns its body.
    pub async fn read_body(&mut self) -> Result<&[u8]> {
        let length = self.line_after("content-length:").await?.parse().context("content-length")?;
        self.line_after("\r\n").await?;
        self.body.resize(length, 0);
        self.socket.read_exact(&mut self.body).await?;
        Ok(&self.body)
    }

    /// Sends a request, and returns the body of its 200 answer.
    pub async fn call(&mut self, request: &str) -> Result<&[u8]> {
        self.send(request).await?;
        self.receive().await
    }
}
