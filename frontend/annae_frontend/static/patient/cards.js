/** @import * as P from "./protocol.d.ts" */
import { build, find } from "./dom.js";
import { save, session } from "./session.js";

/**
 * Makes a button answer with a choice. main.js listens for the click.
 * @param {HTMLElement} button
 * @param {P.Choice} choice
 */
export function offering(button, { value, label, primary }) {
  if (primary) button.classList.add("primary");
  Object.assign(button.dataset, { choice: value, label });
  return button;
}

/** @param {P.Link} link */
function linkButton({ label, href }) {
  const call = href.startsWith("tel:");
  const element = /** @type {HTMLAnchorElement} */ (build(call ? "call" : "link", { label }));
  if (/^(tel:|https?:|\/)/.test(href)) element.href = href;
  return element;
}

/** @param {string[]} lines */
const items = (lines) => lines.map((text) => build("item", { text }));

/** @param {P.UrgencyCard} card */
function urgency({ level, title, advice, reasons, watch_for, links, note }) {
  const element = build("urgency", {
    title,
    advice,
    note,
    reasons: items(reasons),
    watch: items(watch_for),
    links: links.map(linkButton),
  });
  element.dataset.level = level;
  return element;
}

/** @param {P.SummaryCard} card */
function summary({ title, done, rows, note, links }) {
  const element = build("summary", {
    title,
    note,
    rows: rows.map(([term, text]) => build("row", { term, text })),
    links: links.map(linkButton),
  });
  element.classList.toggle("done", done);
  return element;
}

/** @param {P.Option} option */
function optionButton(option) {
  const { label, badge, note } = option;
  return offering(build("option", { label, badge, note }), option);
}

/** @param {P.OptionsCard} card */
function options(card) {
  const element = build("stack", { items: card.options.map(optionButton) });
  element.classList.toggle("tiles", card.tiles);
  return element;
}

/** @param {P.DoctorsCard} card */
function doctors(card) {
  const cards = card.doctors.map(({ label, value, title, profile, schedule, earliest }) => {
    const element = build("doctor", { initial: [...label][0], label, title, profile, earliest });
    find("ul", element).append(...items(schedule));
    const button = find("button", element);
    button.setAttribute("aria-label", `${label} ${button.textContent}`);
    if (value) offering(button, { label, value });
    else button.remove();
    return element;
  });
  return build("stack", { items: [...card.anyone.map(optionButton), ...cards] });
}

/** @param {P.PickerCard} card */
function picker(card) {
  const days = card.days.map((choice) => {
    const { month, day, weekday, open, selected } = choice;
    const button = offering(build("day", { month, day, weekday }), choice);
    button.setAttribute("aria-pressed", String(selected));
    button.toggleAttribute("disabled", !open);
    return button;
  });
  const periods = card.periods.map(({ name, times }) => {
    const buttons = times.map((choice) => {
      const button = offering(build("time", { clock: choice.clock }), choice);
      button.setAttribute("aria-label", choice.label);
      return button;
    });
    return build("period", { name, times: buttons });
  });
  return build("picker", { days, heading: card.heading, periods });
}

/** @param {HTMLFormElement} element */
export function formValues(element) {
  const inputs = [...element.querySelectorAll("input")].filter((input) => !input.closest("[hidden]"));
  return Object.fromEntries(inputs.map((i) => [i.name, i.type === "checkbox" ? i.checked : i.value]));
}

/** @param {P.FormCard} card */
function form({ values, errors, has_symptoms, child_if_born_after }) {
  const element = /** @type {HTMLFormElement} */ (build("form"));
  if (!has_symptoms) for (const part of element.querySelectorAll("[data-symptoms]")) part.remove();
  for (const input of element.querySelectorAll("input")) {
    const value = session.form[input.name] ?? values[input.name] ?? "";
    if (input.type === "checkbox") input.checked = value === true;
    else input.value = String(value);
    find(`#error-${input.name}`, element).textContent = errors[input.name] ?? "";
    input.setAttribute("aria-invalid", String(input.name in errors));
    input.addEventListener("input", () => {
      input.setAttribute("aria-invalid", "false");
      find(`#error-${input.name}`, element).textContent = "";
    });
  }

  const birth = /** @type {HTMLInputElement} */ (find("[name=birth_date]", element));
  const showGuardian = () => {
    const digits = birth.value.replace(/\D/g, "");
    const child = /^20\d{6}$/.test(digits) && digits > child_if_born_after;
    find("[data-guardian]", element).hidden = !child && !("guardian_name" in errors || values.guardian_name);
  };
  showGuardian();
  element.addEventListener("input", () => {
    showGuardian();
    session.form = formValues(element);
    save();
  });
  return element;
}

/** @param {P.Card} card */
export function renderCard(card) {
  switch (card.type) {
    case "urgency":
      return urgency(card);
    case "summary":
      return summary(card);
    case "options":
      return options(card);
    case "doctors":
      return doctors(card);
    case "picker":
      return picker(card);
    case "form":
      return form(card);
    default:
      return null; // From a newer server: the message's text says the same.
  }
}
