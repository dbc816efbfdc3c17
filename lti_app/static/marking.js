// Keys for the marking pages. A key works the control whose data-keys names it, so nothing can be
// done by key that cannot be done by mouse.

import { showTotal } from "./rubric.js";
import { showProblem } from "./shortmark.js";
import { stored } from "./storage.js";

// Nobody reads an answer this quickly, so a press that comes sooner was meant for the one before.
const READING_MILLISECONDS = 250;

const isTextField = (element) => element.matches("textarea, select, input:not([type=checkbox])");

// What is typed and not yet given, by marker and answer. The map serves where storage is denied.
const drafts = new Map();

customElements.define("marking-keys", class extends HTMLElement {
  connectedCallback() {
    this.listening = new AbortController();
    const options = { signal: this.listening.signal };
    document.addEventListener("keydown", (event) => this.press(event), options);
    this.addEventListener("submit", (event) => this.guard(event), options);
    this.addEventListener("click", (event) => this.toggleComment(event), options);
    this.addEventListener("input", (event) => this.noteEdit(event.target.name === "tick"), options);
    this.querySelector("#add-item")?.addEventListener("click", (event) => this.addSelection(event), options);
    this.ticks = [...this.querySelectorAll(".rubric [name=tick]")];
    this.comment = this.querySelector("[name=comment]");
    this.points = this.querySelector("#points");
    if (this.comment) this.restoreDraft();
    const added = this.ticks.find((tick) => tick.value === this.querySelector(".rubric").dataset.added);
    if (added && !added.checked) added.click();
    this.showComments();
    // A hidden tab draws no frame, so the wait begins only once the answer can be seen.
    requestAnimationFrame(() => {
      if (this.querySelector("#shown[autofocus]")) this.reveal(".steps", "#shown-title");
      setTimeout(() => this.toggleAttribute("ready", true), READING_MILLISECONDS);
    });
  }

  disconnectedCallback() {
    this.listening.abort();
    const wasAnswered = this.comment?.form.ariaBusy && !this.isSkipping;
    if (wasAnswered) this.keepDraft(null);
  }

  keepDraft(draft) {
    drafts.set(this.draftKey, draft);
    stored("sessionStorage", this.draftKey, draft && JSON.stringify(draft));
  }

  noteEdit(isTick) {
    if (isTick) showTotal(this);
    this.hasOwnTicks ||= isTick;
    const ticks = this.hasOwnTicks && Object.fromEntries(this.ticks.map((tick) => [tick.value, tick.checked]));
    if (this.comment) this.keepDraft({ comment: this.comment.value, points: this.points?.value ?? "", ticks });
    this.showComments();
  }

  restoreDraft() {
    this.draftKey = `marking:${document.body.dataset.member}:${this.querySelector("#shown").dataset.answer}`;
    // A refused form comes back filled in.
    if (!this.querySelector("#shown[autofocus]")) return this.noteEdit();
    const draft = drafts.get(this.draftKey) ?? JSON.parse(stored("sessionStorage", this.draftKey));
    const fill = ({ comment, points = "", ticks }) => {
      this.comment.value = comment;
      this.points.value = points;
      if (!ticks || !this.ticks.length) return;
      for (const tick of this.ticks) tick.checked = ticks[tick.value] ?? false;
      this.noteEdit(true);
    };
    const offer = this.querySelector("#unsaved");
    if (!offer) return draft && fill(draft);

    const text = offer.querySelector("span");
    if (draft?.points || draft?.ticks || (draft?.comment && draft.comment !== this.comment.value)) {
      text.textContent = [draft.ticks && "Your ticks", draft.points, draft.comment].filter(Boolean).join(" · ");
      offer.hidden = false;
    }
    offer.querySelector("button").addEventListener("click", () => {
      fill(draft ?? { comment: text.textContent });
      offer.hidden = true;
      this.noteEdit();
      this.comment.focus();
    });
  }

  addSelection({ currentTarget: link }) {
    const selection = getSelection();
    if (selection.isCollapsed || !this.querySelector("#shown").contains(selection.anchorNode)) return;
    const url = new URL(link.href);
    url.searchParams.set("words", selection.toString().slice(0, 300));
    link.href = url;
  }

  // An LMS's own heading can push these out of sight. Where not all fit, the last wins.
  reveal(...selectors) {
    for (const selector of selectors) this.querySelector(selector)?.scrollIntoView({ block: "nearest" });
  }

  get isReady() {
    return this.hasAttribute("ready") && !document.querySelector("form[aria-busy]");
  }

  guard(event) {
    if (!this.isReady) event.preventDefault();
    else this.isSkipping = ["skip", "keep"].includes(event.submitter?.name);
  }

  press(event) {
    const { target } = event;
    let key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    if (event.isComposing) return;
    if (key === "Enter" && event.repeat && target !== this.comment) return event.preventDefault();
    if (isTextField(target)) {
      if (key === "Escape") this.focusAnswer();
      if (key !== "Enter" || !hasModifier || target !== this.comment) return;
    } else if (key === "Enter") {
      if (target.closest("a, button, summary")) return;
    } else if (hasModifier || this.closest(".no-shortcuts")) return;
    // The list of keys covers the answer.
    if (key !== "?" && document.querySelector(":popover-open")) return;

    // Some keyboards need Shift for a digit or a full stop.
    if (key === "Shift") return;
    const addsHalf = this.hasAttribute("half");
    if (this.toggleAttribute("half", !addsHalf && [".", ","].includes(key))) return;
    if (addsHalf) key = `.${key}`;

    // A mark that was typed outranks the suggestion.
    const isTyped = key === "Enter" && this.points?.value.trim();
    const controls = [...document.querySelectorAll(isTyped ? "#give" : `[data-keys~="${CSS.escape(key)}"]`)];
    const lacksSuggestion = key === "Enter" && !controls.length && this.comment;
    if (!controls.length && !lacksSuggestion) return;
    event.preventDefault();
    if (event.repeat) return;
    if (lacksSuggestion) return this.isReady && showProblem("There is no suggestion to accept. Give your own mark.");
    this.work(controls[(controls.indexOf(target) + 1) % controls.length]);
  }

  work(control) {
    if (isTextField(control) || control.name === "included") control.focus();
    else if (this.isReady) control.click();
  }

  focusAnswer() {
    this.querySelector("#shown")?.focus();
  }

  get commentLines() {
    return this.comment.value.split("\n").map((line) => line.trim()).filter(Boolean);
  }

  toggleComment(event) {
    const line = event.target.closest("[data-comment]")?.dataset.comment;
    if (!line) return;
    const lines = this.commentLines;
    this.comment.value = (lines.includes(line) ? lines.filter((each) => each !== line) : [...lines, line]).join("\n");
    this.noteEdit();
    // After a click, Enter should accept the mark and not press this button again.
    if (event.detail) this.querySelector("#shown").focus({ preventScroll: true });
  }

  showComments() {
    for (const button of this.querySelectorAll("[data-comment]")) {
      button.ariaPressed = this.commentLines.includes(button.dataset.comment);
    }
  }
});
