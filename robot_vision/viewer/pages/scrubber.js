// Stepping through the frames that the report kept.

const moments = [...document.querySelectorAll("script.moment")].map((script) => JSON.parse(script.textContent));
const times = moments.map((moment) => moment.time_s);
const LONGEST_PAUSE_S = 0.4; // playing hurries over the frames that were left out
const STRETCH_S = 4; // each way: at 30 frames a second, a report of that keeps them all
let current = 0;
let playTimer = null;

function drawHog({ side, bins, cells }) {
  const canvas = byId("hog");
  const pen = canvas.getContext("2d");
  const strengths = atob(cells);
  const cell = canvas.width / side;
  pen.clearRect(0, 0, canvas.width, canvas.height);
  Object.assign(pen, { strokeStyle: "#fff", lineWidth: 2.5 });
  for (let index = 0; index < strengths.length; index++) {
    pen.globalAlpha = (strengths.charCodeAt(index) / 255) ** 1.3;
    const place = Math.floor(index / bins);
    const [x, y] = [((place % side) + 0.5) * cell, (Math.floor(place / side) + 0.5) * cell];
    // Each stroke lies along the edge, at right angles to the gradient.
    const angle = (((index % bins) + 0.5) / bins) * Math.PI;
    const [dx, dy] = [(-Math.sin(angle) * cell) / 2, (Math.cos(angle) * cell) / 2];
    pen.beginPath();
    pen.moveTo(x - dx, y - dy);
    pen.lineTo(x + dx, y + dy);
    pen.stroke();
  }
}

const notes = (moment) => [...moment.decision.events, ...moment.bookmarks.map((note) => `bookmark: ${note}`)];

function show(index) {
  current = Math.max(0, Math.min(index, moments.length - 1));
  const moment = moments[current];
  showPicture("picture", moment.picture);
  showPicture("close-up", moment.close_up);
  byId("hog-views").hidden = !moment.hog;
  if (moment.hog) drawHog(moment.hog);
  showDecision(
    { ...moment.decision, events: [...notes(moment), ...(moment.missing ? [moment.missing] : [])] },
    {
      ...(moment.has_odometry ? { Speed: metresPerSecond(moment.speed_mm_s) } : { Position: "–" }),
      ...(moment.latency_s !== null && { Latency: `${Math.round(moment.latency_s * 1000)} ms` }),
      ...(moment.link && { Link: moment.link }),
    },
  );
  byId("messages").textContent = moment.messages.join("\n") || (moment.sent ? "" : "Nothing");
  byId("sent").textContent = moment.sent;
  byId("now").textContent = `${moment.time_s.toFixed(2)} s`;
  byId("frame").textContent = `frame ${moment.decision.frame}`;
  showChip("hint-again", moment.decision.hint);
  byId("slider").value = current;
  const second = Math.round(moment.time_s);
  byId("stretch")?.replaceChildren(`--start-s ${Math.max(0, second - STRETCH_S)} --end-s ${second + STRETCH_S}`);
  if (moment.time_s < shown.from || moment.time_s > shown.to) redraw();
  else placeCursor();
}

function placeCursor() {
  byId("cursor").style.left = `${horizontalScale()(times[current])}px`;
}

function redraw(zoom = 1) {
  centreTimeline(times[current], zoom);
  drawTimeline(times);
  placeCursor();
}

function pause() {
  clearTimeout(playTimer);
  playTimer = null;
  byId("play").textContent = "Play";
}

function play(index) {
  show(index);
  if (index === moments.length - 1) return pause();
  byId("play").textContent = "Pause";
  playTimer = setTimeout(play, 1000 * Math.min(times[index + 1] - times[index], LONGEST_PAUSE_S), index + 1);
}

function goTo(index) {
  pause();
  show(index);
}

function nearest(choices, wanted) {
  return choices.reduce((best, choice) => (Math.abs(choice - wanted) < Math.abs(best - wanted) ? choice : best));
}

function goToChange(step) {
  let index = current + step;
  while (moments[index] && !moments[index].is_change) index += step;
  goTo(index);
}

function followPointer(event) {
  if (!event.buttons) return;
  const time_s = timeAt(event.clientX - byId("timeline").getBoundingClientRect().left);
  goTo(times.indexOf(nearest(times, time_s)));
}

function leadTo(button, index) {
  button.onclick = () => {
    goTo(index);
    byId("scrubber").scrollIntoView();
  };
  return button;
}

moments.forEach((moment, index) => {
  const text = notes(moment).join(" · ");
  if (text) byId("log").append(leadTo(element("button", "", `${moment.time_s.toFixed(1)} s · ${text}`), index));
});
for (const button of document.querySelectorAll("#fittings button")) {
  // A long run may have kept no frame of this fitting, and the nearest would show another.
  const { from, to, best } = button.dataset;
  const during = times.filter((time_s) => time_s >= from - 0.001 && time_s - 0.001 <= to);
  if (!during.length) continue;
  const time_s = nearest(during, best);
  Object.assign(leadTo(button, times.indexOf(time_s)), { hidden: false, textContent: `Go to ${time_s.toFixed(1)} s` });
}
Object.assign(byId("slider"), { max: moments.length - 1, oninput: (event) => goTo(Number(event.target.value)) });
Object.assign(byId("timeline"), { onpointerdown: followPointer, onpointermove: followPointer });
byId("before").onclick = () => goTo(current - 1);
byId("after").onclick = () => goTo(current + 1);
byId("change-before").onclick = () => goToChange(-1);
byId("change-after").onclick = () => goToChange(1);
byId("play").onclick = () => (playTimer ? pause() : play((current + 1) % moments.length));
byId("zoom-in").onclick = () => redraw(3);
byId("zoom-out").onclick = () => redraw(1 / 3);
document.onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  if (event.shiftKey) goToChange(step);
  else goTo(current + step);
};
window.onresize = () => redraw();
matchMedia("(prefers-color-scheme: dark)").onchange = () => redraw();

redraw();
show(0);
