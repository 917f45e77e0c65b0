// Keep the URL, the document title and the browser history consistent with the screen.

import { sendRequest } from "./action-queue.mjs";
import { clientState } from "./client-state.mjs";
import { getElement, subscribe } from "./dom.mjs";
import { tabStorage } from "./storage.mjs";

const GRAPH_STORAGE_KEY = "graph";

/** The screen name for each path template. See `Screen.paths` in explorer/web/screen_registry.py. */
let screenByPath;

export function buildEntityUrl(entity) {
  return `${location.origin}/?${new URLSearchParams({ graph: clientState.graph.key, entity })}`;
}

/** Return the request fields that the current URL path stands for: `screen`, and the path's parameters. */
function matchLocation() {
  for (const [path, screen] of Object.entries(screenByPath)) {
    const match = location.pathname.match(`^${path.replace(/\{(\w+)\}/g, "(?<$1>\\w{1,48})")}$`);
    if (match) return { screen, ...match.groups };
  }
  return { screen: "start" };
}

/** Request the screen at the current URL. `isHistoryTraversal` is true for Back and Forward, and false for a load. */
function loadLocation(isHistoryTraversal) {
  const { topicIndex, view } = history.state ?? {};
  const route = matchLocation();
  if (route.screen === "session") {
    const returnFields = { topic_index: topicIndex, impression_seq: 0, action: { kind: "return" } };
    return sendRequest({ ...route, ...(isHistoryTraversal && view && returnFields), view, fromHistory: true });
  }
  const { graph = tabStorage.getItem(GRAPH_STORAGE_KEY), entity } = Object.fromEntries(new URLSearchParams(location.search));
  sendRequest({ ...route, graph_key: graph, view, fromHistory: true });
  // The start screen is requested first, so that it is visible if the entity does not exist.
  if (entity) sendRequest({ graph_key: graph, action: { kind: "jump", entity }, fromHistory: true });
}

function recordHistory({ request, response: { path, graph, session, title } }) {
  if (!path) return;
  const state = { topicIndex: session?.topic_index ?? 0, view: request.view };
  const hasMoved = path !== location.pathname || state.topicIndex !== history.state?.topicIndex;
  const replacesEntry = request.fromHistory || ["undo", "redo"].includes(request.action?.kind);
  if (hasMoved && !replacesEntry) history.pushState(state, "", path);
  else history.replaceState(state, "", path);
  if (graph) tabStorage.setItem(GRAPH_STORAGE_KEY, graph.key);
  document.title = title ? `${title} · Topic Trail` : "Topic Trail";
}

/** A request that stays on its screen carries the parameters of the screen's path. */
function addPathParameters(request) {
  const { screen, ...parameters } = matchLocation();
  if (screen !== request.screen) return;
  for (const [name, value] of Object.entries(parameters)) if (request[name] === undefined) request[name] = value;
}

export function setUpRouter() {
  screenByPath = JSON.parse(getElement("app").dataset.routes);
  subscribe("request-created", addPathParameters);
  subscribe("response-rendered", recordHistory);
  window.addEventListener("popstate", () => loadLocation(true));
  loadLocation(false);
}
