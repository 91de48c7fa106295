// Objects whose state stays in Rust.

/// <reference lib="esnext.disposable" preserve="true" />

import { type InspectOptions, inspect } from "node:util";

import type { External } from "./native.js";

/** A user's function, adapted to take and give the bridge's JSON values. */
export type HostFunction = (argument: unknown) => unknown;

/** The functions that the core may ask for, by the numbers that stand for them. */
export type HostFunctions = ReadonlyMap<number, HostFunction>;

/** A native object, with the functions of the call that made it, such as `getAccessToken`. */
export class Handle {
  constructor(
    readonly external: External<"object">,
    readonly functions: HostFunctions,
  ) {}
}

/** An argument that travels beside the JSON. */
export type Holder = Resource | Handle;

const handles = new WeakMap<Resource, Handle>();
let adopted: Handle | undefined;

/** The base of every class that wraps a native object. The garbage collector frees it. */
export abstract class Resource {
  protected constructor(create?: () => unknown) {
    const handle = adopted ?? create?.();
    adopted = undefined;
    if (!(handle instanceof Handle)) {
      throw new TypeError(`A ${new.target.name} is not made with \`new\`; a call returns it`);
    }
    handles.set(this, handle);
  }

  /** The properties that are safe to print. */
  toJSON(): object {
    return {};
  }

  /** @internal */
  [inspect.custom](_depth: number, options: InspectOptions): string {
    return `${this.constructor.name} ${inspect(this.toJSON(), options)}`;
  }
}

/** The parameters of a hand-written method, whose first one is the object. */
export type AfterThis<F> = F extends (self: never, ...rest: infer Rest) => unknown ? Rest : never;

const running = new Set<Resource>();

/** Keeps a server from the garbage collector: a program may hold on to nothing but its URL. */
export function retain<T extends Resource>(service: T): T {
  running.add(service);
  return service;
}

export function release<T extends Resource>(service: T): T {
  running.delete(service);
  return service;
}

/** Wraps a call's result in its class, skipping the class's own constructor row. Null stays null. */
export function adopt<T extends Resource>(type: { prototype: T }, result: unknown): T {
  if (!(result instanceof Handle)) return result as T;
  adopted = result;
  return new (type as new () => T)();
}

/** Returns a builder after one of its steps. It now also knows the functions that the step took. */
export function chain<T extends Resource>(builder: T, result: Handle): T {
  handles.set(builder, result);
  return builder;
}

export function handleOf(holder: Holder): Handle {
  const handle = holder instanceof Handle ? holder : handles.get(holder);
  if (handle) return handle;
  throw new TypeError("Expected an object from @webhooks-cc/sdk, such as a WebhooksCC client");
}
