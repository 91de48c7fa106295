import { type CallOptions, run } from "./bridge/call.js";
import type { Handle } from "./bridge/resource.js";
import { writeBytes } from "./bridge/values.js";

/** One server-sent event. */
export interface SSEFrame {
  /** Its name; `message` when it has none, and `comment` for a keepalive. */
  event: string;
  /** Its data lines, joined with a newline. */
  data: string;
}

/**
 * Reads server-sent events, such as the body of a `fetch` response.
 *
 * An abort ends the loop quietly. The stream is cancelled however the loop ends.
 */
export async function* parseSSE(
  stream: ReadableStream<Uint8Array>,
  { signal }: CallOptions = {},
): AsyncGenerator<SSEFrame, void, undefined> {
  const parser = run<Handle>("SseParser.new", [], []);
  const reader = stream.getReader();
  // A stream that has failed refuses to be cancelled, and `read` has reported why.
  const cancel = () => reader.cancel().catch(() => {});
  signal?.addEventListener("abort", cancel);
  try {
    while (!signal?.aborted) {
      const { done, value } = await reader.read();
      if (done) return;
      yield* run<SSEFrame[]>("SseParser.push", [parser], [writeBytes(value)]);
    }
  } catch (error) {
    // The same signal may have aborted the `fetch`, which fails the stream.
    if (!signal?.aborted) throw error;
  } finally {
    signal?.removeEventListener("abort", cancel);
    await cancel();
    reader.releaseLock();
  }
}
