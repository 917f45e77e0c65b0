// Keyboard shortcuts. Each clicks the control that a pointer would.

import { clientState } from "./client-state.mjs";
import { getElement } from "./dom.mjs";
import { getFocusedItemIndex, getListItems } from "./focus.mjs";

const clickElement = (selector) => document.querySelector(selector)?.click();

function clickInFocusedItem(selector, fallbackSelector) {
  const item = document.activeElement.closest(".card, .row");
  if (item) item.querySelector(selector)?.click();
  else if (fallbackSelector) clickElement(fallbackSelector);
}

function moveFocus(step) {
  const items = getListItems();
  items[Math.min(Math.max(getFocusedItemIndex() + step, 0), items.length - 1)]?.focus();
}

export const SHORTCUTS = [
  { keys: ["j", "ArrowDown"], description: "Next suggestion", run: () => moveFocus(1) },
  { keys: ["k", "ArrowUp"], description: "Previous suggestion", run: () => moveFocus(-1) },
  { keys: ["Enter"], description: "Explore it" },
  { keys: ["c"], description: "Make it the core", run: () => clickInFocusedItem(".icon-core", "#details .primary") },
  { keys: ["d"], description: "Dismiss it", run: () => clickInFocusedItem(".icon-dismiss") },
  { keys: ["w"], description: "Why it is suggested", run: () => clickInFocusedItem(".why") },
  { keys: ["e"], description: "Make what you just explored the core", run: () => clickElement("#details .primary") },
  { keys: ["m"], description: "More suggestions", run: () => clickElement("#more") },
  { keys: ["n"], description: "Show better suggestions, when they are ready", run: () => clickElement(".refinement-ready button") },
  { keys: ["["], description: "Back along the trail", run: () => clickElement("#breadcrumbs :has(+ [aria-current=true])") },
  { keys: ["]"], description: "On along the trail", run: () => clickElement("#breadcrumbs [aria-current=true] + *") },
  { keys: ["u"], description: "Undo (also Ctrl+Z)", run: () => clickElement("#undo") },
  { keys: ["r"], description: "Redo (also Ctrl+Shift+Z)", run: () => clickElement("#redo") },
  { keys: ["1", "2", "3"], description: "Switch the view of the graph", run: (key) => clickElement(`.tabs :nth-child(${key})`) },
  { keys: ["Tab"], description: "On to the graph, where ↑ ↓ move between nodes, ← → between links, and Enter, c and d act" },
  { keys: ["f"], description: "Fit the graph to the window", run: () => clickElement("[data-command=fit]") },
  { keys: ["/"], description: "Search", run: () => getElement("jump-search")?.focus() },
  { keys: ["?"], description: "This help", run: () => clickElement("[data-command=help]") },
];

/** Return the shortcut key of `event`. Ctrl+Z maps to "u", Ctrl+Shift+Z to "r", and any other chord to null. */
function getShortcutKey(event) {
  if (!event.ctrlKey && !event.metaKey) return event.key;
  if (event.key.toLowerCase() !== "z") return null;
  return event.shiftKey ? "r" : "u";
}

function handleKeyDown(event) {
  if (event.key === "Escape") {
    document.querySelector(".menu[open]")?.removeAttribute("open");
    if (event.target.matches("input")) event.target.blur();
  }
  if (event.defaultPrevented || event.altKey || event.target.closest("input, select, dialog")) return;
  const key = getShortcutKey(event);
  const run = SHORTCUTS.find(({ keys }) => keys.includes(key))?.run;
  if (!run || !(clientState.session || key === "?")) return;
  event.preventDefault();
  run(key);
}

export function setUpKeyboardShortcuts() {
  document.addEventListener("keydown", handleKeyDown);
}
