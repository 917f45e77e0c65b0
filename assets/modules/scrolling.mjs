// Scroll positions after a response.

import { getElement, subscribe } from "./dom.mjs";

let previousView = {};

function centreCurrentBreadcrumb() {
  const breadcrumbs = getElement("breadcrumbs");
  const current = breadcrumbs.querySelector("[aria-current=true]");
  breadcrumbs.scrollLeft = current.offsetLeft - breadcrumbs.offsetLeft - breadcrumbs.clientWidth / 2;
}

const revealElement = (selector, block) => document.querySelector(selector)?.scrollIntoView({ block });

function updateScrollPositions({ request: { action, view }, response }) {
  const hasChanged = (field) => view[field] !== previousView[field];
  if (response.session) {
    const keepsList = !action || ["click", "dismiss", "drag"].includes(action.kind);
    if (!keepsList) getElement("suggestions")?.scrollTo(0, 0);
    if (["core", "jump", "follow"].includes(action?.kind)) getElement("workspace").scrollTo(0, 0);
    if (!keepsList || !action) centreCurrentBreadcrumb();
    if (hasChanged("why")) revealElement(".explanation", "nearest");
    if (hasChanged("interests")) revealElement("#interests", "nearest");
    if (hasChanged("filters")) revealElement("#filters", "nearest");
    if (previousView.panel && hasChanged("panel") && !action) revealElement("#sidebar .panel", "nearest");
  }
  if (hasChanged("page") || (view.group && hasChanged("group"))) revealElement("[data-page-start]", "start");
  previousView = view;
}

export function setUpScrolling() {
  subscribe("response-rendered", updateScrollPositions);
}
