// The dialogs of notes and SPARQL, and the component that loads a relation step by step.

import { sendRequest } from "./action-queue.mjs";
import { clientState, viewState } from "./client-state.mjs";
import { showDialog, showRenameDialog } from "./dialogs.mjs";
import { createDomElement, subscribe } from "./dom.mjs";
import { registerCommands } from "./event-delegation.mjs";

const { useEffect } = window.React;

const MAX_NOTE_LENGTH = 4000; // as in recommender/data/sessions.py

/** Send `request` once, when the component appears, unless the user has left the panel meanwhile. */
export function AutoRequest({ request, panel }) {
  useEffect(() => void (viewState.panel === panel && sendRequest(request)), []);
  return null;
}

async function showNoteDialog({ value: entity, dataset: { subject, text } }) {
  const editor = createDomElement("textarea", { value: text, rows: 7, maxLength: MAX_NOTE_LENGTH, ariaLabel: "Note" });
  const clickedLabel = await showDialog(entity ? `Note on ${subject}` : subject, [editor], ["Save", "Cancel", ...(text ? ["Delete"] : [])]);
  if (["Save", "Delete"].includes(clickedLabel)) sendRequest({ action: { kind: "note", entity, text: clickedLabel === "Save" ? editor.value : "" } });
}

async function showSparqlDialog({ value: query }) {
  const viewer = createDomElement("textarea", { value: query, rows: 14, readOnly: true, wrap: "off", className: "code", ariaLabel: "SPARQL query" });
  if ((await showDialog("SPARQL query", [viewer], ["Copy", "Close"])) === "Copy") await navigator.clipboard.writeText(query);
}

async function showNeighboursQuery() {
  const { download, notice } = await sendRequest({ view: { download: "neighbours-query" } }, { shouldRender: () => false });
  if (download?.text) showSparqlDialog({ value: download.text });
  else sendRequest({ problem: notice?.text ?? "there is no query, because no neighbour is listed or the core has no IRI" });
}

export function setUpTools() {
  const editTitle = () => showRenameDialog({ value: clientState.session.id, name: clientState.session.name });
  registerCommands({ note: showNoteDialog, sparql: showSparqlDialog, "neighbours-sparql": showNeighboursQuery, "edit-title": editTitle });
  // A download applies to one request. Neither the next one nor the browser's history may repeat it.
  subscribe("request-created", () => delete viewState.download);
  subscribe("response-rendered", ({ request }) => delete request.view.download);
}
