// The panel of the concept in view: its labels, intent, extent and neighbours. Each list has its own pages.

import { getConcept, lookUp } from "../../client/api.js";
import { byId, count, element, refill } from "../../dom.js";
import { objectLinks } from "../../hooks.js";
import { offerEditing, offerRemoval } from "./editing.js";
import { chip, chipAction, describe, featuring, heading, label, listed } from "./names.js";
import { loadPage, pager } from "../../pager.js";
import { conceptOfMatches, follow } from "./relations.js";
import { currentRoute, linkTo, narrowBy } from "../route.js";
import { wholeName } from "./text.js";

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

/** Load a concept with each list at its page. `named` is the own name that was asked for. Null if it is gone. */
export async function loadDetails(id, named) {
  const sizes = { limit: PAGE, neighbours: PAGE };
  const concept = await getConcept(id, sizes);
  if (!concept) return null;
  const targets = new Map(Object.entries(concept.targets ?? {}));
  const pages = Object.entries(LISTS).map(async ([list, { parameter = "offset" }]) => {
    const load = async (offset) => {
      const found = (offset && (await getConcept(id, { ...sizes, [parameter]: offset }))) || concept;
      for (const [name, target] of Object.entries(found.targets ?? {})) targets.set(name, target);
      return found[list];
    };
    return [list, await loadPage(list, PAGE, load)];
  });
  const { total, items } = concept.own_objects;
  const asked = named?.kind === "object" ? named : total === 1 && lookUp("object", items[0]);
  const [object, ...lists] = await Promise.all([asked, ...pages]);
  if (named?.target) targets.set(named.name, named.target);
  return { ...concept, ...Object.fromEntries(lists), named, object, targets, title: describe(featuring(concept, named), 1) };
}

// Each function that fills the panel returns a title for the tab.

export function showConcept(concept) {
  const { id, title, named, object, extent, intent } = concept;
  const sections = Object.entries(LISTS).map(([list, { title, item }]) => {
    const { total, items } = concept[list];
    if (!total && list.startsWith("own")) return null;
    return element(
      "section",
      { "aria-label": title },
      element("div", { class: "bar" }, heading("h3", title, total), pager(title, list, total, PAGE)),
      element("ul", { class: item === neighbourItem ? "rows" : "chips" }, items.map((each) => item(list, each, concept))),
    );
  });
  const isOffPage = named?.kind === "attribute" && !concept.own_attributes.items.includes(named.name);
  const attribute = isOffPage && element("section", { "aria-label": "Attribute" }, element("ul", { class: "chips" }, attributeItem("asked", named.name, concept)));
  const sizes = `${count(extent.total, "object")} · ${count(intent.total, "attribute")}`;
  refill(panel, introduction(`Concept #${id}`, title, sizes), attribute, object && objectSection(object), sections);
  return named ? label(named.kind, named.name) : title;
}

export function showSelection(place) {
  const neighbours = `${count(place.parents_total, "parent")} and ${count(place.children_total, "child", "children")}`;
  const text = place.unknown_total
    ? "A threshold here is no attribute, so these objects were found by their values and have no concept."
    : `No concept has exactly these attributes. A concept with them would have ${neighbours}.`;
  const concept = conceptOfMatches(place);
  const link = concept && element("a", { class: "link", href: linkTo({ concept: concept.id }) }, `Go to the concept of these objects, #${concept.id}`);
  return showText("Selection", listed("attribute", { items: currentRoute().has }), text, link);
}

export const showUnknown = (items) => showText("Unknown", listed("attribute", { items }), "The store has no such attribute.");

export function showOverview(info) {
  const text = info.concepts
    ? "Choose a box, or search for a name. A concept has the attributes of all above it, and the objects of all below."
    : "There are no concepts yet.";
  return showText("Overview", count(info.concepts, "concept"), text);
}

function showText(kind, title, text, link) {
  refill(panel, introduction(kind, title, text), link);
  return `${kind}: ${title}`;
}

function introduction(kind, title, text) {
  return [element("p", { class: "kind" }, kind), element("h2", { class: "title" }, title), element("p", { class: "quiet" }, text)];
}

function objectSection({ name, values = {}, data }) {
  const action = (word, words, act) => element("button", { class: "link", "aria-label": words, "data-key": word, onclick: () => act(name) }, word);
  const actions = [action("Edit", `Edit ${name}`, offerEditing), action("Remove", `Remove ${name} from the store`, offerRemoval)];
  const cells = Object.entries(values).flatMap(([column, value]) => [element("dt", {}, column), element("dd", {}, value)]);
  return element(
    "section",
    { "aria-label": "Object" },
    element("div", { class: "bar" }, element("h3", {}, "Object ", wholeName("object", name)), element("div", { class: "actions writes" }, actions)),
    objectLinks(name, data),
    cells.length > 0 && element("dl", { class: "values", "aria-label": "Values" }, cells),
    data ? element("pre", { class: "data", role: "group", "aria-label": "Data", tabindex: 0, "data-key": "data" }, data) : null,
  );
}

function attributeItem(list, name, { targets }) {
  const following = targets.has(name) && chipAction(list, `Follow ${name}`, "→", () => follow(name, targets.get(name)));
  return chip(list, "attribute", name, following, chipAction(list, `Narrow by ${label("attribute", name)}`, "+", () => narrowBy(name)));
}

function objectItem(list, name) {
  const removal = list === "own_objects" && chipAction(list, `Remove ${name}`, "×", () => offerRemoval(name), "writes");
  return chip(list, "object", name, removal);
}

function neighbourItem(list, summary) {
  const link = { "data-key": `${list} ${summary.id}`, title: describe(summary), href: linkTo({ concept: summary.id }) };
  return element("li", {}, element("a", link, element("bdi", {}, describe(summary, 1)), element("small", {}, `#${summary.id}`)));
}
