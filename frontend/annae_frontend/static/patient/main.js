/** @import {Entry, Input, Message, Reply} from "./protocol.d.ts" */
import { formValues } from "./cards.js";
import { setDraft, startComposer } from "./composer.js";
import { confirmed, find, notify } from "./dom.js";
import { Connection, erase, save, session } from "./session.js";
import { append, replaceLast, revealLast, reword, showAll } from "./transcript.js";

const log = find("#log");
const field = find("#message");
/** @type {Entry} */
const greeting = { from: "annae", messages: JSON.parse(log.dataset.greeting ?? "[]") };
/** @type {typeof import("./voice.js") | undefined} */
let voice;

const connection = new Connection({
  next: () => session.outbox[0] && { ...session.outbox[0], state: session.state },
  onReply: receive,
  onTrouble() {
    // The notice takes its room from the end of the transcript, where the unsent message is.
    if (notify("reconnecting") && !session.outbox[0]?.inPlace) revealLast("instant");
  },
});

function showWaiting() {
  find("#waiting").hidden = !session.outbox.some(({ inPlace }) => !inPlace);
  log.classList.toggle("waiting", session.outbox.length > 0);
}

/**
 * @param {Input} input
 * @param {string} [text] what the patient's bubble shows; none where a card is only being updated
 */
function send(input, text) {
  const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  session.outbox.push({ id, input, inPlace: !text });
  voice?.stopListening();
  notify();
  showWaiting();
  if (text) {
    /** @type {Entry} */
    const entry = { from: "patient", id, text };
    session.entries.push(entry);
    append(entry);
    revealLast();
  }
  save();
  connection.flush();
}

/** @param {Message[]} messages */
const lastCardType = (messages) => messages[messages.length - 1]?.card?.type;

/** @param {Reply} reply */
function receive({ state, messages, echo }) {
  const sent = session.outbox.shift();
  const previous = session.entries[session.entries.length - 1];
  const type = lastCardType(messages);
  const inPlace = sent?.inPlace && previous?.from === "annae" && lastCardType(previous.messages) === type;
  const typed = session.entries.find((entry) => entry.from === "patient" && entry.id === sent?.id);
  if (echo && typed?.from === "patient") {
    typed.text = echo;
    reword(typed.id, echo);
  }
  // A card in answer shows that the server has read the form, and now holds what it held.
  if (sent && "form" in sent.input && messages.some(({ card }) => card)) session.form = {};

  // Only the card is swapped: a warning above it must stay.
  const kept = inPlace ? previous.messages.slice(0, -1) : [];
  /** @type {Entry} */
  const entry = { from: "annae", messages: [...kept, ...messages] };
  if (inPlace) session.entries.pop();
  session.entries.push(entry);
  session.state = state ?? session.state;
  save();

  notify();
  showWaiting();
  const element = inPlace ? replaceLast(entry) : append(entry);
  const target = inPlace ? element.querySelector("[aria-invalid=true], .day[aria-pressed=true]") : null;
  if (!target) revealLast();
  // The button that had the focus is gone: carry on from the answer, not from the top of the page.
  if (document.activeElement === document.body) {
    /** @type {HTMLElement} */ (target ?? element).focus({ preventScroll: type !== "form" || !target });
  }
  voice?.readAloud(messages);
}

log.addEventListener("click", ({ target }) => {
  const button = /** @type {HTMLElement} */ (target).closest("button");
  const choice = button?.dataset.choice;
  if (!choice || session.outbox.length) return;
  if (choice === "same_patient") session.form = {};
  send({ choice }, button.matches(".day") ? undefined : button.dataset.label);
});

log.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!session.outbox.length) send({ form: formValues(/** @type {HTMLFormElement} */ (event.target)) });
});

find("#erase").addEventListener("click", async () => {
  if (!(await confirmed("#erase-dialog"))) return;
  connection.close();
  erase();
  voice?.resetVoice();
  setDraft("");
  showAll([greeting]);
  showWaiting();
  notify("erased");
});

// iOS lays its keyboard over the page instead of shrinking it. While zoomed in, the patient pans.
function fitAboveKeyboard() {
  if (!visualViewport || Math.abs(visualViewport.scale - 1) > 0.01) return;
  const { style } = document.documentElement;
  style.setProperty("--visible-height", `${visualViewport.height}px`);
  style.setProperty("--visible-top", `${visualViewport.offsetTop}px`);
  document.body.classList.toggle("cramped", visualViewport.height < 480);
}
visualViewport?.addEventListener("scroll", fitAboveKeyboard);
visualViewport?.addEventListener("resize", () => {
  fitAboveKeyboard();
  if (document.activeElement === field) revealLast("instant");
  else if (document.activeElement?.matches("input"))
    document.activeElement.scrollIntoView({ block: "nearest" });
});

addEventListener("online", () => connection.flush());
document.addEventListener("visibilitychange", () => document.hidden || connection.flush());
field.addEventListener("focus", () => connection.flush());

fitAboveKeyboard();
startComposer((text) => send({ text }, text));
showWaiting();
showAll([greeting, ...session.entries]);
connection.flush();

// Last, because HTTP/1.1 fetches six files at a time and a seventh would cost another round trip.
import("./voice.js").then((module) => {
  voice = module;
  voice.startVoice(() => {
    const turns = [greeting, ...session.entries].filter((entry) => entry.from === "annae");
    return turns[turns.length - 1].messages;
  });
});
