// The list of rules. Each leads to the objects that bear it out.

import { linkTo } from "../address.js";
import { count, element, number } from "../dom.js";
import { attributeLabel } from "../hooks.js";
import { wholeName } from "../order/panels/text.js";

const SHOWN_CONCLUSIONS = 6;

export const attribute = (name, ...more) => element("span", { class: "term attribute" }, wholeName("attribute", name), more);

/** List the rules among the objects that have all of `below`. */
export function ruleList({ items, offset }, below) {
  return element("ol", { "aria-label": "Rules", start: offset + 1 }, items.map((rule) => row(rule, below)));
}

function row({ premise, conclusion, support, confidence, lift }, below) {
  const word = (text) => element("span", { class: "quiet" }, text);
  const implied = conclusion.filter((name) => !below.includes(name));
  const rest = implied.length - SHOWN_CONCLUSIONS;
  const sides = [
    premise.length ? premise.map((name) => attribute(name)) : word("any of them"),
    element("span", { class: "arrow", role: "img", "aria-label": "implies" }, "→"),
    implied.length ? implied.slice(0, SHOWN_CONCLUSIONS).map((name) => attribute(name)) : word("the attributes above"),
    rest > 0 && element("span", { class: "quiet", title: implied.slice(SHOWN_CONCLUSIONS).map(attributeLabel).join(", ") }, `and ${number(rest)} more`),
  ];
  // The objects with the premise and one attribute of the conclusion have all the others too.
  const has = [...new Set([...below, ...premise, ...(confidence === undefined ? [] : conclusion.slice(0, 1))])];
  const href = linkTo({ has });
  const measures = confidence !== undefined && `${Math.floor(confidence * 100 + 1e-9)}% of ${number(Math.round(support / confidence))} · lift ${lift.toFixed(2)}`;
  return element(
    "li",
    {},
    element("p", { class: "sides" }, ...sides),
    element("p", { class: "measures" }, element("a", { href, class: "link", "data-key": href }, count(support, "object")), measures && element("small", {}, measures)),
  );
}
