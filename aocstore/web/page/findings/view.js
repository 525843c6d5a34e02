// The findings of a class scan: their ranked list, beside the one that is open.

import { fields } from "../address.js";
import { get, lookUp } from "../client/api.js";
import { byId, element, notify } from "../dom.js";
import { detail, loadFinding, showFinding } from "./detail.js";
import { filters, showFilters } from "./filters.js";
import { list, loadList, showList } from "./list.js";
import { isMember, loadLabels, memberLabel } from "./members.js";
import { reload } from "./route.js";

const main = byId("findings");
main.append(element("section", { id: "ranking", class: "panel", "aria-label": "Findings" }, filters, list), detail);

async function load(store) {
  const id = fields().get("finding") || null;
  const [page, details] = await Promise.all([loadList(), id && loadFinding(id)]);
  return () => {
    main.classList.toggle("open", id !== null);
    showFilters();
    showList(page, id);
    return showFinding(id, details, store);
  };
}

async function prepare(store) {
  await loadLabels(store);
  // After a scan, this has the ranking ready by the time that the reader asks for it.
  get("classes/findings", { limit: 0 }).catch(() => {});
}

/** The store would refuse the edit of a class, so no form opens for one. */
async function editObject(name) {
  const object = name !== null && (await lookUp("object", name));
  const isClass = Boolean(object?.data) && Array.isArray(JSON.parse(object.data)?.bases) && object.attributes.every(isMember);
  if (isClass) notify("A class has the members of its source. Change that, and run aocstore classes scan again.");
  return isClass;
}

// An edited file, a dismissal and a scan that only moves lines make no revision, and so no event.
addEventListener("focus", () => !main.hidden && reload());

export default {
  name: "findings",
  label: "Findings",
  suits: (store) => store.classes,
  load,
  prepare,
  editObject,
  attributeLabel: memberLabel,
  searchRoute: "classes/search",
};
