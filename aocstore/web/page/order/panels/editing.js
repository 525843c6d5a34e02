// The dialogs that add and remove objects. The diagram learns of the edit from the stream of changes.

import { edit } from "../../client/api.js";
import { byId, notify } from "../../dom.js";
import { currentRoute, goToName } from "../route.js";

/** Show a dialog until `act` succeeds on its fields. An error is shown in it, and the input is kept. */
function offer(dialog, act) {
  const form = dialog.querySelector("form");
  const error = form.querySelector(".error");
  form.reset();
  error.replaceChildren();
  form.querySelector(".cancel").onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await act(form.elements);
      dialog.close();
    } catch (refusal) {
      error.textContent = refusal.message;
    }
    form.ariaBusy = null;
  };
  dialog.showModal();
  return form.elements;
}

export function offerAddition() {
  const fields = offer(byId("add-dialog"), async ({ object, row, replace }) => {
    const attributes = row.value.split("\n").filter((line) => line.trim());
    await edit({ op: replace.checked ? "set_object" : "add_object", object: object.value, attributes });
    await goToName("object", object.value);
  });
  fields.row.value = currentRoute().has.filter((name) => !/[\r\n]/.test(name)).join("\n");
}

export function offerRemoval(name) {
  byId("doomed").textContent = name;
  offer(byId("remove-dialog"), async () => {
    await edit({ op: "remove_object", object: name });
    notify(`Removed ${name}.`);
  });
}
