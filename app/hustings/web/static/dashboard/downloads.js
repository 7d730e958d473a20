// Taking results away. The service makes every file, so the page and the command line give the same ones.
// They are fetched with the key in a header, which keeps it out of addresses and of the list of downloads.

import { fill, h } from "../shared/dom.js";
import { download } from "../shared/saving.js";

const SHARPNESS = 2; // pixels of a PNG to each of the chart's
const LONGEST_SIDE = 16_000; // pixels, above which browsers draw nothing

async function fetchFile(view, path, query) {
  const { data, headers } = await view.api.request("GET", path, { query, read: "blob" });
  const disposition = headers.get("Content-Disposition");
  const [, encoded] =
    disposition.match(/filename\*=utf-8''([^;]+)/i) ?? disposition.match(/filename="(.+?)"/);
  return new File([data], decodeURIComponent(encoded), { type: data.type });
}

async function asPng(file) {
  const image = h("img", { src: URL.createObjectURL(file) });
  await image.decode();
  const scale = Math.min(SHARPNESS, LONGEST_SIDE / image.height);
  const canvas = new OffscreenCanvas(scale * image.width, scale * image.height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new File([await canvas.convertToBlob()], file.name.replace(/svg$/, "png"));
}

/** A button that saves the file which `make()` resolves to, or says in `outcome` why it cannot. */
function saveButton(attributes, label, outcome, make) {
  async function onclick() {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true"; // a button that is `disabled` would lose the focus
    fill(outcome, "Preparing…");
    try {
      const file = await make();
      download(file, file.name);
      fill(outcome);
    } catch (error) {
      fill(outcome, h("span", { class: "failed" }, `Not downloaded. ${error.message}`));
    } finally {
      button.ariaDisabled = null;
    }
  }
  const button = h("button", { ...attributes, onclick }, label);
  return button;
}

/** The result at `path`, with the parameters that `query()` gives. */
export function downloads(view, title, { path, query }) {
  const outcome = h("span", { role: "status" });
  const fetched = (format) => () => fetchFile(view, path, { ...query(), format });
  const drawn = fetched("svg");
  const makers = {
    CSV: fetched("csv"),
    Excel: fetched("xlsx"),
    PNG: async () => asPng(await drawn()),
    SVG: drawn,
  };
  const buttons = Object.entries(makers).map(([label, make]) =>
    saveButton(
      { class: "button quiet", "aria-label": `Download ${title} as ${label}` },
      label,
      outcome,
      make,
    ),
  );
  return h("div", { class: "downloads hint" }, h("span", null, "Download"), buttons, outcome);
}

export function reportButton(view) {
  const outcome = h("span", { class: "hint", role: "status" });
  const button = saveButton({ class: "button" }, "Download report", outcome, () => {
    const { objective, among, budget, size, count, model, source, control, field, candidate, level } =
      view.chosen;
    const query = {
      ...view.scope,
      objective,
      among,
      budget,
      size: budget ? undefined : size,
      count,
      model,
      source,
      control,
      field,
      candidate,
      level,
    };
    return fetchFile(view, "/report", query);
  });
  return h("div", { class: "report" }, outcome, button);
}
