"""The jobs of jobs.py beside the published package, which has a process of its own."""

import sys
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen

from measure import in_turns, report

HASH_BOUND = 1 / 1.05
JOBS = {
    "start": ("import and first client", 5),
    "small_call": ("client CPU for a small call", 3),
    "page 1 KB": ("a page of 1,000 captures of 1 KB", 4),
    "page_read 1 KB": ("that page with every field read", 2),
    "page_read 100 KB": ("a page of 10 captures of 100 KB, every field read", 1),
    "search": ("a search that finds 50", 1),
    "wait": ("capture to `wait_for` returning", 50),
    "backlog": ("`wait_for` by body, among 10 captures of 100 KB", 2),
    "match 1 KB": ("calling a matcher of method, path and body on 1 KB", 1),
    "match 100 KB": ("calling that matcher on 100 KB", 1),
    "match_header": ("calling a matcher of one header", 1),
    "send 1 KB": ("sign and send 1 KB", 2),
    "send 100 KB": ("sign and send 100 KB", 1),
    "verify 1 KB": ("verify 1 KB", 3),
    "verify 100 KB": ("verify 100 KB", HASH_BOUND),
    "build_text 1 KB": ("`build_request`, 1 KB of text", 4),
    "build_dict 1 KB": ("`build_request`, 1 KB from a dict", 4),
    "build_sample": ("`build_request`, Stripe's sample", 4),
    "build_text 100 KB": ("`build_request`, 100 KB of text", HASH_BOUND),
    "mail_wait": ("sending a 20 KB mail to having its code and link", 50),
    "mail_read": ("fetching that mail, its code and its link", 2),
}
HEADLINES = {
    "start": "Python: import and first client",
    "small_call": "Python: CPU for a small call",
    "page 1 KB": "Python: list 1,000 captures",
    "wait": "Python: wait for a webhook",
    "mail_wait": "Python: wait for an emailed code",
    "verify 1 KB": "Python: verify a 1 KB webhook",
}


def worker(python: str) -> Popen[str]:
    jobs = Path(__file__).with_name("jobs.py")
    return Popen([python, "-E", jobs], stdin=PIPE, stdout=PIPE, text=True)


def one_round(process: Popen[str], job: str) -> float:
    print(job, file=process.stdin, flush=True)
    return float(process.stdout.readline())


with worker(sys.executable) as our_side, worker("target/python-official/bin/python") as their_side:
    for job, (name, target) in JOBS.items():
        ours, peer = in_turns(*(partial(one_round, side, job) for side in (our_side, their_side)))
        report(name, "webhooks-cc 0.2.0", target, ours, peer, headline=HEADLINES.get(job))
        if job == "wait":
            report(name, "its budget", 1, ours, 3e-3)
