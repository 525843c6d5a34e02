// The one way to run a write from a dialog.

import { element, nextEvent, notify } from "./dom.js";

/**
 * Show a form until `act(fields, signal)` succeeds or the user cancels. Returns the form's fields.
 *
 * `act` passes `signal` to `send`. What it throws is shown in the form, in the words of `explain(error)`
 * if that gives any, and the input is kept. `title` and `content` are nodes, text or arrays of them.
 */
export function openDialog({ title, content, action, danger = false, wide = false, act, explain }) {
  const error = element("p", { class: "error", role: "alert" });
  const waiting = element("p", { class: "waiting", role: "status" });
  const submit = element("button", { class: danger ? "danger" : "primary" }, action);
  const footer = element("footer", {}, element("button", { type: "button", class: "cancel", onclick: cancel }, "Cancel"), submit);
  const heading = element("h2", {}, title);
  const form = element("form", { onsubmit: run }, heading, content, error, waiting, footer);
  const dialog = element("dialog", { class: wide && "wide", "aria-label": heading.textContent, oncancel: cancel, onclose: leave }, form);
  let running = null;

  function cancel(event) {
    event.preventDefault();
    if (!running) return dialog.close();
    waiting.textContent = "Cancelling…";
    running.abort();
  }

  // A second Escape closes a dialog whatever the page does, so closing must cancel too.
  function leave() {
    running?.abort();
    dialog.remove();
  }

  async function run(event) {
    event.preventDefault();
    if (running) return;
    const { signal } = (running = new AbortController());
    [error.textContent, waiting.textContent, submit.ariaDisabled] = ["", "Waiting for the store…", "true"];
    try {
      await act(form.elements, signal);
      if (signal.aborted) notify("It was too late to cancel. The change is saved.");
      dialog.close();
    } catch (failure) {
      const words = failure.name === "AbortError" ? "Cancelled. Nothing was changed." : (explain?.(failure) ?? failure.message);
      if (signal.aborted) {
        notify(words);
        dialog.close();
      } else error.textContent = words;
    }
    [running, waiting.textContent, submit.ariaDisabled] = [null, "", null];
  }

  document.body.append(dialog);
  dialog.showModal();
  return form.elements;
}

/** A control with its label above it. */
export const labelled = (label, control) => element("label", {}, element("span", {}, label), control);

export async function dialogsClosed() {
  for (let dialog; (dialog = document.querySelector("dialog[open]")); ) await nextEvent(dialog, "close");
}
