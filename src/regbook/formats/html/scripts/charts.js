// Makes a chart interactive as it nears the viewport. The live SVG overlays the static one, which
// keeps its size, and the controls are already in the page, so there is no layout shift.
const changedInputs = new WeakSet();
let vegaLoaded;
const loadVega = () =>
  (vegaLoaded ??= new Promise((onload, onerror) => {
    const src = `${document.body.dataset.root}_static/vega.js`;
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }));

const getInputValue = (input) => {
  if (input.type === "checkbox") return input.checked;
  return input.type === "range" ? input.valueAsNumber : JSON.parse(input.value);
};

const updateReadout = ({ target: input }) => {
  if (input.type !== "range") return;
  input.nextElementSibling.textContent = input.valueAsNumber.toFixed(input.dataset.decimalPlaces).replace("-", "−");
};

async function embedChart(figure) {
  const spec = JSON.parse(figure.querySelector("script").textContent);
  const controls = figure.querySelector(".chart-controls");
  const inputs = [...controls.querySelectorAll("[data-signal]")];
  const pageSignals = new Set(inputs.map((input) => input.dataset.signal));
  await Promise.all([loadVega(), document.fonts.load('1em "Regbook Sans"')]);

  const layer = Object.assign(document.createElement("div"), { className: "chart-layer" });
  figure.querySelector(".chart").append(layer);
  const { view } = await vegaEmbed(layer, spec, {
    renderer: "svg",
    actions: false,
    defaultStyle: false,
    tooltip: { theme: "book" },
    bind: controls.appendChild(document.createElement("div")),
    // Vega creates only the controls that the page does not already have.
    patch: (compiled) => {
      for (const signal of compiled.signals ?? []) if (pageSignals.has(signal.name)) delete signal.bind;
      return compiled;
    },
  });

  const updateSignal = (input) => view.signal(input.dataset.signal, getInputValue(input)).runAsync();
  // Apply changes that the reader made while Vega was loading.
  for (const input of inputs) {
    if (changedInputs.has(input) && (input.type !== "radio" || input.checked)) await updateSignal(input);
    input.addEventListener("input", () => updateSignal(input));
  }
  figure.classList.add("alive");
}

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target: figure } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(figure);
      embedChart(figure).catch((error) => {
        figure.querySelector(".chart-controls").textContent = "The live figure could not be loaded.";
        throw error;
      });
    }
  },
  { rootMargin: "300px" },
);

for (const figure of document.querySelectorAll(".live-chart")) {
  figure.addEventListener("input", (event) => {
    if (!event.target.dataset.signal) return;
    changedInputs.add(event.target);
    updateReadout(event);
  });
  observer.observe(figure);
}
