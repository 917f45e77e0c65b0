// Form controls that the server places in a region. Each sends the request template that it has as a prop.

import { sendRequest } from "./action-queue.mjs";
import { clientState } from "./client-state.mjs";
import { subscribe } from "./dom.mjs";

const { createElement, useEffect, useRef, useState } = window.React;

const VALUE_PLACEHOLDER = "$value"; // as in explorer/web/widgets.py
const MAX_QUERY_LENGTH = 2000;
const REMOTE_DEBOUNCE_MS = 300; // the public search services allow a few requests a second in total
const languageNames = new Intl.DisplayNames("en", { type: "language" });

export const getDebounceMs = () => (clientState.graph?.is_remote ? REMOTE_DEBOUNCE_MS : 0);

export function fillTemplate(template, value) {
  return JSON.parse(JSON.stringify(template), (_, field) => (field === VALUE_PLACEHOLDER ? value : field));
}

export function renderSearchField(name, placeholder, props) {
  const defaults = { id: `${name}-search`, type: "search", autoComplete: "off", maxLength: MAX_QUERY_LENGTH };
  return createElement("label", null, createElement("input", { ...defaults, placeholder, "aria-label": placeholder, ...props }));
}

/** A text field that sends `request` after each change of its text. */
export function QueryInput({ name, placeholder, defaultValue, request }) {
  const timer = useRef();
  useEffect(() => () => clearTimeout(timer.current), []);
  function onChange({ target }) {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => sendRequest(fillTemplate(request, target.value)), getDebounceMs());
  }
  return createElement("div", { className: "search" }, renderSearchField(name, placeholder, { defaultValue, onChange }));
}

/** A text field with a Save button, which sends `request` with the text. */
export function TextForm({ label, placeholder, request }) {
  function onSubmit(event) {
    event.preventDefault();
    sendRequest(fillTemplate(request, event.target.elements.text.value));
  }
  const input = createElement("input", { name: "text", required: true, maxLength: MAX_QUERY_LENGTH, placeholder, "aria-label": label });
  return createElement("form", { onSubmit }, input, createElement("button", { className: "button primary" }, "Save"));
}

const formatLanguage = (code) => (/^[a-z]{2,3}$/.test(code) ? languageNames.of(code) : code);

/**
 * A drop-down list that sends `request` with the selected value, or with null for the value "".
 * `options` holds `[value, label]` pairs. A null label stands for the name of the language whose code is `value`.
 */
export function Select({ options, value, request, ...attributes }) {
  const [pendingValue, setPendingValue] = useState(null);
  useEffect(() => subscribe("response-rendered", () => setPendingValue(null)), []);
  function onChange({ target }) {
    setPendingValue(target.value);
    sendRequest(fillTemplate(request, target.value || null));
  }
  const children = options.map(([key, label]) => createElement("option", { key, value: key }, label ?? formatLanguage(key)));
  return createElement("select", { ...attributes, value: pendingValue ?? value, onChange }, children);
}
