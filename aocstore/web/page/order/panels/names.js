// How objects, attributes and concepts are named in the panels.

import { freshness } from "./activity.js";
import { element, number } from "../../dom.js";
import { linkTo } from "../route.js";
import { label, wholeName } from "./text.js";

export { label } from "./text.js";

/** The first names of a list, and how many more it has. */
export function listed(kind, { items, total = items.length }, most = 3) {
  const shown = items.slice(0, most).map((name) => label(kind, name));
  return shown.join(", ") + (total > shown.length ? ` and ${number(total - shown.length)} more` : "");
}

/** Describe a concept in words, by its own attributes and objects. */
export function describe({ own_attributes, own_objects }, most = 3) {
  return [listed("attribute", own_attributes, most), listed("object", own_objects, most)].filter(Boolean).join(" · ");
}

/** Copy a concept, moving one of its own names to the front of their list. */
export function featuring(concept, named) {
  if (!named) return concept;
  const list = `own_${named.kind}s`;
  return { ...concept, [list]: { ...concept[list], items: [...new Set([named.name, ...concept[list].items])] } };
}

/** A name that links to its concept. `list` tells equal names in one panel apart. */
export function chip(list, kind, name, ...actions) {
  const link = element("a", { "data-key": `${list} ${name}`, href: linkTo({ [kind]: name }) }, wholeName(kind, name));
  return element("li", { class: `chip ${kind} ${freshness(kind, name)}` }, link, actions);
}

/** The small button at the end of a chip. */
export function chipAction(list, words, sign, onclick, kind = "") {
  const names = { "aria-label": words, title: words, "data-key": `${list} action ${words}` };
  return element("button", { class: `action ${kind}`, ...names, onclick }, sign);
}

export const heading = (tag, title, total) => element(tag, {}, `${title} `, element("span", { class: "total" }, number(total)));
