// Gettext for scripts. The page carries the translations that they need.

const translations = () => JSON.parse(document.getElementById("translations")?.textContent ?? "{}");
const fill = (text, values) => text.replace(/%\((\w+)\)[sd]/g, (_whole, name) => values[name]);

// On an English page, dates follow the browser.
export const pageLocale = () => (document.documentElement.lang === "en" ? undefined : document.documentElement.lang);

export const _ = (message, values = {}) => fill(translations()[message] ?? message, values);
