//! A loopback proxy that spoils calls as a bad network or gateway would.

use std::{
    collections::HashMap,
    future::pending,
    io,
    sync::{Arc, Mutex},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

use crate::scripted::{Seen, answer, read_request};

/// What happens to one call.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mishap {
    /// The call does not reach the server, and ends this way.
    Before(Ending),
    /// The server handles the call, and this takes the place of its answer.
    After(Ending),
    /// Only so many bytes of the answer get through before this.
    Partway(usize, Ending),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    Close,
    Reset,
    Stall,
    /// A gateway's HTML page with this status.
    Page(u16),
}

impl Mishap {
    pub fn random(random: &mut fastrand::Rng) -> Self {
        let broken = random.choice([Ending::Close, Ending::Reset, Ending::Stall]).unwrap();
        let page = Ending::Page(random.choice([200, 500, 502, 503, 504]).unwrap());
        match random.u8(..7) {
            0 => Self::Before(broken),
            1 => Self::After(broken),
            2 | 3 => Self::Partway(random.usize(1..900), broken),
            4 => Self::Before(page),
            5 => Self::After(page),
            _ => Self::Before(Ending::Page(429)),
        }
    }
}

type Plan = Box<dyn FnMut(&Seen) -> Option<Mishap> + Send>;

pub struct Proxy {
    pub url: String,
    shared: Arc<Shared>,
}

struct Shared {
    server: String,
    plan: Mutex<Plan>,
    turn: Mutex<Turn>,
    /// Held while the server handles a change, so that a repeat finds its answer.
    changing: tokio::sync::Mutex<()>,
}

/// One call of the SDK, as the proxy saw it.
#[derive(Default)]
pub struct Turn {
    pub mishaps: Vec<(String, Mishap)>,
    /// Each request that the server handled, by its first line and body.
    pub handled: Vec<(String, String)>,
    answers: HashMap<(String, String), Vec<u8>>,
    owed: HashMap<(String, String), Vec<u8>>,
}

impl Proxy {
    pub async fn start(
        server_url: &str,
        plan: impl FnMut(&Seen) -> Option<Mishap> + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let shared = Arc::new(Shared {
            server: server_url.trim_start_matches("http://").to_owned(),
            plan: Mutex::new(Box::new(plan)),
            turn: Mutex::default(),
            changing: tokio::sync::Mutex::default(),
        });
        let serving = shared.clone();
        tokio::spawn(async move {
            loop {
                tokio::spawn(serving.clone().carry(listener.accept().await.unwrap().0));
            }
        });
        Self { url, shared }
    }

    pub fn has_spoiled(&self) -> bool {
        !self.shared.turn.lock().unwrap().mishaps.is_empty()
    }

    /// What has happened since the last turn. Where the caller will make the same call `again`,
    /// the server's answers are kept for it, so that a story can go on after one was lost.
    pub async fn end_turn(&self, again: bool) -> Turn {
        let _settled = self.shared.changing.lock().await;
        let mut turn = self.shared.turn.lock().unwrap();
        let mut ended = std::mem::take(&mut *turn);
        if again {
            turn.owed = ended.owed.drain().chain(ended.answers.drain()).collect();
        }
        ended
    }
}

impl Shared {
    async fn carry(self: Arc<Self>, client: TcpStream) -> io::Result<()> {
        let mut client = BufReader::new(client);
        let request = read_request(&mut client).await?;
        if !request.head.ends_with("\r\n\r\n") {
            return Ok(());
        }
        let mut client = client.into_inner();
        let mishap = self.plan.lock().unwrap()(&request);
        self.turn.lock().unwrap().mishaps.extend(mishap.map(|it| (request.line.clone(), it)));
        let (room, ending) = match mishap {
            Some(Mishap::Before(ending)) => return end(client, ending).await,
            Some(Mishap::After(ending)) => (0, ending),
            Some(Mishap::Partway(bytes, ending)) => (bytes, ending),
            None => (usize::MAX, Ending::Close),
        };
        if request.line.starts_with("GET /api/stream/") {
            let stream = self.forward(&request).await?;
            tokio::io::copy(&mut stream.take(room as u64), &mut client).await?;
        } else {
            let answer = self.answer(&request).await?;
            let room = if mishap.is_some() { room.min(answer.len() - 1) } else { answer.len() };
            client.write_all(&answer[..room]).await?;
        }
        end(client, ending).await
    }

    async fn forward(&self, request: &Seen) -> io::Result<TcpStream> {
        let mut server = TcpStream::connect(&self.server).await?;
        let head = request.head.replacen("\r\n", "\r\nconnection: close\r\n", 1);
        server.write_all((head + &request.body).as_bytes()).await?;
        Ok(server)
    }

    async fn answer(&self, request: &Seen) -> io::Result<Vec<u8>> {
        let _only = self.changing.lock().await;
        let key = (request.line.clone(), request.body.clone());
        let owed = self.turn.lock().unwrap().owed.remove(&key);
        let mut answer = owed.clone().unwrap_or_default();
        if owed.is_none() {
            self.forward(request).await?.read_to_end(&mut answer).await?;
        }
        let mut turn = self.turn.lock().unwrap();
        turn.handled.extend(owed.is_none().then(|| key.clone()));
        // A second read is as good as the first, unless that one used up an injected fault.
        let is_read = request.line.starts_with("GET") && answer.starts_with(b"HTTP/1.1 200");
        if !is_read {
            turn.answers.entry(key).or_insert(answer.clone());
        }
        Ok(answer)
    }
}

async fn end(mut client: TcpStream, ending: Ending) -> io::Result<()> {
    match ending {
        Ending::Close => client.shutdown().await,
        Ending::Reset => client.set_zero_linger(),
        Ending::Stall => pending().await,
        Ending::Page(status) => {
            let page = "<!DOCTYPE html>\n<title>Gateway</title><h1>Back soon</h1>";
            let headers = "content-type: text/html; charset=utf-8\r\n";
            client.write_all(answer(status, headers, page).as_bytes()).await
        }
    }
}
