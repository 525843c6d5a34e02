// The stream of changes. EventSource cannot send the token's header, so this reads it with fetch.

import { get, request } from "./api.js";
import { pause } from "./dom.js";

const RETRY_MILLISECONDS = 1500;

/** Report each change after revision `since`, for ever. `onReset` means that some were missed. */
export async function listen(since, { onChange, onReset, onConnection }) {
  for (let missed = false; ; await pause(RETRY_MILLISECONDS)) {
    try {
      if (missed) {
        since = (await get("info")).revision;
        missed = false;
        onReset();
      }
      const response = await request("events", { since });
      onConnection(true);
      for await (const { event, data } of messages(response)) {
        missed = event === "reset";
        if (missed) break;
        if (event !== "change") continue;
        const change = JSON.parse(data);
        since = change.revision;
        onChange(change);
      }
    } catch (error) {
      missed ||= error.status >= 400;
    }
    if (!missed) onConnection(false);
  }
}

async function* messages(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let message = {};
  try {
    for (let chunk; !(chunk = await reader.read()).done; ) {
      const lines = (unfinished + chunk.value).split(/\r?\n/);
      unfinished = lines.pop();
      for (const line of lines) {
        const field = /^(event|data): ?(.*)$/s.exec(line);
        if (field) message[field[1]] = field[2];
        if (line) continue;
        yield message;
        message = {};
      }
    }
  } finally {
    await reader.cancel();
  }
}
