// Who came, went or changed since this view was first opened.
//
// A renewal makes no revision, and neither does an expiry under a read-only server. So while any lease
// runs, this asks the server each second.

import { get } from "../client/api.js";
import { element, number, refill } from "../dom.js";
import { leasesInView, showLeases } from "./leases.js";
import { quiet } from "./parts.js";
import { componentLink, isInView, link, nameText, place } from "./places.js";

const BEAT_MILLISECONDS = 1000;
const FRESH_MILLISECONDS = 6000;
const LISTED = 30;

export const livePanel = element("section", { class: "panel live-panel", "aria-label": "Arrivals and departures" });

let since = null;
let entries = [];
let leases = 0;
let timer;
let isAsking = false;
let isDue = false;

/**
 * Catch up now, the first time from the revision `start`, and go on while leases run.
 * `onLapse` hears of an expiry that made no revision.
 */
export async function followLive(onLapse, start = null) {
  since ??= start;
  clearTimeout(timer);
  markFresh();
  // After a large import the answer is slow, so the calls that come meanwhile share one more.
  isDue = isAsking;
  if (isAsking || !isInView()) return;
  isAsking = true;
  const name = leasesInView();
  const pulse = document.hidden ? null : await get("directory/pulse", { name, since: since ?? [], limit: LISTED }).catch(restartIfPruned);
  isAsking = false;
  if (pulse) {
    const hasLapsed = pulse.revision === since && pulse.leases < leases;
    const isNews = note(pulse.items) || pulse.leases !== leases;
    [since, leases] = [pulse.revision, pulse.leases];
    showLeases(name, pulse.left);
    if (isNews) showEntries();
    markFresh();
    if (hasLapsed) onLapse();
  }
  if (isDue || !pulse || leases || entries.some(isFresh)) timer = setTimeout(followLive, isDue ? 0 : BEAT_MILLISECONDS, onLapse);
}

function restartIfPruned(error) {
  if (error.status === 409) since = null;
}

/** Add updates to the list, and tell whether any was new. A read-only server repeats that a lease has ended. */
function note(updates) {
  const before = entries[0];
  const time = Date.now();
  for (const { revision, ...update } of updates.toReversed()) {
    for (const kind of ["went", "changed", "came"]) {
      const { total, items } = update[kind];
      const isRepeat = (name) => kind === "went" && entries.find((entry) => entry.name === name)?.kind === "went";
      const added = items.filter((name) => !isRepeat(name)).map((name) => ({ kind, name, revision, time }));
      if (added.length && total > items.length) added.push({ kind, more: total - items.length, revision, time });
      entries = [...added, ...entries].slice(0, LISTED);
    }
  }
  return entries[0] !== before;
}

const isFresh = ({ time }) => Date.now() - time < FRESH_MILLISECONDS;

function markFresh() {
  const fresh = new Set(entries.filter((entry) => entry.kind !== "went" && isFresh(entry)).map(({ name }) => name));
  for (const one of document.querySelectorAll("#components [data-component]")) one.classList.toggle("arrived", fresh.has(one.dataset.component));
}

function showEntries() {
  const row = ({ kind, name, more, revision }) => {
    const who = more ? `and ${number(more)} more` : kind === "went" ? nameText(name) : componentLink(name);
    return element("li", { class: kind }, element("small", {}, `r${revision}`), " ", element("b", {}, kind), " ", element("span", {}, who));
  };
  refill(
    livePanel,
    element("h2", {}, "Arrivals and departures"),
    leases > 0 && element("p", {}, link(place({ leased: 1 }), `${number(leases)} with a lease`)),
    entries.length ? element("ol", {}, entries.map(row)) : quiet("Components appear here as they come, change, go or expire."),
  );
}

showEntries();
