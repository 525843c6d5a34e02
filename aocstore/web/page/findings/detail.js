// One finding: its proposal, verdict, hierarchy, copies and diff.

import { get, nullIfGone } from "../client/api.js";
import { badge, count, element, number, refill } from "../dom.js";
import { copiesOf } from "./copies.js";
import { change, showChange } from "./diff.js";
import { dismissalButton } from "./dismissing.js";
import { hierarchies } from "./hierarchy.js";
import { currentFilters, linkToFinding } from "./route.js";
import { verdictOf } from "./verdict.js";
import { firstFew, KINDS, proposal, verdictBadge } from "./words.js";

const back = element("a", { class: "link back" }, "‹ All findings");
const body = element("div");
export const detail = element("section", { id: "finding", class: "panel", "aria-label": "Finding", tabindex: -1 }, back, body, change);
let shown = {};

/** The details of a finding. If the code no longer has it, they are at most its `dismissal`. */
export async function loadFinding(id) {
  const details = /^\w+$/.test(id) && (await get(`classes/findings/${id}/details`).catch(nullIfGone));
  return details || { dismissal: (await get("classes/dismissals", { q: id })).items.find((each) => each.id === id) };
}

/** Show a finding, or with a null `id` the introduction. Returns the tab's title. */
export function showFinding(id, details, store) {
  const finding = details?.finding;
  const state = JSON.stringify([id, details, store.read_only]);
  // Drawing the same again would close what the reader has unfolded.
  if (state !== shown.state) refill(body, finding ? described(details) : id ? missing(id, details.dismissal) : introduction());
  back.href = linkToFinding(null);
  for (const link of body.querySelectorAll("[data-finding]")) link.href = linkToFinding(link.dataset.finding);
  if (id && id !== shown.id) bringIntoView();
  shown = { id, state };
  showChange(finding && details);
  if (finding) return `${firstFew(finding.members)} · Finding ${id}`;
  return id ? "No such finding" : currentFilters().dismissed ? "Dismissed findings" : "Findings";
}

function bringIntoView() {
  detail.scrollTop = 0;
  // On a phone, the finding takes the place of the list.
  if (!back.checkVisibility()) return;
  scrollTo(0, 0);
  detail.focus({ preventScroll: true });
}

const section = (title, ...content) => element("section", { "aria-label": title }, element("h3", {}, title), ...content);
const heading = (title, button) => element("div", { class: "heading" }, element("h2", { class: "title" }, title), button);

const dismissedNote = (reason) =>
  element("p", { class: "note" }, element("strong", {}, "Dismissed"), reason ? [": ", element("bdi", {}, reason)] : ", with no reason given.");

function described(details) {
  const { finding, reason, copies } = details;
  const figures = `saves ${count(finding.lines_saved, "line")} · score ${number(finding.score)} · id\u00a0${finding.id}`;
  return [
    heading(firstFew(finding.members, 6), dismissalButton(finding, reason !== null)),
    element("p", { class: "quiet" }, verdictBadge(finding), badge(KINDS[finding.kind]), figures),
    element("p", { class: "proposal" }, proposal(finding)),
    reason !== null && dismissedNote(reason),
    section("Verdict", verdictOf(finding)),
    section("Hierarchy", hierarchies(details)),
    section("Copies", copiesOf(copies)),
  ];
}

function missing(id, dismissal) {
  const why = "It has been applied, or its members or classes have changed.";
  return [
    heading(dismissal ? firstFew(dismissal.members, 6) : "No such finding", dismissal && dismissalButton(dismissal, true)),
    dismissal && dismissedNote(dismissal.reason),
    element("p", { class: "proposal" }, "The list of the scanned code has no finding ", element("code", {}, id), `. ${why}`),
  ];
}

const introduction = () =>
  element(
    "div",
    { class: "introduction" },
    element("h2", { class: "title" }, "Choose a finding"),
    element("p", {}, "Each is code that several classes define alike, with the place where it belongs and a verdict on the move."),
    element("p", {}, "This page never changes your source. It shows the diff, and the command that applies it."),
  );
