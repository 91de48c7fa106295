import { WebhooksCC, extractCode, extractLink } from "@webhooks-cc/sdk";

const [slug, tag] = process.argv.slice(2);
const mail = await new WebhooksCC().emails.waitFor(slug, { tag, subject: "Café" });
console.log(extractCode(mail), extractLink(mail));
