import { WebhooksCC } from "@webhooks-cc/sdk";

if (process.argv[2] === "sandbox") {
  console.log((await WebhooksCC.sandbox()).registrationId);
} else {
  console.log((await WebhooksCC.connected()) ? "yes" : "no");
}
