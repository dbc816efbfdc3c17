// Keeps what a student types. The browser holds a copy only until the server has it.

import "./answers.js";
import "./clock.js";
import { _ } from "./language.js";
import { send, stored } from "./shortmark.js";

const BOXES = "textarea, choice-box";
const PAUSE = 1000;
// Saves are this far apart while they type. With the time to send one, five seconds are at risk.
const BETWEEN_SAVES = 4500;
const RETRY = 5000;
const TIMEOUT = 20000;
// Saves this long before the lock wait for no pause and no reply. A whole class makes them at once,
// so they are few, and the earlier ones are for slow connections.
const LAST_SAVES = [1500, 600, 200];
// A longer delay overflows, and fires at once.
const MAX_DELAY = 2 ** 31 - 1;
// Browsers refuse a larger request that is to outlive its page.
const KEEPALIVE_BYTES = 60000;

const keyOf = (box) => box.name.replace("answer-", "");
const count = (number) => number.toLocaleString(document.documentElement.lang);

function readCopy(key) {
  try {
    return JSON.parse(stored("localStorage", key));
  } catch {
    return null;
  }
}

customElements.define("draft-keeper", class extends HTMLElement {
  connectedCallback() {
    this.form = this.querySelector("form");
    // The elements inside would otherwise start after this one.
    customElements.upgrade(this);
    this.boxes = [...this.querySelectorAll(BOXES)];
    this.choice = this.querySelector("[data-choice]");
    this.warning = Object.assign(document.createElement("p"), { className: "notice bad", ariaHidden: "true" });
    this.savedEdits = this.get("edits");
    this.listening = new AbortController();
    const on = (target, type, act) => target.addEventListener(type, act, { signal: this.listening.signal });
    on(this, "input", (event) => {
      this.lastBox = event.target.closest(BOXES);
      this.showLength(this.lastBox);
      this.dropStaleNotices(this.lastBox);
      this.edited();
    });
    on(this.querySelector("[data-keep]"), "click", () => this.choose({}));
    on(this.querySelector("[data-swap]"), "click", () => this.choose(this.other.texts));
    on(window, "online", () => this.save());
    on(window, "pagehide", () => this.save({ leaving: true }));
    on(document, "visibilitychange", () => document.hidden && this.save({ leaving: true }));
    on(window, "beforeunload", (event) => this.isUnsaved && !this.hasCopy && event.preventDefault());
    this.planLastSaves(Number(this.dataset.locksIn));
    this.resume();
  }

  disconnectedCallback() {
    this.listening.abort();
    this.planLastSaves(null);
    this.save({ leaving: true });
  }

  // Picks up from the server's draft, a refused submission or the browser's copy.
  resume() {
    let copy = readCopy(this.dataset.key);
    if (copy && copy.pageKey === this.dataset.discardedBy) copy = null;
    const revision = this.get("revision");
    const isRefused = "refused" in this.dataset;
    // They may have typed on while the submission was under way.
    const hasTypedOn = isRefused && copy?.pageKey === this.form.page_key.value && copy.edits > this.get("edits");
    if (hasTypedOn) {
      this.fill(copy.texts);
      this.form.edits.value = copy.edits;
    }
    if (this.dataset.other) {
      this.offer({ texts: JSON.parse(this.dataset.other), revision });
    } else if ("spent" in this.dataset) {
      this.report("");
    } else if (isRefused && (hasTypedOn || !("saved" in this.dataset))) {
      this.edited();
    } else if (isRefused || !copy || this.matches(copy.texts)) {
      if (!isRefused || copy?.pageKey === this.form.page_key.value) stored("localStorage", this.dataset.key, null);
      this.report("saved" in this.dataset ? _("Draft saved") : _("Your draft is saved as you type."));
    } else {
      const saved = this.texts;
      this.restore(copy);
      if (copy.revision === revision || (copy.revision !== null && copy.pageKey === this.dataset.savedBy)) this.edited();
      else this.offer({ texts: saved, revision });
    }
    this.startedFrom = this.texts;
    this.boxes.forEach((box) => this.showLength(box));
  }

  get(name) {
    return Number(this.form[name].value);
  }

  get texts() {
    return Object.fromEntries(this.boxes.map((box) => [keyOf(box), box.value]));
  }

  get isUnsaved() {
    return this.get("edits") !== this.savedEdits;
  }

  matches(texts, own = this.texts) {
    return Object.entries(own).every(([key, text]) => (texts[key] ?? text) === text);
  }

  fill(texts) {
    for (const box of this.boxes) {
      box.value = texts[keyOf(box)] ?? box.value;
      box.dispatchEvent(new Event("change"));
      this.showLength(box);
    }
  }

  restore(copy) {
    for (const [key, text] of Object.entries(copy.texts)) {
      const notice = document.getElementById(`reworded-${key}`);
      if (notice && text.trim() && new Date(notice.dataset.at) > new Date(copy.wordedAt)) notice.hidden = false;
    }
    this.fill(copy.texts);
  }

  dropStaleNotices(box) {
    box.closest("section").querySelector("[data-outcome]")?.remove();
    if (box.value.trim() && !box.defaultValue.trim()) this.remedied("answering");
    if (!this.querySelector("[aria-invalid=true]")) this.remedied("shortening");
  }

  remedied(remedy) {
    this.querySelector(`[data-remedy=${remedy}]`)?.remove();
  }

  edited() {
    this.form.edits.value = this.get("edits") + 1;
    this.keepCopy();
    this.report(this.hasFailed ? this.warning.textContent : _("Saving…"), this.hasFailed);
    if (this.other) return;
    this.unsavedSince ??= performance.now();
    this.saveSoon();
  }

  saveSoon() {
    const until = (since) => since + BETWEEN_SAVES - performance.now();
    const atPause = Math.min(PAUSE, until(this.unsavedSince ?? Infinity));
    this.saveIn(Math.max(atPause, until(this.sentAt ?? -Infinity)));
  }

  keepCopy() {
    const copy = JSON.stringify({
      texts: this.texts,
      // Until they choose, it follows from no saved draft, so a reload asks again.
      revision: this.other ? null : this.get("revision"),
      pageKey: this.form.page_key.value,
      edits: this.get("edits"),
      wordedAt: this.form.worded_at.value,
    });
    // An older copy must not outlive a failure to store this one.
    stored("localStorage", this.dataset.key, null);
    this.hasCopy = stored("localStorage", this.dataset.key, copy) === copy;
  }

  saveIn(milliseconds) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), milliseconds);
  }

  planLastSaves(locksIn) {
    this.lastSaves?.forEach(clearTimeout);
    this.lastSaves = LAST_SAVES.map((lead) => locksIn - lead)
      .filter((delay) => delay > 0 && delay < MAX_DELAY)
      .map((delay) => setTimeout(() => this.save({ leaving: true }), delay));
  }

  async save({ leaving = false } = {}) {
    clearTimeout(this.timer);
    if (!this.isUnsaved || this.other || (this.isSaving && !leaving)) return;
    const edits = this.get("edits");
    const body = new URLSearchParams(new FormData(this.form));
    this.isSaving = true;
    this.unsavedSince = null;
    this.sentAt = performance.now();
    let status = 0, reply = {};
    try {
      const response = await send(this.dataset.url, {
        method: "POST",
        body,
        headers: { Accept: "application/json" },
        keepalive: leaving && String(body).length < KEEPALIVE_BYTES,
        signal: AbortSignal.timeout(TIMEOUT),
      });
      reply = await response.json();
      status = response.status;
    } catch {
      // Told below, as status 0.
    }
    this.isSaving = false;
    if (!this.isConnected) return;
    if (status === 200) this.saved(edits, reply);
    else this.failed(status, reply);
  }

  saved(edits, { revision, too_long: tooLong, locks_in: locksIn, is_timed: isTimed }) {
    // The date may have moved, or the computer slept. Near the lock, a slow reply would mislead.
    if (locksIn > TIMEOUT) this.planLastSaves(locksIn);
    const clock = this.querySelector("quiz-clock");
    if (locksIn > TIMEOUT && (isTimed ?? !clock?.hidden)) clock?.set(locksIn);
    this.form.revision.value = Math.max(revision, this.get("revision"));
    if (edits !== this.get("edits")) return this.isUnsaved && this.saveSoon();
    if (tooLong.length) return this.warn(_("An answer is over %(limit)s characters.", { limit: count(Number(this.dataset.limit)) }));
    this.savedEdits = edits;
    if (readCopy(this.dataset.key)?.pageKey === this.form.page_key.value) stored("localStorage", this.dataset.key, null);
    if (this.wasUnreachable) document.getElementById("problem")?.remove();
    this.wasUnreachable = false;
    this.report(_("Draft saved"));
  }

  failed(status, reply) {
    if (reply.texts && this.matches(reply.texts, this.startedFrom)) {
      // The last save from before a reload has arrived late, and holds nothing new.
      this.form.revision.value = reply.revision;
      this.save();
    } else if (reply.texts) {
      this.offer(reply);
    } else if (status >= 400 && status < 500 && reply.error) {
      this.warn(reply.error);
    } else {
      this.wasUnreachable = true;
      this.warn(_("Shortmark cannot be reached, and will be tried again."));
      this.saveIn(RETRY);
    }
  }

  // Nothing is saved until the student has chosen between two drafts.
  offer(other) {
    this.other = other;
    this.showOther(other.texts);
    this.choice.hidden = false;
    this.report(_("Not saved. There are two drafts: choose one at the top of the page."), true);
    this.edited();
  }

  choose(texts) {
    this.fill(texts);
    this.form.revision.value = this.other.revision;
    this.other = null;
    this.showOther({});
    this.choice.hidden = true;
    this.remedied("choosing");
    this.boxes[0].focus();
    this.startedFrom = this.texts;
    this.report(_("Saving…"));
    this.edited();
  }

  showOther(texts) {
    for (const box of this.boxes) {
      const note = this.querySelector(`#other-${keyOf(box)}`);
      const text = texts[keyOf(box)] ?? box.value;
      note.hidden = text === box.value;
      note.querySelector("p").textContent = text || _("(empty)");
    }
  }

  showLength(box) {
    const length = [...box.value].length, limit = Number(this.dataset.limit);
    const values = { length: count(length), limit: count(limit) };
    const text = length > limit ? _("%(length)s of %(limit)s characters: too long", values) : _("%(length)s of %(limit)s characters", values);
    box.ariaInvalid = length > limit ? "true" : null;
    this.querySelector(`#length-${keyOf(box)}`).textContent = length > 0.9 * limit ? text : "";
  }

  warn(cause) {
    const advice = this.hasCopy ? _("Your text is kept in this browser.") : _("Copy your text before you leave this page.");
    this.report([_("Not saved."), cause, advice].join(" "), true);
  }

  // A screen reader hears of failures and recoveries, and not of every save.
  report(text, hasFailed = false) {
    const status = this.querySelector("[data-status]"), spoken = this.querySelector("[data-spoken]");
    if ((hasFailed || this.hasFailed) && spoken.textContent !== text) spoken.textContent = text;
    this.hasFailed = hasFailed;
    status.textContent = text;
    status.classList.toggle("unsaved", hasFailed);
    // In a long quiz the status is out of sight, so a failure is repeated where they are typing.
    this.warning.textContent = text;
    if (hasFailed && this.lastBox !== this.boxes.at(-1)) this.lastBox?.after(this.warning);
    else this.warning.remove();
  }
});

// Once an attempt is over, forgets the browser's copy, unless it holds text that was not submitted.
customElements.define("unsent-draft", class extends HTMLElement {
  connectedCallback() {
    const submitted = JSON.parse(this.dataset.submitted);
    const unsent = Object.entries(readCopy(this.dataset.key)?.texts ?? {})
      .filter(([key, text]) => text.trim() && text !== submitted[key]);
    const discard = () => {
      stored("localStorage", this.dataset.key, null);
      this.hidden = true;
    };
    if (!unsent.length) return discard();
    this.querySelector("div").replaceChildren(...unsent.map(([, text]) =>
      Object.assign(document.createElement("p"), { className: "answer", textContent: text })));
    this.querySelector("button").addEventListener("click", discard);
    this.hidden = false;
  }
});
