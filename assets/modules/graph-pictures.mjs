// The pictures of entities. If one fails to load, its node shows the icon of the entity's category, and its card no picture.

const isBrokenByUrl = new Map();

/** Return the URL of the picture of `node`, or null if it has none that loads. The first call for a URL tests it. */
export function getPictureUrl(node) {
  const url = node.data("image");
  if (url && !isBrokenByUrl.has(url)) {
    isBrokenByUrl.set(url, false);
    const markBroken = () => {
      isBrokenByUrl.set(url, true);
      node.cy().nodes("[image]").filter((other) => other.data("image") === url).addClass("broken-picture"); // restyles them
    };
    Object.assign(new Image(), { onerror: markBroken, src: url });
  }
  return url && !isBrokenByUrl.get(url) ? url : null;
}

export function setUpPictures() {
  const hideBrokenImage = ({ target }) => target.matches("#details img") && target.toggleAttribute("hidden", true);
  document.addEventListener("error", hideBrokenImage, { capture: true });
}
