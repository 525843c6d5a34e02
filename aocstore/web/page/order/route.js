// The order's part of the address.

import * as address from "../address.js";
import { conceptOf } from "../client/api.js";
import { report } from "../dom.js";

/**
 * Read the route. `concept` is an id, and `object` is the own object of it that the user asked for. Both
 * may be null. `has` lists the attributes to narrow by. `up` and `down` are offsets into the parents and children.
 */
export function currentRoute() {
  const [fields, whole] = [address.fields(), address.whole];
  const has = [...new Set(fields.getAll("has"))].filter(Boolean);
  return { concept: whole("concept"), object: fields.get("object") || null, has, up: whole("up") ?? 0, down: whole("down") ?? 0 };
}

function linkTo({ concept = null, object = null, has = currentRoute().has, up = 0, down = 0 }) {
  return address.linkTo({ concept, object, has, up: up || null, down: down || null });
}

/** Write a route to the address without loading it. */
export const record = (route, replace = false) => address.record(linkTo(route), replace);
export const go = (route) => address.go(linkTo(route));

export const goToFound = ({ kind, name, concept }) => go({ concept, object: kind === "object" ? name : null });
export const goToName = (kind, name) => conceptOf(kind, name).then((concept) => goToFound({ kind, name, concept }), report);
