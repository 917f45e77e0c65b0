// The light or dark theme, which is stored in this browser.

import { publish } from "./dom.mjs";
import { registerCommands } from "./event-delegation.mjs";
import { browserStorage } from "./storage.mjs";

const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (browserStorage.getItem("theme") ? browserStorage.getItem("theme") === "dark" : darkSchemeQuery.matches);

function applyTheme() {
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  publish("theme-changed");
}

function toggleTheme() {
  browserStorage.setItem("theme", isDark() ? "light" : "dark");
  applyTheme();
}

export function setUpTheme() {
  registerCommands({ theme: toggleTheme });
  darkSchemeQuery.addEventListener("change", applyTheme);
  applyTheme();
}
