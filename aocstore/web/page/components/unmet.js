// The screen of the requirements that nothing meets.

import { get } from "../client/api.js";
import { count, joined } from "../dom.js";
import { loadPage } from "../pager.js";
import { listing, requirementText, title } from "./parts.js";
import { bare, componentLink, link, PAGE, place } from "./places.js";

export async function loadUnmet() {
  const page = await loadPage("page", PAGE, (offset) => get("directory/check", { offset, limit: PAGE }));
  const wanted = (text) => link(place({ q: bare(text) }), requirementText(text), { title: "Find what is named like it" });
  const row = ({ component, requirement }) => [componentLink(component), " requires ", joined([requirement].flat().map(wanted), " or ")];
  return {
    title: "Unmet requirements",
    content: () => [
      ...title("Directory", count(page.total, "unmet requirement")),
      listing({ label: "Unmet", field: "page", page, row, empty: "Every requirement is met." }),
    ],
  };
}
