// How objects, attributes and concepts are named in the panels.

import { freshness } from "./activity.js";
import { element, number } from "../../dom.js";
import { goToName } from "../route.js";

/** Describe a concept in words, by its own attributes and objects. */
export function describe({ own_attributes, own_objects }, most = 3) {
  const list = ({ total, items }) => {
    const shown = items.slice(0, most);
    return shown.join(", ") + (total > shown.length ? ` and ${number(total - shown.length)} more` : "");
  };
  return [own_attributes, own_objects].map(list).filter(Boolean).join(" · ");
}

/** Copy a concept, moving one of its own objects to the front of their list. */
export function featuring(concept, object) {
  const { total, items } = concept.own_objects;
  return object === null ? concept : { ...concept, own_objects: { total, items: [...new Set([object, ...items])] } };
}

/** A button with a name, which goes to the name's concept. `list` tells equal names in one panel apart. */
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
