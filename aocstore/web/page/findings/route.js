// The fields of the address: the filters `q`, `kind`, `safe` and `dismissed`, the list's `page`, and the open `finding`.

import { fields, go, linkWith } from "../address.js";
import { KINDS } from "./words.js";

export function currentFilters() {
  const address = fields();
  return {
    q: address.get("q") ?? "",
    kind: Object.hasOwn(KINDS, address.get("kind")) ? address.get("kind") : "",
    safe: address.has("safe"),
    dismissed: address.has("dismissed"),
  };
}

export const linkToFinding = (id) => linkWith({ finding: id });
export const linkToFilters = (changed) => linkWith({ ...changed, page: null });
export const reload = () => go(linkWith({}), true);
