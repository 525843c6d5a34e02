// Readable names for members, whose attributes in the store end in a digest of their definition.

import { get } from "../client/api.js";

const DIGESTED = /^(.+#[0-9a-f]{4})[0-9a-f]{20}$/s;
let loaded = { revision: null, labels: {} };

export async function loadLabels({ revision }) {
  if (revision !== loaded.revision) loaded = { revision, labels: await get("classes/members") };
}

export const isMember = (attribute) => Object.hasOwn(loaded.labels, attribute);

/** The label of a member, or null. One that has left the store keeps a little of its digest. */
export function memberLabel(attribute) {
  return isMember(attribute) ? loaded.labels[attribute] : (DIGESTED.exec(attribute)?.[1] ?? null);
}
