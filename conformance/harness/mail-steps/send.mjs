import nodemailer from "nodemailer";

const [port, to, html] = process.argv.slice(2);
const auth = { user: "any", pass: "password" };
await nodemailer.createTransport({ host: "127.0.0.1", port, auth }).sendMail({
  from: "hi@shop.test",
  to,
  subject: "Café",
  text: "Open this mail as HTML.",
  html,
  attachments: [{ filename: "terms.pdf", content: "%PDF-" }],
});
