//! Mail against its budgets: reaching a wait, and extraction that is linear in the size.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use benchmarks::{median_ms, report};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};
use webhooks_cc::email::{EmailContent, extract_code, extract_from_email};
use webhooks_cc_local::LocalServer;

const ROUNDS: usize = 201;
/// The most text, and the most HTML, that a capture holds.
const FULL_SIZE: usize = 256 << 10;
const ROW: &str = "<tr><td style=\"padding:8px\">Item 1042, sent in 2027</td><td>$12.99</td>\
    <td><a href=\"https://shop.test/items/1042?from=mail&amp;v=2\">View</a></td></tr>\r\n";
const CODE: &str = "<p>Your code</p><h1>482 913</h1>\r\n";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let name = "Email: end of DATA to wait_for returning, 20 KB, against the budget";
    report(name, arrival_ms().await?, 5.0, "ms", 1.0);
    for (shape, piece) in [
        ("a table", ROW),
        ("nested tags", "<div>"),
        ("codes on one line", "code 4829, "),
        ("links on one line", "http://a.test/( "),
    ] {
        let (full, small) = (micros_per_kb(piece, FULL_SIZE), micros_per_kb(piece, FULL_SIZE / 16));
        let name = format!("Email: extraction from 256 KB of {shape}, beside 16 KB");
        report(&name, full, small, "µs/KB", 1.0 / 1.5);
    }
    Ok(())
}

async fn arrival_ms() -> Result<f64> {
    let server = LocalServer::start().await?;
    let client = server.client();
    let mut mailer = BufReader::new(TcpStream::connect(("127.0.0.1", server.smtp_port())).await?);
    mailer.get_ref().set_nodelay(true)?;
    say(&mut mailer, "", "220").await?;
    let html = ROW.repeat((20 << 10) / ROW.len()) + CODE;
    let message = format!("Subject: Welcome\r\nContent-Type: text/html\r\n\r\n{html}");

    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let endpoint = client.endpoints().create(Default::default()).await?;
        let to = client.emails().address_of(&endpoint, None)?;
        say(&mut mailer, "MAIL FROM:<>\r\n", "250").await?;
        say(&mut mailer, &format!("RCPT TO:<{to}>\r\n"), "250").await?;
        say(&mut mailer, "DATA\r\n", "354").await?;
        mailer.write_all(message.as_bytes()).await?;
        let ending = async {
            // Long enough for the wait to be listening.
            tokio::time::sleep(Duration::from_millis(20)).await;
            let ended = Instant::now();
            say(&mut mailer, ".\r\n", "250").await.map(|()| ended)
        };
        let waiting = async {
            let mail = client.emails().wait_for(&endpoint.slug, Default::default()).await?;
            anyhow::Ok((mail, Instant::now()))
        };
        let (ended, (mail, returned)) = tokio::try_join!(ending, waiting)?;
        ensure!(extract_code(&mail)?.as_deref() == Some("482913"), "the code was misread");
        times.push(returned - ended);
    }
    Ok(median_ms(times))
}

async fn say(mailer: &mut BufReader<TcpStream>, line: &str, expected: &str) -> Result<()> {
    mailer.write_all(line.as_bytes()).await?;
    let mut reply = String::new();
    mailer.read_line(&mut reply).await?;
    ensure!(reply.starts_with(expected), "{line:?} was answered with {reply:?}");
    Ok(())
}

fn micros_per_kb(piece: &str, size: usize) -> f64 {
    let content =
        EmailContent { html: Some(piece.repeat(size / piece.len())), ..Default::default() };
    let time = |_| {
        let began = Instant::now();
        black_box(extract_from_email(black_box(&content)));
        began.elapsed()
    };
    median_ms((0..9).map(time).collect()) * 1000.0 / (size >> 10) as f64
}
