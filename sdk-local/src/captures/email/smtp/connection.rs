//! Lines and messages on a socket, in bounded memory.

use std::{io, time::Duration};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    time::{Instant, timeout, timeout_at},
};

use super::{MAX_COMMAND, MAX_MESSAGE};

/// For a whole command or message; the least that RFC 5321 allows.
const PATIENCE: Duration = Duration::from_secs(5 * 60);

/// How much of one that is too large is read and dropped, so that its sender gets the refusal.
const MAX_DISCARDED: usize = 2 * MAX_MESSAGE;

pub(super) struct Connection {
    socket: BufReader<TcpStream>,
    /// The last line that was read, or as much of a long one as a command may have.
    piece: Vec<u8>,
    replied_at: Instant,
    read_since_reply: usize,
}

impl Connection {
    pub(super) fn new(socket: TcpStream) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        let socket = BufReader::with_capacity(32 << 10, socket);
        Ok(Self { socket, piece: Vec::new(), replied_at: Instant::now(), read_since_reply: 0 })
    }

    pub(super) async fn say(&mut self, reply: &str) -> io::Result<()> {
        (self.replied_at, self.read_since_reply) = (Instant::now(), 0);
        timeout(PATIENCE, self.socket.write_all(format!("{reply}\r\n").as_bytes())).await?
    }

    /// Tells whether the piece ends its line.
    async fn read_piece(&mut self) -> io::Result<bool> {
        self.piece.clear();
        let mut bounded = (&mut self.socket).take(MAX_COMMAND as u64);
        let reading = bounded.read_until(b'\n', &mut self.piece);
        let size = timeout_at(self.replied_at + PATIENCE, reading).await??;
        self.read_since_reply += size;
        match size {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ if self.read_since_reply > MAX_DISCARDED => Err(io::ErrorKind::FileTooLarge.into()),
            _ => Ok(self.piece.ends_with(b"\n")),
        }
    }

    /// The next line, or nothing if it was too long.
    pub(super) async fn read_line(&mut self) -> io::Result<Option<&[u8]>> {
        let mut fits = true;
        while !self.read_piece().await? {
            fits = false;
        }
        Ok(fits.then_some(&self.piece))
    }

    /// The message that follows `DATA`, or nothing if it was too large.
    pub(super) async fn read_message(&mut self) -> io::Result<Option<Vec<u8>>> {
        // A dot and a bare LF end a message only for someone who types commands that way too.
        let types_bare_lines = !self.piece.ends_with(b"\r\n");
        let (mut message, mut starts_line) = (Some(Vec::new()), true);
        loop {
            let ends_line = self.read_piece().await?;
            let content = match (starts_line, &self.piece[..]) {
                (true, b".\r\n") => return Ok(message),
                (true, b".\n") if types_bare_lines => return Ok(message),
                (true, [b'.', unstuffed @ ..]) if unstuffed != b"\n" => unstuffed,
                (_, piece) => piece,
            };
            message.take_if(|message| message.len() + content.len() > MAX_MESSAGE);
            if let Some(message) = &mut message {
                message.extend_from_slice(content);
            }
            starts_line = ends_line;
        }
    }
}
