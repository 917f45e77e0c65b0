// Case studies: which table a request refers to, PNG export, and the presentation's keyboard shortcuts.

import { getQueuedRequests, sendRequest } from "./action-queue.mjs";
import { showDialog } from "./dialogs.mjs";
import { createDomElement, subscribe } from "./dom.mjs";
import { saveBlob } from "./downloads.mjs";
import { registerCommands } from "./event-delegation.mjs";
import { tabStorage } from "./storage.mjs";

const TABLE_STORAGE_KEY = "case-table";
const PAPER_TABLE_ID = "paper";
const PNG_SCALE = 2;

const getTableId = () => tabStorage.getItem(TABLE_STORAGE_KEY) ?? PAPER_TABLE_ID;

/** The header's link returns to the table that this tab showed last. A URL names its table, or the paper's. */
function addTableId(request) {
  if (request.screen === "cases" && !request.fromHistory) request.table_id ??= getTableId();
}

async function savePng({ file_name: fileName, text }) {
  const image = createDomElement("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  saveBlob(fileName, await canvas.convertToBlob());
}

/** `extension` is a `CaseStatus`. See explorer/case_studies/handlers.py. */
function applyCaseStatus({ request, response: { screen, extension } }) {
  if (screen !== "cases") return;
  tabStorage.setItem(TABLE_STORAGE_KEY, extension.table_id);
  // The first edit of another's table creates a copy, to which the edits queued behind it apply.
  for (const queued of getQueuedRequests()) if (request.edit && queued.table_id === request.table_id) queued.table_id = extension.table_id;
  if (extension.png_source) savePng(extension.png_source);
}

async function confirmTableDeletion() {
  const warning = createDomElement("p", {}, "Its address will stop working. This cannot be undone.");
  const clickedLabel = await showDialog("Delete this table?", [warning], ["Keep it", "Delete for good"]);
  if (clickedLabel === "Delete for good") sendRequest({ delete_table: true });
}

function clickSlideControl(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`#presentation [aria-keyshortcuts~="${CSS.escape(event.key)}" i]`);
  if (!control) return;
  event.preventDefault();
  control.click();
}

export function setUpCaseStudies() {
  registerCommands({ "delete-case-table": confirmTableDeletion });
  subscribe("request-created", addTableId);
  subscribe("upload-started", (query) => query.set("table_id", getTableId()));
  subscribe("response-rendered", applyCaseStatus);
  document.addEventListener("keydown", clickSlideControl);
}
