// The screen of the requirements that nothing meets.

import { get } from "../client/api.js";
import { count, element } from "../dom.js";
import { loadPage } from "../pager.js";
import { listing, requirementText, title } from "./parts.js";
import { componentLink, PAGE } from "./places.js";

export async function loadUnmet() {
  const page = await loadPage("page", PAGE, (offset) => get("directory/check", { offset, limit: PAGE }));
  const row = ({ component, requirement }) => [element("p", {}, componentLink(component), " requires ", requirementText(requirement))];
  return {
    title: "Unmet requirements",
    content: () => [
      ...title("Directory", count(page.total, "unmet requirement")),
      listing({ label: "Unmet", field: "page", page, row, empty: "Every requirement is met." }),
    ],
  };
}
