// How findings are put into words.

import { badge, count, element, joined, number } from "../dom.js";

export const KINDS = {
  "delete-override": "Delete override",
  "pull-up": "Pull up",
  extract: "Extract",
  parameterise: "Parameterise",
  subclass: "Subclass",
};

export const classes = (total) => count(total, "class", "classes");
export const shortName = (name) => name.slice(name.lastIndexOf(".") + 1) || name;

/** Code that may break after a dot, a slash or an underscore. */
export const code = (text) => element("code", {}, ...text.split(/(?<=[./_])(?!_)/).map((part) => [part, element("wbr")]));

export function firstFew(names, most = 3) {
  const shown = names.length > most + 1 ? names.slice(0, most) : names;
  return shown.join(", ") + (shown.length < names.length ? ` and ${number(names.length - shown.length)} more` : "");
}

/** The short names of some classes. Equal ones are counted, as in "Command ×3". */
export function classNames(names) {
  const groups = Map.groupBy(names, shortName);
  return firstFew([...groups].map(([name, { length }]) => (length > 1 ? `${name} ×${length}` : name)));
}

export const verdictBadge = ({ safe }) => (safe ? badge("Safe", "safe") : badge("Blocked", "blocked"));

/** The proposal of a finding, as a sentence. */
export function proposal({ kind, target, classes: holders, name, base, home, members }) {
  const them = members.length > 1 ? "them" : "it";
  if (kind === "subclass") return ["Derive the others from ", code(target), "."];
  if (holders.includes(target)) return ["Delete the overrides, and inherit from ", code(target), "."];
  if (target) return [`Move ${them} to `, code(target), "."];
  const below = base?.length ? [" below ", ...joined(base.map(code), ", ")] : [];
  const place = home ? [", in ", code(home)] : [];
  return [`Move ${them} to a new ${base ? "superclass" : "mixin"} `, code(name), ...below, ...place, "."];
}
