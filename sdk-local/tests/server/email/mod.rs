//! Mail, sent line by line and read through the API.

mod api;
mod messages;
mod smtp;

use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};

use crate::fixture::*;

/// One connection to the SMTP port.
pub struct Mailer(BufReader<TcpStream>);

impl Mailer {
    async fn dial(server: &Fixture) -> Self {
        Self(BufReader::new(TcpStream::connect(("127.0.0.1", server.smtp_port())).await.unwrap()))
    }

    pub async fn connect(server: &Fixture) -> Self {
        let mut mailer = Self::dial(server).await;
        mailer.expect("220").await;
        mailer.say("EHLO app.test", "250").await;
        mailer
    }

    async fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.write_all(bytes.as_ref()).await.unwrap();
    }

    /// The next reply, with all its lines. It is empty once the server has hung up.
    async fn reply(&mut self) -> String {
        let mut reply = String::new();
        while reply.lines().last().is_none_or(|line| line.as_bytes()[3] == b'-') {
            let reading = tokio::time::timeout(MINUTE, self.0.read_line(&mut reply));
            if reading.await.unwrap().unwrap_or(0) == 0 {
                break;
            }
        }
        reply
    }

    async fn expect(&mut self, start: &str) -> String {
        let reply = self.reply().await;
        assert!(reply.starts_with(start), "{reply:?} is not {start}");
        reply
    }

    async fn say(&mut self, line: &str, expected: &str) -> String {
        self.write(format!("{line}\r\n")).await;
        self.expect(expected).await
    }

    async fn begin(&mut self, mailboxes: &[&str]) {
        self.say("MAIL FROM:<bounce@app.test>", "250").await;
        for mailbox in mailboxes {
            self.say(&format!("RCPT TO:<{mailbox}@mailhooks.cc>"), "250").await;
        }
        self.say("DATA", "354").await;
    }

    /// Sends the lines of `message` as they are, each with CRLF, and gives the reply.
    pub async fn send(&mut self, mailboxes: &[&str], message: impl AsRef<[u8]>) -> String {
        self.begin(mailboxes).await;
        let mut lines: Vec<_> = message.as_ref().split(|&byte| byte == b'\n').collect();
        lines.extend([&b"."[..], b""]);
        self.write(lines.join(&b"\r\n"[..])).await;
        self.reply().await
    }
}

/// What a new endpoint captures of `message`, with its extracts.
async fn captured(message: impl AsRef<[u8]>) -> Value {
    let server = Fixture::start().await;
    let slug = server.endpoint().await;
    let reply = Mailer::connect(&server).await.send(&[&slug], message).await;
    assert!(reply.starts_with("250"), "{reply}");
    server.read(&format!("/api/endpoints/{slug}/requests?extracts=true")).await[0].take()
}
