// The deliveries of one capture, each with its tries.

import { element, timeOfDay } from "./elements.js";

const LOOKS = { succeeded: ".valid", failed: ".invalid" };

function attemptRows({ attemptedAt, status, durationMs, error, responseExcerpt }) {
  const outcome = [error ?? `HTTP ${status}`, `${durationMs} ms`, responseExcerpt];
  return [
    element("dt", timeOfDay(attemptedAt)),
    element("dd", outcome.filter(Boolean).join(" · ")),
  ];
}

function deliveryView({ status, destination, format, lastError, nextAttemptAt, attemptLog }) {
  const facts = [
    status,
    destination?.name ?? destination?.url ?? "a deleted destination",
    format,
    nextAttemptAt && `next try at ${timeOfDay(nextAttemptAt)}`,
    lastError !== attemptLog[0]?.error && lastError,
  ];
  return [
    element(`p.verdict${LOOKS[status] ?? ""}`, facts.filter(Boolean).join(" · ")),
    ...(attemptLog.length ? [element("dl", ...attemptLog.flatMap(attemptRows))] : []),
  ];
}

export function deliveriesView(deliveries) {
  return deliveries.length
    ? [element("h2", "Deliveries"), ...deliveries.flatMap(deliveryView)]
    : [];
}
