import json
import signal
import subprocess
import sys

from webhooks_cc import WebhooksCC

WHK = [sys.executable, "-m", "webhooks_cc"]


def test_whk_serves_until_it_is_interrupted():
    with subprocess.Popen([*WHK, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE) as whk:
        try:
            started = json.loads(whk.stdout.readline())
            assert WebhooksCC(started["api_key"], base_url=started["base_url"]).usage().used == 0
        finally:
            whk.send_signal(signal.SIGINT)
        assert whk.wait(30) == 0


def test_whk_gives_its_exit_status():
    assert subprocess.run([*WHK, "no-such-command"], capture_output=True).returncode == 2
