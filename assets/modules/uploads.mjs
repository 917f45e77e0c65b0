// Upload a dropped or picked file: a graph, or sessions.

import { sendRequest } from "./action-queue.mjs";
import { clientState } from "./client-state.mjs";
import { createDomElement, publish, setBodyFlag } from "./dom.mjs";
import { registerCommands } from "./event-delegation.mjs";
import { confirmTableOptions } from "./table-preview.mjs";

/** The server's reply holds the fields of the next request. */
async function uploadFile(file) {
  const options = await confirmTableOptions(file);
  if (options === null) return;
  setBodyFlag("busy", true);
  try {
    const query = new URLSearchParams({ name: file.name, screen: clientState.screen, graph: clientState.graph?.key ?? "" });
    if (options) query.set("options", JSON.stringify(options));
    publish("upload-started", query); // a feature may add parameters
    const response = await fetch(`/files?${query}`, { method: "POST", body: file });
    sendRequest(await response.json());
  } catch (error) {
    sendRequest({ problem: `${file.name} could not be sent: ${error.message}` });
  }
}

function openFilePicker() {
  const input = createDomElement("input", { type: "file" });
  input.addEventListener("change", () => uploadFile(input.files[0]));
  input.click();
}

export function setUpUploads() {
  registerCommands({ "open-file": openFilePicker });
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (clientState.session || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      setBodyFlag("dropping", name === "dragover");
      if (name !== "drop") return;
      const { files } = event.dataTransfer;
      if (files.length === 1) uploadFile(files[0]);
      else sendRequest({ problem: `${files.length} files were dropped; to open them as one graph, put them in a zip archive` });
    });
  }
}
