// A study's server-rendered pages: the theme, the window size at consent, and the draft of a questionnaire.

const DRAFT_STORAGE_KEY = "study-draft";

document.documentElement.dataset.theme = localStorage.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

function checkWindowSize() {
  const form = document.querySelector("form[data-min-width]");
  if (!form) return;
  form.elements.width.value = innerWidth;
  form.elements.height.value = innerHeight;
  const isLargeEnough = innerWidth >= form.dataset.minWidth && innerHeight >= form.dataset.minHeight;
  document.getElementById("too-small").hidden = isLargeEnough;
  document.getElementById("agree").disabled = !isLargeEnough;
}

/** Keep unsent answers in this tab across reloads. The next step, or any exit page, deletes them. */
function setUpDraft() {
  const form = document.querySelector("form[data-draft-id]");
  const draft = JSON.parse(sessionStorage.getItem(DRAFT_STORAGE_KEY));
  if (form && draft?.id === form.dataset.draftId) {
    for (const [name, value] of draft.fields) form.elements[name].value = value;
  } else if (form || document.querySelector("[data-exit]")) {
    sessionStorage.removeItem(DRAFT_STORAGE_KEY);
  }
  form?.addEventListener("input", () => {
    sessionStorage.setItem(DRAFT_STORAGE_KEY, JSON.stringify({ id: form.dataset.draftId, fields: [...new FormData(form)] }));
  });
}

addEventListener("DOMContentLoaded", checkWindowSize);
addEventListener("DOMContentLoaded", setUpDraft);
addEventListener("resize", checkWindowSize);
