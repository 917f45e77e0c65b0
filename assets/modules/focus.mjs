// Keyboard focus and screen-reader announcements after a response.

import { getElement, subscribe } from "./dom.mjs";

const ANNOUNCEMENT_BY_ACTION = { click: "Explored.", dismiss: "Dismissed.", undo: "Undone.", redo: "Redone." };

/** Where the keyboard focus was when the latest request was created, or null if the pointer was used. */
let focusOrigin = null;

export const getListItems = () => [...document.querySelectorAll("#sidebar .explore")];
export const getFocusedItemIndex = () => getListItems().indexOf(document.activeElement.closest(".card, .row")?.querySelector(".explore"));

function recordFocusOrigin() {
  const element = document.activeElement;
  const container = element.parentElement?.closest("[id]");
  focusOrigin = element.matches(":focus-visible:not(input)") ? { container, itemIndex: getFocusedItemIndex() } : null;
}

/** React keeps the focus on an element that remains. If it was removed or disabled, focus its replacement. */
function restoreFocus({ request: { action }, response }) {
  const items = getListItems();
  if (response.session && ["core", "jump", "follow"].includes(action?.kind)) {
    if (focusOrigin || action.kind === "jump") (focusOrigin ? items[0] : getElement("suggestions"))?.focus({ preventScroll: true });
  } else if (focusOrigin && (document.activeElement === document.body || document.activeElement.disabled)) {
    const { container, itemIndex } = focusOrigin;
    (itemIndex >= 0 ? (items[itemIndex] ?? items.at(-1)) : container?.querySelector("button:enabled"))?.focus();
  }
}

function announceResult({ request: { action }, response: { title, topic } }) {
  if (!action || !topic) return;
  const { suggestions } = topic;
  const summary = suggestions.length ? `${suggestions.length} suggestions, starting with ${suggestions[0].label}.` : "No suggestions are left.";
  getElement("live-region").textContent = `${ANNOUNCEMENT_BY_ACTION[action.kind] ?? ""} Topic: ${title}. ${summary}`;
}

export function setUpFocus() {
  subscribe("request-created", recordFocusOrigin);
  subscribe("response-rendered", restoreFocus);
  subscribe("response-rendered", announceResult);
}
