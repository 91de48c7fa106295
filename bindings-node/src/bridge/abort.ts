// One listener for all the calls that share a signal. Node warns of a leak at the eleventh.

const reactions = new WeakMap<AbortSignal, Set<() => void>>();

function reactToAbort(this: AbortSignal): void {
  reactions.get(this)?.forEach((react) => react());
}

export function onAbort(signal: AbortSignal | undefined, react: () => void): void {
  if (!signal) return;
  reactions.set(signal, (reactions.get(signal) ?? new Set<() => void>()).add(react));
  // Adding the same listener again does nothing.
  signal.addEventListener("abort", reactToAbort, { once: true });
}

export function offAbort(signal: AbortSignal | undefined, react: () => void): void {
  if (!signal) return;
  const waiting = reactions.get(signal);
  waiting?.delete(react);
  if (!waiting?.size) signal.removeEventListener("abort", reactToAbort);
}
