// Draws the plots from plotdata.go's JSON. Each is drawn when it scrolls into view.
const data = JSON.parse(document.getElementById("plot-data").textContent);
const chips = data.Chips.map((chip, index) => ({ ...chip, index }));
const reference = data.Reference.map((profile) => ({ ...profile, Name: "reference chip" }));

const BLUE = "#14599e", ORANGE = "#c75000", GRAY = "#b4bac4", TEXT = "#1c2430";
const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a6a00", "#222222"]; // after Okabe and Ito
const MAX_LABEL_COUNT = 40;
const hasLabels = chips.length + reference.length <= MAX_LABEL_COUNT;
const dotRadius = Math.max(1.6, Math.min(4.5, 30 / Math.sqrt(chips.length)));

// Axis labels omit the extension and the words with which all names end.
const getStem = (chip) => chip.Name.replace(/\.cel(\.\w+)?$/i, "");
const commonSuffix = Array.from(getStem(chips[0]).matchAll(/[_ .-]/g), (match) => match.input.slice(match.index))
  .find((suffix) => chips.length > 1 && chips.every((chip) => getStem(chip).endsWith(suffix) && getStem(chip) !== suffix));

function abbreviateName(chip) {
  if (chip.index === undefined) return "reference";
  const stem = commonSuffix ? getStem(chip).slice(0, -commonSuffix.length) : getStem(chip);
  return stem.length > 19 ? `${stem.slice(0, 11)}…${stem.slice(-7)}` : stem;
}

function createColoring({ Name, Levels, Codes, Values }) {
  const getValue = (chip) => (Levels.length ? Levels[Codes[chip.index]] : Values[chip.index]) ?? null;
  const domain = Levels.toSorted(collator.compare);
  let options = { type: "linear", domain: d3.extent(Values), scheme: "viridis" };
  if (Levels.length && Levels.every((level) => ["passed", "flagged"].includes(level))) {
    options = { type: "ordinal", domain: ["passed", "flagged"], range: [BLUE, ORANGE] };
  } else if (Levels.length) {
    options = { type: "ordinal", domain, range: domain.length <= PALETTE.length ? PALETTE : d3.quantize((t) => d3.interpolateTurbo(0.05 + 0.9 * t), domain.length) };
  }
  const scale = Plot.scale({ color: options });
  return {
    legend: Plot.legend({ color: options, ...(Levels.length ? {} : { height: 40, marginTop: 8 }) }),
    getColor: (chip) => (getValue(chip) === null ? GRAY : scale.apply(getValue(chip))),
    describe: (chip) => (getValue(chip) === null ? chip.Name : `${chip.Name}\n${Name}: ${getValue(chip)}`),
  };
}

let coloring;
const getColor = (chip) => coloring.getColor(chip);
const describeChip = (chip) => coloring.describe(chip);
const formatNumber = d3.format(".4~r");

/** Returns a plot on which a click opens the card of the chip under the pointer. */
function createPlot(options) {
  const plot = Plot.plot({ color: { type: "identity" }, style: { fontSize: "11px" }, marginLeft: 52, marginBottom: 38, marginTop: 24, ...options });
  plot.addEventListener("click", () => {
    const index = (plot.value?.chip ?? plot.value)?.index;
    if (index !== undefined) location.hash = `chip-${index + 1}`;
  });
  return plot;
}

const centerLabel = (label) => ({ label, labelAnchor: "center", labelArrow: "none" });
const createTip = (points, options) => Plot.tip(points, { lineWidth: 60, ...options });

function createChipDots(points, position, isRinged, describeValue) {
  return [
    Plot.dot(points, { ...position, fill: getColor, r: dotRadius, fillOpacity: 0.85 }),
    Plot.dot(points.filter(isRinged), { ...position, stroke: ORANGE, r: dotRadius + 3 }),
    createTip(points, Plot.pointer({ ...position, title: (chip) => `${describeChip(chip)}\n${describeValue(chip)}` })),
  ];
}

function drawPCA(size) {
  const position = { x: (chip) => chip.Metrics[data.PC1], y: (chip) => chip.Metrics[data.PC2] };
  const createAxis = (index) => ({ ...centerLabel(`PC${index + 1} (${d3.format(".0%")(data.VarianceFractions[index])} of the variance)`), grid: true, nice: true, ticks: 6 });
  return createPlot({
    ...size, inset: 24, insetLeft: 56, insetRight: 56, marginLeft: 62, x: createAxis(0), y: createAxis(1),
    marks: [
      Plot.frame({ stroke: GRAY }),
      Plot.dot(reference, { ...position, fill: GRAY, r: 4 }),
      chips.length <= 12 ? Plot.text(chips, { ...position, text: abbreviateName, dy: -13, fontSize: 10 }) : null,
      createChipDots(chips, position, (chip) => chip.IsFlagged, (chip) => `PC1 ${formatNumber(position.x(chip))}, PC2 ${formatNumber(position.y(chip))}`),
    ],
  });
}

function drawHeatmap({ width, height }) {
  const { Order, Merges, Levels, Step } = data.Heatmap;
  const count = Order.length, ordered = Order.map((index) => chips[index]);
  const levels = atob(Levels), getDistance = (x, y) => Step * levels.charCodeAt(Math.round(y) * count + Math.round(x));
  const maxHeight = d3.max(Merges, (merge) => merge.Height) || 1, band = count / 25;
  const getY = (level) => -0.5 - band * (1.5 + (4 * level) / maxHeight);
  const branches = Merges.flatMap(({ Left, Right, Height }, merge) =>
    [[Left, Left.Height], [Left, Height], [Right, Height], [Right, Right.Height]].map(([node, level]) => [node.Position, getY(level), merge]));
  const createAxis = (label) => (count <= MAX_LABEL_COUNT / 2
    ? { ticks: d3.range(count), tickFormat: (index) => abbreviateName(ordered[index]), label: null }
    : { ticks: [], ...centerLabel(label), labelOffset: 18 });
  const margin = count <= MAX_LABEL_COUNT / 2 ? 20 + 6.5 * d3.max(ordered, (chip) => abbreviateName(chip).length) : 26;
  const plot = Plot.plot({
    width, height: height - 62, marginLeft: margin, marginBottom: Math.max(24, 0.55 * margin), marginTop: 4, marginRight: 10, style: { fontSize: "11px" },
    x: { domain: [-0.5, count - 0.5], tickRotate: -30, ...createAxis("Chips in clustered order") },
    y: { domain: [count - 0.5, getY(maxHeight)], ...createAxis("Chips") },
    color: { type: "linear", scheme: "YlGnBu", reverse: true, clamp: true, domain: [0.8 * d3.min(Merges, (merge) => merge.Height), 255 * Step] },
    marks: [
      Plot.raster({ fill: getDistance, x1: -0.5, x2: count - 0.5, y1: -0.5, y2: count - 0.5, imageRendering: "pixelated" }),
      Plot.rect(ordered, { x1: (_, i) => i - 0.5, x2: (_, i) => i + 0.5, y1: -0.5 - 0.3 * band, y2: -0.5 - 1.3 * band, fill: { value: getColor, scale: null } }),
      Plot.line(branches, { x: "0", y: "1", z: "2", stroke: TEXT, strokeWidth: 0.8 }),
    ],
  });
  const output = document.createElement("output");
  plot.addEventListener("pointermove", (event) => {
    const [column, row] = d3.pointer(event, plot).map((value, axis) => Math.round(plot.scale("xy"[axis]).invert(value)));
    output.textContent = ordered[column] && ordered[row]
      ? `${ordered[row].Name} and ${ordered[column].Name}: ${getDistance(column, row).toFixed(2)}`
      : ordered[column]?.Name ?? "";
  });
  const container = document.createElement("div");
  container.append(plot.legend("color", { label: "Root mean square log2 difference", width: 260, height: 44, marginLeft: 8, marginRight: 8, ticks: 5 }), plot, output);
  return container;
}

function drawBoxes(size, key, label, center) {
  const boxes = [...reference, ...chips].map((chip, index) => ({ chip, position: index + 1, ...chip[key] }));
  const color = (box) => getColor(box.chip), halfWidth = hasLabels ? 0.32 : 0.5;
  const extent = { x1: (box) => box.position - halfWidth, x2: (box) => box.position + halfWidth };
  const x = hasLabels
    ? { ticks: boxes.map((box) => box.position), tickFormat: (_, index) => abbreviateName(boxes[index].chip), tickRotate: -30, label: null }
    : { ...centerLabel(reference.length ? "Reference chips, then chips in input order" : "Chips in input order"), tickFormat: "d" };
  return createPlot({
    ...size, marginBottom: hasLabels ? 84 : 38, marginLeft: hasLabels ? 80 : 52,
    x: { domain: [0.4, boxes.length + 0.6], ...x }, y: { ...centerLabel(label), grid: true, nice: true, labelOffset: 50 },
    marks: [
      Plot.ruleY([center], { stroke: GRAY }),
      Plot.ruleX(boxes, { x: "position", y1: "P5", y2: "P95", stroke: color, strokeOpacity: hasLabels ? 1 : 0.35 }),
      Plot.rect(boxes, { ...extent, y1: "Q1", y2: "Q3", fill: color, fillOpacity: 0.8 }),
      Plot.ruleY(boxes, { ...extent, y: "Median", stroke: TEXT, strokeWidth: 1.5 }),
      createTip(boxes, Plot.pointerX({
        x: "position", y: "Median", title: (box) => `${describeChip(box.chip)}\nmedian ${formatNumber(box.Median)}, IQR ${formatNumber(box.Q3 - box.Q1)}`,
      })),
    ],
  });
}

/** Draws a line for each chip. listPoints returns its [x, y] pairs. */
function drawCurves(size, listPoints, curve, x, y) {
  const points = [...reference, ...chips].flatMap((chip) => listPoints(chip).map(([x, y]) => ({ chip, x, y })));
  const style = { strokeWidth: hasLabels ? 1.6 : 1, strokeOpacity: hasLabels ? 0.9 : 0.35 };
  return createPlot({
    ...size, x, y: { ...y, grid: true, nice: true },
    marks: [
      Plot.line(points, { x: "x", y: "y", z: "chip", curve, stroke: (point) => getColor(point.chip), ...style }),
      createTip(points, Plot.pointer({ x: "x", y: "y", title: (point) => describeChip(point.chip) })),
    ],
  });
}

function listDensityPoints({ Density: { Start, Values } }) {
  const isVisible = (value) => value > 5e-4;
  const points = Values.map((value, index) => [Start + index * data.DensityStep, value]);
  return points.slice(Math.max(Values.findIndex(isVisible) - 1, 0), Values.findLastIndex(isVisible) + 2);
}

const listDegradationPoints = (chip) => chip.Degradation.map((value, index) => [index + 1, value]).filter(([, value]) => value !== null);

const isDated = chips.every((chip) => chip.ScanTime);
const chipsInScanOrder = isDated ? d3.sort(chips, (chip) => chip.ScanTime) : chips;
const scanRanks = new Map(chipsInScanOrder.map((chip, rank) => [chip, rank]));

function drawTrend(size, { Index, Title, AxisRange, IsPercent, Median }) {
  const getValue = (chip) => chip.Metrics[Index], format = IsPercent ? d3.format(".3~%") : formatNumber;
  const lastRank = chips.length - 1, ticks = [...new Set([0, lastRank >> 1, lastRank])];
  const padding = Math.max(0.5, chips.length / 25);
  return createPlot({
    ...size, marginTop: 10, marginRight: 24, marginLeft: 46,
    x: {
      domain: [-padding, lastRank + padding], ticks, ...centerLabel(isDated ? "Chips in order of scanning" : "Chips in input order"),
      tickFormat: (rank) => (isDated ? chipsInScanOrder[rank].ScanTime.slice(0, 10) : String(rank + 1)),
    },
    y: { domain: d3.extent([...AxisRange, ...[...reference, ...chips].map(getValue)]), nice: 4, ticks: 4, tickFormat: format, grid: !reference.length, label: null },
    marks: [
      Plot.ruleY(reference, { y: getValue, stroke: GRAY, strokeOpacity: 0.6 }),
      Plot.ruleY([Median], { stroke: TEXT, strokeDasharray: "3 3", strokeOpacity: 0.6 }),
      createChipDots(chips, { x: (chip) => scanRanks.get(chip), y: getValue }, (chip) => chip.FlaggedMetrics.includes(Index),
        (chip) => `${Title}: ${format(getValue(chip))}`),
    ],
  });
}

function drawMA(size, { Image, Limit, Trend, Extremes }) {
  const margins = { marginLeft: 36, marginRight: 8, marginTop: 6, marginBottom: 32 };
  const position = { x: "A", y: "M" };
  return createPlot({
    ...size, ...margins, style: { fontSize: "10px" },
    x: { domain: data.ExpressionRange, clamp: true, ticks: 6, ...centerLabel("A: mean log2 expression") },
    y: { domain: [-Limit, Limit], clamp: true, ticks: 4, ...centerLabel("M: log2 change") },
    marks: [
      Plot.image([Image], {
        src: (source) => source, frameAnchor: "middle", preserveAspectRatio: "none", imageRendering: "pixelated",
        width: size.width - margins.marginLeft - margins.marginRight, height: size.height - margins.marginTop - margins.marginBottom,
      }),
      Plot.frame({ stroke: GRAY }),
      Plot.ruleY([0], { stroke: GRAY }),
      Plot.line(Trend, { ...position, stroke: "#f09628" }),
      Plot.dot(Extremes, { ...position, fill: BLUE, r: 1.8 }),
      createTip(Extremes, Plot.pointer({ ...position, title: (point) => `${point.Set}\nM ${formatNumber(point.M)}` })),
    ],
  });
}

const drawers = new Map(); // by container
const stale = new Set();

function drawIfStale(container) {
  if (stale.delete(container)) {
    container.replaceChildren(drawers.get(container)({ width: container.clientWidth, height: container.clientHeight }));
  }
}

const visibilityObserver = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => drawIfStale(entry.target)), { rootMargin: "200px" });

function invalidatePlots() {
  visibilityObserver.disconnect();
  for (const container of drawers.keys()) {
    stale.add(container);
    visibilityObserver.observe(container);
  }
}

function addFigure(parentID, title, height, draw, isWide = false) {
  const figure = d3.select(`#${parentID}`).append("figure").classed("wide", isWide);
  figure.append("figcaption").text(title);
  drawers.set(figure.append("div").style("height", `${height}px`).node(), draw);
}

function addFigures() {
  const [first] = chips, addMain = addFigure.bind(null, "main-plots"), isWide = chips.length + reference.length > 16;
  if (first.Metrics[data.PC1] !== null) addMain("Principal components", data.Heatmap ? 470 : 320, drawPCA);
  if (data.Heatmap) {
    const count = data.Heatmap.Order.length;
    addMain(count < chips.length ? `Distances between ${count} evenly spaced chips` : "Distances between chips", 470, drawHeatmap);
  }
  if (first.RLE.Median !== null) addMain("Relative log expression (RLE)", 320, (size) => drawBoxes(size, "RLE", "log2 change from the median chip", 0), isWide);
  if (first.NUSE.Median !== null) addMain("Normalized unscaled standard errors (NUSE)", 320, (size) => drawBoxes(size, "NUSE", "NUSE", 1), isWide);
  addMain("Raw intensities", 320, (size) => drawCurves(size, listDensityPoints, "monotone-x", centerLabel("log2 PM intensity"), centerLabel("Density")));
  if (first.Degradation[0] !== null) {
    addMain("RNA degradation", 320, (size) => drawCurves(size, listDegradationPoints, "linear",
      { ...centerLabel("Probe number, from 5′ to 3′"), tickFormat: "d", interval: 1 }, centerLabel("Mean log2 PM, shifted and scaled")));
  }
  for (const metric of chips.length + reference.length >= 3 ? data.Metrics : []) {
    addFigure("trend-plots", metric.Title, 150, (size) => drawTrend(size, metric));
  }
  for (const container of document.querySelectorAll(".ma")) {
    drawers.set(container, (size) => drawMA(size, chips[container.dataset.number - 1].MA));
  }
}

const colorChoice = document.getElementById("color-choice");

function updateColoring() {
  coloring = createColoring(data.Covariates[colorChoice.selectedIndex]);
  document.getElementById("color-legend").replaceChildren(coloring.legend);
  invalidatePlots();
}

// The initial color is the first column that forms groups, or else the status.
colorChoice.append(...data.Covariates.map(({ Name }) => new Option(Name)));
colorChoice.selectedIndex = data.Covariates.findIndex(({ Name, Levels }) =>
  Name === "status" || (Levels.length > 1 && Levels.length < chips.length && Levels.length <= PALETTE.length));
colorChoice.addEventListener("change", updateColoring);
addEventListener("resize", invalidatePlots);
addEventListener("beforeprint", () => drawers.keys().forEach(drawIfStale));
addFigures();
updateColoring();
