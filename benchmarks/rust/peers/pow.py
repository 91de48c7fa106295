"""A one-thread solver on hashlib that hashes each prefix once.

Usage: python3 pow.py CHALLENGE DIFFICULTY COUNT
"""

import hashlib
import json
import sys
import time


def solve(prefix: str, difficulty: int) -> str:
    midstate = hashlib.sha256(prefix.encode())
    highest = ((1 << (256 - difficulty)) - 1).to_bytes(32, "big")
    nonce = 0
    while True:
        attempt = midstate.copy()
        attempt.update(b"%d" % nonce)
        if attempt.digest() <= highest:
            return str(nonce)
        nonce += 1


def main() -> None:
    challenge, difficulty, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    started = time.perf_counter()
    nonces = [solve(f"{challenge}.{index}.", difficulty) for index in range(count)]
    print(json.dumps({"seconds": time.perf_counter() - started, "nonces": nonces}))


if __name__ == "__main__":
    main()
