// Whether a move is safe and why, and what else a reader should know before making it.

import { element, joined, number } from "../dom.js";
import { classes, code } from "./words.js";

const FIRST_REASONS = 3;
const FIRST_GAINERS = 6;

export function verdictOf(finding) {
  return [finding.safe ? safety(finding) : blockers(finding), element("ul", { class: "remarks" }, remarks(finding))];
}

function safety({ checked }) {
  const words = ` No lookup changes in the ${classes(checked)} affected. Code outside the scan is not checked.`;
  return element("p", { class: "note safe" }, element("strong", {}, "Safe."), words);
}

function blockers(finding) {
  const groups = [...Map.groupBy(finding.blockers, (text) => text.split(":", 1)[0])].map(([cause, texts]) => {
    const items = texts.map((text) => element("li", {}, text.slice(cause.length + 2)));
    const rest = items.splice(FIRST_REASONS);
    const folded = rest.length > 0 && element("details", {}, element("summary", {}, `${number(rest.length)} more`), element("ul", {}, rest));
    return element("div", {}, element("strong", {}, "Blocked by ", element("code", {}, cause)), element("ul", {}, items), folded);
  });
  return element("div", { class: "note blocked" }, groups);
}

function remarks({ caveat, gainers, imports, constants, within, docstrings_differ, annotations_differ }) {
  const named = (start, names, end = ".") => names.length > 0 && [start, ...joined(names.map(code), ", "), end];
  const others = gainers.length - FIRST_GAINERS;
  return [
    caveat && `Seldom worth it: ${caveat}.`,
    named("New in ", gainers.slice(0, FIRST_GAINERS), others > 0 ? ` and ${number(others)} more.` : "."),
    named("Each class sets ", constants),
    within && ["It goes below the new superclass of ", element("a", { "data-finding": within }, `finding ${within}`), "."],
    ...imports.map((line) => named("Needs ", [line])),
    named("The docstrings differ for ", docstrings_differ),
    named("The annotations differ for ", annotations_differ),
  ]
    .filter(Boolean)
    .map((remark) => element("li", {}, remark));
}
