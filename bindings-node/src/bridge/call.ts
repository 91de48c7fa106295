// Calling a row of the bridge's table: arguments, cancellation, questions and errors.

import { isDate } from "node:util/types";

import { offAbort, onAbort } from "./abort.js";
import { type ErrorRecord, toError } from "./failure.js";
import { type Ask, type External, type Notice, type Value, native } from "./native.js";
import { Handle, type Holder, type HostFunction, handleOf } from "./resource.js";
import { Callback, RawBody, awaited } from "./values.js";

const VARIABLES = native.install();

/** What every call that waits accepts. */
export interface CallOptions {
  /** Stops the call, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** The signal among a call's options. The official SDK puts a proof of work's under `solve`. */
export function signalOf(options?: CallOptions & { solve?: CallOptions }): AbortSignal | undefined {
  if (options instanceof AbortSignal || isDate(options)) {
    throw new TypeError("Expected an object of options, such as { signal } or { before }");
  }
  const [outer, inner] = [options?.signal, options?.solve?.signal];
  if (outer instanceof AbortController) {
    throw new TypeError("Expected an AbortSignal; pass the controller's signal");
  }
  return outer && inner ? AbortSignal.any([outer, inner]) : (outer ?? inner);
}

let lastFunctionKey = 0;

class Arguments {
  readonly externals: External<"object">[] = [];
  readonly functions = new Map<number, HostFunction>();
  readonly json: string;
  readonly variables: (string | undefined)[];
  attached: Uint8Array | undefined;

  constructor(holders: Holder[], values: unknown[]) {
    // Under Jest and in a worker, `process.env` is a copy. An object has read its variables already.
    this.variables = holders.length ? [] : VARIABLES.map((name) => process.env[name]?.toString());
    for (const handle of holders.map(handleOf)) {
      this.externals.push(handle.external);
      handle.functions.forEach((run, key) => this.functions.set(key, run));
    }
    this.json = JSON.stringify(values, (key, value) => this.#replace(key, value));
  }

  #replace(key: string, value: unknown): unknown {
    // UTF-8 has no lone surrogates; `fetch` and `TextEncoder` replace them in the same way.
    if (typeof value === "string") return value.toWellFormed();
    // JSON would make it null, which means the default.
    if (typeof value === "number" && !Number.isFinite(value)) {
      const place = /^\d+$/.test(key) ? "argument" : key;
      throw new RangeError(`Invalid ${place}: expected a finite number, but got ${value}`);
    }
    if (typeof value === "function") {
      // JSON would leave a member out, and so hide a misspelt name.
      if (!/^\d+$/.test(key)) return null;
      throw new TypeError("Expected a value, but got a function; a matcher goes in { match }");
    }
    if (value instanceof RawBody) {
      const start = this.attached?.length ?? 0;
      this.attached = this.attached ? Buffer.concat([this.attached, value.data]) : value.data;
      return { [value.form]: [start, this.attached.length] };
    }
    if (value instanceof Callback) {
      this.functions.set(++lastFunctionKey, value.run);
      return lastFunctionKey;
    }
    return key === "signal" && value instanceof AbortSignal ? undefined : awaited(value);
  }

  result<T>(value: Value): T {
    if (typeof value !== "string") return new Handle(value, this.functions) as T;
    try {
      return JSON.parse(value);
    } catch {
      // Pages are passed on unread. The parser's own message would quote the text.
      throw toError({
        kind: "invalid_response",
        code: "invalid_response",
        message: "Unexpected answer from the server: not JSON",
        hint: "Check that the base URL names a webhooks.cc server",
      });
    }
  }
}

/** Runs a function of the native library, and throws its failure as the right `Error` subclass. */
export function direct<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code === "WHK_FAILURE" ? toError(JSON.parse(message)) : error;
  }
}

/** Runs a row that is not async. */
export function run<T>(path: string, holders: Holder[], values: unknown[]): T {
  const input = new Arguments(holders, values);
  return input.result(
    direct(() => native.run(path, input.externals, input.json, input.attached, input.variables)),
  );
}

/** Starts a row at once, and waits for its end. */
export async function call<T>(
  path: string,
  holders: Holder[],
  values: unknown[],
  signal?: AbortSignal,
): Promise<T> {
  signal?.throwIfAborted();
  const input = new Arguments(holders, values);
  let exception: { cause: unknown; text: string } | undefined;

  async function answer({ callback, argument, question }: Ask): Promise<void> {
    try {
      const result = await input.functions.get(callback)?.(JSON.parse(argument));
      native.answer(question, true, JSON.stringify(result ?? null));
    } catch (cause) {
      const text = (cause as Error | undefined)?.message ?? cause;
      exception = { cause, text: typeof text === "string" ? text : "it threw" };
      native.answer(question, false, exception.text);
    }
  }

  const { value, failure } = await new Promise<Notice>((resolve, reject) => {
    // The listener keeps `running` reachable; collecting it would cancel the call.
    const abort = () => {
      native.discard(running as External<"call">);
      reject(signal?.reason);
    };
    const listener = (notice: Notice) => {
      if (notice.ask) {
        if (!signal?.aborted) void answer(notice.ask);
      } else {
        offAbort(signal, abort);
        native.release(running as External<"call">);
        resolve(notice);
      }
    };
    const running = direct(() =>
      native.start(path, input.externals, input.json, input.attached, input.variables, listener),
    );
    if ("value" in running || "failure" in running) resolve(running);
    else onAbort(signal, abort);
  });
  if (value !== undefined) return input.result(value);

  // Built here, not in the listener, so that its stack shows who awaited the call.
  const record: ErrorRecord = JSON.parse(failure as string);
  if (exception && record.code === "callback_failed") throw exception.cause;
  // The core quotes a failure that matters, and not that of a hook.
  throw toError(
    record,
    exception && record.message.includes(exception.text) ? exception : undefined,
  );
}
