// The panel that narrows the objects by attributes, with the count that each choice would leave.

import { get } from "../../client/api.js";
import { byId, count, element, lastPage, number, pager, refill } from "../../dom.js";
import { chip, chipAction, heading } from "./names.js";
import { go } from "../route.js";

const PAGE = 12;
const MOST_CHOICES = 768;
let paging = { key: null };

export async function loadNarrowing(has) {
  const key = JSON.stringify(has);
  if (paging.key !== key) paging = { key, offset: 0, choices: PAGE };
  const { offset, choices: limit } = paging;
  const [choices, found] = await Promise.all([
    get("narrowings", { attribute: has, limit }),
    has.length ? get("find", { attribute: has, offset, limit: PAGE }) : null,
  ]);
  if (!offset || found.objects.length) return { has, choices, found, offset, limit };
  paging.offset = lastPage(found.total, PAGE);
  return loadNarrowing(has);
}

export function showNarrowing({ has, choices, found, offset, limit }, reload) {
  const turn = (wanted) => {
    Object.assign(paging, wanted);
    reload();
  };
  const chosen = has.map((name) => {
    const drop = () => go({ has: has.filter((other) => other !== name) });
    return chip("chosen", "attribute", name, chipAction("chosen", `Stop narrowing by ${name}`, "×", drop));
  });
  const most = found?.total ?? choices.attributes[0]?.count;
  const rows = choices.attributes.map((choice) => choiceRow(choice, most, has));
  const more = { class: "link", "data-key": "more", onclick: () => turn({ choices: limit * 4 }) };
  refill(
    byId("narrowing"),
    element(
      "div",
      { class: "bar" },
      element("h2", {}, "Narrow by attributes"),
      has.length > 0 && element("button", { class: "link", onclick: () => go({ has: [] }) }, "Clear"),
    ),
    element("ul", { class: "chips", "aria-label": "Chosen attributes" }, chosen),
    element("ul", { class: "rows choices", "aria-label": "Attributes to add" }, rows),
    !rows.length && element("p", { class: "quiet" }, "No attribute narrows this further."),
    rows.length === limit && limit < MOST_CHOICES && element("button", more, "Show more"),
    found && matches(found, offset, (wanted) => turn({ offset: wanted })),
  );
}

function choiceRow({ name, count: left }, most, has) {
  const names = { "data-key": `choice ${name}`, "aria-label": `${name}, ${count(left, "object")}`, title: name };
  const onclick = () => go({ has: [...has, name] });
  const button = element("button", { ...names, onclick }, element("bdi", {}, name), element("small", {}, number(left)));
  button.style.setProperty("--share", `${(100 * left) / most}%`);
  return element("li", {}, button);
}

function matches({ total, objects }, offset, turnTo) {
  return element(
    "section",
    { "aria-label": "Matching objects" },
    element("div", { class: "bar" }, heading("h3", "Objects", total), pager("Matching objects", total, offset, PAGE, turnTo)),
    element("ul", { class: "chips" }, objects.map((name) => chip("found", "object", name))),
  );
}
