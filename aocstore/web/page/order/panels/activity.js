// Recent changes: the list of them, and what the rest of the page should highlight.

import { byId, count, element, refill } from "../../dom.js";
import { wholeName } from "./text.js";
import { linkTo } from "../route.js";

const FRESH_MILLISECONDS = 6000;
const LISTED = 30;
const NAMED = 3;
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

/** Record that the changes up to a revision were missed. A large change already has its entry. */
export function noteGap({ revision }) {
  if (recent[0]?.revision !== revision) recent = [{ revision, isGap: true }, ...recent.slice(0, LISTED - 1)];
}

export function showActivity() {
  for (const [key, until] of marks) if (until < performance.now()) marks.delete(key);
  if (recent.length) refill(byId("changes"), recent.map(entry));
  clearTimeout(fadeTimer);
  fadeTimer = setTimeout(() => {
    for (const marked of document.querySelectorAll(".fresh")) marked.classList.remove("fresh");
  }, FRESH_MILLISECONDS);
}

function entry({ revision, isGap, summary, objects, attributes }) {
  const line = (...content) => element("li", {}, element("small", {}, `r${revision}`), ...content);
  if (isGap) return line(element("span", { class: "quiet" }, "Changes up to here were missed."));
  if (summary) return line(`A large change: now ${count(summary.objects, "object")}`);
  const cameOrWent = ([, move]) => move.includes(null);
  const [ofObjects, ofAttributes] = [Object.entries(objects), Object.entries(attributes)];
  // Attributes also move as a mere result of an object's coming or going.
  const telling = ofObjects.some(cameOrWent) ? ofAttributes.filter(cameOrWent) : ofAttributes;
  const names = (kind, moves) => [
    ...moves.toSorted((a, b) => cameOrWent(b) - cameOrWent(a)).slice(0, NAMED).map((move) => moved(revision, kind, move)),
    moves.length > NAMED && element("span", {}, `and ${count(moves.length - NAMED, `more ${kind}`)}`),
  ];
  return line(names("object", ofObjects), names("attribute", telling));
}

function moved(revision, kind, [name, [before, after]]) {
  if (after === null) return element("span", { class: `gone ${kind}` }, "− ", wholeName(kind, name));
  const link = { class: kind, "data-key": `${revision} ${kind} ${name}`, href: linkTo({ [kind]: name }) };
  return element("a", link, before === null ? "+ " : "~ ", wholeName(kind, name));
}
