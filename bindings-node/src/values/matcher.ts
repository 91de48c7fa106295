// Matchers are functions to their users. Built-in ones also carry the data that the core runs.

import { run } from "../bridge/call.js";
import { awaited, passes } from "../bridge/values.js";
import type { Request } from "../generated/types.js";

/** A test on a capture. */
export type Matcher = (request: Request) => boolean;

/** What a wait takes as `match`: a built-in matcher, or any function, which may be async. */
export type Predicate = (request: Request) => boolean | Promise<boolean>;

/** A capture must pass both parts. */
interface Parts {
  /** What the core runs by itself, and can explain in a timeout. */
  builtIn?: unknown;
  predicate?: Predicate;
}

const parts = new WeakMap<Predicate, Parts>();

function partsOf(test: Predicate): Parts {
  if (typeof test === "function") return parts.get(test) ?? { predicate: test };
  throw new TypeError(`A matcher must be a function, but got a value of type ${typeof test}`);
}

export function readMatcher(builtIn: unknown): Matcher {
  // Requests that tests write by hand often have no id.
  const matcher: Matcher = (request) =>
    run("waits.matches", [], [builtIn, { ...awaited(request), id: "" }]);
  parts.set(matcher, { builtIn });
  return matcher;
}

export function writeMatcher(matcher: Matcher): unknown {
  const { builtIn, predicate } = partsOf(matcher);
  if (predicate) throw new TypeError("Only built-in matchers, such as matchMethod, work here");
  return builtIn;
}

/** Moves the part of `match` that the core cannot run to `predicate`. */
export function splitMatch(options: { match?: Predicate }): object {
  if (options.match == null) return options;
  const { builtIn, predicate } = partsOf(options.match);
  return { ...options, match: builtIn && readMatcher(builtIn), predicate };
}

/** Runs tests until one gives `decisive`. The result is a promise only if a test's is. */
function decide(tests: Predicate[], decisive: boolean, request: Request): ReturnType<Predicate> {
  for (const [index, test] of tests.entries()) {
    const verdict = test(request);
    if (typeof (verdict as Partial<Promise<boolean>> | undefined)?.then === "function") {
      return Promise.resolve(verdict).then((passed) =>
        passes(passed) === decisive ? decisive : decide(tests.slice(index + 1), decisive, request),
      );
    }
    if (passes(verdict) === decisive) return decisive;
  }
  return !decisive;
}

/** Every one of the matchers. */
export function matchAll(...matchers: Matcher[]): Matcher;
export function matchAll(...matchers: Predicate[]): Predicate;
export function matchAll(...matchers: Predicate[]): Predicate {
  const all = matchers.map(partsOf);
  const builtIn = { type: "all", matchers: all.flatMap((one) => one.builtIn ?? []) };
  const predicates = all.flatMap((one) => one.predicate ?? []);
  if (predicates.length === 0) return readMatcher(builtIn);
  const matcher: Predicate = (request) => decide(matchers, false, request);
  parts.set(matcher, { builtIn, predicate: (request) => decide(predicates, false, request) });
  return matcher;
}

/** At least one of the matchers. */
export function matchAny(...matchers: Matcher[]): Matcher;
export function matchAny(...matchers: Predicate[]): Predicate;
export function matchAny(...matchers: Predicate[]): Predicate {
  const all = matchers.map(partsOf);
  if (all.some((one) => one.predicate)) return (request) => decide(matchers, true, request);
  return readMatcher({ type: "any", matchers: all.map((one) => one.builtIn) });
}
