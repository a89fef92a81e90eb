// Everything that came from a patient or the server enters the page here, and only as text.

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function find(selector, root = document) {
  const element = root.querySelector(selector);
  if (!element) throw new Error(`The page has no ${selector}`);
  return /** @type {T} */ (element);
}

/** @typedef {string | Node | (string | Node)[] | null | undefined} Content */

/**
 * Copies a <template> and fills its data-slot elements. A slot given nothing is removed, together
 * with the data-optional element around it.
 * @param {string} name
 * @param {Record<string, Content>} [slots]
 */
export function build(name, slots = {}) {
  const template = /** @type {HTMLTemplateElement} */ (find(`#template-${name}`));
  const element = /** @type {HTMLElement} */ (find("*", document.importNode(template.content, true)));
  for (const [slot, content] of Object.entries(slots)) {
    const target = element.dataset.slot === slot ? element : find(`[data-slot="${slot}"]`, element);
    const nodes = [content || []].flat();
    if (nodes.length) target.replaceChildren(...nodes);
    else (target.closest("[data-optional]") ?? target).remove();
  }
  return element;
}

/**
 * A Korean sentence from the page's own catalogue.
 * @param {string} name
 */
function phrase(name) {
  const catalogue = /** @type {HTMLTemplateElement} */ (find("#phrases"));
  return find(`[data-phrase="${name}"]`, catalogue.content).textContent ?? "";
}

/**
 * Shows a passing notice above the input, or clears it. Tells whether that changed anything.
 * @param {string} [name]
 */
export function notify(name) {
  const notice = find("#notice");
  const text = name ? phrase(name) : "";
  const changed = notice.textContent !== text;
  if (changed) notice.textContent = text;
  return changed;
}

/**
 * Opens a dialog and tells whether it was accepted.
 * @param {string} selector
 * @returns {Promise<boolean>}
 */
export function confirmed(selector) {
  const dialog = /** @type {HTMLDialogElement} */ (find(selector));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}
