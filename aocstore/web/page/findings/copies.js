// The copies of a finding: each class, its place, and its source.

import { linkTo } from "../address.js";
import { element } from "../dom.js";
import { codeLine, folded, listing } from "./listing.js";
import { code, shortName } from "./words.js";

const WITHHELD = {
  changed: "This file has changed since the scan, so its source is not shown.",
  gone: "This file is gone since the scan.",
  unreadable: "This file can no longer be read.",
};

export const copiesOf = (copies) => copies.map((copy, place) => copyOf(copy, place === 0));

function copyOf({ name, path, state, definitions }, isOpen) {
  const inOrder = definitions.toSorted((one, other) => one.line - other.line);
  const place = `${path}:${inOrder.map(({ line }) => line).join(", ")}`;
  const summary = [element("strong", {}, shortName(name)), " ", code(place), state && element("span", { class: "badge blocked" }, state)];
  return folded(summary, isOpen, () => [
    state || inOrder[0].text === null
      ? element("p", { class: "quiet" }, WITHHELD[state] ?? "This class was imported from records, so it has no source.")
      : listing(`Source of ${name}`, inOrder.flatMap(linesOf)),
    element("p", {}, element("a", { href: linkTo({ object: name }) }, "Show ", code(name), " in the order")),
  ]);
}

const linesOf = ({ start, text }, place) =>
  text.split("\n").map((each, row) => codeLine([start + row], each, place && !row ? "apart" : ""));
