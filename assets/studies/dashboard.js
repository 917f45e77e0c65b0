// Draw the dashboard's chart, and poll for new results.

const POLL_INTERVAL_MS = 8000;
const results = document.getElementById("results");
let renderedHtml = results.innerHTML;

function drawChart() {
  const chart = document.getElementById("chart");
  if (!chart) return;
  const { data, layout } = JSON.parse(chart.dataset.figure);
  const getCssColour = (name) => getComputedStyle(chart).getPropertyValue(name);
  Object.assign(layout, { paper_bgcolor: "transparent", plot_bgcolor: "transparent" });
  layout.font.color = getCssColour("--text-muted");
  layout.xaxis.gridcolor = layout.yaxis.gridcolor = getCssColour("--line");
  Plotly.newPlot(chart, data, layout, { displayModeBar: false, responsive: true });
}

async function refreshResults() {
  const response = await fetch(location.href).catch(() => null);
  const pageHtml = response?.ok && (await response.text().catch(() => null));
  document.getElementById("stale").hidden = Boolean(pageHtml);
  if (!pageHtml) return;
  const newResults = new DOMParser().parseFromString(pageHtml, "text/html").getElementById("results");
  if (newResults.innerHTML === renderedHtml) return;
  renderedHtml = newResults.innerHTML;
  if (document.getElementById("chart")) Plotly.purge("chart");
  results.replaceChildren(...newResults.children);
  drawChart();
}

async function pollResults() {
  if (!document.hidden) await refreshResults();
  setTimeout(pollResults, POLL_INTERVAL_MS);
}

drawChart();
setTimeout(pollResults, POLL_INTERVAL_MS);
