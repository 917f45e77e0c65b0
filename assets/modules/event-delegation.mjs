// One listener handles every button. The server writes what a button does into `data-request` or `data-command`.

import { retryRequest, sendRequest } from "./action-queue.mjs";
import { narrowScreenQuery } from "./client-state.mjs";
import { getElement, publish, setBodyFlag, subscribe } from "./dom.mjs";
import { setRegionContent } from "./rendering.mjs";

// The first click of a double click replaces these elements, or creates a session. The second click is ignored,
// whatever it lands on.
const SINGLE_CLICK_SELECTOR = ".card, .row, .entry, .examples, .cases, #more, #details, [data-single-click]";

let ignoresRepeatedClick = false;

const commands = {
  retry: retryRequest,
  "close-notice"() {
    setRegionContent("notice", null);
    setBodyFlag("offline", false);
  },
};

/** Add handlers for `data-command` attributes, by name. A handler receives the clicked element. */
export const registerCommands = (handlers) => Object.assign(commands, handlers);

function handleClick(event) {
  const control = event.target.closest("[data-request], [data-command]");
  const menu = document.querySelector(".menu[open]");
  if (menu && (control || !menu.contains(event.target))) menu.open = false;
  if (event.detail <= 1) ignoresRepeatedClick = Boolean(control?.closest(SINGLE_CLICK_SELECTOR));
  if (!control || (control.href && (event.ctrlKey || event.metaKey))) return;
  event.preventDefault();
  if (event.detail > 1 && ignoresRepeatedClick) return;
  if (control.dataset.command) commands[control.dataset.command](control);
  else sendRequest(JSON.parse(control.dataset.request));
}

/** Set `data-${name}` to `value` on the elements of `entity`, and remove it from all others. React leaves it alone. */
function markEntityElements(name, entity, value = "") {
  for (const element of document.querySelectorAll("[data-entity]")) {
    if (element.dataset.entity === entity) element.dataset[name] = value;
    else delete element.dataset[name];
  }
}

export function setUpEventDelegation() {
  document.addEventListener("click", handleClick);
  narrowScreenQuery.addEventListener("change", () => sendRequest());
  const sidebar = getElement("sidebar");
  for (const name of ["mouseover", "focusin"]) {
    sidebar.addEventListener(name, ({ target }) => publish("entity-highlighted", target.closest("[data-entity]")?.dataset.entity));
  }
  sidebar.addEventListener("mouseleave", () => publish("entity-highlighted", null));
  subscribe("entity-highlighted", (entity) => markEntityElements("highlighted", entity));
  // An action's own effect is painted at once, before the response brings the next list.
  subscribe("request-created", ({ action }) => action?.entity && markEntityElements("pending", action.entity, action.kind));
  subscribe("response-rendered", () => markEntityElements("pending", null));
}
