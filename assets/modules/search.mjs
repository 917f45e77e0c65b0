// The entity search box: it searches as the user types, and selects with the arrow keys and Enter.

import { postJson, sendRequest } from "./action-queue.mjs";
import { getGraphFields } from "./client-state.mjs";
import { publish } from "./dom.mjs";
import { fillTemplate, getDebounceMs, renderSearchField } from "./form-components.mjs";

const { createElement, useEffect, useRef, useState } = window.React;

const INDEX_STEP_BY_KEY = { ArrowDown: 1, ArrowUp: -1 };

/** Resolves to a `SearchResponse`. See explorer/web/search.py. */
async function fetchMatches(query, signal) {
  const response = await postJson("/search", { ...getGraphFields(), query }, signal);
  return response || { query, matches: [], message: "The server does not answer." };
}

/** Return the latest `SearchResponse`, which lags behind `query` while a search is in flight, or null. */
function useSearchResponse(query, graphKey) {
  const [response, setResponse] = useState(null);
  useEffect(() => {
    if (!query.trim()) return setResponse(null);
    const controller = new AbortController();
    const timer = setTimeout(async () => {
      const nextResponse = await fetchMatches(query, controller.signal);
      if (!controller.signal.aborted) setResponse(nextResponse);
    }, getDebounceMs());
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [query, graphKey]);
  return response;
}

/** The props are those of `render_search_box` in explorer/web/widgets.py. */
export function SearchBox({ name, placeholder, graphKey, request, secondaryAction, keepsFocus, autoFocus }) {
  const [query, setQuery] = useState("");
  const [activeIndex, setActiveIndex] = useState(0);
  const [isEnterPending, setEnterPending] = useState(false);
  const [input, activeButton] = [useRef(), useRef()];
  const response = useSearchResponse(query, graphKey);
  const matches = response?.matches ?? [];
  const activeEntity = matches[activeIndex]?.entity;

  function selectEntity(template, entity) {
    setQuery("");
    if (!keepsFocus) input.current.blur();
    sendRequest(fillTemplate(template, entity));
  }

  useEffect(() => {
    activeButton.current?.scrollIntoView({ block: "nearest" });
    if (activeEntity) publish("search-result-highlighted", activeEntity);
  }, [activeEntity]);

  // Enter may be pressed before the matches arrive. It then waits for the matches of the complete query.
  useEffect(() => {
    if (!isEnterPending || response?.query !== query) return;
    setEnterPending(false);
    if (activeEntity) selectEntity(request, activeEntity);
  });

  function onChange({ target }) {
    setQuery(target.value);
    setActiveIndex(0);
    setEnterPending(false);
  }

  function onKeyDown(event) {
    const step = INDEX_STEP_BY_KEY[event.key];
    if (event.nativeEvent.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    setEnterPending(!step);
    if (step && matches.length) setActiveIndex((activeIndex + step + matches.length) % matches.length);
  }

  function renderMatch({ entity, label, description }, index) {
    const renderButton = (template, props, ...children) =>
      createElement("button", { onClick: () => selectEntity(template, entity), ...props }, ...children);
    const activeProps = index === activeIndex && { className: "active", ref: activeButton };
    return createElement(
      "div",
      { key: entity, onMouseMove: () => setActiveIndex(index) },
      renderButton(request, { tabIndex: -1, ...activeProps }, createElement("strong", null, label), createElement("span", null, description)),
      secondaryAction && renderButton(secondaryAction.request, { className: "secondary" }, secondaryAction.label),
    );
  }

  const message = response?.message && createElement("p", { role: "status" }, response.message);
  const list = response && createElement("div", { tabIndex: 0, "data-query": response.query }, matches.map(renderMatch), message);
  return createElement(
    "div",
    { className: "search", "data-searching": query.trim() && response?.query !== query ? "" : undefined },
    renderSearchField(name, placeholder, { ref: input, value: query, autoFocus, onChange, onKeyDown }),
    // The results are visible while the box has the focus, so a mouse press must not move the focus.
    createElement("div", { id: `${name}-results`, className: "results", onMouseDown: (event) => event.preventDefault() }, list),
  );
}
