//! The SMTP port. It takes mail for this server's endpoints, and passes none on.

mod command;
mod connection;
mod session;

use std::{io, sync::Arc};

use tokio::{net::TcpListener, sync::Semaphore};

use self::{connection::Connection, session::Session};
use crate::{app::App, http::next_connection};

const MAX_CONNECTIONS: usize = 128;
const MAX_RECIPIENTS: usize = 100;
const MAX_MESSAGE: usize = 25 << 20;
/// What RFC 4954 asks for a line of `AUTH`. The lines of a message have no limit of their own.
const MAX_COMMAND: usize = 12_288;

/// Takes mail until the runtime stops.
pub(crate) async fn serve_smtp(listener: TcpListener, app: Arc<App>) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    loop {
        let (socket, client) = next_connection(&listener).await;
        let (app, place) = (app.clone(), places.clone().try_acquire_owned());
        tokio::spawn(async move {
            let mut connection = Connection::new(socket)?;
            let Ok(_place) = place else {
                return connection.say("421 4.3.2 Too many connections; close some").await;
            };
            match Session::new(app, client.ip(), &mut connection).run().await {
                Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                    connection.say("421 4.4.2 Too slow to send a command or message").await
                }
                Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                    connection.say("421 4.3.4 Far too much for one command or message").await
                }
                outcome => outcome,
            }
        });
    }
}
