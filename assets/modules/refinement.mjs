// Replace a provisional list with the refined one, but never under the pointer or the keyboard focus.

import { isIdle, postJson, sendRequest } from "./action-queue.mjs";
import { clientState, viewState } from "./client-state.mjs";
import { setBodyFlag, sleep, subscribe } from "./dom.mjs";

const CHECK_INTERVAL_MS = 150;
const RETRY_DELAY_MS = 1500;
// On a touch screen, :hover stays on the last tapped element.
const hoverQuery = matchMedia("(hover: hover)");

let highlightedEntity = null;
let watchedList = null;
let controller = null;

function isListInUse() {
  const isPointedAt = hoverQuery.matches && (highlightedEntity || document.querySelector("#sidebar .scroll-area:hover button"));
  return Boolean(isPointedAt || viewState.why || document.querySelector("#sidebar .scroll-area :focus-visible"));
}

async function waitForRefinement(signal) {
  while (!signal.aborted) {
    const response = await postJson("/refinement", { session_id: clientState.session.id }, signal);
    if (response?.is_ready) return;
    await sleep(RETRY_DELAY_MS);
  }
}

/** Runs until `signal` aborts, which happens when another list is rendered. */
async function refineList(signal) {
  await waitForRefinement(signal);
  if (signal.aborted) return;
  setBodyFlag("refinement-ready", true);
  // The entity card gets its picture and facts even while the list must stay.
  if (isListInUse()) sendRequest({}, { selectRegions: ["details"] });
  while (!signal.aborted) {
    // A response would also clear a notice that the user may not have read.
    if (isIdle() && !document.hidden && !isListInUse() && !document.querySelector("#notice .toast")) {
      // The pointer may reach the list while the request is in flight.
      const response = await sendRequest({ refresh: true }, { shouldRender: () => !isListInUse() && isIdle(1) });
      if (response.notice) return;
      if (response.topic?.is_refining) await sleep(RETRY_DELAY_MS);
    }
    await sleep(CHECK_INTERVAL_MS);
  }
}

function watchCurrentList() {
  const { session, topic } = clientState;
  const list = topic?.is_refining ? `${session.id} ${topic.topic_index} ${topic.impression_seq}` : null;
  if (list === watchedList) return;
  watchedList = list;
  controller?.abort();
  setBodyFlag("refinement-ready", false);
  if (list) refineList((controller = new AbortController()).signal);
}

export function setUpRefinement() {
  subscribe("entity-highlighted", (entity) => (highlightedEntity = entity));
  subscribe("response-rendered", watchCurrentList);
}
