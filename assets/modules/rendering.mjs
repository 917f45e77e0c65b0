// Pass a response to Dash, whose clientside callback updates the regions and the graph. See explorer/web/callbacks.py.

import { publish } from "./dom.mjs";

/** Compare two JSON values without serializing them, which takes several times longer. */
function isSameJson(left, right) {
  if (left === right || !left || !right || typeof left !== "object" || typeof right !== "object") return left === right;
  const keys = Object.keys(left);
  const hasSameShape = Array.isArray(left) === Array.isArray(right) && keys.length === Object.keys(right).length;
  return hasSameShape && keys.every((key) => isSameJson(left[key], right[key]));
}

/** Keep the objects of unchanged elements: dash-cytoscape compares shallowly, and restyles whatever differs. */
function reuseUnchangedElements(previousElements, elements) {
  const previousById = new Map(previousElements.map((element) => [element.data.id, element]));
  return elements.map((element) => {
    const previous = previousById.get(element.data.id);
    return isSameJson(previous, element) ? previous : element;
  });
}

/** The callback's function. Its states are the current values of its outputs, in the same order. */
function distributeResponse(response, renderCount, graphKey, elements, ...contents) {
  const { callback_context: context, no_update: noUpdate } = window.dash_clientside;
  const skipUnchanged = (current, next) => (next === undefined || isSameJson(current, next) ? noUpdate : next);
  const regionIds = context.outputs_list.slice(-contents.length).map((output) => output.id);
  return [
    renderCount + 1,
    skipUnchanged(graphKey, response.graph?.key),
    response.screen && response.elements ? reuseUnchangedElements(elements, response.elements) : noUpdate,
    ...contents.map((content, index) => skipUnchanged(content, response.regions[regionIds[index]])),
  ];
}

window.dash_clientside.topic_trail = { distributeResponse };

/** Resolves when the response is in the DOM. */
export function renderResponse(response) {
  publish("response-received");
  return new Promise((resolve) => {
    window.addEventListener("outputs-committed", resolve, { once: true });
    window.dash_clientside.set_props("response-channel", { response });
  });
}

export const setRegionContent = (id, content) => window.dash_clientside.set_props(id, { content });

/** Build an HTML component for a region's content, as `html` does in explorer/web/components.py. */
export const createComponent = (type, props, ...children) => ({ type, props: { ...props, children: children.length ? children : null } });
