// Building the page. Strings only ever become text nodes or attribute values, never markup.

const present = (children) => children.flat(Infinity).filter((child) => child);

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") node.addEventListener(name.slice("on".length), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

/** An element. `onclick` and the like are listeners. Falsy children are left out, so pass numbers as text. */
export const h = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const fill = (node, ...children) => node.replaceChildren(...present(children));

/** Replace a node's content and move focus to its heading, which screen readers then read out. */
export function turnTo(node, ...children) {
  fill(node, children);
  const heading = node.querySelector("h1");
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
}

export function showPage(...children) {
  turnTo(document.querySelector("main"), children);
  scrollTo(0, 0);
}

export function showMessage(title, text, ...rest) {
  showPage(h("div", { class: "message" }, h("h1", null, title), h("p", null, text), rest));
}

/** The page's live region: trouble that will pass by itself. Empty text clears it. */
export function announce(text) {
  const region = document.querySelector("#trouble");
  if (region.textContent !== text) region.textContent = text;
}

export const announceRetry = (problem) =>
  announce(problem ? `${problem.message} This page will keep trying.` : "");

let fields = 0;

/** A labelled form control. `beside` are buttons that go with it. */
export function field(label, control, hint, beside) {
  const id = (control.id = `field-${++fields}`);
  if (hint) control.setAttribute("aria-describedby", `${id}-hint`);
  return h(
    "div",
    { class: "field" },
    h("label", { class: "field-name", for: id }, label),
    beside ? h("div", { class: "beside" }, control, beside) : control,
    hint && h("span", { class: "hint", id: `${id}-hint` }, hint),
  );
}

export function table(columns, rows) {
  const heads = h(
    "tr",
    null,
    columns.map((text) => h("th", { scope: "col" }, text)),
  );
  return h("div", { class: "scrolls" }, h("table", null, h("thead", null, heads), h("tbody", null, rows)));
}

export const tableRow = (name, ...cells) =>
  h(
    "tr",
    null,
    h("th", { scope: "row", dir: "auto" }, name),
    cells.map((cell) => h("td", null, cell)),
  );

/** A drop-down list of `[value, label]` entries. */
export function select(attributes, entries, chosen) {
  const options = entries.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", attributes, options);
}
