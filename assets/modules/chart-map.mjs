// The map, in the Web Mercator projection on plain axes. Both coordinates run from -180 to 180.

import { escapeText, shortenText } from "./charts.mjs";
import { readCssVariable } from "./graph-stylesheet.mjs";

const COASTLINES_URL = "/assets/data/coastlines.json";
const MAX_LATITUDE = 85;
const CONTEXT_SPAN = 30; // shows enough coastline to recognize a region
const LOCAL_SPAN = 2; // points that are closer than this fill the view instead
const TILE_PIXELS = 256;
const MAX_TILE_ZOOM = 17;
const LABEL_METRICS = { characterWidth: 7, height: 18, maxLength: 22 }; // of two labels that overlap, only the first is drawn

let coastlineRings = null;

function projectLatitude(degrees) {
  const radians = (Math.max(Math.min(degrees, MAX_LATITUDE), -MAX_LATITUDE) * Math.PI) / 180;
  return (Math.asinh(Math.tan(radians)) * 180) / Math.PI;
}

async function buildLandTrace() {
  coastlineRings ??= (await (await fetch(COASTLINES_URL)).json()).rings;
  const selectAxis = (parity, project) => coastlineRings.flatMap((ring) => [...ring.filter((_, index) => index % 2 === parity).map(project), null]);
  const style = { mode: "lines", fill: "toself", fillcolor: readCssVariable("surface"), line: { color: readCssVariable("line-strong"), width: 1 } };
  return { x: selectAxis(0, (longitude) => longitude), y: selectAxis(1, projectLatitude), hoverinfo: "skip", ...style };
}

function listTileImages(tileUrl, [left, right], [bottom, top], widthPixels) {
  const zoom = Math.min(Math.max(Math.round(Math.log2((360 / (right - left)) * (widthPixels / TILE_PIXELS))), 0), MAX_TILE_ZOOM);
  const size = 360 / 2 ** zoom;
  const listIndices = (low, high) => {
    const [first, last] = [Math.max(Math.floor(low / size), 0), Math.min(Math.floor(high / size), 2 ** zoom - 1)];
    return Array.from({ length: Math.max(last - first + 1, 0) }, (_, offset) => first + offset);
  };
  return listIndices(left + 180, right + 180).flatMap((x) =>
    listIndices(180 - top, 180 - bottom).map((y) => ({
      source: tileUrl.replace("{z}", zoom).replace("{x}", x).replace("{y}", y),
      xref: "x", yref: "y", x: x * size - 180, y: 180 - y * size, sizex: size, sizey: size, sizing: "stretch", layer: "below",
    })),
  );
}

function listLabels(points, selected, pixelsPerUnit) {
  const labelled = [];
  const getWidth = ({ label }) => LABEL_METRICS.characterWidth * Math.min(label.length, LABEL_METRICS.maxLength);
  const overlaps = (point) => (other) =>
    Math.abs(point.x - other.x) * pixelsPerUnit < (getWidth(point) + getWidth(other)) / 2 &&
    Math.abs(point.y - other.y) * pixelsPerUnit < LABEL_METRICS.height;
  for (const point of [...points.filter(({ entity }) => entity === selected), ...points]) {
    if (!labelled.some(overlaps(point))) labelled.push(point);
  }
  return points.map((point) => (labelled.includes(point) ? escapeText(shortenText(point.label, LABEL_METRICS.maxLength)) : ""));
}

export async function buildChart({ items, selected, tileUrl }, element) {
  const points = items.map((item) => ({ ...item, x: item.longitude, y: projectLatitude(item.latitude) }));
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [width, height] = [element.clientWidth, element.clientHeight];
  const getSpan = (values) => Math.max(...values) - Math.min(...values);
  const fittedScale = 1.3 * Math.max(getSpan(xs) / width, getSpan(ys) / height);
  const isLocal = fittedScale > 0 && fittedScale * height < LOCAL_SPAN;
  const unitsPerPixel = isLocal ? fittedScale : Math.max(fittedScale, CONTEXT_SPAN / height);
  const buildAxis = (values, pixels) => {
    const middle = Math.min(...values) + getSpan(values) / 2;
    return { visible: false, range: [middle - (unitsPerPixel * pixels) / 2, middle + (unitsPerPixel * pixels) / 2] };
  };
  const markers = {
    x: xs, y: ys, customdata: items.map(({ entity }) => entity), hovertext: items.map(({ label }) => escapeText(label)),
    text: listLabels(points, selected, 1 / unitsPerPixel),
    mode: "markers+text", textposition: "top center", hoverinfo: "text", textfont: tileUrl ? { color: "#1c2529" } : {},
    marker: { size: 10, color: items.map(({ entity }) => readCssVariable(entity === selected ? "highlight" : "accent")), line: { color: readCssVariable("surface"), width: 1 } },
  };
  const data = tileUrl ? [markers] : [await buildLandTrace(), markers];

  function updateDetail() {
    const { xaxis, yaxis } = element.layout;
    const text = [listLabels(points, selected, element.clientWidth / (xaxis.range[1] - xaxis.range[0]))];
    const images = tileUrl ? { images: listTileImages(tileUrl, xaxis.range, yaxis.range, element.clientWidth) } : {};
    window.Plotly.update(element, { text }, images, [data.length - 1]);
  }
  function afterDraw() {
    element.removeAllListeners("plotly_relayout");
    element.on("plotly_relayout", updateDetail);
    updateDetail();
  }
  const layout = {
    margin: { t: 0, r: 0, b: 0, l: 0 }, dragmode: "pan", plot_bgcolor: readCssVariable("accent-tint"),
    xaxis: buildAxis(xs, width), yaxis: { ...buildAxis(ys, height), scaleanchor: "x" },
  };
  return { data, layout, config: { scrollZoom: true, doubleClick: "reset" }, afterDraw };
}
