// The ranked findings, or the dismissed ones, a page at a time.

import { get } from "../client/api.js";
import { badge, count, element, number, refill } from "../dom.js";
import { loadPage, pager } from "../pager.js";
import { currentFilters, linkToFilters, linkToFinding } from "./route.js";
import { classNames, firstFew, KINDS, verdictBadge } from "./words.js";

const SIZE = 20;
let shown = null;

export const list = element("div", { onkeydown: step });

export function loadList() {
  const { q, kind, safe, dismissed } = currentFilters();
  const query = { q, kind: kind || [], limit: SIZE, ...(!dismissed && { safe }) };
  return loadPage("page", SIZE, (offset) => get(dismissed ? "classes/dismissals" : "classes/findings", { ...query, offset }));
}

export function showList({ items, total, offset }, openId) {
  const { q, kind, safe, dismissed } = currentFilters();
  const isFiltered = q || kind || (safe && !dismissed);
  const title = count(total, dismissed ? "dismissed finding" : "finding") + (!dismissed && total > 1 ? ", best first" : "");
  const clear = element("a", { class: "link", href: linkToFilters({ q: null, kind: null, safe: null }) }, "Clear the filters");
  const none = isFiltered ? ["Nothing matches. ", clear] : dismissed ? "No finding is dismissed." : "Nothing is left to factor out.";
  refill(
    list,
    element("div", { class: "bar" }, element("h2", {}, title), pager("findings", "page", total, SIZE)),
    element("ol", {}, items.map((item, place) => row(item, offset + place + 1, item.id === openId))),
    !total && element("p", { class: "quiet" }, none),
  );
  if (shown !== `${openId} ${offset}`) list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  shown = `${openId} ${offset}`;
}

function row(item, rank, isOpen) {
  const facts =
    "reason" in item
      ? [badge(KINDS[item.kind]), element("bdi", {}, item.reason)]
      : [verdictBadge(item), badge(KINDS[item.kind]), `saves ${count(item.lines_saved, "line")}`, item.caveat && ` · ${item.caveat}`];
  const link = element(
    "a",
    { href: linkToFinding(item.id), "aria-current": isOpen && "true", "data-key": item.id },
    element("small", { class: "rank" }, number(rank)),
    element("strong", {}, firstFew(item.members)),
    element("span", { class: "quiet" }, classNames(item.classes)),
    element("small", {}, facts),
  );
  return element("li", {}, link);
}

function step(event) {
  const item = event.target.closest("li");
  const next = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.firstChild.focus();
}
