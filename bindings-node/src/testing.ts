// `@webhooks-cc/sdk/testing`: endpoints that last as long as a test.

import type { EmailRequest } from "./aliases.js";
import type { WebhooksCC } from "./generated/client.js";
import { LocalServer } from "./generated/local.js";
import * as generated from "./generated/testing.js";
import type { CaptureEmailOptions, CreateEndpointOptions, Endpoint } from "./generated/types.js";

export * from "./generated/testing.js";
export type {
  CaptureEmailOptions as CaptureEmailDuringOptions,
  CaptureOptions as CaptureDuringOptions,
} from "./generated/types.js";

/** An endpoint that `await using` deletes. */
export interface TemporaryEndpoint extends Endpoint, AsyncDisposable {}

/** An endpoint on an embedded server of its own, which `await using` stops. */
export interface LocalEndpoint extends AsyncDisposable {
  endpoint: Endpoint;
  /** A client of the account that owns the endpoint. */
  client: WebhooksCC;
  server: LocalServer;
}

/** Disposes of `resource` after `use`. If both fail, the test's own failure is the one to show. */
async function scoped<T>(resource: AsyncDisposable, use: () => T): Promise<Awaited<T>> {
  let result: Awaited<T>;
  try {
    result = await use();
  } catch (error) {
    await Promise.allSettled([resource[Symbol.asyncDispose]()]);
    throw error;
  }
  await resource[Symbol.asyncDispose]();
  return result;
}

/** Creates an endpoint that is deleted at the end of an `await using` block. */
export async function temporaryEndpoint(
  client: WebhooksCC,
  options?: CreateEndpointOptions,
): Promise<TemporaryEndpoint> {
  const endpoint = await client.endpoints.create(options);
  const { slug } = endpoint;
  // Not enumerable, so that the endpoint still equals the plain one.
  const dispose = { value: () => client.endpoints.discard(slug) };
  return Object.defineProperty(endpoint, Symbol.asyncDispose, dispose) as TemporaryEndpoint;
}

/** Runs `callback` on a new endpoint, deletes the endpoint, and returns the callback's value. */
export async function withEndpoint<T>(
  client: WebhooksCC,
  callback: (endpoint: Endpoint) => T | Promise<T>,
  options?: CreateEndpointOptions,
): Promise<T> {
  const endpoint = await temporaryEndpoint(client, options);
  return scoped(endpoint, () => callback(endpoint));
}

/** Like `withEndpoint`, with an endpoint that also expires if this process is killed. */
export function withEphemeralEndpoint<T>(
  client: WebhooksCC,
  callback: (endpoint: Endpoint) => T | Promise<T>,
  options?: Omit<CreateEndpointOptions, "ephemeral">,
): Promise<T> {
  return withEndpoint(client, callback, { ...options, ephemeral: true });
}

/**
 * Runs `action` with the address of a new endpoint, returns the mails that it causes, oldest first,
 * and deletes the endpoint. The address carries `tag`.
 */
export function captureEmailDuring(
  client: WebhooksCC,
  action: (address: string, endpoint: Endpoint) => unknown,
  options?: CaptureEmailOptions,
): Promise<EmailRequest[]> {
  return generated.captureEmailDuring(client, (to) => action(to.address, to.endpoint), options);
}

/** Starts an embedded server with one endpoint. No key, variable or credential file is read. */
export async function localEndpoint(options?: CreateEndpointOptions): Promise<LocalEndpoint> {
  const server = await LocalServer.start();
  try {
    const client = server.client();
    const endpoint = await client.endpoints.create(options);
    return { endpoint, client, server, [Symbol.asyncDispose]: () => server.close() };
  } catch (error) {
    await server.close();
    throw error;
  }
}

/** Runs `callback` on a `localEndpoint`, stops its server, and returns the callback's value. */
export async function withLocalEndpoint<T>(
  callback: (local: LocalEndpoint) => T | Promise<T>,
  options?: CreateEndpointOptions,
): Promise<T> {
  const local = await localEndpoint(options);
  return scoped(local, () => callback(local));
}
