// The state of this browser tab.

import { setBodyFlag } from "./dom.mjs";

const TOPIC_VIEW_DEFAULTS = { canvas: "topic", focus: null, why: null, goal: null, is_expanded: false, query: "", group: null, fetch_limit: 0, page: 0 };
const TOOL_VIEW_DEFAULTS = { compared: [], scope: null, columns: null, sort: null, row_limit: 100, term_query: "", term_limit: 0 };
const TOPIC_CHANGING_ACTIONS = ["core", "jump", "follow", "return"];

/** The latest `ActionResponse` that named a screen. See explorer/web/responses.py. */
export const clientState = { screen: "start", graph: null, session: null, topic: null };
/** The `ViewState` that is sent with each request. See explorer/web/view_state.py. */
export const viewState = { ...TOPIC_VIEW_DEFAULTS, panel: "suggestions", interests: false, filters: false };
export const browserLanguage = navigator.language.split("-")[0].match(/^[a-z]{2,3}$/)?.[0] ?? "en";
export const narrowScreenQuery = matchMedia("(max-width: 640px)");

/** Return the fields of a `GraphRequest`. See explorer/web/schemas.py. */
export function getGraphFields() {
  const { screen, graph, session } = clientState;
  return { screen, graph_key: graph?.key, language: session?.language ?? browserLanguage };
}

/** Apply the view changes that a request states in `view`, and those that its `action` or `screen` implies. */
export function updateViewState({ action, screen, view }) {
  if (screen || TOPIC_CHANGING_ACTIONS.includes(action?.kind)) {
    const keepsPanel = viewState.panel === "memory" && clientState.session;
    Object.assign(viewState, TOPIC_VIEW_DEFAULTS, TOOL_VIEW_DEFAULTS, keepsPanel ? {} : { panel: "suggestions" });
  }
  if (action) viewState.why = null;
  if (action?.kind === "click") viewState.focus = action.entity;
  Object.assign(viewState, view, { narrow: narrowScreenQuery.matches });
}

export function updateClientState(response) {
  if (!response.screen) return;
  Object.assign(clientState, response, { graph: response.graph ?? clientState.graph });
  document.body.dataset.screen = response.screen;
  setBodyFlag("session", response.session);
  setBodyFlag("read-only", response.session?.is_read_only);
  setBodyFlag("list-only", response.topic && !response.viewport);
  setBodyFlag("operator", response.is_operator);
}
