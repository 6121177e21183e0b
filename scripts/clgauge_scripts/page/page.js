// What a reader can do on the page. matplotlib has drawn the plots and Python has worked out every figure, so this
// only chooses what to show. Without it, the page is whole but still.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const hiddenDevices = new Set();
const tip = document.getElementById("reading");
const ring = document.getElementById("ring");

function showDevice(device, shown) {
  hiddenDevices[shown ? "delete" : "add"](device);
  for (const part of all(`[data-device="${device}"]`)) part.classList.toggle("off", !shown);
  stopReading();
}

function chooseBaseline(device) {
  for (const cell of all("[data-ratios]")) cell.textContent = cell.dataset.ratios.split("|")[device];
  for (const part of all("[data-baseline]")) part.hidden = Number(part.dataset.baseline) !== device;
  stopReading();
}

// Fades the other devices' lines within `root`. Without a device, none.
function emphasise(root, device) {
  for (const line of all("svg [data-device]", root)) {
    line.classList.toggle("faded", device !== null && Number(line.dataset.device) !== device);
  }
}

function stopReading() {
  tip.hidden = ring.hidden = true;
  for (const line of all(".faded")) line.classList.remove("faded");
}

// Shows the first point's reading at its place, with those of the others below it.
function read(canvas, points) {
  const box = canvas.getBoundingClientRect();
  const [x, y] = [box.left + points[0].x * box.width, box.top + points[0].y * box.height];
  tip.replaceChildren(...points.map(({ series, text }) => {
    const line = document.createElement("p");
    const label = document.createElement("small");
    label.textContent = series.label;
    line.append(label, text);
    return line;
  }));
  tip.hidden = ring.hidden = false;
  tip.style.left = "0";
  const left = Math.max(4, Math.min(x - tip.offsetWidth / 2, document.documentElement.clientWidth - tip.offsetWidth - 4));
  const top = y - tip.offsetHeight - 14 > 0 ? y - tip.offsetHeight - 14 : y + 14;
  Object.assign(tip.style, { left: `${left + scrollX}px`, top: `${top + scrollY}px` });
  Object.assign(ring.style, { left: `${x + scrollX}px`, top: `${y + scrollY}px` });
  emphasise(canvas, points[0].series.device);
}

function makeReadable(canvas) {
  let parsed;
  let current = null;
  // A list of points for each series that is shown.
  const lines = () => {
    parsed ??= JSON.parse(canvas.dataset.readings).map((series) =>
      series.points.map(([x, y, text]) => ({ x, y, text, series })));
    return parsed.filter((line) => !hiddenDevices.has(line[0].series.device));
  };
  const nearest = (points, distance) => points.reduce((a, b) => (distance(b) < distance(a) ? b : a));

  // Points that lie on top of each other are read together.
  const point = (event) => {
    const box = canvas.getBoundingClientRect();
    const from = (x, y) => (each) => Math.hypot(each.x * box.width - x, each.y * box.height - y);
    const points = lines().flat();
    if (!points.length) return;
    current = nearest(points, from(event.clientX - box.left, event.clientY - box.top));
    const apart = from(current.x * box.width, current.y * box.height);
    read(canvas, [current, ...points.filter((each) => each !== current && apart(each) < 6).slice(0, 3)]);
  };
  canvas.addEventListener("pointerdown", point);
  canvas.addEventListener("pointermove", point);
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && stopReading());
  canvas.addEventListener("blur", stopReading);

  // Left and right go along a line, and up and down to the next one.
  const step = (along, across) => {
    const shown = lines();
    const at = shown.findIndex((line) => line.includes(current));
    if (!shown.length) return;
    if (at < 0) current = shown[0][0];
    else if (across) current = nearest(shown.at((at + across) % shown.length), (each) => Math.abs(each.x - current.x));
    else current = shown[at][Math.max(0, Math.min(shown[at].indexOf(current) + along, shown[at].length - 1))];
    read(canvas, [current]);
  };
  const keys = {
    ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1], Home: [-Infinity, 0], End: [Infinity, 0],
  };
  canvas.addEventListener("focus", () => canvas.matches(":focus-visible") && step(0, 0));
  canvas.addEventListener("keydown", (event) => {
    if (event.key === "Escape") stopReading();
    if (!(event.key in keys) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    step(...keys[event.key]);
  });
  canvas.tabIndex = 0;
}

all("[data-readings]").forEach(makeReadable);
document.addEventListener("pointerdown", (event) => event.target.closest("[data-readings]") || stopReading());
for (const key of all(".legend [data-device]")) {
  key.addEventListener("pointerenter", () => emphasise(key.closest("section"), Number(key.dataset.device)));
  key.addEventListener("pointerleave", stopReading);
}
for (const box of all("#controls input")) {
  box.addEventListener("change", () => showDevice(Number(box.value), box.checked));
}
for (const choice of all("#controls select")) {
  choice.addEventListener("change", () => chooseBaseline(Number(choice.value)));
}
for (const part of all(".scripted")) part.hidden = false;
