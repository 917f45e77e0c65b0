// A participant's task: the countdown, the minimum window size, hover durations, and time with the page closed.

import { isIdle, sendRequest } from "./action-queue.mjs";
import { getElement, setBodyFlag, subscribe } from "./dom.mjs";
import { registerCommands } from "./event-delegation.mjs";
import { browserStorage } from "./storage.mjs";

const MIN_HOVER_MS = 150;
const MAX_HOVER_MS = 3_600_000;
const MAX_HOVER_COUNT = 200;
const CLOCK_INTERVAL_MS = 250;
const MIN_SUSPENSION_MS = 90_000; // browsers run the timers of a background tab at least once a minute
const LAST_OPEN_STORAGE_KEY = "task-last-open";

const hovers = [];
let currentHover = null;
/** The latest `TaskStatus`. See explorer/studies/web/task_handlers.py. */
let taskStatus = null;
let statusReceivedAt = 0;
let lastTickAt = Date.now();
let closedSeconds = null;
let isDone = false;

const getElapsedSeconds = () => taskStatus && Math.max(taskStatus.elapsed_seconds + (Date.now() - statusReceivedAt) / 1000, 0);

function startHover(entity) {
  const durationMs = currentHover && Math.round(performance.now() - currentHover.startTime);
  if (durationMs >= MIN_HOVER_MS && hovers.length < MAX_HOVER_COUNT) hovers.push([currentHover.entity, Math.min(durationMs, MAX_HOVER_MS)]);
  currentHover = entity ? { entity, startTime: performance.now() } : null;
}

/** No further action can count, so the page takes none while the queued requests are delivered. */
function setTaskEnded(hasEnded) {
  for (const id of ["header", "workspace"]) getElement(id).inert = hasEnded;
  setBodyFlag("task-ended", hasEnded);
}

/** The server enforces the time limit. This displays the remaining time, and sends a request when it is zero. */
function updateClock() {
  if (!taskStatus?.limit_seconds || !getElement("clock")) return;
  const seconds = Math.max(Math.ceil(taskStatus.limit_seconds - getElapsedSeconds()), 0);
  getElement("clock").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`;
  if (seconds || "taskEnded" in document.body.dataset) return;
  setTaskEnded(true);
  sendRequest();
}

/** A long pause between two ticks means that the device was suspended. */
function recordPresence() {
  const pauseMs = Date.now() - lastTickAt;
  lastTickAt += pauseMs;
  browserStorage.setItem(LAST_OPEN_STORAGE_KEY, lastTickAt);
  if (pauseMs < MIN_SUSPENSION_MS) return;
  closedSeconds = pauseMs / 1000;
  sendRequest();
}

function checkWindowSize() {
  setBodyFlag("too-small", taskStatus && (innerWidth < taskStatus.min_width || innerHeight < taskStatus.min_height));
}

function applyTaskStatus({ response: { extension } }) {
  if (!extension) return;
  // The server's clock decides: if it has not ended the task, the page continues.
  if (isIdle()) {
    isDone = false;
    setTaskEnded(false);
  }
  [taskStatus, statusReceivedAt] = [extension, Date.now()];
  updateClock();
  checkWindowSize();
}

/** The report is fixed when the request is queued, so an action keeps its time however late it is delivered. */
function attachTaskReport(request) {
  startHover(currentHover?.entity);
  request.task = { hovers: hovers.splice(0), done: isDone, elapsed_seconds: getElapsedSeconds(), closed_seconds: closedSeconds };
  closedSeconds = null;
}

export function setUpStudyTask() {
  if (location.pathname !== "/study/task") return;
  const lastOpenAt = Number(browserStorage.getItem(LAST_OPEN_STORAGE_KEY));
  if (lastOpenAt) closedSeconds = Math.max(Date.now() - lastOpenAt, 0) / 1000;
  registerCommands({
    finish() {
      isDone = true;
      setTaskEnded(true);
      sendRequest();
    },
  });
  subscribe("entity-highlighted", (entity) => entity !== (currentHover?.entity ?? null) && startHover(entity));
  subscribe("request-created", attachTaskReport);
  subscribe("response-rendered", applyTaskStatus);
  window.addEventListener("resize", checkWindowSize);
  // Undelivered actions exist only in this page.
  window.addEventListener("beforeunload", (event) => "offline" in document.body.dataset && event.preventDefault());
  setInterval(() => {
    recordPresence();
    updateClock();
  }, CLOCK_INTERVAL_MS);
}
