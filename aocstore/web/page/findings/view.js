// The findings of a class scan: their ranked list, beside the one that is open.

import { fields } from "../address.js";
import { get } from "../client/api.js";
import { byId, element } from "../dom.js";
import { detail, loadFinding, showFinding } from "./detail.js";
import { filters, showFilters } from "./filters.js";
import { list, loadList, showList } from "./list.js";
import { loadLabels, memberLabel } from "./members.js";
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

// An edited file, a dismissal and a scan that only moves lines make no revision, and so no event.
addEventListener("focus", () => !main.hidden && reload());

export default {
  name: "findings",
  label: "Findings",
  suits: (store) => store.classes,
  load,
  prepare,
  attributeLabel: memberLabel,
  searchRoute: "classes/search",
};
