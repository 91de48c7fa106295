export { payloadSample } from "./bodies.js";
export * from "./generated/schema.js";
export type {
  PayloadSchemaFormat,
  PayloadSchemaOptions,
  RequestSchema,
} from "./generated/types.js";
