// The stream of changes. EventSource cannot send the token's header, so this reads it with fetch.

import { request } from "./api.js";
import { nextEvent, pause } from "../dom.js";

const RETRY_MILLISECONDS = 1500;
const SILENT_MILLISECONDS = 4000; // The server sends something each second.

/** Report each change after revision `since`, for ever. `onReset` means that some may be missing. */
export async function listen(since, { onChange, onReset, onConnection }) {
  for (;;) {
    // A browser opens at most six connections to a server, so hidden tabs must not hold one each.
    while (document.hidden) await nextEvent(document, "visibilitychange");
    const hiding = new AbortController();
    document.addEventListener("visibilitychange", () => hiding.abort(), { signal: hiding.signal });
    const silence = new AbortController();
    let timer;
    const heard = () => {
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), SILENT_MILLISECONDS);
    };
    try {
      heard();
      const response = await request("events", { since }, { signal: AbortSignal.any([hiding.signal, silence.signal]) });
      onConnection(true);
      for await (const { event, data } of messages(response, heard)) {
        if (!data) continue;
        const content = JSON.parse(data);
        since = content.revision;
        (event === "change" ? onChange : onReset)(content);
      }
    } catch {
      // Whatever broke the stream, the loop connects again.
    }
    if (hiding.signal.aborted) continue;
    hiding.abort();
    onConnection(false);
    await pause(RETRY_MILLISECONDS);
  }
}

async function* messages(response, heard) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let message = {};
  for (let chunk; !(chunk = await reader.read()).done; ) {
    heard();
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) {
      const field = /^(event|data): (.*)$/s.exec(line);
      if (field) message[field[1]] = field[2];
      if (line) continue;
      yield message;
      message = {};
    }
  }
}
