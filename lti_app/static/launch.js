// The steps between the LMS and the first page. See launches/views.py for why they exist.

import { stored, visit } from "./shortmark.js";

const STORAGE_TIMEOUT_MS = 6000;
// A message is lost if Canvas's storage frame has yet to load.
const ASK_AGAIN_MS = 300;

// Asks Canvas's Platform Storage. Resolves to the value that it holds, or to null.
function askPlatform({ storageTarget, storageOrigin }, request) {
  if (!storageTarget) return null;
  let asking;
  return new Promise((resolve) => {
    const message_id = String(Math.random());
    addEventListener("message", ({ origin, data }) => {
      const isReply = data?.message_id === message_id && data.subject === `${request.subject}.response`;
      if (isReply && origin === storageOrigin) resolve(data.error ? null : data.value ?? null);
    });
    const ask = () => {
      try {
        const frame = storageTarget === "_parent" ? parent : parent.frames[storageTarget];
        frame.postMessage({ ...request, message_id }, storageOrigin);
      } catch {
        resolve(null);
      }
    };
    setTimeout(resolve, STORAGE_TIMEOUT_MS, null);
    asking = setInterval(ask, ASK_AGAIN_MS);
    ask();
  }).finally(() => clearInterval(asking));
}

function step(name, run) {
  customElements.define(name, class extends HTMLElement {
    connectedCallback() {
      run(this.dataset, this.querySelector("form"));
    }
  });
}

step("begin-login", async (data, newWindowForm) => {
  const key = `login:${data.state}`;
  // Waited for only if need be: where nothing answers, that would delay every launch.
  const onPlatform = askPlatform(data, { subject: "lti.put_data", key, value: data.secret });
  const isKept =
    stored("sessionStorage", key, data.secret) ||
    (await onPlatform) ||
    (await fetch(data.cookieUrl).then((reply) => reply.json()).catch(() => ({}))).kept;
  // The LMS accepts its message hint once, so nothing is sent to it until we know of a way back.
  if (isKept) return location.replace(data.authUrl);
  document.querySelector("h1").classList.remove("working");
  newWindowForm.hidden = false;
});

step("confirm-launch", async (data, form) => {
  const key = `login:${data.state}`;
  form.elements.secret.value =
    stored("sessionStorage", key) ?? (await askPlatform(data, { subject: "lti.get_data", key })) ?? "";
  stored("sessionStorage", key, null);
  form.submit();
});

step("enter-launch", (data) => visit(data.destination, { replace: true }));

step("submit-at-once", (_data, form) => form.submit());

step("close-registration", () => (opener ?? parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*"));
