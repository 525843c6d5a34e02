// The view of a component directory: a bar, the screen that the address names, and the live changes.

import { fields, go } from "../address.js";
import { get } from "../client/api.js";
import { badge, byId, element, nextEvent, number, refill } from "../dom.js";
import { ask, forget, keepWhile, unknownName } from "./answers.js";
import { loadFinding } from "./finding.js";
import { loadImpact } from "./impact.js";
import { followLive, livePanel } from "./live.js";
import { option, renew, typedField } from "./parts.js";
import { isInView, link, place, searchInView, toSearch } from "./places.js";
import { loadProfile } from "./profile.js";
import { offerRegistration } from "./registering.js";
import { offerRemoval } from "./removing.js";
import { loadUnmet } from "./unmet.js";

const SCREENS = { component: loadProfile, without: loadImpact, "without-all": loadImpact, unmet: loadUnmet };
const screenField = () => Object.keys(SCREENS).find((field) => fields().get(field));

const searchField = typedField(
  "Find by name, service or tag",
  (q) => toSearch({ ...searchInView(), q }),
  () => !fields().get("q"),
);
const links = element("nav", { class: "chips", "aria-label": "Directory" });
const register = element("button", { class: "primary writes", onclick: () => offerRegistration() }, "Register");
const side = element("section", { class: "panel side", "aria-label": "Narrow by services and tags" });
const screen = element("div", { class: "panel screen" });
const main = byId("components");
main.classList.add("components");
main.append(element("div", { class: "tools" }, searchField(), links, register), screen, side, livePanel);

addEventListener("keydown", (event) => {
  if (main.hidden || event.key !== "/" || event.target.closest("input, textarea, dialog")) return;
  event.preventDefault();
  searchField(fields().get("q")).select();
});

async function load(store) {
  keepWhile(store);
  const field = screenField();
  const [shown, unmet] = await Promise.all([(SCREENS[field] ?? loadFinding)(fields().get(field)), ask("check", { limit: 0 })]);
  return () => {
    const isElsewhere = screen.dataset.title !== shown.title;
    const hadFocus = Boolean(document.activeElement?.closest("#components > .panel"));
    searchField(fields().get("q"));
    refill(
      links,
      option(place(), "All components", !field && toSearch(searchInView()) === place()),
      option(place({ unmet: 1 }), ["Unmet requirements ", badge(number(unmet.total), unmet.total ? "bad" : "")], field === "unmet"),
    );
    renew(screen, shown.content);
    renew(side, shown.side);
    screen.dataset.title = shown.title;
    if (isElsewhere) {
      screen.scrollTop = 0;
      if (hadFocus) screen.querySelector("h2").focus();
    }
    followLive(reload, store.revision);
    return shown.title;
  };
}

function reload() {
  forget();
  go(location.hash, true);
}

/** The profile of the component that is this object of the store, or null for any other object. */
async function componentOf(name) {
  const found = await get("directory/profile", { name, limit: 0 }).catch(unknownName);
  return found.name === name ? found : null;
}

async function removeObject(name) {
  if (!(await componentOf(name))) return false;
  await offerRemoval(name);
  return true;
}

async function editObject(name) {
  if (name !== null) {
    const present = await componentOf(name);
    if (present) offerRegistration(present);
    return present !== null;
  }
  // Other objects may share the store, so the form can hand over to the order's own.
  const plain = element("button", { type: "button", class: "link", onclick: () => dialog.close("plain") }, "Add a plain object instead");
  offerRegistration(null, plain);
  const dialog = plain.closest("dialog");
  await nextEvent(dialog, "close");
  return dialog.returnValue !== "plain";
}

/** The store keeps a component's record as the data of its object. */
function objectLink(name, data) {
  const isComponent = Array.isArray(JSON.parse(data || "null")?.requires);
  return isComponent ? link(place({ component: name }), "Requirements, dependants and impact", { class: "link" }) : null;
}

export default {
  name: "components",
  label: "Components",
  // A registry may be empty for a while, which should not move its reader elsewhere.
  suits: (store) => store.components || isInView(),
  load,
  removeObject,
  editObject,
  objectLink,
};
