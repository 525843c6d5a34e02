// The controls above the list. They are made once, so that typing is never interrupted.

import { go } from "../address.js";
import { element, refill } from "../dom.js";
import { currentFilters, linkToFilters } from "./route.js";
import { KINDS } from "./words.js";

const text = element("input", {
  type: "search",
  "aria-label": "Filter by file, class or member",
  placeholder: "File, class or member",
  autocomplete: "off",
  spellcheck: "false",
  // Back passes over the single letters.
  oninput: () => go(linkToFilters({ q: text.value }), currentFilters().q !== ""),
});
const kind = element(
  "select",
  { "aria-label": "Kind", onchange: () => go(linkToFilters({ kind: kind.value })) },
  element("option", { value: "" }, "All kinds"),
  Object.entries(KINDS).map(([value, label]) => element("option", { value }, label)),
);
const safe = element("input", { type: "checkbox", onchange: () => go(linkToFilters({ safe: safe.checked && 1 })) });
const safeOnly = element("label", {}, safe, "Safe only");
const states = element("nav", { class: "states", "aria-label": "State" });

export const filters = element("div", { class: "filters" }, states, text, kind, safeOnly);

export function showFilters() {
  const now = currentFilters();
  if (text.value !== now.q) text.value = now.q;
  kind.value = now.kind;
  safe.checked = now.safe;
  safeOnly.hidden = now.dismissed;
  const state = (label, dismissed) => {
    const href = linkToFilters({ dismissed: dismissed && 1 });
    return element("a", { href, "aria-current": dismissed === now.dismissed && "true", "data-key": label }, label);
  };
  refill(states, state("Open", false), state("Dismissed", true));
}
