// The dialogs that dismiss a finding and restore it.

import { send } from "../client/api.js";
import { labelled, openDialog } from "../dialog.js";
import { element, notify } from "../dom.js";
import { reload } from "./route.js";
import { classNames, firstFew } from "./words.js";

export function dismissalButton(finding, isDismissed) {
  const onclick = () => (isDismissed ? offerRestoring : offerDismissal)(finding);
  return element("button", { class: "cancel writes", "data-key": "dismissal", onclick }, isDismissed ? "Restore" : "Dismiss");
}

const subject = ({ members, classes }) => element("bdi", {}, `${firstFew(members)} in ${classNames(classes)}`);

// A dismissal makes no revision, so no event will refresh the page.
async function write(method, { id }, body, signal, done) {
  await send(method, `classes/dismissals/${id}`, body, signal).finally(reload);
  notify(done);
}

function offerDismissal(finding) {
  openDialog({
    title: "Dismiss this finding?",
    content: [
      element("p", {}, "This hides ", subject(finding), " until another class gets a copy, or you restore it."),
      labelled("Reason", element("input", { name: "reason", autocomplete: "off", placeholder: "Why the copies stay" })),
    ],
    action: "Dismiss",
    act: ({ reason }, signal) => write("PUT", finding, { reason: reason.value.trim() }, signal, "The finding is dismissed."),
    explain: ({ status }) => (status === 404 ? "The scanned code no longer has this finding." : null),
  });
}

function offerRestoring(finding) {
  openDialog({
    title: "Restore this finding?",
    content: element("p", {}, "This reports ", subject(finding), " again. The reason for the dismissal is not kept."),
    action: "Restore",
    act: (_, signal) => write("DELETE", finding, null, signal, "The finding is restored."),
    explain: ({ status }) => (status === 404 ? "This finding is no longer dismissed." : null),
  });
}
