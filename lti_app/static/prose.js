// Around a box of Markdown: shows it as students will see it, and takes pictures.

import { offline, send, showProblem } from "./shortmark.js";

const TYPING_PAUSE_MILLISECONDS = 300;
// Text with none of these looks the same in its box, and needs no preview.
const MARKUP = /[\\*_`$|[~]|^\s*([#>+-]|\d+[.)] )|^ {4}/m;

async function post(url, body) {
  const options = { method: "POST", body, headers: { Accept: "application/json" } };
  return send(url, options).then((response) => response.json()).catch(() => ({ error: offline() }));
}

customElements.define("prose-editor", class extends HTMLElement {
  connectedCallback() {
    this.box = this.querySelector("textarea");
    this.preview = this.querySelector(".preview");
    // A passage is Markdown only while this is ticked.
    this.toggle = this.querySelector("[data-formats]");
    this.adding = this.querySelector("[data-adding]");
    this.addEventListener("input", () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.refresh(), TYPING_PAUSE_MILLISECONDS);
    });
    if (this.adding) this.takePictures();
  }

  async refresh() {
    const text = this.box.value;
    const isWanted = this.toggle ? this.toggle.checked && text : MARKUP.test(text);
    const { html } = isWanted ? await post(this.dataset.preview, new URLSearchParams({ text })) : { html: "" };
    if (text !== this.box.value) return;
    this.preview.hidden = !html;
    this.preview.lastElementChild.innerHTML = html ?? "";
  }

  takePictures() {
    this.description = this.adding.querySelector("input");
    this.querySelector("[data-picture]").addEventListener("click", () => {
      const chooser = Object.assign(document.createElement("input"), { type: "file", accept: "image/png,image/jpeg,image/gif,image/webp" });
      chooser.addEventListener("change", () => this.ask(chooser.files[0]));
      chooser.click();
    });
    for (const type of ["paste", "drop"]) {
      this.box.addEventListener(type, (event) => {
        const data = event.clipboardData ?? event.dataTransfer;
        // A word processor offers a picture of the text that is copied, beside the text.
        if (!data.files.length || (type === "paste" && data.getData("text/plain").trim() && data.types.includes("text/html"))) return;
        event.preventDefault();
        this.ask(data.files[0]);
      });
    }
    this.querySelector("[data-insert]").addEventListener("click", () => this.insert());
    this.querySelector("[data-cancel]").addEventListener("click", () => this.ask(null));
    this.description.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      this.insert();
    });
  }

  ask(file) {
    this.file = file;
    this.adding.hidden = !file;
    this.description.value = "";
    (file ? this.description : this.box).focus();
  }

  async insert() {
    if (this.adding.ariaBusy) return;
    const body = new FormData();
    body.set("file", this.file);
    body.set("description", this.description.value);
    this.adding.ariaBusy = "true";
    const { markdown, error } = await post(this.dataset.upload, body);
    this.adding.ariaBusy = null;
    if (error) return showProblem(error);
    document.getElementById("problem")?.remove();
    const { value, selectionEnd: at } = this.box;
    this.box.setRangeText(`${at && value[at - 1] !== "\n" ? "\n" : ""}${markdown}\n`, at, at, "end");
    if (this.toggle) this.toggle.checked = true;
    this.ask(null);
    this.box.dispatchEvent(new Event("input", { bubbles: true }));
  }
});
