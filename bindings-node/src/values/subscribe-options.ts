import type { CallOptions } from "../bridge/call.js";
import { native } from "../bridge/native.js";

export interface SubscribeOptionsExtras extends CallOptions {
  /** Ends the subscription quietly. */
  signal?: AbortSignal;
}

/** `subscribe` returns before the stream is open, so the core is told when it was called. */
export function adjustSubscribeOptions(options: SubscribeOptionsExtras): object {
  return { ...options, calledAt: native.finishMillisecond() };
}
