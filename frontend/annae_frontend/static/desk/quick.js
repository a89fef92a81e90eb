// One-click changes, each answered by a message that offers to undo it.
import { request } from "../staff/request.js";
import { refresh } from "./live.js";

const SHOWN_MS = 20_000;
const UNSURE = "서버에 연결할 수 없습니다. 화면에서 반영되었는지 확인해 주십시오.";

const toast = document.getElementById("toast");
let timer = 0;

/**
 * @param {string} message
 * @param {{label: string, url: string}[]} followUps
 * @param {boolean} refused
 */
function tell(message, followUps, refused) {
  const buttons = followUps.map(({ label, url }) => {
    const button = Object.assign(document.createElement("button"), { textContent: label, formAction: url });
    button.setAttribute("form", "quick");
    return button;
  });
  // The message that the page opened with is now out of date.
  document.querySelector("#flash .success")?.parentElement?.remove();
  toast?.replaceChildren(message, ...buttons);
  toast?.classList.toggle("refused", refused);
  clearTimeout(timer);
  timer = setTimeout(() => toast?.replaceChildren(), SHOWN_MS);
}

document.addEventListener(
  "click",
  (event) => {
    // The second half of a double click would land on the button that replaced the first.
    if (event.detail > 1 && event.target instanceof Element && event.target.closest("[form=quick]")) {
      event.preventDefault();
    }
  },
  { capture: true },
);

document.getElementById("quick")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = /** @type {HTMLButtonElement} */ (event.submitter);
  const holder = button.closest("[id^=booking-]")?.id;
  try {
    const response = await request(button.formAction, { method: "POST" });
    const answer = await response.json();
    tell(answer.message, answer.follow_ups ?? [], !response.ok);
  } catch {
    tell(UNSURE, [], true);
  }
  await refresh(true);
  if (holder && document.activeElement === document.body) {
    document.getElementById(holder)?.querySelector("button")?.focus({ preventScroll: true });
  }
});
