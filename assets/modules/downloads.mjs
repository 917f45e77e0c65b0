// Exports. The browser renders the images, and the server produces the other formats.

import { sendRequest } from "./action-queue.mjs";
import { clientState } from "./client-state.mjs";
import { createDomElement, subscribe } from "./dom.mjs";
import { registerCommands } from "./event-delegation.mjs";
import { renderGraphImage } from "./graph-image.mjs";

const OBJECT_URL_LIFETIME_MS = 60_000;

export function saveBlob(fileName, blob) {
  const href = URL.createObjectURL(blob);
  createDomElement("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MS);
}

async function exportSession(cy, format) {
  const fileName = `topic-trail.${format}`;
  if (["png", "svg"].includes(format)) {
    if (cy.elements().empty()) return sendRequest({ problem: "a picture shows the graph, so open Topic, Chain or Session first" });
    return saveBlob(fileName, await renderGraphImage(cy, format));
  }
  const response = await fetch(`/export/${clientState.session.id}.${format}`).catch(() => null);
  if (response?.ok) saveBlob(fileName, await response.blob());
  else sendRequest({ problem: "the export failed, since the graph or the server does not answer" });
}

export function setUpDownloads(cy) {
  registerCommands({ export: ({ value }) => exportSession(cy, value) });
  subscribe("response-rendered", ({ response: { download } }) => download && saveBlob(download.file_name, new Blob([download.text])));
}
