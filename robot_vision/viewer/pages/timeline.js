// The lanes of the report's timeline, drawn on canvases at the screen's own resolution.

const timeline = JSON.parse(byId("timeline-data").textContent);
const run = { from: timeline.start_s[0], to: Math.max(timeline.end_s.at(-1), timeline.start_s[0] + 0.1) };
const GUTTER_PX = 58; // for the scale's labels
const GAP_S = 2; // frames farther apart than this have a hole in the recording between them
const TICK_STEPS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400];
const BAND_COLOURS = { up: "clear", down: "stop" };
let shown = { ...run };

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const plotWidth = () => byId("timeline").clientWidth - GUTTER_PX - 2;
const timeAt = (x) => shown.from + ((x - GUTTER_PX) / plotWidth()) * (shown.to - shown.from);

function horizontalScale() {
  const pixelsPerSecond = plotWidth() / (shown.to - shown.from);
  return (time_s) => GUTTER_PX + (time_s - shown.from) * pixelsPerSecond;
}

// Each column in view as [index, left, right]. It lasts until the next, unless a gap follows.
function columnSpans() {
  const xOf = horizontalScale();
  return timeline.start_s.flatMap((start, index) => {
    const last = timeline.end_s[index];
    const next = timeline.start_s[index + 1] ?? last;
    const end = next - last < GAP_S ? next : last;
    if (end < shown.from || start > shown.to) return [];
    return [[index, Math.max(GUTTER_PX, xOf(start)), xOf(end)]];
  });
}

function lane(name) {
  const canvas = byId(`lane-${name}`);
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle", fillStyle: colour("soft") });
  return { pen, width, height };
}

function isMissing(name, values) {
  if (values.some((value) => value !== null)) return false;
  byId(`lane-${name}`).className = "band";
  lane(name).pen.fillText("not recorded", GUTTER_PX, 8);
  return true;
}

function drawBand(name, spans) {
  if (isMissing(name, timeline[name])) return;
  const { pen, height } = lane(name);
  // The gravest goes on last and is never thinner than two pixels.
  timeline.bands[name].forEach((word, level) => {
    pen.fillStyle = colour(BAND_COLOURS[word] ?? word);
    for (const [index, left, right] of spans) {
      const x = Math.floor(left);
      if (timeline[name][index] === level) pen.fillRect(x, 0, Math.max(2, Math.ceil(right) - x), height);
    }
  });
}

function roundScale(highest) {
  const power = 10 ** Math.floor(Math.log10(Math.max(highest, 1)));
  return [1, 1.5, 2, 3, 4, 5, 6, 8, 10].map((step) => step * power).find((top) => top >= highest);
}

function drawLines(name, spans, lines, unit, perUnit) {
  if (isMissing(name, Object.values(lines).flat())) return;
  const { pen, width, height } = lane(name);
  const highest = Math.max(...Object.values(lines).flatMap((values) => spans.map(([index]) => values[index] ?? 0)));
  const top = roundScale(highest > 0 ? highest : perUnit);
  const yOf = (value) => 6 + (height - 12) * (1 - Math.max(0, value) / top);
  pen.textAlign = "right";
  for (const value of [0, top]) pen.fillText(value ? `${value / perUnit} ${unit}` : "0", GUTTER_PX - 6, yOf(value));
  pen.fillStyle = colour("rule");
  for (const value of [0, top / 2, top]) pen.fillRect(GUTTER_PX, Math.floor(yOf(value)), width, 1);
  for (const [ink, values] of Object.entries(lines)) {
    Object.assign(pen, { strokeStyle: colour(ink), lineWidth: 1.5, lineCap: "round", lineJoin: "round" });
    pen.beginPath();
    let reached = null;
    for (const [index, left, right] of spans) {
      if (values[index] === null) continue;
      pen[left === reached ? "lineTo" : "moveTo"](left, yOf(values[index]));
      pen.lineTo(right, yOf(values[index]));
      reached = right;
    }
    pen.stroke();
  }
}

function drawTimeAxis(kept_s) {
  const { pen, width } = lane("time");
  const xOf = horizontalScale();
  const step = TICK_STEPS_S.find((seconds) => xOf(seconds) - xOf(0) >= 64) ?? shown.to - shown.from;
  for (let count = Math.ceil(shown.from / step); count * step <= shown.to; count++) {
    const label = `${Number((count * step).toFixed(1))} s`;
    const labelWidth = pen.measureText(label).width;
    pen.fillText(label, Math.min(xOf(count * step) - labelWidth / 2, width - labelWidth), 21);
  }
  for (const time_s of kept_s) if (time_s >= shown.from) pen.fillRect(xOf(time_s) - 0.5, 4, 1, 6);
}

function drawTimeline(kept_s) {
  const spans = columnSpans();
  for (const name of Object.keys(timeline.bands)) drawBand(name, spans);
  drawLines("range", spans, { bare: timeline.clear_mm, range: timeline.range_mm }, "m", 1000);
  drawLines("speed", spans, { soft: timeline.speed_mm_s, accent: timeline.limit_mm_s }, "m/s", 1000);
  drawLines("latency", spans, { accent: timeline.latency_ms }, "ms", 1);
  drawTimeAxis(kept_s);
  byId("zoom-out").disabled = shown.to - shown.from >= run.to - run.from;
  byId("zoom-in").disabled = spans.length < 30;
}

function centreTimeline(time_s, zoom = 1) {
  const length = (shown.to - shown.from) / zoom;
  const from = Math.max(run.from, Math.min(time_s - length / 2, run.to - length));
  shown = length > 0.99 * (run.to - run.from) ? { ...run } : { from, to: from + length };
}
