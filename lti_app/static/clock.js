// Shows the time that the server says is left. The server alone decides when it is up.

import { _ } from "./language.js";
import { send, visit } from "./shortmark.js";

const MINUTE = 60_000;
const WARNINGS = [10, 5, 1];
// A teacher can give more time, and a computer can sleep or be set to another time.
const ASK_EVERY = MINUTE;
// The last saves are on their way when the time ends.
const AFTER_END = 1500;

function face(milliseconds) {
  const seconds = Math.max(Math.ceil(milliseconds / 1000), 0);
  const [hours, ...rest] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  return [...(hours ? [hours] : []), ...rest.map((part) => String(part).padStart(2, "0"))].join(":");
}

// It sits in a draft-keeper, which tells it the time and is told of changes.
customElements.define("quiz-clock", class extends HTMLElement {
  connectedCallback() {
    this.keeper = this.closest("draft-keeper");
    this.warning = Object.assign(document.createElement("p"), { className: "notice warn", ariaHidden: "true" });
    this.button = this.querySelector("button");
    this.button.addEventListener("click", () => this.conceal(!this.querySelector("[role=timer]").hidden));
    this.onReturn = () => !document.hidden && !this.hidden && this.ask();
    document.addEventListener("visibilitychange", this.onReturn);
    if (!this.hidden) this.set(Number(this.keeper.dataset.locksIn));
  }

  disconnectedCallback() {
    clearInterval(this.ticker);
    document.removeEventListener("visibilitychange", this.onReturn);
  }

  set(left) {
    if (!this.isConnected) return;
    this.hidden = false;
    this.endsAt = Date.now() + left;
    this.askAt = Date.now() + Math.min(ASK_EVERY, left + AFTER_END);
    if (left > this.left + MINUTE / 2) this.warning.remove();
    this.left ??= left;
    this.ticker ??= setInterval(() => this.tick(), 250);
    this.tick();
  }

  tick() {
    const left = this.endsAt - Date.now();
    const passed = WARNINGS.findLast((minutes) => left <= minutes * MINUTE && this.left > minutes * MINUTE);
    this.left = left;
    if (passed) this.warn(passed);
    this.querySelector("b").textContent = face(left);
    this.classList.toggle("ending", left <= WARNINGS[1] * MINUTE);
    if (Date.now() >= this.askAt) this.ask();
  }

  warn(minutes) {
    const text = minutes > 1 ? _("You have %(count)s minutes left.", { count: minutes }) : _("You have one minute left.");
    this.querySelector("[aria-live]").textContent = this.warning.textContent = text;
    // Canvas scrolls the whole frame, clock and all, so this goes where they are typing.
    this.keeper.lastBox?.closest("section").append(this.warning);
    setTimeout(() => this.warning.textContent === text && this.warning.remove(), MINUTE / 2);
    this.conceal(false);
  }

  conceal(isConcealed) {
    this.button.textContent = isConcealed ? _("Show the clock") : _("Hide the clock");
    this.querySelector("[role=timer]").hidden = isConcealed;
  }

  async ask() {
    this.askAt = Date.now() + 5000;
    const response = await send(this.dataset.url, { headers: { Accept: "application/json" } }).catch(() => null);
    if (!response?.ok || !this.isConnected) return;
    const { locks_in: left } = await response.json();
    if (left === null) {
      this.hidden = true;
      clearInterval(this.ticker);
      this.ticker = null;
    } else if (left > 0) {
      this.keeper.planLastSaves(left);
      this.set(left);
    } else if (!this.keeper.form.ariaBusy) {
      visit(this.dataset.end, { replace: true });
    }
  }
});
