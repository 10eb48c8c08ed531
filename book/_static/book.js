// Every page reads well without this. It adds the controls of figures, and a few comforts.

function addFrameControl(frames) {
  const images = [...frames.querySelectorAll("img")];
  const first = images.findIndex((image) => !image.hidden);
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const control = make("label", { className: "frame-control" });
  const slider = make("input", { type: "range", max: images.length - 1 });
  const label = make("output");
  const buttons = images.map((image) => make("button", { textContent: image.dataset.label }));

  function show(chosen) {
    images.forEach((image, number) => (image.hidden = number !== chosen));
    buttons.forEach((button, number) => (button.ariaPressed = number === chosen));
    slider.value = chosen;
    label.textContent = images[chosen].dataset.label;
  }

  slider.addEventListener("input", () => show(Number(slider.value)));
  buttons.forEach((button, number) => button.addEventListener("click", () => show(number)));
  window.addEventListener("beforeprint", () => show(first));
  if (frames.dataset.control === "slider") {
    control.append(slider, label);
    frames.prepend(control);
  } else {
    frames.prepend(make("div", { className: "frame-control" }));
    frames.firstChild.append(...buttons);
  }
  show(first);
}

// A notebook's table comes with its link. Those that are written in Markdown get theirs here.
function addCsvLink(table, number) {
  const quoted = (cell) => `"${cell.textContent.trim().replaceAll('"', '""')}"`;
  const text = [...table.rows].map((row) => [...row.cells].map(quoted).join(",")).join("\n");
  const link = Object.assign(document.createElement("a"), {
    className: "as-csv",
    textContent: "CSV",
    download: `table-of-the-page-${number + 1}.csv`,
    href: `data:text/csv;charset=utf-8,${encodeURIComponent(`\ufeff${text}\n`)}`,
  });
  const line = document.createElement("p");
  line.className = "result-caption";
  line.appendChild(document.createElement("small")).append(link);
  (table.closest(".pst-scrollable-table-container") ?? table).after(line);
}

function enlarge(image) {
  const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged" });
  dialog.append(Object.assign(new Image(), { src: image.src, alt: image.alt }));
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

function shrinkWideFormulas() {
  for (const box of document.querySelectorAll("div.math")) {
    const formula = box.querySelector("mjx-math");
    if (formula) {
      formula.style.zoom = 1;
      formula.style.zoom = Math.min(1, (box.clientWidth - 8) / formula.offsetWidth);
    }
  }
}

function keepCodeOutOfSearchExcerpts() {
  const asText = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    page.querySelectorAll(".cell_input, details.hide").forEach((code) => code.remove());
    return asText(page.documentElement.outerHTML, anchor);
  };
}

function printInLightColours() {
  const settings = document.documentElement.dataset;
  const theme = settings.theme;
  settings.theme = "light";
  window.addEventListener("afterprint", () => (settings.theme = theme), { once: true });
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll(".frames").forEach(addFrameControl);
  document.querySelectorAll(".bd-article table.table:not(.dataframe)").forEach(addCsvLink);
  for (const image of document.querySelectorAll(".cell_output img")) {
    image.addEventListener("click", () => enlarge(image));
  }
  if (typeof Search !== "undefined") keepCodeOutOfSearchExcerpts();
});
window.addEventListener("load", () => window.MathJax?.startup?.promise.then(shrinkWideFormulas));
window.addEventListener("resize", shrinkWideFormulas);
window.addEventListener("beforeprint", printInLightColours);
