// Loads the native library. `native/` in this package's source defines what it exports.

/** An object that stays in Rust. */
export type External<Kind extends string> = { readonly __external: Kind };

/** JSON text, or a new object. */
export type Value = string | External<"object">;

/** A request to run one of the user's functions. */
export interface Ask {
  callback: number;
  argument: string;
  question: External<"question">;
}

/** One event of a call: any number with `ask`, then one with `value` or `failure`. */
export interface Notice {
  ask?: Ask;
  value?: Value;
  failure?: string;
}

/** The library's functions. A file that adds one in `native/` declares it by merging. */
export interface Native {
  install(): string[];
  finishMillisecond(): number;
  whk(args: string[]): number;
  run(
    path: string,
    handles: External<"object">[],
    json: string,
    attached: Uint8Array | undefined,
    variables: (string | undefined)[],
  ): Value;
  start(
    path: string,
    handles: External<"object">[],
    json: string,
    attached: Uint8Array | undefined,
    variables: (string | undefined)[],
    listener: (notice: Notice) => void,
  ): External<"call"> | Notice;
  discard(call: External<"call">): void;
  release(call: External<"call">): void;
  answer(question: External<"question">, succeeded: boolean, text: string): void;
}

function load(): Native {
  const platform = `${process.platform}-${process.arch}`;
  const platformPackage = `@webhooks-cc/sdk-${platform}`;
  let cause: unknown;
  // Trying both C libraries is quicker than asking Node which one it runs on.
  for (const source of [`../${platform}.node`, platformPackage, `${platformPackage}-musl`]) {
    try {
      return require(source);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") cause ??= error;
    }
  }
  const message =
    `@webhooks-cc/sdk has no native library that loads on ${platform}, of its own or in the ` +
    `optional dependency ${platformPackage}. Install the tarball built for this platform, or ` +
    "install from the git repository with Rust (https://rustup.rs) on the PATH. In a bundler, " +
    "mark the package as external.";
  throw Object.assign(new Error(message, { cause }), { code: "unsupported_platform" });
}

export const native = load();
