"""One run of a `whk` command, beside the curl or openssl command that comes nearest."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from measure import SIZES, SMALL, compare, timed

WHK, SINK = os.environ["WHK_BIN"], os.environ["BENCH_SINK"]
API = f"{os.environ['WHK_BASE_URL']}/api"
CURL = [
    "curl",
    "-qsSf",
    "--noproxy",
    "*",
    "-H",
    f"authorization: Bearer {os.environ['WHK_API_KEY']}",
]
SECRET = "whsec_00112233445566778899aabbccddeeff"


def output(*command: str) -> bytes:
    return subprocess.check_output(command)


def beside(name: str, ours: str, *peer: str) -> None:
    command = [WHK, "--json", *ours.split()]
    compare(name, peer[0], 1, timed(lambda: output(*command)), timed(lambda: output(*peer)))


def on_size(size: str, slug: str, file: Path) -> None:
    page = f"{API}/endpoints/{slug}/requests?limit=100"
    captures = json.loads(output(*CURL, page))
    many = f"{len(captures)} captures of {size}"
    beside(f"list {many}", f"requests list {slug} --limit 100", *CURL, page)
    beside(f"export {many} as HAR", f"requests export {slug} --format har", *CURL, page)

    file.write_text(captures[0]["body"])
    signed = f"--provider github --secret {SECRET} -d @{file}"
    beside(f"sign and send {size}", f"send-to {SINK} {signed}", *CURL, "-d", f"@{file}", SINK)
    openssl = ["openssl", "dgst", "-sha256", "-hmac", SECRET, str(file)]
    header = f"x-hub-signature-256:sha256={output(*openssl).split()[-1].decode()}"
    beside(f"verify {size}", f"verify {signed} -H {header}", *openssl)


mail = os.environ["BENCH_MAIL"]
beside("get an endpoint", f"get {SMALL}", *CURL, f"{API}/endpoints/{SMALL}")
extracted = f"{API}/requests/{mail}?extracts=true"
beside("the code in a 20 KB mail", f"emails get {mail} --code", *CURL, extracted)
search = f"{API}/search/requests?slug={SMALL}&q=order_9"
beside("a search that finds 50", f"requests search --slug {SMALL} -q order_9", *CURL, search)
with tempfile.TemporaryDirectory() as folder:
    for size, slug in SIZES.items():
        on_size(size, slug, Path(folder, "body.json"))
