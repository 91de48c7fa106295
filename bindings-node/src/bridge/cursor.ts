// A native iterator as an async iterable.

import { offAbort, onAbort } from "./abort.js";
import { call, run } from "./call.js";
import type { Holder } from "./resource.js";
import { type Convert, convert } from "./values.js";

/** The rows of one native iterator. */
export interface CursorSource {
  open: (signal: AbortSignal) => Holder | Promise<Holder>;
  next: string;
  close?: string;
  read?: Convert;
  signal?: AbortSignal;
  /** Whether an abort ends the loop instead of throwing the signal's reason. */
  endsOnAbort?: boolean;
}

const DONE = { done: true, value: undefined } as const;

/** Values for `for await`. It starts when it is made, and leaving the loop closes it. */
export class Cursor<T> implements AsyncIterableIterator<T>, AsyncDisposable {
  readonly #source: CursorSource;
  readonly #stop = new AbortController();
  readonly #opened: Promise<Holder>;
  #holder?: Holder;
  #lastStep: Promise<unknown>;

  /** @internal */
  constructor(source: CursorSource) {
    this.#source = source;
    if (source.signal?.aborted) this.close();
    else onAbort(source.signal, this.close);
    this.#opened = Promise.resolve(source.open(this.#stop.signal)).then(
      (holder) => (this.#holder = holder),
    );
    // A failure to open belongs to the first `next`, which may come much later.
    this.#lastStep = this.#opened.catch(() => {});
  }

  next(): Promise<IteratorResult<T, undefined>> {
    // One at a time, so that overlapping calls get the values in order.
    const step = this.#lastStep.then(() => this.#step());
    this.#lastStep = step.catch(() => {});
    return step;
  }

  async #step(): Promise<IteratorResult<T, undefined>> {
    const { next, read, signal, endsOnAbort } = this.#source;
    try {
      const item = await call(next, [await this.#opened], [], this.#stop.signal);
      if (item !== null) return { done: false, value: read ? convert(item, read) : (item as T) };
    } catch (error) {
      if (!this.#stop.signal.aborted) {
        this.close();
        throw error;
      }
      if (!endsOnAbort) signal?.throwIfAborted();
    }
    this.close();
    return DONE;
  }

  /** Ends the iteration, and a `next` that is waiting. */
  readonly close = (): void => {
    const { close, signal } = this.#source;
    offAbort(signal, this.close);
    this.#stop.abort();
    if (close && this.#holder) run(close, [this.#holder], []);
  };

  async return(): Promise<IteratorResult<T, undefined>> {
    this.close();
    return DONE;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.close();
  }
}
