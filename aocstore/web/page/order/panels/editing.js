// The dialogs that add, edit and remove objects. The diagram learns of an edit from the stream of changes.

import { edit, get, lookUp } from "../../client/api.js";
import { labelled, openDialog } from "../../dialog.js";
import { count, element, notify, report } from "../../dom.js";
import { takenOver } from "../../hooks.js";
import { currentRoute, go } from "../route.js";
import { wholeName } from "./text.js";

const hasBreak = (text) => /[\r\n]/.test(text);

export const offerEditing = (name) => offer("editObject", name, openForm).catch(report);
export const offerRemoval = (name) => offer("removeObject", name, confirmRemoval).catch(report);

let scales = [];
let isOpening = false;

/** With the scales at hand, the form for a new object opens before the next key is pressed. */
export async function loadScales() {
  ({ scales } = await get("scales"));
}

/** Opening may need the server, and a second click meanwhile must not bring a second dialog. */
async function offer(hook, name, open) {
  if (isOpening) return;
  isOpening = true;
  try {
    if (!(await takenOver(hook, name))) await open(name);
  } finally {
    isOpening = false;
  }
}

function confirmRemoval(name) {
  openDialog({
    title: ["Remove ", wholeName("object", name), "?"],
    content: element("p", {}, "Its attributes and data leave the store with it. This cannot be undone."),
    action: "Remove",
    danger: true,
    act: async (_, signal) => {
      await edit("edits", { op: "remove_object", object: name }, signal);
      notify(`Removed ${name}.`);
    },
    explain: (error) => (error.status === 404 ? `${name} is no longer in the store.` : null),
  });
}

/** Offer the form for an object, or for a new one if `name` is null. */
async function openForm(name) {
  const old = name === null ? null : await lookUp("object", name);
  if (name !== null && !old) return notify(`${name} is no longer in the store.`);
  const nameField = element("input", { autocomplete: "off", spellcheck: "false", required: true });
  const values = valueFields(old?.values ?? {});
  const plain = attributeField(scales.length > 0, old ? (old.plain ?? old.attributes) : scales.length ? [] : currentRoute().has);
  const data = element("textarea", { class: "code", rows: old?.data ? 7 : 2, spellcheck: "false" }, old?.data ?? "");
  const chosenName = () => name ?? nameField.value.trim();

  async function act(_, signal) {
    const object = chosenName();
    if (!object) throw new Error("A name needs more than blanks.");
    const content = scales.length || old?.values ? { op: "set_row", values: values.read() } : { op: "set_object" };
    const text = data.value === data.defaultValue ? null : data.value.trim() || "null";
    // Saving replaces all of an object, which must not undo what someone else did while the form was open.
    await edit("edits", { ...content, object, attributes: plain.read(), data: text, if_digest: old?.digest ?? null }, signal);
    go({ object });
  }

  openDialog({
    title: old ? ["Edit ", wholeName("object", name)] : "Add an object",
    content: [!old && labelled("Name", nameField), values.node, ...plain.nodes, labelled("Data, as JSON", data)],
    action: old ? "Save" : "Add",
    wide: scales.length > 6,
    act,
    explain({ status }) {
      if (status !== 412) return null;
      if (old) return `${name} was changed or removed while this form was open. Cancel, and edit it anew.`;
      return `There is already an object named ${chosenName()}. Choose another name, or find that one and edit it.`;
    },
  });
}

/** A field for each scaled column. `read` gives the row, in which an untouched value stays exact. */
function valueFields(present) {
  const fields = scales.map(({ column, kind }) => {
    const value = Object.hasOwn(present, column) ? present[column] : "";
    const input = hasBreak(value) ? element("textarea", {}, value) : element("input", { value, autocomplete: "off", spellcheck: "false" });
    return { column, kind, input, start: input.value };
  });
  const changed = () => fields.filter(({ input, start }) => input.value !== start).map(({ column, input }) => [column, input.value.trim()]);
  const shown = fields.filter(({ kind }) => kind !== "skip");
  return {
    node: element("div", { class: "columns" }, shown.map(({ column, input }) => labelled(column, input))),
    read: () => ({ ...present, ...Object.fromEntries(changed()) }),
  };
}

/** The field for the attributes that no value gives. New lines lose their blanks, but present names stay exact. */
function attributeField(isScaled, present) {
  const [kept, lines] = [present.filter(hasBreak), new Set(present.filter((name) => !hasBreak(name)))];
  const area = element("textarea", { rows: isScaled ? 2 : 7, spellcheck: "false" }, [...lines].join("\n"));
  const note = kept.length > 0 && element("p", { class: "quiet" }, `It also keeps ${count(kept.length, "attribute")} with a line break.`);
  return {
    nodes: [labelled(`${isScaled ? "Other attributes" : "Attributes"}, one a line`, area), note],
    read: () => [...kept, ...area.value.split("\n").map((line) => (lines.has(line) ? line : line.trim())).filter(Boolean)],
  };
}
