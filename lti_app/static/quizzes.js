import { offline, parse, send, showProblem } from "./shortmark.js";
import "./kinds.js";
import "./prose.js";

const UNSAVED = "This question is not saved. Save it, or follow the link again to leave without saving.";
const TYPING_PAUSE_MILLISECONDS = 400;

customElements.define("question-form", class extends HTMLElement {
  connectedCallback() {
    this.form = this.querySelector("form");
    this.isUnsaved = "unsaved" in this.dataset;
    this.addEventListener("input", (event) => this.noteEdit(event.target));
    this.addEventListener("submit", (event) => this.submit(event));
    // The body goes with this page, and takes the listener along.
    document.body.addEventListener("click", (event) => this.warnOnLeaving(event));
    this.showShares();
  }

  disconnectedCallback() {
    clearTimeout(this.warningTimer);
  }

  // An empty share shows what it will be: an equal part of what the others leave.
  showShares() {
    const fields = [...this.querySelectorAll("[name=idea_share]")];
    const empty = fields.filter((field) => !field.value);
    const left = fields.reduce((rest, field) => rest - Number(field.value), 100);
    for (const field of empty) field.placeholder = Math.max(Math.round(left / empty.length), 0);
  }

  noteEdit(field) {
    // The refusal was of these fields as they stood.
    const refused = this.querySelector("[aria-invalid]");
    if (refused && refused.name === field.name) {
      document.querySelector("main > [role=alert]:not(#problem)")?.remove();
      refused.removeAttribute("aria-invalid");
    }
    if (field.name === "passage_of") this.querySelector("#own-passage").hidden = Boolean(field.value);
    if (!/^(answer|tried_option)$/.test(field.name)) this.isUnsaved = true;
    this.querySelector("#tried").classList.add("stale");
    this.showShares();
    // A row that is added or removed has no name.
    if (!field.name || /^(step|points|idea_text|idea_share)$/.test(field.name)) this.checkStep();
  }

  checkStep() {
    const part = this.querySelector("#step-warning");
    clearTimeout(this.warningTimer);
    this.warningTimer = null;
    if (!this.querySelector("[name=step]").value) return part.replaceChildren();
    const timer = (this.warningTimer = setTimeout(async () => {
      const body = new FormData(this.form);
      body.set("action", "refresh");
      const fresh = (await this.post(body))?.getElementById(part.id);
      if (fresh && timer === this.warningTimer && fresh.innerHTML !== part.innerHTML) part.replaceChildren(...fresh.childNodes);
    }, TYPING_PAUSE_MILLISECONDS));
  }

  post(body) {
    return send(this.form.getAttribute("action"), { method: "POST", body }).then(parse).catch(() => null);
  }

  warnOnLeaving(event) {
    const link = event.target.closest("a[href]");
    if (!this.isUnsaved || !link || link.target || "discards" in link.dataset || link === this.warnedOf) return;
    event.preventDefault();
    this.warnedOf = link;
    showProblem(UNSAVED);
  }

  submit(event) {
    const button = event.submitter;
    if (this.isPlacing) return event.preventDefault();
    if (button?.dataset.fills) {
      event.preventDefault();
      this.fill(button);
    } else if (button?.value === "place") {
      // Placing ends on one of the LMS's pages, so the browser must make this post itself.
      this.form.dataset.native = "";
      this.isPlacing = true;
      // A double click must not make two quizzes, but a post that never arrived can be repeated.
      setTimeout(() => (this.isPlacing = false), 10_000);
    } else {
      delete this.form.dataset.native;
    }
  }

  // Posts the form, and takes from the reply only the part that the button names.
  async fill(button) {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    const page = await this.post(new FormData(this.form, button));
    button.ariaBusy = null;
    const refusal = page?.querySelector("[role=alert]");
    const fresh = page?.getElementById(button.dataset.fills);
    if (refusal || !fresh) return showProblem(refusal?.textContent ?? offline());
    document.getElementById("problem")?.remove();
    const part = this.querySelector(`#${fresh.id}`);
    part.replaceChildren(...fresh.childNodes);
    part.classList.remove("stale");
    const field = part.querySelector("textarea");
    field?.focus();
    if (field) this.noteEdit(field);
  }
});

customElements.define("row-list", class extends HTMLElement {
  connectedCallback() {
    this.addEventListener("click", ({ target, isTrusted }) => {
      const items = this.querySelector(".items");
      if (target.closest("[data-add]")) {
        items.append(this.querySelector("template").content.cloneNode(true));
        items.lastElementChild.querySelector("textarea").focus();
      } else if (target.closest("[data-remove]")) {
        target.closest(".item").remove();
        this.querySelector("[data-add]").focus();
      } else if (target.closest("[data-up]")) {
        const item = target.closest(".item");
        // Moving its neighbour leaves the focus on the button.
        if (item.previousElementSibling) item.after(item.previousElementSibling);
      } else {
        return;
      }
      // A ticked box posts the place of its row.
      items.querySelectorAll("[type=checkbox]").forEach((box, index) => (box.value = index));
      this.dispatchEvent(new Event("input", { bubbles: true }));
      if (isTrusted) this.dispatchEvent(new Event("change", { bubbles: true }));
    });
  }
});

// With the offset in force at that time, which is not always today's.
const asLocal = (time) => new Date(time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

// Shows a time in the browser's zone, and posts it in UTC. One left alone is posted as it came.
customElements.define("local-time", class extends HTMLElement {
  connectedCallback() {
    const [shown, posted] = this.querySelectorAll("input");
    if (Date.parse(posted.value)) shown.value = asLocal(new Date(posted.value));
    shown.addEventListener("input", () => {
      const time = new Date(shown.value);
      const isTime = !Number.isNaN(time.getTime());
      const isSkipped = isTime && time.getFullYear() >= 2000 && asLocal(time) !== shown.value;
      shown.setCustomValidity(isSkipped ? "The clocks go forward over this time. Choose another." : "");
      posted.value = isTime ? time.toISOString() : "";
    });
  }
});

customElements.define("time-zone", class extends HTMLElement {
  connectedCallback() {
    this.textContent = ` (${Intl.DateTimeFormat().resolvedOptions().timeZone.replaceAll("_", " ")})`;
  }
});
