// The Chart component. Plotly and each chart's module load when a chart is first shown.

import { sendRequest } from "./action-queue.mjs";
import { createDomElement, subscribe } from "./dom.mjs";
import { readCssVariable } from "./graph-stylesheet.mjs";

const { createElement, useEffect, useRef, useState } = window.React;

const PLOTLY_URL = "/assets/plotly/plotly.min.js"; // see explorer/web/page.py
const CHART_MODULES = { timeline: "./chart-timeline.mjs", map: "./chart-map.mjs" };

let plotlyPromise = null;

function loadPlotly() {
  plotlyPromise ??= new Promise((onload, onerror) => document.head.append(createDomElement("script", { src: PLOTLY_URL, onload, onerror })));
  plotlyPromise.catch(() => (plotlyPromise = null));
  return plotlyPromise;
}

/** Plotly reads some HTML tags in every text. */
export const escapeText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const shortenText = (text, length) => (text.length > length ? `${[...text].slice(0, length - 1).join("")}…` : text);

async function drawChart(element, props) {
  const [{ buildChart }] = await Promise.all([import(CHART_MODULES[props.kind]), loadPlotly()]);
  const { data, layout, config, afterDraw } = await buildChart(props, element);
  if (!element.isConnected) return;
  const font = { family: readCssVariable("font"), size: 12, color: readCssVariable("text") };
  const hoverlabel = { bgcolor: readCssVariable("surface"), bordercolor: readCssVariable("line-strong"), font };
  // `uirevision` keeps the user's zoom while the entities stay the same.
  const uirevision = props.items.map((item) => item.entity).join(" ");
  const defaults = { font, hoverlabel, uirevision, showlegend: false, hovermode: "closest", paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" };
  await window.Plotly.react(element, data, { ...defaults, ...layout }, { displayModeBar: false, responsive: true, showTips: false, ...config });
  element.removeAllListeners("plotly_click");
  element.on("plotly_click", ({ points: [{ customdata }] }) => customdata && sendRequest({ view: { focus: customdata } }));
  afterDraw?.();
  element.dataset.drawn = "";
}

/** Draw `items` as the chart `kind`. A click selects an entity, and `selected` is emphasized. */
export function Chart(props) {
  const reference = useRef();
  const [themeChangeCount, setThemeChangeCount] = useState(0);
  useEffect(() => subscribe("theme-changed", () => setThemeChangeCount((count) => count + 1)), []);
  useEffect(() => {
    drawChart(reference.current, props).catch(() => sendRequest({ problem: "the chart could not be loaded; reload the page" }));
  }, [JSON.stringify(props), themeChangeCount]);
  useEffect(() => {
    const element = reference.current;
    return () => window.Plotly?.purge(element);
  }, []);
  return createElement("div", { ref: reference, id: `${props.kind}-chart`, role: "img", "aria-label": props.label });
}
