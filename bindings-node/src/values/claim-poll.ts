import { hiding } from "../bridge/values.js";
import type { ClaimPoll, Claimed } from "../generated/types.js";

/** After an approval, the credentials are also members of the poll itself. */
export type ClaimPollExtras = Partial<Claimed>;

export function adjustClaimPoll(value: unknown): ClaimPoll {
  const poll = value as ClaimPoll;
  return hiding({ ...poll, ...poll.claimed }, ["accessToken", "identityAssertion"]);
}
