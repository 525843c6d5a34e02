// The search box, a combobox over the names of objects and attributes.

import { get } from "../../client/api.js";
import { focusDiagram } from "../diagram/diagram.js";
import { byId, element, pause, report } from "../../dom.js";
import { goToFound } from "../route.js";

const TYPING_MILLISECONDS = 90;
const input = byId("search");
const list = byId("results");
let results = [];
let active = 0;
let searching = null;

async function search() {
  const text = input.value;
  await pause(TYPING_MILLISECONDS);
  if (text !== input.value) return;
  const found = text ? (await get("search", { q: text, limit: 12 })).results : [];
  if (text !== input.value) return;
  results = found;
  const options = found.map(({ kind, name }, index) =>
    element(
      "li",
      { id: `result-${index}`, role: "option", onclick: () => choose(index) },
      element("bdi", {}, name),
      element("small", { class: kind }, kind),
    ),
  );
  const nothing = element("li", { role: "option", "aria-disabled": "true", class: "quiet" }, "No name matches.");
  list.replaceChildren(...(found.length ? options : [nothing]));
  open(text !== "" && document.activeElement === input);
  activate(0);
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
  goToFound(results[index]);
  input.value = "";
  results = [];
  open(false);
  focusDiagram();
}

export function enableSearch() {
  input.addEventListener("input", () => (searching = search().catch(report)));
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
