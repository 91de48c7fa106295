//! Ports and connections.

use std::{
    io,
    net::{IpAddr, SocketAddr},
    sync::Arc,
    time::{Duration, UNIX_EPOCH},
};

use axum::{
    body::Body,
    extract::Request,
    http::{HeaderValue, header},
    response::Response,
};
use hyper::{
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use webhooks_cc::{Error, Result, Timestamp};

use super::{READ_TIME, Refusal};
use crate::{app::App, captures, store::Db};

/// The request line and the headers together.
const MAX_HEAD_BYTES: usize = 400 << 10;

/// A response with this extension is not sent: the connection is closed instead.
#[derive(Clone)]
pub(crate) struct HangUp;

/// Opens the port that the option `name` asks for. Left to choose, it prefers the one that the
/// store last used, because saved credentials and registered webhooks name it.
pub(crate) fn listen(
    db: &Db,
    name: &str,
    ip: IpAddr,
    port: Option<u16>,
) -> Result<(TcpListener, SocketAddr)> {
    let bound = match port {
        Some(port @ 1..) => bind(ip, port),
        _ => {
            let last = db.setting(name).map_err(Refusal::from)?;
            bind(ip, last.unwrap_or(0)).or_else(|_| bind(ip, 0))
        }
    };
    let (listener, address) = bound.map_err(|error| {
        let address = SocketAddr::new(ip, port.unwrap_or(0));
        Error::invalid_input(format!("Cannot listen on {address}: {error}"))
            .with_hint(format!("Choose another address or {name}; 0 takes any free port"))
    })?;
    db.set_setting(name, address.port()).map_err(Refusal::from)?;
    Ok((listener, address))
}

fn bind(ip: IpAddr, port: u16) -> io::Result<(TcpListener, SocketAddr)> {
    let socket = if ip.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows the option would let two servers share a port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(SocketAddr::new(ip, port))?;
    let address = socket.local_addr()?;
    Ok((socket.listen(4096)?, address))
}

/// The next client, and its address.
pub(crate) async fn next_connection(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(connection) => return connection,
            Err(error) => tracing::warn!(%error, "cannot accept a connection"),
        }
        // Usually the process is out of file descriptors, and some will be closed soon.
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// Serves the app's router until the runtime stops.
pub(crate) async fn serve_api(listener: TcpListener, app: Arc<App>, router: axum::Router) {
    let router = TowerToHyperService::new(router);
    // A caller that closes its end has left, and its stream should end.
    serve(listener, app, false, move |_, request| {
        let answer = router.call(request);
        async move {
            let Ok(response) = answer.await;
            response
        }
    })
    .await;
}

/// Serves the capture URLs until the runtime stops.
pub(crate) async fn serve_captures(listener: TcpListener, app: Arc<App>) {
    // A sender that closes its end without waiting for the answer has still sent a webhook.
    serve(listener, app, true, captures::receive).await;
}

async fn serve<H, F>(listener: TcpListener, app: Arc<App>, half_close: bool, handle: H)
where
    H: Fn(Arc<App>, Request) -> F + Clone + Send + 'static,
    F: Future<Output = Response> + Send + 'static,
{
    loop {
        let (socket, _) = next_connection(&listener).await;
        let (app, handle) = (app.clone(), handle.clone());
        let service = service_fn(move |request: Request<Incoming>| {
            let answer = handle(app.clone(), request.map(Body::new));
            let app = app.clone();
            async move { finish(answer.await, app.clock.now()) }
        });
        tokio::spawn(async move {
            socket.set_nodelay(true)?;
            let connection =
                connections(half_close).serve_connection(TokioIo::new(socket), service);
            connection.await.map_err(io::Error::other)
        });
    }
}

fn connections(half_close: bool) -> http1::Builder {
    let mut builder = http1::Builder::new();
    builder.half_close(half_close).max_buf_size(MAX_HEAD_BYTES);
    builder.timer(TokioTimer::new()).header_read_timeout(READ_TIME);
    builder
}

fn finish(mut response: Response, now: Timestamp) -> io::Result<Response> {
    if response.extensions().get::<HangUp>().is_some() {
        return Err(io::ErrorKind::ConnectionAborted.into());
    }
    let date = httpdate::fmt_http_date(UNIX_EPOCH + now.since(Timestamp::default()));
    let date = HeaderValue::try_from(date).map_err(io::Error::other)?;
    response.headers_mut().entry(header::DATE).or_insert(date);
    Ok(response)
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncWriteExt;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_head_that_never_ends_loses_its_connection() {
        let (mut caller, socket) = tokio::io::duplex(1024);
        caller.write_all(b"POST /w/slug HTTP/1.1\r\nx: y").await.unwrap();
        let service = service_fn(async |_| io::Result::Ok(Response::new(Body::empty())));
        let served = connections(true).serve_connection(TokioIo::new(socket), service).await;
        assert!(served.unwrap_err().is_timeout());
    }
}
