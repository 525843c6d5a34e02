// The time left of the leases in view.

import { element, number } from "../dom.js";

const UNITS = [["d", 86400], ["h", 3600], ["min", 60], ["s", 1]];

/** A number of seconds in its two largest units, as "4 min 10 s". */
export function duration(seconds) {
  const whole = Math.ceil(Math.max(seconds, 0));
  const at = UNITS.findIndex(([, size]) => whole >= size || size === 1);
  const [[unit, size], next] = UNITS.slice(at);
  const remainder = next ? Math.floor((whole % size) / next[1]) : 0;
  return `${number(Math.floor(whole / size))} ${unit}${remainder ? ` ${remainder} ${next[0]}` : ""}`;
}

const words = (left) => (left === undefined ? "lease ended" : `${duration(left)} left`);

export const countdown = (name, left) => element("span", { class: "badge lease", role: "timer", "data-lease": name }, words(left));

const countdowns = () => [...document.querySelectorAll("#components [data-lease]")];
export const leasesInView = () => countdowns().map((one) => one.dataset.lease);

/** Show what the server said of the leases of `names`. Its clock ends them, so the page counts nothing itself. */
export function showLeases(names, left) {
  const seconds = new Map(Object.entries(left));
  for (const one of countdowns()) if (names.includes(one.dataset.lease)) one.textContent = words(seconds.get(one.dataset.lease));
}
