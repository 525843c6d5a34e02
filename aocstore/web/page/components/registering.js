// The dialog that registers a component, or edits one.

import { go } from "../address.js";
import { edit, get } from "../client/api.js";
import { labelled, openDialog } from "../dialog.js";
import { element, notify } from "../dom.js";
import { quiet } from "./parts.js";
import { nameText, place } from "./places.js";

const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
// A range of versions may have `||` of its own, inside its brackets.
const alternatives = (line) => line.split(/\|(?![^()]*\))/).map((one) => one.trim());

/** Close the dialog around a link that is followed. */
export const closeOnLink = ({ target }) => target.closest("a")?.closest("dialog").close();

/** Open the form, filled from the profile `present` if one is given. `extra` is shown at its end. */
export function offerRegistration(present = null, extra = null) {
  if (present && !present.replaceable) return notify(`Another source has ${present.record.name} in this version too. Import this one's source again to change it.`);
  const record = present?.record ?? { provides: [], requires: [], tags: [] };
  const input = (label, name, more = {}) => labelled(label, element("input", { name, autocomplete: "off", spellcheck: "false", value: record[name], ...more }));
  const area = (label, name, text, placeholder, rows = 3) => labelled(label, element("textarea", { name, rows, placeholder, spellcheck: "false" }, text));
  const pair = (...controls) => element("div", { class: "pair" }, controls);
  const fixed = { readonly: Boolean(present) };
  const isImported = Boolean(present) && !["manual", "format-1"].includes(present.source);
  const multiArch = ["", "no", "same", "foreign", "allowed"].map((one) => element("option", { selected: one === record.multi_arch }, one));
  const fields = openDialog({
    title: present ? ["Edit ", nameText(present.name)] : "Register a component",
    wide: true,
    action: present ? "Save" : "Register",
    content: element(
      "div",
      { class: "account components" },
      isImported && quiet("The next import of ", nameText(present.source), " replaces what you change here."),
      pair(input("Name", "name", { ...fixed, required: true }), input("Version", "version", fixed)),
      pair(area("Services, one a line", "provides", record.provides.join("\n"), "such as smtp, or api (= 2.1)"), area("Tags, one a line", "tags", record.tags.join("\n"))),
      area("Requirements, one a line", "requires", record.requires.map((one) => [one].flat().join(" | ")).join("\n"), "such as api (^1.2), or libc | musl", 5),
      area("Data, as JSON", "data", present?.data, 'such as {"port": 8001}'),
      !isImported && input("Lease in seconds, from when it is saved", "ttl", { type: "number", step: "any", min: 0, value: present?.ttl, placeholder: "None: it stays until it is removed" }),
      element(
        "details",
        {},
        element("summary", {}, "As a package"),
        pair(input("Ecosystem", "ecosystem", fixed), input("Architecture", "architecture", fixed), labelled("Multi-Arch", element("select", { name: "multi_arch" }, multiArch))),
        element("label", { class: "check" }, element("input", { type: "checkbox", name: "essential", checked: record.essential }), "Essential"),
      ),
      extra,
    ),
    async act(form, signal) {
      const given = registration(form, present?.record);
      const { name, version, ecosystem, architecture, ttl } = given;
      await edit("directory/edits", { op: "register", ...given, data: form.data.value.trim(), if_digest: present?.digest ?? null }, signal);
      notify(`${present ? "Saved" : "Registered"} ${name}.`);
      if (present) return;
      const query = Object.entries({ name, version, ecosystem, architecture, leased: ttl !== null }).filter(([, value]) => value !== null);
      const like = await get("directory/like", Object.fromEntries(query)).catch(() => null);
      go(place({ component: like?.name ?? name }));
    },
    explain({ status }) {
      if (status !== 412) return null;
      if (present) return "It was changed or removed while this form was open. Cancel, and edit it anew.";
      return `${fields.name.value.trim()} is registered already${fields.version.value.trim() ? " in this version" : ""}. Edit that one, or give another version.`;
    },
  });
  if (present) fields.provides.focus();
  return fields;
}

function registration(form, record) {
  // What was left alone is sent as it was, as a name may have blanks, bars or line breaks that the form would lose.
  const isUntouched = ({ value, defaultValue }) => value === defaultValue.replace(/\r\n?/g, "\n");
  const read = (name, parse) => (record && isUntouched(form[name]) ? record[name] : parse(form[name].value));
  const word = (name) => (record ? (record[name] ?? null) : form[name].value.trim() || null);
  if (word("name") === null) throw new Error("Give the component a name.");
  return {
    ...Object.fromEntries(["name", "version", "ecosystem", "architecture"].map((name) => [name, word(name)])),
    provides: read("provides", lines),
    tags: read("tags", lines),
    requires: read("requires", (text) => lines(text).map(alternatives)),
    multi_arch: form.multi_arch.value || null,
    essential: form.essential.checked,
    ttl: form.ttl?.value ? Number(form.ttl.value) : null,
  };
}
