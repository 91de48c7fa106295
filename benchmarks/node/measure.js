// Timing two ways of doing a job, and printing the comparison.

const assert = require("node:assert/strict");

const ROUND_MS = 2;
const WARM_UP_MS = 300;
const COMPARISON_MS = 600;
const FEWEST_ROUNDS = 9;

/** Seconds for one call, which must give something. A synchronous one is not made to wait. */
async function round(job) {
  const began = performance.now();
  let calls = 0;
  while (performance.now() - began < ROUND_MS) {
    // In growing batches, so that reading the clock costs nothing.
    for (let left = calls || 1; left > 0; left--, calls++) {
      const outcome = job();
      assert.ok(outcome instanceof Promise ? await outcome : outcome);
    }
  }
  return (performance.now() - began) / calls / 1000;
}

async function inTurns(sides, duration) {
  const [began, rounds] = [performance.now(), [[], []]];
  while (rounds[0].length < FEWEST_ROUNDS || performance.now() - began < duration) {
    // In random order, so that neither side always pays for the other's garbage.
    for (const side of Math.random() < 0.5 ? [0, 1] : [1, 0]) {
      rounds[side].push(await round(sides[side]));
    }
  }
  return rounds.map(exports.median);
}

exports.median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

exports.report = (row, [ours, peer]) => console.log(JSON.stringify({ ...row, ours, peer }));

exports.compare = async (row, ...sides) => {
  await inTurns(sides, WARM_UP_MS);
  exports.report(row, await inTurns(sides, COMPARISON_MS));
};

/** An API call as one would write it with `fetch`. */
exports.get = async (path) => {
  const headers = { authorization: `Bearer ${process.env.WHK_API_KEY}` };
  const response = await fetch(`${process.env.WHK_BASE_URL}/api/${path}`, { headers });
  assert.ok(response.ok);
  return JSON.parse(await response.text());
};

/** For each size: the slug of an endpoint, and its ten newest captures. */
exports.fixtures = () =>
  Promise.all(
    Object.entries({ "1 KB": process.env.BENCH_SMALL, "100 KB": process.env.BENCH_LARGE }).map(
      async ([size, slug]) => {
        const captures = await exports.get(`endpoints/${slug}/requests?limit=10`);
        return { size, slug, captures, isSmall: size === "1 KB" };
      },
    ),
  );
