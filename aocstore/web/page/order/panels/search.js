// The search box, a combobox over the names of objects and attributes.

import { get } from "../../client/api.js";
import { focusDiagram } from "../diagram/diagram.js";
import { byId, element, number, pause } from "../../dom.js";
import { searchRoute } from "../../hooks.js";
import { go } from "../route.js";
import { wholeName } from "./text.js";

const TYPING_MILLISECONDS = 90;
const FIRST_MATCHES = 12;
const MOST_MATCHES = 768;
const input = byId("search");
const list = byId("results");
let results = [];
let active = 0;
let searching = null;

async function search(limit = FIRST_MATCHES, first = 0) {
  const typed = input.value;
  const text = typed.trim();
  results = [];
  await pause(TYPING_MILLISECONDS);
  if (typed !== input.value) return;
  const { results: found = [], total, failure } = text ? await get(searchRoute(), { q: typed, limit }).catch((failure) => ({ failure })) : {};
  if (typed !== input.value) return;
  results = found;
  const option = (index, ...content) => element("li", { id: `result-${index}`, role: "option", onclick: () => choose(index) }, ...content);
  const remark = (words) => element("li", { role: "option", "aria-disabled": "true", class: "quiet" }, words);
  const options = results.map(({ kind, name }, index) => option(index, wholeName(kind, name), element("small", { class: kind }, kind)));
  const offer = (words, more) => options.push(option(results.push({ more }) - 1, element("span", { class: "link" }, words)));
  if (failure) offer(`${failure.message} Try again`, () => search(limit));
  else if (!total) options.push(remark("No name matches."));
  else if (total > limit && limit < MOST_MATCHES) offer(`${limit} of ${number(total)} matches. Show more`, () => search(limit * 4, limit));
  else if (total > limit) options.push(remark(`${limit} of ${number(total)} matches. Add a word.`));
  list.replaceChildren(...options);
  open(text !== "" && document.activeElement === input);
  activate(first);
}

function open(shown) {
  list.hidden = !shown;
  input.ariaExpanded = String(shown);
  if (!shown) input.removeAttribute("aria-activedescendant");
}

function activate(index) {
  if (!results.length) return input.removeAttribute("aria-activedescendant");
  active = (index + results.length) % results.length;
  for (const option of list.children) option.ariaSelected = String(option === list.children[active]);
  input.setAttribute("aria-activedescendant", `result-${active}`);
  list.children[active].scrollIntoView({ block: "nearest" });
}

function choose(index) {
  if (!results[index]) return;
  const { kind, name, more } = results[index];
  if (more) return void (searching = more());
  go({ [kind]: name });
  input.value = "";
  results = [];
  open(false);
  focusDiagram();
}

export function enableSearch() {
  input.addEventListener("input", () => (searching = search()));
  input.addEventListener("focus", () => open(input.value !== ""));
  input.addEventListener("blur", () => open(false));
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const action = {
      ArrowDown: () => (list.hidden ? open(input.value !== "") : activate(active + 1)),
      ArrowUp: () => activate(active - 1),
      Enter: () => searching?.then(() => choose(active)),
      Escape: () => open(false),
    }[event.key];
    if (!action || event.isComposing) return;
    event.preventDefault();
    action();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.closest("input, textarea, dialog")) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}
