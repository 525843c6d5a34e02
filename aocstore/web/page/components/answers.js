// Questions to the directory. The last answer of each route is kept until the directory changes.

import { get } from "../client/api.js";
import { lastPage } from "../dom.js";
import { offsetOf } from "../pager.js";

const kept = new Map();
let known = null;

export const forget = () => kept.clear();

/** Forget the answers if the server has spoken since. It gives a new `store` after each change. */
export function keepWhile(store) {
  if (store !== known) forget();
  known = store;
}

export function ask(route, query) {
  const key = JSON.stringify(query);
  if (kept.get(route)?.key !== key) {
    const answer = get(`directory/${route}`, query);
    answer.catch(() => kept.delete(route));
    kept.set(route, { key, answer });
  }
  return kept.get(route).answer;
}

/** Load an answer with several lists, each at the page that the address names or else at its last. */
export async function withPages(lists, size, load) {
  const offsets = (clamp) => Object.fromEntries(lists.map((list) => [`${list}_offset`, clamp(list, offsetOf(`${list}-page`, size))]));
  const answer = await load({ ...offsets((_, offset) => offset), limit: size });
  if (lists.every((list) => answer[list].items.length || !answer[list].total)) return answer;
  return load({ ...offsets((list, offset) => Math.min(offset, lastPage(answer[list].total, size))), limit: size });
}

/** A handler for `catch` that returns the refusal of a name that means no component, or several. */
export function unknownName(error) {
  if (error.status === 404 || error.status === 422) return { refusal: error };
  throw error;
}
