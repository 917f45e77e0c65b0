// DOM helpers, and the events through which the modules communicate.

export const getElement = (id) => document.getElementById(id);

export const sleep = (durationMs) => new Promise((resolve) => setTimeout(resolve, durationMs));

/** Set or remove the attribute `data-${name}` of the body, which the stylesheets read. */
export const setBodyFlag = (name, isSet) => document.body.toggleAttribute(`data-${name}`, Boolean(isSet));

/** Create an element that React does not manage, such as a dialog. */
export function createDomElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Call `listener` with the detail of each event `name`. Returns a function that removes the listener.
 *
 * - "request-created": the request, before it is queued. A listener may add fields to it.
 * - "response-received": no detail, just before a response is rendered.
 * - "response-rendered": `{ request, response }`, once the response is in the DOM.
 * - "search-result-highlighted": the id of the entity that Enter would select in a search box.
 * - "entity-highlighted": the id of the entity under the pointer or the keyboard focus, or null.
 */
export function subscribe(name, listener) {
  const handleEvent = (event) => listener(event.detail);
  window.addEventListener(name, handleEvent);
  return () => window.removeEventListener(name, handleEvent);
}

export const publish = (name, detail) => window.dispatchEvent(new CustomEvent(name, { detail }));
