// Modal dialogs: rename, delete, share and help.

import { sendRequest } from "./action-queue.mjs";
import { clientState } from "./client-state.mjs";
import { createDomElement, subscribe } from "./dom.mjs";
import { registerCommands } from "./event-delegation.mjs";
import { SHORTCUTS } from "./keyboard-shortcuts.mjs";
import { buildEntityUrl } from "./router.mjs";

const MAX_NAME_LENGTH = 200;
const KEY_SYMBOLS = { ArrowDown: "↓", ArrowUp: "↑" };

const createParagraph = (text) => createDomElement("p", {}, text);

/** Resolves to the label of the clicked button, or to "" if the dialog was cancelled. The first button is primary. */
export function showDialog(title, content, buttonLabels) {
  const buttons = buttonLabels.map((value, index) =>
    createDomElement("button", { value, className: index ? "button" : "button primary" }, value),
  );
  const children = [createDomElement("h2", {}, title), ...content, createDomElement("div", {}, ...buttons)];
  const dialog = createDomElement("dialog", { ariaLabel: title }, createDomElement("form", { method: "dialog" }, ...children));
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input")?.select();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

async function showLinkDialog(title, text, url, secondaryLabel) {
  const input = createDomElement("input", { value: url, readOnly: true, ariaLabel: "Link" });
  const clickedLabel = await showDialog(title, [createParagraph(text), input], ["Copy link", secondaryLabel]);
  if (clickedLabel === "Copy link") await navigator.clipboard.writeText(url);
  return clickedLabel;
}

async function showShareDialog({ id, share_token: shareToken }) {
  const text = "Anyone who can reach this server can read the session at this link, and continue in a copy of their own.";
  const clickedLabel = await showLinkDialog("Share this session", text, `${location.origin}/s/${shareToken}`, "Stop sharing");
  if (clickedLabel === "Stop sharing") sendRequest({ command: { kind: "unshare", session_id: id } });
}

/** The link does not exist until the user confirms. */
async function shareSession() {
  const { session } = clientState;
  if (session.share_token) return showShareDialog(session);
  const text = "Anyone with the link will see this session as it grows, without the steps that you undo. You can stop sharing at any time.";
  const clickedLabel = await showDialog("Share this session?", [createParagraph(text)], ["Create link", "Cancel"]);
  if (clickedLabel === "Create link") sendRequest({ command: { kind: "share", session_id: session.id } });
}

export async function showRenameDialog({ value: sessionId, name }) {
  const input = createDomElement("input", { value: name, maxLength: MAX_NAME_LENGTH, ariaLabel: "Name" });
  const clickedLabel = await showDialog("Name this session", [input], ["Save", "Cancel"]);
  if (clickedLabel === "Save") sendRequest({ command: { kind: "rename", session_id: sessionId, name: input.value } });
}

async function showDeleteDialog({ value: sessionId, name }) {
  const warning = createParagraph(`“${name}” and its share link go for good. This cannot be undone.`);
  const clickedLabel = await showDialog("Delete this session?", [warning], ["Keep it", "Delete for good"]);
  if (clickedLabel === "Delete for good") sendRequest({ command: { kind: "delete", session_id: sessionId } });
}

async function showDeleteGraphDialog({ value: graphKey, name }) {
  const warning = createParagraph(`The uploaded copy of “${name}” goes for good. Your sessions on it stay under My sessions.`);
  const clickedLabel = await showDialog("Delete this graph?", [warning], ["Keep it", "Delete for good"]);
  if (clickedLabel === "Delete for good") sendRequest({ graph_key: graphKey, delete_graph: true });
}

function showHelpDialog() {
  const introduction = createParagraph(
    "A topic is a core and the neighbours that you explore around it. Suggestions learn from what you click, " +
      "from what you dismiss, and a little from what you pass over.",
  );
  const rows = SHORTCUTS.flatMap(({ keys, description }) => [
    createDomElement("dt", {}, ...keys.map((key) => createDomElement("kbd", {}, KEY_SYMBOLS[key] ?? key))),
    createDomElement("dd", {}, description),
  ]);
  showDialog("Help and keys", [introduction, createDomElement("dl", {}, ...rows)], ["Close"]);
}

export function setUpDialogs() {
  registerCommands({
    rename: showRenameDialog,
    delete: showDeleteDialog,
    "delete-graph": showDeleteGraphDialog,
    help: showHelpDialog,
    share: shareSession,
    link: ({ value }) => showLinkDialog("Link to this entity", "It opens a new session there.", buildEntityUrl(value), "Close"),
  });
  subscribe("response-rendered", ({ request, response: { session } }) => {
    if (request.command?.kind === "share" && session?.share_token) showShareDialog(session);
  });
}
