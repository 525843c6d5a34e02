// Recent changes: the list of them, and what the rest of the page should highlight.

import { byId, count, element, number, refill } from "../../dom.js";
import { goToName } from "../route.js";

const FRESH_MILLISECONDS = 6000;
const LISTED = 30;
const marks = new Map();
let recent = [];
let fadeTimer;

/** The CSS class "fresh" if a thing has just changed, or else "". `note` lists the kinds of thing. */
export const freshness = (kind, key) => (marks.get(`${kind} ${key}`) > performance.now() ? "fresh" : "");

/** Record a change. This draws nothing, so a burst of changes costs little. */
export function note(change) {
  const until = performance.now() + FRESH_MILLISECONDS;
  const touched = {
    concept: [...change.concepts_added, ...change.concepts_relabelled],
    edge: change.edges_added,
    up: change.edges_added.map(([child]) => child),
    down: change.edges_added.map(([, parent]) => parent),
    object: Object.keys(change.objects),
    attribute: Object.keys(change.attributes),
  };
  for (const [kind, keys] of Object.entries(touched)) for (const key of keys) marks.set(`${kind} ${key}`, until);
  recent = [change, ...recent.slice(0, LISTED - 1)];
}

export function showActivity() {
  for (const [key, until] of marks) if (until < performance.now()) marks.delete(key);
  if (recent.length) refill(byId("changes"), recent.map(entry));
  clearTimeout(fadeTimer);
  fadeTimer = setTimeout(() => {
    for (const marked of document.querySelectorAll(".fresh")) marked.classList.remove("fresh");
  }, FRESH_MILLISECONDS);
}

function entry(change) {
  const { revision, summary, objects, attributes } = change;
  const kind = Object.keys(objects).length ? "object" : "attribute";
  const moves = Object.entries(kind === "object" ? objects : attributes);
  const named = moves.slice(0, 2).map(([name, [before, after]]) => {
    if (after === null) return element("span", { class: "gone" }, "− ", element("bdi", {}, name));
    const link = { class: "link", "data-key": `${revision} ${name}`, onclick: () => goToName(kind, name) };
    return element("button", link, before === null ? "+ " : "~ ", element("bdi", {}, name));
  });
  const rest = moves.length > named.length && `and ${number(moves.length - named.length)} more`;
  const large = summary && `A large change: now ${count(summary.objects, "object")}`;
  return element("li", {}, element("small", {}, `r${revision}`), named, rest, large);
}
