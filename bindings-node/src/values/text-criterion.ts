import { isRegExp } from "node:util/types";

/** A text, or a regular expression without look-around or back-references. */
export type TextCriterion = string | RegExp;

export function writeTextCriterion(criterion: TextCriterion): unknown {
  if (!isRegExp(criterion)) return criterion;
  const inline = (criterion.multiline ? "(?m)" : "") + (criterion.dotAll ? "(?s)" : "");
  return { regex: inline + criterion.source, ignore_case: criterion.ignoreCase };
}
