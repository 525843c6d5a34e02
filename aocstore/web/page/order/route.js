// The order's part of the address.

import * as address from "../address.js";

/** The fields with the pages of a concept's lists, which have the names of those lists. */
const LIST_FIELDS = ["own_attributes", "own_objects", "intent", "extent", "parents", "children"];
const NARROWING_FIELDS = ["matches", "choices"];

export const NOWHERE = { concept: null, object: null, attribute: null, has: [], up: 0, down: 0, pages: {} };

const valuesOf = (names) => Object.fromEntries(names.map((name) => [name, address.whole(name)]));

/**
 * Read the route. The place is the concept of `object`, or else of `attribute`, or else that with the id `concept`.
 * All three may be null. `has` lists the attributes to narrow by. `up` and `down` are the diagram's offsets
 * into the parents and children.
 */
export function currentRoute() {
  const [fields, whole] = [address.fields(), address.whole];
  const has = address.distinct("has");
  const names = { object: fields.get("object") || null, attribute: fields.get("attribute") || null };
  return { concept: whole("concept"), ...names, has, up: whole("up") ?? 0, down: whole("down") ?? 0, pages: valuesOf(LIST_FIELDS) };
}

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** Tell whether two routes differ in no more than their pages. */
export const samePlace = (one, other) => ["concept", "object", "attribute", "has"].every((field) => same(one[field], other?.[field]));

/** The link to a route. Unless it has other attributes to narrow by, that panel stays as it is. */
export function linkTo({ concept, object, attribute, has = currentRoute().has, up, down, pages }) {
  const narrowing = same(has, currentRoute().has) && valuesOf(NARROWING_FIELDS);
  return address.linkTo({ concept, object, attribute, has, up: up || null, down: down || null, ...pages, ...narrowing });
}

/** Write a route to the address without loading it. */
export const record = (route, replace = false) => address.record(linkTo(route), replace);
export const go = (route) => address.go(linkTo(route));
export const narrowBy = (name) => go({ has: [...new Set([...currentRoute().has, name])] });
