// Both module systems load the CommonJS build, so there is one of each class.
export * from "../index.js";
