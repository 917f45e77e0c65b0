// Reactodia's default workspace on this origin's endpoint. `window.benchmark` clicks its buttons and times them.

import * as Reactodia from "@reactodia/workspace";
import { blockingDefaultLayout } from "@reactodia/workspace/layout-sync";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

const TIMEOUT_MS = 30_000;
// The search for connected elements is Reactodia's fastest list of neighbours. Its connections menu takes two requests.
const SEARCH_BUTTON = ".reactodia-selection-action__add-to-filter";
const RESULT_ROW = ".reactodia-instances-search .reactodia-list-element-view";

function createDataProvider(closeSignal) {
  // Reactodia's own Wikidata demo also caches, filters languages and omits the count per relation.
  const settings = { ...Reactodia.WikidataSettings, filterOnlyLanguages: ["en"], linkTypesStatisticsQuery: "" };
  const baseProvider = new Reactodia.SparqlDataProvider({ endpointUrl: "/sparql" }, settings);
  return new Reactodia.IndexedDbCachedProvider({ baseProvider, dbName: "benchmark", closeSignal });
}

/** Resolve to the first element that matches `selector` and is not in `excludedElements`. */
function waitForElement(selector, excludedElements = new Set()) {
  return new Promise((resolve, reject) => {
    const checkDocument = () => {
      const match = [...document.querySelectorAll(selector)].find((element) => !excludedElements.has(element));
      if (!match) return;
      observer.disconnect();
      resolve(match);
    };
    const observer = new MutationObserver(checkDocument);
    observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ["class"] });
    setTimeout(() => reject(new Error(`no element matched ${selector} within ${TIMEOUT_MS} ms`)), TIMEOUT_MS);
    checkDocument();
  });
}

const waitForPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

function createBenchmarkApi({ model }) {
  return {
    /** Replace the canvas's content with the entity, load its data and links as a drop does, and select it. */
    async selectEntity(iri) {
      for (const element of [...model.elements]) model.removeElement(element.id);
      const element = model.createElement(iri);
      element.setPosition({ x: 500, y: 110 });
      await Promise.all([model.requestElementData([iri]), model.requestLinks({ addedElements: [iri] })]);
      model.setSelection([element]);
    },

    /** Time the selected entity's list of neighbours, from the click to the first frame after it is rendered. */
    async listNeighbours() {
      const button = await waitForElement(SEARCH_BUTTON);
      const previousRows = new Set(document.querySelectorAll(RESULT_ROW));
      const clickTime = Date.now();
      button.click();
      await waitForElement(RESULT_ROW, previousRows);
      await waitForPaint();
      const paintTime = Date.now();
      const visibleRows = [...document.querySelectorAll(RESULT_ROW)].filter((row) => row.checkVisibility());
      return { clickTime, paintTime, neighbours: visibleRows.map((row) => row.title.match(/<(.+?)>/)[1]) };
    },
  };
}

function Page() {
  const { onMount } = Reactodia.useLoadedWorkspace(async ({ context, signal }) => {
    await context.model.importLayout({ dataProvider: createDataProvider(signal), signal });
    window.benchmark = createBenchmarkApi(context);
  }, []);
  const workspaceProps = { ref: onMount, defaultLayout: blockingDefaultLayout };
  return createElement(Reactodia.Workspace, workspaceProps, createElement(Reactodia.DefaultWorkspace));
}

createRoot(document.getElementById("root")).render(createElement(Page));
