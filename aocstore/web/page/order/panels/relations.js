// Follows a relational attribute to its concept, in this store or in that of another kind.

import { linkTo } from "../../address.js";
import { get } from "../../client/api.js";
import { labelled, openDialog } from "../../dialog.js";
import { element, report } from "../../dom.js";
import { listed } from "./names.js";
import { go } from "../route.js";

export const follow = (name, target) => (target.is_here ? followHere(target).catch(report) : followElsewhere(name, target));

/** The concept with just the objects that match a selection, if the order has one. They may share more attributes. */
export const conceptOfMatches = ({ concept, children, children_total }) => concept ?? (children_total === 1 ? children[0] : null);

async function followHere({ attributes }) {
  const concept = conceptOfMatches(await get("classify", { attribute: attributes, limit: 1 }));
  go(concept ? { concept: concept.id, has: [] } : { has: attributes });
}

/** A token opens one store only, so the other kind needs a server of its own. Its link is kept for the tab. */
function followElsewhere(name, { kind, attributes }) {
  const key = `aocstore-link ${kind}`;
  const having = attributes.length ? ` with ${listed("attribute", { items: attributes }, 8)}` : "";
  const input = element("input", { name: "link", type: "url", pattern: "https?://.*", required: true, autocomplete: "off", value: sessionStorage.getItem(key) });
  openDialog({
    title: name,
    content: [
      element("p", {}, `It leads to each ${kind}${having}. Those are in `, element("code", {}, `${kind}.db`), ", beside this store."),
      element("p", { class: "quiet" }, "Run ", element("code", {}, "aocstore serve --port 0"), " on that file."),
      labelled("The link that it prints", input),
    ],
    action: "Follow",
    act: () => {
      const link = new URL(input.value);
      sessionStorage.setItem(key, link);
      link.hash = linkTo({ token: new URLSearchParams(link.hash.slice(1)).get("token"), has: attributes });
      location.assign(link);
    },
  });
}
