// Times two ways of doing one small job, and prints the comparison.

const assert = require("node:assert/strict");

/** Microseconds for one call, which must succeed. One that is synchronous is not made to wait. */
async function time(work, calls) {
  const began = performance.now();
  for (let call = 0; call < calls; call++) {
    const outcome = work();
    assert.ok(outcome === true || (await outcome));
  }
  return ((performance.now() - began) * 1000) / calls;
}

/** Short rounds in turns, and the best of each, so that both sides meet the same machine. */
exports.compare = async (name, { calls, target }, sides) => {
  const best = [Infinity, Infinity];
  for (let round = 0; round < 60; round++) {
    for (const side of [0, 1]) best[side] = Math.min(best[side], await time(sides[side], calls));
  }
  const [ours, peer] = best;
  console.log(JSON.stringify({ name: `Node: ${name}`, ours, peer, unit: "µs", target }));
};
