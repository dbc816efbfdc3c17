import "./prose.js";
import { parse, send, visit } from "./shortmark.js";

const POLL_MILLISECONDS = 1000;

function define(name, start) {
  customElements.define(name, class extends HTMLElement {
    connectedCallback() {
      start(this);
    }
  });
}

// Moodle's report gives times in the teacher's zone, without naming it.
define("import-time-zone", (element) => {
  element.querySelector("input").value = Intl.DateTimeFormat().resolvedOptions().timeZone;
});

define("import-offer", (element) => {
  const button = element.querySelector("button");
  button.hidden = false;
  button.onclick = () => {
    const field = element.closest("fieldset").querySelector(`[name="${element.dataset.field}"]`);
    const text = element.querySelector(".answer").textContent;
    if (!field.value.includes(text)) field.value = field.value.trim() ? `${field.value}\n${text}` : text;
    field.focus();
  };
});

define("import-chooser", (element) => {
  element.hidden = false;
  element.onclick = ({ target }) => {
    if (!target.value) return;
    for (const box of element.closest("form").querySelectorAll("legend input")) box.checked = target.value === "all";
  };
});

// Otherwise a teacher could pick one quiz here and import into another.
define("import-target", (element) => {
  const select = element.querySelector("select");
  const shown = select.value;
  select.onchange = () => {
    document.querySelector("form[method=post] .primary")?.toggleAttribute("disabled", select.value !== shown);
    element.querySelector("button").classList.toggle("primary", select.value !== shown);
  };
});

// Shows a worker's progress. When its stage is over the rest of the page is stale, and is loaded again.
define("import-wait", async (element) => {
  const here = location.href;
  while (true) {
    await new Promise((done) => setTimeout(done, POLL_MILLISECONDS));
    if (!element.isConnected) return;
    const response = await send(element.dataset.src ?? here).catch(() => null);
    if (!response || response.status >= 500) continue;
    const fresh = (await parse(response)).getElementById(element.id);
    if (!element.isConnected) return;
    if (fresh && fresh.dataset.stage === element.dataset.stage) {
      if (fresh.innerHTML !== element.innerHTML) element.replaceChildren(...fresh.childNodes);
    } else if (document.querySelector("[name=match]:checked")) {
      return element.remove();
    } else {
      await visit(here, { replace: true });
    }
  }
});
