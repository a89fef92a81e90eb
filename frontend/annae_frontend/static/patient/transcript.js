/** @import {Entry, Message} from "./protocol.d.ts" */
import { offering, renderCard } from "./cards.js";
import { build, find } from "./dom.js";

const scroller = find("#scroller");
const log = find("#log");
const more = find("#more");
const MARGIN = 12;
const UNSEEN_ENOUGH = 56;

// A long answer is shown from its top, and not everyone thinks of scrolling to its buttons.
function offerMore() {
  more.hidden = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < UNSEEN_ENOUGH;
}
scroller.addEventListener("scroll", offerMore, { passive: true });
const sizes = new ResizeObserver(offerMore);
sizes.observe(log);
sizes.observe(scroller);
more.addEventListener("click", () => scroller.scrollBy(0, scroller.clientHeight * 0.75));

/** @param {Message} message */
function renderMessage({ text, choices, card }) {
  const element = card && renderCard(card);
  const parts = [];
  if (!element) parts.push(build("bubble", { text }));
  else if ("lead" in card) {
    parts.push(build("bubble", { text: card.lead }));
    element.dataset.live = "";
  }
  if (element) parts.push(element);

  const inCard = [...(element?.querySelectorAll("button") ?? [])].map((button) => button.dataset.choice);
  const replies = choices
    .filter(({ value }) => !inCard.includes(value))
    .map((choice) => offering(build("reply", { label: choice.label }), choice));
  // A way round the form is of use only before it has been filled in.
  const place = card?.type === "form" ? -1 : parts.length;
  if (replies.length) parts.splice(place, 0, build("replies", { replies }));
  return parts;
}

/** Takes away the buttons of earlier turns, so that only the open question can be answered. */
function retireControls() {
  for (const element of log.querySelectorAll("[data-live]")) element.remove();
}

/** @param {Entry} entry */
export function append(entry) {
  retireControls();
  const element =
    entry.from === "patient"
      ? build("patient", { text: entry.text })
      : build("annae", { messages: entry.messages.flatMap(renderMessage) });
  if (entry.from === "patient") element.dataset.id = entry.id;
  log.append(element);
  centreSelectedDay(element);
  return element;
}

/**
 * Swaps the last turn for a new one, without moving the page under the patient's finger.
 * @param {Entry} entry
 */
export function replaceLast(entry) {
  const old = /** @type {HTMLElement} */ (log.lastElementChild);
  const before = old.querySelector(".picker")?.getBoundingClientRect().top;
  const daysScrolled = old.querySelector(".days")?.scrollLeft ?? 0;
  const height = log.offsetHeight;
  old.remove();
  const element = append(entry);
  const picker = element.querySelector(".picker");
  if (picker && before !== undefined) {
    element.style.minHeight = `${element.offsetHeight + height - log.offsetHeight}px`;
    find(".days", picker).scrollLeft = daysScrolled;
    scroller.scrollTop += picker.getBoundingClientRect().top - before;
  }
  return element;
}

/** @param {HTMLElement} element */
function centreSelectedDay(element) {
  const day = /** @type {HTMLElement | null} */ (element.querySelector(".day[aria-pressed=true]"));
  if (day?.parentElement) day.parentElement.scrollLeft = day.offsetLeft - 2.5 * day.offsetWidth;
}

/**
 * Scrolls to the end, but never past the top of the last turn: its first lines matter most.
 * @param {ScrollBehavior} [behavior]
 */
export function revealLast(behavior = "auto") {
  const last = /** @type {HTMLElement | null} */ (log.lastElementChild);
  if (last) scroller.scrollTo({ top: last.offsetTop - MARGIN, behavior });
}

/** @param {Entry[]} entries */
export function showAll(entries) {
  log.replaceChildren();
  entries.forEach(append);
  revealLast("instant");
}

/**
 * @param {string} id
 * @param {string} text
 */
export function reword(id, text) {
  find(`[data-id="${id}"] [data-slot=text]`, log).textContent = text;
}
