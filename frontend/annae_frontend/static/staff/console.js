// Behaviour that every page of the console shares, switched on by data attributes.

document.addEventListener(
  "submit",
  (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
    if (question && !confirm(question)) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);

// A date field changes with each digit typed, so the form waits for the typing to end.
const TYPING_PAUSE_MS = 1500;
let typedAt = Number.NEGATIVE_INFINITY;
let waiting = 0;

addEventListener("keydown", ({ key, timeStamp }) => {
  if (key !== "Enter") typedAt = timeStamp;
});

document.addEventListener("change", ({ target, timeStamp }) => {
  if (target instanceof HTMLElement && target.closest("[data-submit-on-change]")) {
    const pause = timeStamp - typedAt < TYPING_PAUSE_MS ? TYPING_PAUSE_MS : 0;
    clearTimeout(waiting);
    waiting = setTimeout(() => target.closest("form")?.requestSubmit(), pause);
  }
});

document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("[data-print]")) print();
});

// On a phone the menus scroll sideways.
for (const link of document.querySelectorAll("nav [aria-current=page]")) {
  link.closest("nav")?.scrollBy({ left: link.getBoundingClientRect().right + 48 - innerWidth });
}

/** @type {HTMLElement | null} */ (document.querySelector("[aria-invalid=true]"))?.focus();
