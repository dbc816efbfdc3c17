// The parts of a student's page that only some answer kinds have.

import { send } from "./shortmark.js";

const TYPING_PAUSE_MILLISECONDS = 600;

// Options that stand in for a text box: their value is the chosen texts, one on each line.
customElements.define("choice-box", class extends HTMLElement {
  get inputs() {
    return [...this.querySelectorAll("input:not([type=hidden])")];
  }

  get name() {
    return this.inputs[0].name;
  }

  get defaultValue() {
    return this.inputs.filter((input) => input.defaultChecked).map((input) => input.value).join("\n");
  }

  get value() {
    return this.inputs.filter((input) => input.checked).map((input) => input.value).join("\n");
  }

  // The last input keeps an answer that the options cannot hold, as they have been edited since.
  set value(text) {
    const options = this.inputs, earlier = options.pop();
    const lines = text.trim() ? text.split("\n") : [];
    const fits = lines.every((line) => options.some((option) => option.value === line))
      && (earlier.type === "checkbox" || lines.length < 2);
    for (const option of options) option.checked = fits && lines.includes(option.value);
    earlier.checked = !fits;
    if (fits) return;
    earlier.value = earlier.labels[0].querySelector(".typed").textContent = text;
    earlier.labels[0].hidden = false;
  }

  focus() {
    (this.inputs.find((input) => input.checked) ?? this.inputs[0]).focus();
  }
});

// Says how the number or formula in a box will be read, after each pause in typing.
customElements.define("answer-reading", class extends HTMLElement {
  connectedCallback() {
    this.box = document.getElementById(this.dataset.for);
    this.text = "";
    for (const type of ["input", "change", "focus"]) this.box.addEventListener(type, () => this.readSoon());
  }

  disconnectedCallback() {
    clearTimeout(this.timer);
  }

  readSoon() {
    if (this.box.value === this.text) return;
    const text = (this.text = this.box.value);
    clearTimeout(this.timer);
    this.timer = setTimeout(async () => {
      const options = { method: "POST", body: new URLSearchParams({ text }), headers: { Accept: "application/json" } };
      const reply = await send(this.dataset.url, options).then((response) => response.json()).catch(() => null);
      // With no reply it says nothing, rather than how earlier text was read.
      const reading = reply?.reading ?? "";
      if (text === this.text && reading !== this.textContent) this.textContent = reading;
    }, TYPING_PAUSE_MILLISECONDS);
  }
});
