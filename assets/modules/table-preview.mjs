// The dialog that shows how a table will be read, and lets the user correct it.

import { showDialog } from "./dialogs.mjs";
import { createDomElement, setBodyFlag } from "./dom.mjs";

const OPEN_LABEL = "Open graph";
const ROLE_LABELS = {
  subject: "Subject",
  relation: "Relation",
  object: "Object",
  property: "Property",
  label: "Label",
  alias: "Alias",
  description: "Description",
  image: "Image",
  type: "Type",
  ignore: "Ignore",
};
const UNIQUE_ROLES = ["subject", "relation", "object"];
const DELIMITER_LABELS = { ",": "Comma", "\t": "Tab", ";": "Semicolon", "|": "Bar", " ": "Space" };
const ENCODING_LABELS = {
  "utf-8": "UTF-8",
  "windows-1252": "Western (Windows)",
  macintosh: "Western (Mac)",
  "windows-1250": "Central European",
  "windows-1257": "Baltic",
  "windows-1254": "Turkish",
  "windows-1251": "Cyrillic",
  "windows-1253": "Greek",
  "windows-1255": "Hebrew",
  "windows-1256": "Arabic",
  gb18030: "Chinese (simplified)",
  big5: "Chinese (traditional)",
  cp932: "Japanese",
  cp949: "Korean",
};

/** Resolves to the server's preview, to null if the file is no table, or to `{ problem }`. */
async function fetchPreview(file, options) {
  const query = new URLSearchParams({ name: file.name, options: JSON.stringify(options) });
  try {
    return await (await fetch(`/files/preview?${query}`, { method: "POST", body: file })).json();
  } catch (error) {
    return { problem: `${file.name} could not be sent: ${error.message}` };
  }
}

/** A `value` that `labels` lacks is added to the choices. */
function createSelect(ariaLabel, labels, value, onChange) {
  const choices = Object.entries({ ...labels, [value]: labels[value] ?? (value || "Detect") });
  const options = choices.map(([key, text]) => createDomElement("option", { value: key, selected: key === value }, text));
  return createDomElement("select", { ariaLabel, onchange: (event) => onChange(event.target.value) }, ...options);
}

/** Return `roles` with `role` at `index`. The column that had a unique role takes the former role of `index`. */
function assignRole(roles, index, role) {
  const isTaken = (other) => other === role && UNIQUE_ROLES.includes(role);
  return roles.map((other, position) => (position === index ? role : isTaken(other) ? roles[index] : other));
}

function renderTable(table, options, update) {
  const width = table.headers.length || table.first_rows[0]?.length || 0;
  const inferredRoles = table.roles.length ? table.roles : ["subject", ...Array(Math.max(width - 1, 0)).fill("ignore")];
  const roles = options.columns ?? inferredRoles;
  const createRow = (tag, contents) => {
    const cells = contents.map((content, index) => createDomElement(tag, { className: `role-${roles[index]}` }, content));
    return createDomElement("tr", {}, ...cells);
  };
  const selects = roles.map((role, index) =>
    createSelect(`Role of column ${index + 1}`, ROLE_LABELS, role, (value) =>
      update({ ...options, has_header: table.headers.length > 0, columns: assignRole(roles, index, value) }),
    ),
  );
  const head = createDomElement("thead", {}, createRow("td", selects), ...(table.headers.length ? [createRow("th", table.headers)] : []));
  const body = createDomElement("tbody", {}, ...table.first_rows.map((cells) => createRow("td", cells)));
  return createDomElement("div", { className: "sample-rows" }, createDomElement("table", {}, head, body));
}

/** A change here gives the table other columns, so it clears the roles. */
function renderSettings(table, options, update) {
  const { columns, ...settings } = options;
  const createField = (text, control) => createDomElement("label", {}, text, control);
  const checkbox = createDomElement("input", {
    type: "checkbox",
    ariaLabel: "Has a header row",
    checked: options.has_header ?? table?.headers.length > 0,
    onchange: (event) => update({ ...settings, has_header: event.target.checked }),
  });
  const createSetting = (name, text, labels) =>
    createField(text, createSelect(text, labels, options[name] ?? table?.[name] ?? "", (value) => update({ ...settings, [name]: value })));
  const isWorksheet = table && !table.delimiter;
  const textFields = isWorksheet ? [] : [createSetting("delimiter", "Delimiter", DELIMITER_LABELS), createSetting("encoding", "Encoding", ENCODING_LABELS)];
  return createDomElement("div", { className: "table-settings" }, createField(checkbox, "Has a header row"), ...textFields);
}

function renderResult({ table, facts, problem, other_tables: otherTables = [] }) {
  if (problem) return [createDomElement("p", { className: "table-problem", role: "alert" }, problem)];
  const items = facts.map(([subject, relation, object]) =>
    createDomElement("li", {}, createDomElement("b", {}, subject), createDomElement("span", {}, relation), createDomElement("b", {}, object)),
  );
  return [
    createDomElement("h3", {}, "First facts"),
    createDomElement("ul", { className: "first-facts" }, ...items),
    ...(table.skipped_row_count ? [createDomElement("p", {}, `Rows with an empty cell are skipped, starting at line ${table.first_skipped_line}.`)] : []),
    ...otherTables.map((summary) => createDomElement("p", {}, `Also read: ${summary}`)),
  ];
}

/**
 * If `file` is a table, show its preview until the user confirms or cancels.
 *
 * Resolves to the options for the upload, to undefined if the file needs none, or to null if the user cancelled.
 */
export async function confirmTableOptions(file) {
  setBodyFlag("busy", true);
  const firstPreview = await fetchPreview(file, {});
  setBodyFlag("busy", false);
  if (!firstPreview?.facts) return undefined; // the upload itself reports any problem
  const panel = createDomElement("section", { className: "table-preview" });
  const getOpenButton = () => panel.closest("dialog").querySelector(".primary");
  let [options, table] = [{}, firstPreview.table];

  function render(preview) {
    const focusedLabel = document.activeElement.ariaLabel;
    if (preview.facts) table = preview.table;
    const tables = table ? [renderTable(table, options, update)] : [];
    panel.replaceChildren(renderSettings(table, options, update), ...tables, ...renderResult(preview));
    [...panel.querySelectorAll("select, input")].find((control) => control.ariaLabel === focusedLabel)?.focus();
    panel.ariaBusy = "false";
    getOpenButton().disabled = Boolean(preview.problem);
  }

  async function update(changedOptions) {
    options = changedOptions;
    panel.ariaBusy = "true";
    getOpenButton().disabled = true;
    const preview = await fetchPreview(file, options);
    if (options === changedOptions && panel.isConnected) render(preview ?? { problem: `${file.name} holds no table` });
  }

  const explanation = createDomElement(
    "p",
    {},
    "Each row links its subject to its object, and to the cell of each property column.",
  );
  const clickedLabel = showDialog(`Check how ${file.name} is read`, [explanation, panel], [OPEN_LABEL, "Cancel"]);
  render(firstPreview);
  getOpenButton().focus();
  return (await clickedLabel) === OPEN_LABEL ? options : null;
}
