export * from "./extracts.js";
export * from "./generated/email.js";
export { DEFAULT_EMAIL_DOMAIN } from "./generated/client.js";
export type { EmailReceivedEvent } from "./verify/events.js";
