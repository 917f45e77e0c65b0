// The Dash components of the namespace `topic_trail`. They are plain React components, so they need no build step.
// This is a classic script because Dash must find the namespace before it renders the layout.

window.topic_trail = (() => {
  const { createElement, useLayoutEffect, useMemo } = window.React;

  /** Convert a Dash component tree, in its JSON form, to React elements. A string always becomes a text node. */
  function createElements(tree) {
    if (Array.isArray(tree)) return tree.flatMap(createElements);
    if (tree === null || typeof tree !== "object") return [tree];
    const { children = null, ...props } = tree.props;
    const type = tree.namespace === "topic_trail" ? window.topic_trail[tree.type] : tree.type.toLowerCase();
    return [children === null ? createElement(type, props) : createElement(type, props, ...createElements(children))];
  }

  /**
   * Render the component tree `content` inside the element `tag`.
   *
   * Dash subscribes each component under a `children` prop to its store, and runs every subscription on every
   * update. A Region has one subscription for its whole tree.
   */
  function Region({ id, tag = "div", content = null, attributes }) {
    const children = useMemo(() => createElements(content), [content]);
    return createElement(tag, { id, ...attributes }, ...children);
  }

  /** Hold the `response` prop, which triggers the page's callback, and report when React has committed its outputs. */
  function ResponseChannel({ renderCount }) {
    useLayoutEffect(() => void window.dispatchEvent(new Event("outputs-committed")), [renderCount]);
    return null;
  }

  return { Region, ResponseChannel };
})();
