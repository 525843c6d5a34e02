// How objects, attributes and concepts are named in the panels.

import { freshness } from "./activity.js";
import { element, number } from "./dom.js";
import { goToName } from "./route.js";

/** A concept in words, by its own labels. */
export function describe({ own_attributes, own_objects }, most = 3) {
  const list = ({ total, items }) => {
    const shown = items.slice(0, most);
    return shown.join(", ") + (total > shown.length ? ` and ${number(total - shown.length)} more` : "");
  };
  return [own_attributes, own_objects].map(list).filter(Boolean).join(" · ");
}

/** The same concept, with one of its own objects named first. */
export function featuring(concept, object) {
  const { total, items } = concept.own_objects;
  return object === null ? concept : { ...concept, own_objects: { total, items: [...new Set([object, ...items])] } };
}

/** A name that leads to its concept. `list` tells it from the same name elsewhere in the panel. */
export function chip(list, kind, name, action = null) {
  const link = { "data-key": `${list} ${name}`, onclick: () => goToName(kind, name) };
  return element("li", { class: `chip ${kind} ${freshness(kind, name)}` }, element("button", link, element("bdi", {}, name)), action);
}

/** The small button at the end of a chip. */
export function chipAction(list, label, sign, onclick, kind = "") {
  const names = { "aria-label": label, title: label, "data-key": `${list} action ${label}` };
  return element("button", { class: `action ${kind}`, ...names, onclick }, sign);
}

export const heading = (tag, title, total) => element(tag, {}, `${title} `, element("span", { class: "total" }, number(total)));
