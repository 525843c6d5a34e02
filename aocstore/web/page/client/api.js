// Calls to the server.

import { nextEvent, sentence } from "../dom.js";
import { token } from "./token.js";

const CANCEL_MILLISECONDS = 3000;

class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
    this.mayPass = status === 0 || status >= 500;
  }
}

// Every request names the run of the server that first answered, and any other run refuses it.
let service = null;
let onRestart;
export const restarted = new Promise((resolve) => (onRestart = resolve));

/** Send a request with the token. An array in `query` repeats its parameter. */
export async function request(path, query = {}, options = {}) {
  const fields = Object.entries(query).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const address = `/api/${path}?${new URLSearchParams(fields)}`;
  for (let sent = await token(); ; sent = await token(sent)) {
    const headers = { ...options.headers, Authorization: `Bearer ${sent}`, ...(service && { "Service-Id": service }) };
    const response = await fetch(address, { ...options, headers, cache: "no-store" }).catch(() => {
      options.signal?.throwIfAborted();
      throw new Refusal(0, "The server does not answer.");
    });
    if (response.status === 401) continue;
    service ??= response.headers.get("Service-Id");
    if (response.ok) return response;
    if (response.status === 410) {
      onRestart();
      throw new Refusal(410, "The server was restarted, perhaps on another store. Nothing was saved. Cancel to see what it serves now.");
    }
    const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
    throw new Refusal(response.status, detail);
  }
}

export const get = async (path, query) => (await request(path, query)).json();

/** A handler for `catch` that turns "not in the store" into null, and throws any other error again. */
export function nullIfGone(error) {
  if (error.status === 404) return null;
  throw error;
}

export const getConcept = (id, query) => get(`concepts/${id}`, query).catch(nullIfGone);

/** What the store has on an "object" or an "attribute", or null. An object's `data` is JSON text, or "". */
export async function lookUp(kind, name) {
  const found = await get(kind, { name, ...(kind === "object" && { as_text: true }) }).catch(nullIfGone);
  return found && { ...found, kind, data: found.data ?? "" };
}

/**
 * Send a write, and return its answer. `body` is a value, its JSON text, or null for none.
 * If `signal` aborts, the write is either withdrawn, which throws, or too far along and returns as usual.
 */
export async function send(method, path, body, signal) {
  signal?.throwIfAborted();
  const [id, connection] = [crypto.randomUUID(), new AbortController()];
  const headers = { "Write-Id": id, ...(body != null && { "Content-Type": "application/json" }) };
  const text = body == null || typeof body === "string" ? body : JSON.stringify(body);
  if (signal) nextEvent(signal, "abort").then(() => withdraw(id, connection));
  try {
    return await (await request(path, {}, { method, headers, body: text, signal: connection.signal })).json();
  } catch (error) {
    if (error.status === 0) throw new Refusal(0, "The server does not answer. Once it does, see whether the change was saved.");
    if (signal?.aborted && error.status) throw signal.reason;
    throw error;
  }
}

/** Send one edit to `path`. Its `data`, if it has any, is JSON text and goes as it is, so that no number is rounded. */
export async function edit(path, { data, ...fields }, signal) {
  try {
    if (data) JSON.parse(data);
  } catch (error) {
    throw new Error(`The data is not JSON: ${error.message}`);
  }
  const text = JSON.stringify(fields).slice(0, -1) + (data ? `,"data":${data}` : "");
  return send("POST", path, `{"edits":[${text}}]}`, signal).catch((error) => {
    if (error.status) error.message = sentence(error.message.replace(/^edit 1: /, ""));
    throw error;
  });
}

/** Only the server knows whether the commit has begun. If it is silent, hanging up also drops a write that waits. */
async function withdraw(id, connection) {
  try {
    const response = await request("cancel", { id }, { method: "POST", signal: AbortSignal.timeout(CANCEL_MILLISECONDS) });
    if ((await response.json()).cancelled) connection.abort();
  } catch {
    connection.abort(new Refusal(0));
  }
}
