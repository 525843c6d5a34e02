// The diff of a finding, and the command that applies it. It loads after the rest, as it reads files.

import { get } from "../client/api.js";
import { badge, count, element, number, pointerAtRest, refill } from "../dom.js";
import { commandLine } from "./command.js";
import { codeLine, folded, listing } from "./listing.js";
import { reload } from "./route.js";
import { code } from "./words.js";

const OPEN_LINES = 600;
const NAMED_FILES = 8;
const STATES = { changed: "has changed", gone: "is gone", unreadable: "cannot be read", new: "is new" };

export const change = element("section", { "aria-label": "Diff" });
let latest = 0;
let loading = null;
let shown = {};

/** Show the diff for these details of a finding, or nothing. Only the latest call is shown. */
export async function showChange(details) {
  const call = ++latest;
  const id = details?.finding.id;
  const fill = (...content) => refill(change, element("h3", {}, "Diff"), ...content);
  change.hidden = !id;
  change.ariaBusy = String(Boolean(id));
  if (id !== shown.id) {
    shown = { id };
    fill(element("p", { class: "quiet" }, "Reading the source…"));
  }
  // With one request at a time, quick typing or clicking leaves no queue at the server.
  await loading;
  if (!id || call !== latest) return;
  loading = get(`classes/findings/${id}/diff`).catch(({ message }) => ({ failure: message }));
  const preview = await loading;
  await pointerAtRest();
  if (call !== latest) return;
  const state = JSON.stringify([preview, details.commands]);
  if (state !== shown.state) fill(...described(preview, details));
  shown = { id, state };
  change.ariaBusy = "false";
}

const again = () => element("button", { class: "cancel", "data-key": "again", onclick: reload }, "Check again");
const warning = (...content) => element("div", { class: "note blocked" }, ...content);

function described({ failure, refusal, stale, files }, { finding, commands }) {
  if (failure) return [warning(`The diff could not be loaded. ${failure}`), again()];
  if (refusal) return [warning(element("strong", {}, "This move must be made by hand: "), refusal)];
  if (stale.length) return outdated(stale, commands);
  const advice = finding.safe
    ? "This page changes no file. To make the change, run:"
    : "This move is blocked, so it may break the code. To make it all the same, run:";
  let budget = OPEN_LINES;
  return [
    element("p", {}, advice),
    commandLine(commands.apply, commands.shell),
    files.map((file, place) => fileDiff(file, (budget -= file.lines.length) > 0 || !place)),
  ];
}

function outdated(stale, { scans, shell }) {
  const named = stale.slice(0, NAMED_FILES).map(({ path, state }) => element("li", {}, code(path), ` ${STATES[state]}`));
  const rest = stale.length > named.length && element("li", {}, `and ${count(stale.length - named.length, "more file")}`);
  return [
    warning(element("strong", {}, "The code is not as it was scanned."), element("ul", {}, named, rest)),
    element("p", {}, "Any file can make a move unsafe, so the diff needs a new scan. Add any ", code("--root"), " that you gave before."),
    scans.map((line) => commandLine(line, shell)),
    again(),
  ];
}

function fileDiff({ path, is_new, lines }, isOpen) {
  const tally = (sign) => number(lines.filter((line) => line[0] === sign).length);
  const summary = [code(path), is_new && badge("new file"), badge(`+${tally("+")}`, "safe"), badge(`−${tally("-")}`, "blocked")];
  return folded(summary, isOpen, () => [listing(`Diff of ${path}`, numbered(lines))]);
}

function numbered(lines) {
  let before, after;
  return lines.map((line) => {
    const [sign, text] = [line[0], line.slice(1)];
    if (sign === "+") return codeLine([null, after++], text, "added");
    if (sign === "-") return codeLine([before++, null], text, "removed");
    if (sign === " ") return codeLine([before++, after++], text);
    if (sign === "@") [before, after] = line.match(/(?<=[-+])\d+/g).map(Number);
    return codeLine([null, null], line, "hunk");
  });
}
