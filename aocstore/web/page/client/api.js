// Calls to the server.

import { token } from "./token.js";

class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** Send a request with the token. An array in `query` repeats its parameter. */
export async function request(path, query = {}, options = {}) {
  const fields = Object.entries(query).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const address = `/api/${path}?${new URLSearchParams(fields)}`;
  for (let sent = await token(); ; sent = await token(sent)) {
    const headers = { ...options.headers, Authorization: `Bearer ${sent}` };
    const response = await fetch(address, { ...options, headers, cache: "no-store" }).catch(() => {
      throw new Refusal(0, "The server does not answer.");
    });
    if (response.ok) return response;
    if (response.status === 401) continue;
    const answer = await response.json().catch(() => ({ detail: response.statusText }));
    throw new Refusal(response.status, answer.detail);
  }
}

export const get = async (path, query) => (await request(path, query)).json();

/** A handler for `catch` that turns "not in the store" into null, and throws any other error again. */
export function nullIfGone(error) {
  if (error.status === 404) return null;
  throw error;
}

export const getConcept = (id, query) => get(`concepts/${id}`, query).catch(nullIfGone);

/** The id of the concept that introduces an "object" or an "attribute". */
export async function conceptOf(kind, name) {
  // Browsers resolve the names "." and ".." in a path, however they are escaped.
  if (name !== "." && name !== "..") return (await get(`${kind}s/${encodeURIComponent(name)}`)).concept;
  const { results } = await get("search", { q: name });
  return results.find((result) => result.kind === kind && result.name === name)?.concept ?? null;
}

/**
 * Send a write, and return its answer. `body` is a value, its JSON text, or null for none.
 * If `signal` aborts, the write is either withdrawn, which throws, or too far along and returns as usual.
 */
export async function send(method, path, body, signal) {
  signal?.throwIfAborted();
  const headers = body == null ? {} : { "Content-Type": "application/json" };
  const text = body == null || typeof body === "string" ? body : JSON.stringify(body);
  return (await request(path, {}, { method, headers, body: text })).json();
}

export const edit = (one, signal) => send("POST", "edits", { edits: [one] }, signal);
