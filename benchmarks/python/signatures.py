"""Verifying and building beside webhooks-cc 0.2.0. Each package is timed in its own environment."""

import json
import subprocess
import sys
import timeit

SECRET = "whsec_00112233445566778899aabbccddeeff"
URL = "https://shop.example/hooks"
TARGETS = {
    "verify 1 KB": 3,
    "verify 100 KB": 1 / 1.05,
    "build_request, 1 KB of text": 4,
    "build_request, 1 KB from a dict": 4,
    "build_request, Stripe's sample": 4,
    "build_request, 100 KB of text": 1 / 1.05,
}


def measure() -> dict[str, float]:
    """Microseconds for one call of each of TARGETS, with whichever package is installed."""
    from webhooks_cc import WebhooksCC, verify_signature

    build = WebhooksCC("unused").build_request

    def builder(body: object) -> object:
        return lambda: build(URL, provider="stripe", secret=SECRET, body=body)

    def verifier(size: int) -> object:
        built = build(URL, provider="stripe", secret=SECRET, body="x" * size)
        body, headers = built.body.encode(), built.headers
        assert verify_signature("stripe", body=body, headers=headers, secret=SECRET)
        return lambda: verify_signature("stripe", body=body, headers=headers, secret=SECRET)

    def best(call: object, calls: int) -> float:
        return min(timeit.repeat(call, number=calls, repeat=30)) / calls * 1e6

    event = {"items": [{"id": f"item_{n:020}", "amount": n, "paid": True} for n in range(17)]}
    times = [
        best(verifier(1024), 1000),
        best(verifier(102_400), 20),
        best(builder("x" * 1024), 200),
        best(builder(event), 100),
        best(builder(None), 100),
        best(builder("x" * 102_400), 20),
    ]
    return dict(zip(TARGETS, times, strict=True))


def measure_in(package: str) -> dict[str, float]:
    command = [f"target/python-{package}/bin/python", "-I", __file__, "measure"]
    return json.loads(subprocess.check_output(command))


if sys.argv[1:] == ["measure"]:
    print(json.dumps(measure()))
else:
    rounds = [(measure_in("release"), measure_in("official")) for _ in range(5)]
    for name, target in TARGETS.items():
        ours, peer = (min(each[side][name] for each in rounds) for side in (0, 1))
        fields = {"ours": ours, "peer": peer, "unit": "µs", "target": target}
        print(json.dumps({"name": f"Python: {name}, beside webhooks-cc 0.2.0", **fields}))
