// The panel of the concept in view: its labels, intent, extent and neighbours. Each list has its own pages.

import { conceptOf, getConcept, nullIfGone } from "../../client/api.js";
import { byId, count, element, lastPage, pager, refill } from "../../dom.js";
import { offerRemoval } from "./editing.js";
import { chip, chipAction, describe, featuring, heading } from "./names.js";
import { currentRoute, go } from "../route.js";

const PAGE = 20;
const LISTS = {
  own_attributes: { title: "Own attributes", item: attributeItem },
  own_objects: { title: "Own objects", item: objectItem },
  intent: { title: "Intent", item: attributeItem },
  extent: { title: "Extent", item: objectItem },
  parents: { title: "Parents", item: neighbourItem, parameter: "parents_offset" },
  children: { title: "Children", item: neighbourItem, parameter: "children_offset" },
};
const panel = byId("details");
let paging = { id: null, offsets: {} };

/** Load a concept with each list at the page that the user has turned to. Null if it is gone. */
export async function loadDetails(id, asked) {
  if (paging.id !== id) paging = { id, offsets: {} };
  const sizes = { limit: PAGE, neighbours: PAGE };
  const concept = await getConcept(id, sizes);
  if (!concept) return null;
  const turned = Object.entries(paging.offsets).map(async ([list, wanted]) => {
    const offset = Math.min(wanted, lastPage(concept[list].total, PAGE));
    const later = offset && (await getConcept(id, { ...sizes, [LISTS[list].parameter ?? "offset"]: offset }));
    return [list, later ? { ...later[list], offset } : concept[list]];
  });
  const lists = Object.fromEntries(await Promise.all(turned));
  const object = asked !== null && (await conceptOf("object", asked).catch(nullIfGone)) === id ? asked : null;
  return { ...concept, ...lists, object, title: describe(featuring(concept, object), 1) };
}

export function showConcept(concept, reload) {
  const sections = Object.entries(LISTS).map(([list, { title, item }]) => {
    const { total, items, offset = 0 } = concept[list];
    if (!total && list.startsWith("own")) return null;
    const turnTo = (wanted) => {
      paging.offsets[list] = wanted;
      reload();
    };
    return element(
      "section",
      { "aria-label": title },
      element("div", { class: "bar" }, heading("h3", title, total), pager(title, total, offset, PAGE, turnTo)),
      element("ul", { class: item === neighbourItem ? "rows" : "chips" }, items.map((each) => item(list, each))),
    );
  });
  const sizes = `${count(concept.extent.total, "object")} · ${count(concept.intent.total, "attribute")}`;
  const removal = { class: "link writes", "data-key": "remove", onclick: () => offerRemoval(concept.object) };
  const remove = concept.object !== null && element("button", removal, "Remove ", element("bdi", {}, concept.object), " from the store");
  refill(panel, introduction(`Concept #${concept.id}`, concept.title, sizes), remove, sections);
}

export function showSelection(place) {
  const neighbours = `${count(place.parents_total, "parent")} and ${count(place.children_total, "child", "children")}`;
  const text = `No concept has exactly these attributes. A concept with them would have ${neighbours}.`;
  refill(panel, introduction("Selection", currentRoute().has.join(", "), text));
}

export function showOverview(info) {
  const text = info.concepts
    ? "Choose a box, or search for a name. A concept has the attributes of all above it, and the objects of all below."
    : "There are no concepts yet.";
  refill(panel, introduction("Overview", count(info.concepts, "concept"), text));
}

function introduction(kind, title, text) {
  return [element("p", { class: "kind" }, kind), element("h2", { class: "title" }, title), element("p", { class: "quiet" }, text)];
}

function attributeItem(list, name) {
  const narrow = () => go({ has: [...new Set([...currentRoute().has, name])] });
  return chip(list, "attribute", name, chipAction(list, `Narrow by ${name}`, "+", narrow));
}

function objectItem(list, name) {
  const removal = list === "own_objects" && chipAction(list, `Remove ${name}`, "×", () => offerRemoval(name), "writes");
  return chip(list, "object", name, removal);
}

function neighbourItem(list, summary) {
  const link = { "data-key": `${list} ${summary.id}`, title: describe(summary), onclick: () => go({ concept: summary.id }) };
  return element("li", {}, element("button", link, element("bdi", {}, describe(summary)), element("small", {}, `#${summary.id}`)));
}
