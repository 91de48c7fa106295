import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme

from webhooks_cc import NetworkError, WebhooksCC


class Usage(BaseHTTPRequestHandler):
    def do_GET(self):
        body = b'{"used": 7, "limit": 9, "remaining": 2, "plan": "free"}'
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def private(tmp_path):
    """The URL of an HTTPS server, and the file of the authority that signed its certificate."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with HTTPServer(("127.0.0.1", 0), Usage) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"https://127.0.0.1:{server.server_port}", tmp_path / "ca.pem"
        server.shutdown()


def test_an_unknown_authority_is_refused(private):
    with pytest.raises(NetworkError, match="certificate"):
        WebhooksCC("whcc_key", base_url=private[0]).usage()


def test_the_option_trusts_it(private):
    assert WebhooksCC("whcc_key", base_url=private[0], ca_file=private[1]).usage().used == 7


def test_ssl_cert_file_trusts_it(private, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(private[1]))
    assert WebhooksCC("whcc_key", base_url=private[0]).usage().used == 7
