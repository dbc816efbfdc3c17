// Moves between pages by fetch, because a frame may be given no cookies and the launch's token
// must then travel in a header. Pages add behaviour with custom elements, which start themselves
// whenever they are put on the page.

import { _, pageLocale } from "./language.js";
import { stored } from "./storage.js";
import { forget, keepUnsaved, restoreUnsaved, valuesOf } from "./unsaved.js";

export { stored };

export const offline = () => _("Shortmark could not be reached. Nothing on this page is lost: please try again.");

const launchKey = (url) => new URL(url, location.href).pathname.match(/^\/l\/([^/]+)\//)?.[1];
const isOurs = (url) => new URL(url, location.href).origin === location.origin && launchKey(url);

// What a reload finds. The history entry serves where the frame is denied storage.
const keptToken = (url) => stored("sessionStorage", `launch:${launchKey(url)}`) ?? history.state?.[launchKey(url)];

export function send(url, options = {}) {
  const token = document.body.dataset.token ?? keptToken(url);
  const headers = { Accept: "text/html", ...options.headers };
  if (token && isOurs(url)) headers["X-Launch-Token"] = token;
  return fetch(url, { ...options, headers });
}

export async function parse(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

let latestVisit = 0;
// The address of the page on the screen, less its fragment.
let shown;
const address = () => location.pathname + location.search;

// `form` is the one being posted.
export async function visit(url, { replace = false, form, ...options } = {}) {
  const thisVisit = ++latestVisit;
  const isPost = options.method === "POST";
  const sent = form && valuesOf(form);
  let response, page;
  try {
    response = await send(url, options);
    if (form && response.redirected) forget(form, sent);
    page = await parse(response);
    await loadAssets(page);
  } catch {
    return showProblem(offline());
  }
  if (thisVisit !== latestVisit) return;

  // A refusal must not take away what was typed.
  const refusal = page.querySelector("[data-refusal]");
  if (refusal && isPost) return showProblem(refusal.textContent);
  if (!page.querySelector(".masthead")) return showProblem(offline());

  const target = new URL(response.url);
  target.hash = new URL(url, location.href).hash;
  const isSamePage = target.pathname === location.pathname;
  if (!isPost || response.redirected) {
    history[replace || target.href === location.href ? "replaceState" : "pushState"](null, "", target);
  }
  page.querySelector("resume-launch")?.remove();
  document.title = page.title;
  document.documentElement.lang = page.documentElement.lang;
  keepUnsaved();
  document.body.replaceWith(page.body);
  prepare();
  restoreUnsaved({ returned: response.redirected ? null : form, reload });
  const anchor = target.hash && document.getElementById(target.hash.slice(1));
  const first = document.querySelector("[autofocus]") ?? (anchor || document.querySelector("[data-announce]"));
  if (first) return focusOn(first);
  document.querySelector("main").focus({ preventScroll: true });
  if (isSamePage) return;
  scrollTo(0, 0);
  // In Canvas the frame is as tall as the page, and it is Canvas that scrolls.
  if (parent !== window) parent?.postMessage({ subject: "lti.scrollToTop" }, "*");
}

function loadAssets(page) {
  const loads = [...page.querySelectorAll("script[src]")].map((script) => import(script.src));
  for (const link of page.querySelectorAll("link[rel=stylesheet]")) {
    if ([...document.styleSheets].some((sheet) => sheet.href === link.href)) continue;
    loads.push(new Promise((done) => (link.onload = link.onerror = done)));
    document.head.append(link);
  }
  return Promise.all(loads);
}

function focusOn(element, options) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus(options);
}

export function showProblem(message) {
  document.getElementById("problem")?.remove();
  const notice = Object.assign(document.createElement("p"), {
    id: "problem", className: "notice bad floating", role: "alert", textContent: message,
  });
  notice.addEventListener("click", () => notice.remove());
  document.querySelector("main").prepend(notice);
  focusOn(notice);
}

export function localiseTimes(root) {
  const format = new Intl.DateTimeFormat(pageLocale(), { dateStyle: "medium", timeStyle: "short" });
  for (const time of root.querySelectorAll("time[datetime]")) {
    time.textContent = format.format(new Date(time.dateTime));
  }
}

// By address. A frame with no cookies must fetch its pictures, so as to send the launch's token.
const fetchedImages = new Map();

async function fetchImage(image) {
  const { src } = image.dataset;
  if (!src || image.getAttribute("src") !== src) return;
  const response = fetchedImages.has(src) ? null : await send(src).catch(() => null);
  if (response?.ok) fetchedImages.set(src, URL.createObjectURL(await response.blob()));
  if (fetchedImages.has(src)) image.src = fetchedImages.get(src);
}

function showImages(root) {
  for (const image of root.querySelectorAll("img[data-src]")) {
    if (fetchedImages.has(image.dataset.src)) image.src = fetchedImages.get(image.dataset.src);
    else if (root === document && image.complete && !image.naturalWidth) fetchImage(image);
  }
}

document.addEventListener("error", ({ target }) => target.localName === "img" && fetchImage(target), true);
addEventListener("online", () => showImages(document));

// Canvas fits its frame to the height that we ask for.
const resizer = new ResizeObserver(() => {
  const height = Math.max(Math.ceil(document.body.getBoundingClientRect().height), 600);
  if (parent !== window) parent?.postMessage({ subject: "lti.frameResize", height }, "*");
});

function keepToken() {
  const { launch, token } = document.body.dataset;
  if (launch && !stored("sessionStorage", `launch:${launch}`, token)) history.replaceState({ [launch]: token }, "");
}

const reload = () => visit(location.href, { replace: true });

function prepare() {
  shown = address();
  keepToken();
  localiseTimes(document);
  showImages(document);
  resizer.disconnect();
  resizer.observe(document.body);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.defaultPrevented || link.target || !isOurs(link.href)) return;
  if (event.ctrlKey || event.metaKey || event.shiftKey || link.getAttribute("href")[0] === "#") return;
  event.preventDefault();
  visit(link.href);
});

// A form marked data-native is left to the browser: downloads, and posts to the LMS.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (event.defaultPrevented) return;
  if ("native" in form.dataset) return forget(form);
  const setting = (name) => event.submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name);
  const url = new URL(setting("action") ?? "", location.href);
  if (!isOurs(url)) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const body = new FormData(form, event.submitter);
  form.ariaBusy = "true";
  if (setting("method") === "post") {
    await visit(url, { method: "POST", body, form });
  } else {
    url.search = new URLSearchParams(body);
    await visit(url);
  }
  form.ariaBusy = null;
});

addEventListener("popstate", () => {
  if (!isOurs(location.href)) return;
  if (address() !== shown) return reload();
  // The browser moves within a page by itself, and a page that is still on its way is not wanted.
  latestVisit++;
  keepToken();
});

// A reload without cookies lands on "please open this again", but the tab still has the token.
customElements.define("resume-launch", class extends HTMLElement {
  connectedCallback() {
    if (keptToken(location.href)) reload();
  }
});

// Replacing an element would drop the keyboard's focus to the top of the page. It goes to the same
// control if that is still there, and else to the nearest part with an id that held it.
function keepingFocus(part, replace) {
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  const holders = [];
  for (let each = focused; each && each !== part; each = each.parentElement) if (each.id) holders.push(each.id);
  replace();
  if (!focused || focused.isConnected) return;
  const holder = holders.map((id) => document.getElementById(id)).find(Boolean) ?? part;
  const nameOf = (each) => each.getAttribute("href") ?? each.textContent;
  const same = [...holder.querySelectorAll(focused.localName)].find((each) => nameOf(each) === nameOf(focused));
  focusOn(same ?? holder, { preventScroll: true });
}

// Fetches itself again every data-every milliseconds, until it comes back without that attribute.
// It is found by its id in the page at data-src, or in this page. The address in data-probe, if it
// has one, says more cheaply that there is nothing new yet, and serves for data-until milliseconds.
const PROBE_BACKOFF = 1.5, MAX_BETWEEN_PROBES = 2500;
customElements.define("live-part", class extends HTMLElement {
  connectedCallback() {
    this.source = this.dataset.src ?? location.href;
    this.fetchedAt = performance.now();
    this.wait();
  }

  disconnectedCallback() {
    clearTimeout(this.timer);
  }

  wait() {
    if (this.dataset.every && this.isConnected) this.timer = setTimeout(() => this.refresh(), this.dataset.every);
  }

  async isUpToDate() {
    if (performance.now() - this.fetchedAt > this.dataset.until) return false;
    const reply = await send(this.dataset.probe, { headers: { Accept: "application/json" } })
      .then((response) => response.json()).catch(() => null);
    this.dataset.every = Math.min(this.dataset.every * PROBE_BACKOFF, MAX_BETWEEN_PROBES);
    return reply?.is_current;
  }

  async refresh() {
    if (this.dataset.probe && await this.isUpToDate()) return this.wait();
    const page = await send(this.source, { headers: { "X-Live-Part": "1" } }).then(parse).catch(() => null);
    const fresh = page?.getElementById(this.id);
    if (fresh) {
      localiseTimes(fresh);
      showImages(fresh);
      if (fresh.innerHTML !== this.innerHTML) keepingFocus(this, () => this.replaceChildren(...fresh.childNodes));
      this.fetchedAt = performance.now();
      for (const name of ["every", "probe", "until"]) {
        if (fresh.dataset[name]) this.dataset[name] = fresh.dataset[name];
        else delete this.dataset[name];
      }
    }
    if (!page?.querySelector("resume-launch")) this.wait();
  }
});

prepare();
// By then the page's own scripts have run, and can add the rows that its text needs.
document.addEventListener("DOMContentLoaded", () => restoreUnsaved({ reload }));
