// A command line, with a button that copies it. The server has quoted it.

import { element, notify } from "../dom.js";

export function commandLine(line, shell) {
  const text = element("code", {}, line);
  async function copy() {
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(line);
      notify(`Copied. Paste it into ${shell === "sh" ? "a shell" : shell} on the server's machine.`);
    } catch {
      // A browser's settings may keep the clipboard from the page.
      notify("The command is selected. Copy it with your keyboard or menu.");
    }
  }
  return element("div", { class: "command" }, text, element("button", { class: "primary", "aria-label": "Copy the command", onclick: copy }, "Copy"));
}
