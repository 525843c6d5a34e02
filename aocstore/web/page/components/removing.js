// The dialog that removes a component, after saying what would break.

import { edit, get } from "../client/api.js";
import { openDialog } from "../dialog.js";
import { count, element, joined, notify, number, refill, report } from "../dom.js";
import { essentialWarning, quiet, rest } from "./parts.js";
import { link, nameText, place } from "./places.js";
import { closeOnLink } from "./registering.js";

const NAMED = 8;

export async function offerRemoval(name) {
  const foresee = () => get("directory/breaks", { component: name, limit: NAMED });
  const outcome = (found) => JSON.stringify({ ...found, revision: null });
  let told = await foresee().catch(report);
  if (!told) return;
  const account = element("div", { class: "account components", onclick: closeOnLink }, consequences(name, told));
  const fields = openDialog({
    title: ["Remove ", nameText(name), "?"],
    content: account,
    action: "Remove",
    danger: true,
    async act(_, signal) {
      const now = await foresee();
      if (outcome(now) !== outcome(told)) {
        refill(account, consequences(name, (told = now)));
        throw new Error("The directory has changed. Read what would break now, and confirm again.");
      }
      await edit("directory/edits", { op: "unregister", name }, signal);
      notify(`Removed ${name}.`);
    },
    explain: ({ status }) => (status === 404 ? "It has gone already." : null),
  });
  [...fields].find((control) => control.matches(".cancel")).focus();
}

function consequences(name, found) {
  const { broken, direct, items } = found;
  const counts = `: ${number(direct)} directly${broken > direct ? `, and ${number(broken - direct)} in turn` : ""}.`;
  return [
    element("p", {}, broken ? [element("b", { class: "error" }, `${count(broken, "component")} would break`), counts] : "No other component would break."),
    broken > 0 && element("p", {}, joined(items.map((one) => nameText(one.name)), ", "), rest(found)),
    essentialWarning(found),
    broken > 0 && element("p", {}, link(place({ without: name }), "See each, with the chain that breaks it")),
    quiet("Its services, requirements and data go with it. This cannot be undone."),
  ];
}
