// Web storage for preferences. A frame within another site's page, as in a notebook, may be denied it.

function openStorage(name) {
  try {
    return window[name];
  } catch {
    const items = new Map();
    return { getItem: (key) => items.get(key) ?? null, setItem: (key, value) => items.set(key, String(value)) };
  }
}

export const browserStorage = openStorage("localStorage");
export const tabStorage = openStorage("sessionStorage");
