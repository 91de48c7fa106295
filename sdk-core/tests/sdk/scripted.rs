//! A server that gives literal answers in order and records what it was sent.

use std::sync::{Arc, Mutex};

use rustls::pki_types::PrivateKeyDer;
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    net::TcpListener,
};
use tokio_rustls::TlsAcceptor;
use webhooks_cc::{ClientOptions, CredentialsFile};

pub struct Scripted {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

#[derive(Debug, Clone)]
pub struct Seen {
    pub line: String,
    pub head: String,
    pub body: String,
}

impl Seen {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

pub fn answer(status: u16, headers: &str, body: impl ToString) -> String {
    let body = body.to_string();
    let length = body.len();
    format!(
        "HTTP/1.1 {status} X\r\n{headers}connection: close\r\ncontent-length: {length}\r\n\r\n{body}"
    )
}

pub fn ok(body: impl ToString) -> String {
    answer(200, "", body)
}

impl Scripted {
    pub async fn start(answers: impl IntoIterator<Item = String>) -> Self {
        Self::serve(|_| answers.into_iter().collect(), None).await
    }

    pub async fn start_knowing_url(answers: impl FnOnce(&str) -> Vec<String>) -> Self {
        Self::serve(answers, None).await
    }

    /// Serves over TLS, and also returns the PEM of the certificate to trust.
    pub async fn start_tls(answers: impl IntoIterator<Item = String>) -> (Self, String) {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
        let config = rustls::ServerConfig::builder_with_provider(crate::harness::crypto())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![made.cert.der().clone()], key)
            .unwrap();
        let acceptor = TlsAcceptor::from(Arc::new(config));
        (Self::serve(|_| answers.into_iter().collect(), Some(acceptor)).await, made.cert.pem())
    }

    async fn serve(answers: impl FnOnce(&str) -> Vec<String>, tls: Option<TlsAcceptor>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", listener.local_addr().unwrap());
        let seen = Arc::new(Mutex::new(Vec::new()));
        let (log, answers) = (seen.clone(), answers(&url));
        tokio::spawn(async move {
            let mut answers = answers.into_iter();
            loop {
                let (socket, _) = listener.accept().await.unwrap();
                match &tls {
                    None => exchange(socket, answers.next(), &log).await,
                    Some(tls) => {
                        if let Ok(socket) = tls.accept(socket).await {
                            exchange(socket, answers.next(), &log).await;
                        }
                    }
                }
            }
        });
        Self { url, seen }
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn options(&self) -> ClientOptions {
        ClientOptions {
            base_url: Some(self.url.clone()),
            api_key: Some("whcc_scripted_key".into()),
            credentials_file: Some(CredentialsFile::NONE),
            ..ClientOptions::default()
        }
    }
}

async fn exchange(
    socket: impl AsyncRead + AsyncWrite + Unpin,
    answer: Option<String>,
    log: &Mutex<Vec<Seen>>,
) {
    let mut socket = BufReader::new(socket);
    let seen = read_request(&mut socket).await.unwrap();
    log.lock().unwrap().push(seen);
    let _ = socket.write_all(answer.unwrap_or_default().as_bytes()).await;
    let _ = socket.shutdown().await;
}

pub async fn read_request(socket: &mut BufReader<impl AsyncRead + Unpin>) -> std::io::Result<Seen> {
    let mut head = String::new();
    while socket.read_line(&mut head).await.unwrap_or(0) > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    socket.read_exact(&mut body).await?;
    let line = head.split(" HTTP/").next().unwrap().to_owned();
    Ok(Seen { line, head, body: String::from_utf8(body).unwrap() })
}
