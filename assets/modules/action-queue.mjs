// Send requests one at a time, so that quick clicks keep their order and none is lost.

import { browserLanguage, clientState, updateClientState, updateViewState, viewState } from "./client-state.mjs";
import { publish, setBodyFlag } from "./dom.mjs";
import { renderResponse, setRegionContent } from "./rendering.mjs";

const HTTP_CONTENT_TOO_LARGE = 413;
const HTTP_TOO_MANY_REQUESTS = 429;
const RETRY_DELAYS_MS = [1000, 2000, 4000, 8000, 15_000];

const queue = [];
let lastAnsweredRequest = null;
let isPosting = false;
let retryTimer = null;
let failureCount = 0;

// crypto.randomUUID is undefined on a page that is served over plain HTTP.
const createIdempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Return whether at most `allowedCount` requests are queued or in flight. */
export const isIdle = (allowedCount = 0) => queue.length <= allowedCount;
export const getQueuedRequests = () => queue.map(({ request }) => request);

function post(url, body, signal) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal };
  return fetch(url, options).catch(() => null);
}

const readJson = async (httpResponse) => (httpResponse?.ok ? httpResponse.json().catch(() => null) : null);

/** Post outside the queue. Resolves to the JSON of the response, or to null if the request failed. */
export const postJson = (url, body, signal) => post(url, body, signal).then(readJson);

/**
 * Queue a `PageRequest`, and resolve to its `ActionResponse`.
 *
 * `fields` holds an action, a view change, or another `screen` or `graph_key`. `options.shouldRender()` may discard
 * the response when it arrives. `options.selectRegions` lists the only regions to update from it.
 */
export function sendRequest(fields = {}, options = {}) {
  updateViewState(fields);
  const { screen, graph, session, topic } = clientState;
  const request = {
    idempotency_key: createIdempotencyKey(),
    screen,
    graph_key: graph?.key,
    language: browserLanguage,
    topic_index: session?.topic_index,
    ...(fields.screen ? {} : { session_id: session?.id, impression_seq: topic?.impression_seq }),
    ...fields,
    view: { ...viewState },
  };
  publish("request-created", request);
  return new Promise((resolve) => {
    queue.push({ request, resolve, ...options });
    processQueue();
  });
}

/** Send the failed request again. It keeps its idempotency key, so the server cannot apply it twice. */
export function retryRequest() {
  if (!queue.length) queue.push({ request: lastAnsweredRequest });
  processQueue();
}

async function processQueue() {
  if (isPosting || !queue.length) return;
  isPosting = true;
  clearTimeout(retryTimer);
  setBodyFlag("busy", true);
  while (queue.length && (await postFirstRequest()));
  isPosting = false;
  setBodyFlag("busy", false);
  if (queue.length) retryTimer = setTimeout(processQueue, RETRY_DELAYS_MS[failureCount++] ?? RETRY_DELAYS_MS.at(-1));
}

/** Resolves to false if the request got no response. It then stays at the head of the queue. */
async function postFirstRequest() {
  const [{ request, resolve, shouldRender, selectRegions }] = queue;
  const httpResponse = await post("/actions", request);
  if (httpResponse?.status === HTTP_CONTENT_TOO_LARGE) {
    queue.shift();
    sendRequest({ problem: "that is too large to send" });
    return true;
  }
  const response = await readJson(httpResponse);
  if (!response) {
    document.body.dataset.offline = httpResponse?.status === HTTP_TOO_MANY_REQUESTS ? "rate-limited" : "unreachable";
    return false;
  }
  failureCount = 0;
  setBodyFlag("offline", false);
  if (response.redirect_url) {
    location.replace(response.redirect_url);
    return new Promise(() => {}); // the page stays busy until it unloads
  }
  if (selectRegions) {
    for (const id of selectRegions) if (response.screen === request.screen) setRegionContent(id, response.regions[id]);
    queue.shift();
  } else if (shouldRender?.() === false) {
    queue.shift();
  } else {
    // The state changes after the DOM, so that a click in between still refers to the list on screen.
    await renderResponse(response);
    updateClientState(response);
    lastAnsweredRequest = queue.shift().request;
    publish("response-rendered", { request, response });
  }
  resolve?.(response);
  return true;
}

window.addEventListener("online", processQueue);
