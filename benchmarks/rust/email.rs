//! From the end of a mail's `DATA` to a wait returning it.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};
use webhooks_cc::email::extract_code;
use webhooks_cc_local::LocalServer;

use crate::measure::{Row, median};

const ROUNDS: usize = 201;
pub const TABLE_ROW: &str = "<tr><td style=\"padding:8px\">Item 1042, sent in 2027</td><td>$12.99</td>\
    <td><a href=\"https://shop.test/items/1042?from=mail&amp;v=2\">View</a></td></tr>\r\n";
const ACTION: &str =
    "<p>Your code</p><h1>482 913</h1><a href=\"https://shop.test/confirm?token=1\">Confirm</a>\r\n";

/// An SMTP connection.
pub struct Mailer(BufReader<TcpStream>);

impl Mailer {
    pub async fn open(port: u16) -> Result<Self> {
        let socket = TcpStream::connect(("127.0.0.1", port)).await?;
        socket.set_nodelay(true)?;
        let mut mailer = Self(BufReader::new(socket));
        mailer.say("", "220").await.map(|()| mailer)
    }

    /// Sends all but the last line of a 20 KB mail with a code and a link.
    pub async fn begin(&mut self, to: &str) -> Result<()> {
        self.say("MAIL FROM:<>\r\n", "250").await?;
        self.say(&format!("RCPT TO:<{to}>\r\n"), "250").await?;
        self.say("DATA\r\n", "354").await?;
        let table = TABLE_ROW.repeat((20 << 10) / TABLE_ROW.len());
        let message = format!("Subject: Welcome\r\nContent-Type: text/html\r\n\r\n{table}{ACTION}");
        Ok(self.0.write_all(message.as_bytes()).await?)
    }

    pub async fn end(&mut self) -> Result<()> {
        self.say(".\r\n", "250").await
    }

    async fn say(&mut self, line: &str, expected: &str) -> Result<()> {
        self.0.write_all(line.as_bytes()).await?;
        let mut reply = String::new();
        self.0.read_line(&mut reply).await?;
        ensure!(reply.starts_with(expected), "{line:?} was answered with {reply:?}");
        Ok(())
    }
}

pub async fn run() -> Result<()> {
    let server = LocalServer::start().await?;
    let client = server.client();
    let mut mailer = Mailer::open(server.smtp_port()).await?;
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let endpoint = client.endpoints().create(Default::default()).await?;
        mailer.begin(&client.emails().address_of(&endpoint, None)?).await?;
        let ending = async {
            // Long enough for the wait to be listening.
            tokio::time::sleep(Duration::from_millis(20)).await;
            let ended = Instant::now();
            mailer.end().await.map(|()| ended)
        };
        let waiting = async {
            let mail = client.emails().wait_for(&endpoint.slug, Default::default()).await?;
            anyhow::Ok((mail, Instant::now()))
        };
        let (ended, (mail, returned)) = tokio::try_join!(ending, waiting)?;
        ensure!(extract_code(&mail)?.as_deref() == Some("482913"), "the code was misread");
        times.push(returned - ended);
    }
    Row::budget("end of a 20 KB mail to `wait_for` returning").report(median(times), 5e-3);
    Ok(())
}
