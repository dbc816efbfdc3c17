// Keeps what is typed in a form with a text box until the server has accepted it, and puts it back
// when the form is next shown. Copies last as long as the tab.

import { _ } from "./language.js";
import { stored } from "./storage.js";

const FIELDS = "textarea, select, input:not([type=hidden], [type=file], [type=password])";
// What the person was looking at when they began. It goes back with their text, so that the server
// still tells them of a colleague's change.
const SEEN = "input[type=hidden][name^=seen]";
// These keep their own text.
const SELF_KEEPING = "draft-keeper, marking-keys";

// Copies that the browser would not store.
const unstored = new Map();
// For each form: its copy's key, the values that need no copy, and the copy that was refused.
const forms = new WeakMap();

// Reloading the LMS's page makes a new launch, so a copy belongs to the person in the course.
function keyOf(form) {
  const { pathname, search } = new URL(form.getAttribute("action") ?? "", location.href);
  return `unsaved:${document.body.dataset.member}:${pathname.replace(/^\/l\/[^/]+/, "")}${search}`;
}

const readCopy = (key) => JSON.parse(unstored.get(key) ?? stored("sessionStorage", key));

function writeCopy(key, copy) {
  const text = copy && JSON.stringify(copy);
  unstored.delete(key);
  stored("sessionStorage", key, null);
  if (text && stored("sessionStorage", key, text) !== text) unstored.set(key, text);
}

const isChoice = (field) => ["checkbox", "radio"].includes(field.type);
const named = (form, selector, name) => [...form.querySelectorAll(selector)].filter((field) => field.name === name);

function servedValue(field) {
  if (!field.options) return field.defaultValue;
  return (field.querySelector("[selected]") ?? field.options[0])?.value ?? "";
}

// Lists of values by name: as they stand, or as the server sent them.
export function valuesOf(form, { selector = FIELDS, asServed = false } = {}) {
  const values = {};
  for (const field of form.querySelectorAll(selector)) {
    const list = (values[field.name] ??= []);
    if (!isChoice(field)) list.push(asServed ? servedValue(field) : field.value);
    else if (asServed ? field.defaultChecked : field.checked) list.push(field.value);
  }
  return values;
}

function changes(before, after) {
  const names = Object.keys({ ...before, ...after });
  const changed = names.filter((name) => JSON.stringify(before[name] ?? []) !== JSON.stringify(after[name] ?? []));
  return Object.fromEntries(changed.map((name) => [name, after[name] ?? []]));
}

function keep(form) {
  const { key, saved, refused } = forms.get(form);
  const typed = { ...refused?.typed, ...changes(saved, valuesOf(form)) };
  const seen = refused?.seen ?? valuesOf(form, { selector: SEEN });
  writeCopy(key, Object.keys(typed).length ? { typed, seen } : null);
}

export function keepUnsaved() {
  for (const form of document.forms) if (forms.has(form)) keep(form);
}

// The server has these values, or the person has given them up.
export function forget(form, values) {
  if (!forms.has(form)) return;
  forms.set(form, { key: forms.get(form).key, saved: values ?? valuesOf(form) });
  keep(form);
}

function addRows(form, name, count) {
  const list = [...form.querySelectorAll("row-list")].find((each) => named(each.querySelector("template").content, FIELDS, name).length);
  for (let rows = named(form, FIELDS, name).length; list && rows < count; rows++) list.querySelector("[data-add]").click();
}

function fill(form, { typed, seen }) {
  for (const [name, values] of Object.entries(typed)) addRows(form, name, values.length);
  for (const [name, values] of Object.entries(typed)) {
    named(form, FIELDS, name).forEach((field, index) => {
      if (isChoice(field)) field.checked = values.includes(field.value);
      else field.value = values[index] ?? "";
      field.closest("details")?.toggleAttribute("open", true);
      field.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
  for (const [name, values] of Object.entries(seen)) {
    const fields = named(form, SEEN, name);
    if (fields.length === values.length) fields.forEach((field, index) => (field.value = values[index]));
  }
}

function sayUnsaved(form, reload) {
  const notice = Object.assign(document.createElement("p"), {
    className: "notice warn put-back", textContent: _("Not saved yet: this is what you typed earlier."),
  });
  const discard = Object.assign(document.createElement("button"), { type: "button", className: "small", textContent: _("Discard it") });
  discard.addEventListener("click", () => {
    forget(form);
    reload();
  });
  notice.append(discard);
  form.before(notice);
}

// Call on each new page. `returned` is the form that the server has sent back with its text in it.
export function restoreUnsaved({ returned, reload }) {
  const returnedKey = forms.get(returned)?.key;
  if (!document.body.dataset.member) return;
  for (const form of document.querySelectorAll("form[method=post]")) {
    if (!form.querySelector("textarea") || form.closest(SELF_KEEPING)) continue;
    const key = keyOf(form), copy = readCopy(key), saved = valuesOf(form, { asServed: true });
    const refused = key === returnedKey ? copy : null;
    if (copy && !refused && Object.keys(changes(saved, { ...saved, ...copy.typed })).length) {
      fill(form, copy);
      sayUnsaved(form, reload);
    }
    forms.set(form, { key, saved, refused });
  }
  keepUnsaved();
}

document.addEventListener("input", ({ target }) => forms.has(target.closest("form")) && keep(target.closest("form")));
document.addEventListener("click", ({ target }) => target.closest("[data-discards]") && forget(target.closest("form")));
addEventListener("pagehide", keepUnsaved);
addEventListener("beforeunload", (event) => unstored.size && event.preventDefault());
