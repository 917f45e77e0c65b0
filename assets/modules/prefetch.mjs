// On a remote graph, start loading the entity that the user points at or has highlighted in a search.

import { postJson } from "./action-queue.mjs";
import { clientState, getGraphFields } from "./client-state.mjs";
import { subscribe } from "./dom.mjs";

const DWELL_MS = 120; // a pointer that only crosses a card causes no request
let timer = null;
let latestEntity = null;

function schedulePrefetch(entity) {
  clearTimeout(timer);
  if (!entity || entity === latestEntity || !clientState.graph?.is_remote) return;
  timer = setTimeout(() => postJson("/prefetch", { ...getGraphFields(), entity: (latestEntity = entity) }), DWELL_MS);
}

export function setUpPrefetch() {
  subscribe("entity-highlighted", schedulePrefetch);
  subscribe("search-result-highlighted", schedulePrefetch);
}
