// The opening sentences of an entity's Wikipedia article. They load after the list, so they never delay it.

import { postJson } from "./action-queue.mjs";

const { createElement, useEffect, useState } = window.React;

const renderLink = (href, text) => createElement("a", { href, target: "_blank", rel: "noreferrer" }, text);

export function ArticleSummary({ graphKey, entity, language }) {
  const [summary, setSummary] = useState(null);
  useEffect(() => {
    const controller = new AbortController();
    setSummary(null);
    postJson("/summary", { graph_key: graphKey, entity, language }, controller.signal).then((response) => {
      if (!controller.signal.aborted) setSummary(response);
    });
    return () => controller.abort();
  }, [graphKey, entity, language]);
  if (!summary) return null;
  const credit = [renderLink(summary.url, summary.title), " · ", renderLink(summary.licence_url, summary.credit)];
  return createElement("p", { className: "article" }, summary.text, " ", createElement("span", { className: "article-credit" }, ...credit));
}
