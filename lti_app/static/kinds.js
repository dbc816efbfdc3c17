// The answer kind in a question's form. The server suggests it, and says how it will mark.

import { parse, send } from "./shortmark.js";
import { valuesOf } from "./unsaved.js";

const TYPING_PAUSE_MILLISECONDS = 400;
const UNKNOWN = "Shortmark could not be reached to say how this will be marked.";

const hasText = (part) => [...part.querySelectorAll("textarea:not([name=answer])")].some((box) => box.value.trim());
const differ = (one, other) => JSON.stringify(valuesOf(one)) !== JSON.stringify(valuesOf(other));

customElements.define("kind-chooser", class extends HTMLElement {
  connectedCallback() {
    this.form = this.closest("form");
    this.chosen = this.querySelector("[name=kind]");
    this.seen = this.querySelector("[name=seen_kind]");
    this.form.addEventListener("input", (event) => this.noteEdit(event));
    this.addEventListener("change", (event) => this.keepSettings(event.target));
    this.addEventListener("click", ({ target }) => {
      if ("choose" in target.dataset) {
        this.choose(target.dataset.choose);
        this.querySelector("summary").focus();
      }
      if ("trueOrFalse" in target.dataset) this.addOptions(["True", "False"]);
    });
  }

  disconnectedCallback() {
    clearTimeout(this.timer);
  }

  noteEdit({ target, isTrusted }) {
    // Text that is put back after a reload is not a new choice.
    if (isTrusted) this.keepSettings(target);
    if (target === this.chosen) this.show(this.chosen.value || this.seen.value);
    if (target.name === "prompt" || target.closest("kind-chooser, #references")) {
      this.refreshIn(target === this.chosen ? 0 : TYPING_PAUSE_MILLISECONDS);
    }
  }

  // A setting that the teacher has changed makes the kind theirs, so no suggestion replaces it.
  keepSettings(field) {
    const kind = field.closest("kind-chooser fieldset")?.id.replace("settings-", "");
    if (!kind) return;
    this.seen.value = kind;
    if (!this.chosen.value) this.choose(kind);
  }

  choose(kind) {
    this.chosen.value = kind;
    this.chosen.dispatchEvent(new Event("input", { bubbles: true }));
  }

  addOptions(texts) {
    const boxes = () => [...this.querySelectorAll("[name=option_text]")];
    for (const text of texts.filter((each) => !boxes().some((box) => box.value === each))) {
      if (boxes().every((box) => box.value.trim())) this.querySelector("[data-add]").click();
      const box = boxes().find((each) => !each.value.trim());
      box.value = text;
      this.keepSettings(box);
      box.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }

  show(kind) {
    for (const part of this.querySelectorAll("fieldset")) part.hidden = part.id !== `settings-${kind}`;
    for (const part of this.form.querySelectorAll("[data-kinds]")) {
      part.hidden = !part.dataset.kinds.split(" ").includes(kind) && !hasText(part);
    }
    this.form.querySelector("#references").hidden = this.chosen.value === "choice";
  }

  refreshIn(milliseconds) {
    clearTimeout(this.timer);
    const timer = (this.timer = setTimeout(async () => {
      const body = new FormData(this.form);
      body.set("action", "refresh");
      const page = await send(this.form.getAttribute("action"), { method: "POST", body }).then(parse).catch(() => null);
      // The reply may come after the teacher has left the page.
      if (timer !== this.timer || !this.isConnected) return;
      if (page?.getElementById("kind-line")) this.take(page);
      else this.querySelector("#kind-line").textContent = UNKNOWN;
    }, milliseconds));
  }

  take(page) {
    const kind = page.querySelector("[name=seen_kind]").value;
    const replace = (id, isChanged = (part, fresh) => part.innerHTML !== fresh.innerHTML) => {
      const part = document.getElementById(id), fresh = page.getElementById(id);
      if (isChanged(part, fresh)) part.replaceChildren(...fresh.childNodes);
    };
    if (!this.chosen.value || kind !== this.seen.value) replace(`settings-${kind}`, differ);
    for (const id of ["kind-line", "kind-offer", "try-options"]) replace(id);
    this.seen.value = kind;
    this.show(kind);
  }
});
