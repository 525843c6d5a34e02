// The panel that narrows the objects by attributes, with the count that each choice would leave.

import { go as goToLink, linkWith, whole } from "../../address.js";
import { get } from "../../client/api.js";
import { byId, count, element, number, refill } from "../../dom.js";
import { chip, chipAction, heading, label } from "./names.js";
import { loadPage, pager } from "../../pager.js";
import { currentRoute, go, narrowBy } from "../route.js";
import { wholeName } from "./text.js";

const PAGE = 12;
const MOST_CHOICES = 768;

export async function loadNarrowing(has) {
  const limit = Math.min(whole("choices") || PAGE, MOST_CHOICES);
  const [choices, found] = await Promise.all([
    get("narrowings", { attribute: has, limit }),
    has.length ? loadPage("matches", PAGE, (offset) => get("find", { attribute: has, offset, limit: PAGE })) : null,
  ]);
  return { has, choices, found, limit, unknown: found?.total === 0 ? await unknownAmong(has) : [] };
}

/** A threshold such as `eggs<=9` may be no attribute and still find objects. */
async function unknownAmong(has) {
  const { unknown } = await get("classify", { attribute: has, limit: MOST_CHOICES });
  const finds = await Promise.all(unknown.map((attribute) => get("find", { attribute, limit: 0 })));
  return unknown.filter((_, index) => !finds[index].total);
}

export function showNarrowing({ has, choices, found, limit, unknown }) {
  const chosen = has.map((name) => {
    const drop = () => go({ has: currentRoute().has.filter((other) => other !== name) });
    const action = chipAction("chosen", `Stop narrowing by ${label("attribute", name)}`, "×", drop);
    if (!unknown.includes(name)) return chip("chosen", "attribute", name, action);
    return element("li", { class: "chip unknown" }, element("span", {}, element("bdi", {}, name), " (unknown)"), action);
  });
  const most = found?.total ?? choices.attributes[0]?.count;
  const rows = choices.attributes.map((choice) => choiceRow(choice, most));
  const more = { class: "link", "data-key": "more", onclick: () => goToLink(linkWith({ choices: limit * 4 }), true) };
  const clear = has.length > 0 && element("button", { class: "link", onclick: () => go({ has: [] }) }, "Clear");
  refill(
    byId("narrowing"),
    element(
      "div",
      { class: "top" },
      element("div", { class: "bar" }, element("h2", {}, "Narrow by attributes"), clear),
      found && element("p", { class: "quiet" }, count(found.total, "object matches", "objects match")),
    ),
    element("ul", { class: "chips", "aria-label": "Chosen attributes" }, chosen),
    element("ul", { class: "rows choices", "aria-label": "Attributes to add" }, rows),
    !rows.length && element("p", { class: "quiet" }, "No attribute narrows this further."),
    choices.total > limit && limit < MOST_CHOICES && element("button", more, "Show more"),
    found && matches(found),
  );
}

function choiceRow({ name, count: left }, most) {
  const text = label("attribute", name);
  const names = { "data-key": `choice ${name}`, "aria-label": `${text}, ${count(left, "object")}` };
  const button = element("button", { ...names, onclick: () => narrowBy(name) }, wholeName("attribute", name), element("small", {}, number(left)));
  button.style.setProperty("--share", `${(100 * left) / most}%`);
  return element("li", {}, button);
}

function matches({ total, objects }) {
  return element(
    "section",
    { "aria-label": "Matching objects" },
    element("div", { class: "bar" }, heading("h3", "Objects", total), pager("Matching objects", "matches", total, PAGE)),
    element("ul", { class: "chips" }, objects.map((name) => chip("found", "object", name))),
  );
}
