// Checks one answer, and shows its feedback under the box while the student goes on improving it.

import { offline, send } from "./shortmark.js";

const FIRST_POLL = 300;
const SLOWEST_POLL = 5000;

customElements.define("answer-tries", class extends HTMLElement {
  connectedCallback() {
    this.querySelector("button").addEventListener("click", () => this.check());
    if ("waiting" in this.dataset) this.ask({}, FIRST_POLL);
  }

  disconnectedCallback() {
    clearTimeout(this.timer);
  }

  check() {
    // A second press would spend a try before the first one's feedback was read.
    if (this.isBusy) return;
    const text = document.getElementById(this.dataset.for).value;
    const body = new URLSearchParams({ text, number: this.closest("form").elements.number.value });
    this.ask({ method: "POST", body }, FIRST_POLL);
  }

  async ask(options, pause) {
    this.isBusy = true;
    const reply = await send(this.dataset.url, { ...options, headers: { Accept: "application/json" } })
      .then((response) => response.json())
      .catch(() => ({ error: offline() }));
    const problem = this.querySelector("[data-problem]");
    problem.textContent = reply.error ?? "";
    problem.hidden = !reply.error;
    if (!reply.error && reply.result !== this.result) {
      this.querySelector("[data-result]").innerHTML = this.result = reply.result;
      this.querySelector("[data-left]").innerHTML = reply.left;
    }
    this.isBusy = reply.is_waiting && this.isConnected;
    if (this.isBusy) this.timer = setTimeout(() => this.ask({}, Math.min(1.5 * pause, SLOWEST_POLL)), pause);
  }
});
