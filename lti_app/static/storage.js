// Browsers that block third-party data throw on any use of storage.
export function stored(area, key, value) {
  try {
    if (value === null) window[area].removeItem(key);
    else if (value !== undefined) window[area].setItem(key, value);
    return window[area].getItem(key);
  } catch {
    return null;
  }
}
