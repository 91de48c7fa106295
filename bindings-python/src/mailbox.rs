//! How a runtime thread wakes an event loop: it notes which call has news, and writes to a socket.

use std::{
    io::{self, Write},
    mem,
    sync::{Arc, Mutex},
};

use pyo3::prelude::*;

use crate::call::lock;

#[cfg(unix)]
type Socket = std::os::unix::net::UnixStream;
#[cfg(windows)]
type Socket = std::net::TcpStream;

/// The calls of one event loop that have an event waiting.
#[pyclass(frozen, module = "webhooks_cc._native")]
#[derive(Clone)]
pub struct Mailbox(Arc<Shared>);

struct Shared {
    tokens: Mutex<Vec<u64>>,
    bell: Socket,
}

#[pymethods]
impl Mailbox {
    /// A mailbox, and the descriptor that becomes readable with it. The caller owns the latter.
    #[staticmethod]
    fn open() -> io::Result<(Self, i64)> {
        let (bell, descriptor) = socket_pair()?;
        bell.set_nonblocking(true)?;
        Ok((Self(Arc::new(Shared { tokens: Mutex::default(), bell })), descriptor))
    }

    /// Takes the tokens posted since the last time.
    fn take(&self) -> Vec<u64> {
        mem::take(&mut lock(&self.0.tokens))
    }
}

impl Mailbox {
    pub fn post(&self, token: u64) {
        let is_first = {
            let mut tokens = lock(&self.0.tokens);
            tokens.push(token);
            tokens.len() == 1
        };
        if is_first {
            // This fails only once the loop is gone.
            let _ = (&self.0.bell).write(&[0]);
        }
    }
}

#[cfg(unix)]
fn socket_pair() -> io::Result<(Socket, i64)> {
    use std::os::fd::IntoRawFd;
    Socket::pair().map(|(writer, reader)| (writer, reader.into_raw_fd().into()))
}

#[cfg(windows)]
fn socket_pair() -> io::Result<(Socket, i64)> {
    use std::os::windows::io::IntoRawSocket;
    let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
    let writer = Socket::connect(listener.local_addr()?)?;
    writer.set_nodelay(true)?;
    Ok((writer, listener.accept()?.0.into_raw_socket() as i64))
}
