// Shows one decision, on both pages. Text only ever goes in as text nodes, never as markup.

const MAX_SCORES = 3;
const SHORT_FACT = 12; // characters that fit one column

const byId = (id) => document.getElementById(id);
const spoken = (name) => name.replaceAll("_", " ");
const metres = (mm) => `${(mm / 1000).toFixed(2)} m`;
const metresPerSecond = (mm_s) => `${metres(mm_s)}/s`;
const percent = (share) => `${Math.round(share * 100)}%`;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function showPicture(id, url) {
  byId(id).hidden = !url;
  if (url) byId(id).src = url;
}

function showChip(id, word, colour = word) {
  Object.assign(byId(id), { className: `chip ${colour}`, textContent: word });
}

function scoreRow([label, probability]) {
  const fill = element("div", "");
  fill.style.width = percent(probability);
  const cells = [element("span", "", spoken(label)), element("div", "gauge", fill), element("span", "", percent(probability))];
  return element("div", "score", ...cells);
}

function obstacleEntry(obstacle, place) {
  const scores = Object.entries(obstacle.scores).sort((a, b) => b[1] - a[1]).slice(0, MAX_SCORES);
  const where = `${(obstacle.range_mm / 1000).toFixed(2)} ± ${metres(obstacle.range_sigma_mm)}`.replaceAll(" ", "\u00a0");
  const title = element(
    "p", "",
    element("strong", "", `${spoken(obstacle.label)} ${obstacle.id}`),
    ` at ${where} · ${spoken(obstacle.crossing)}${obstacle.in_view ? "" : " · out of view"}`,
  );
  const rows = scores.length ? scores : [[obstacle.label, obstacle.confidence]];
  return element("div", "obstacle-entry", title, ...(place === 0 || obstacle.in_view ? rows.map(scoreRow) : []));
}

function factEntry([name, value]) {
  return element("div", value.length > SHORT_FACT ? "long" : "", element("dt", "", name), element("dd", "", value));
}

function showDecision(decision, moreFacts) {
  showChip("state", decision.state);
  showChip("hint", decision.hint);
  byId("reason").textContent = decision.reason;
  byId("events").textContent = decision.events.join(" · ");
  const facts = {
    "Bare wire": metres(decision.clear_mm),
    "Speed limit": metresPerSecond(decision.max_speed_mm_s),
    Position: metres(decision.position_mm),
    Picture: spoken(decision.health),
    Insulator: `${decision.insulator ? "yes" : "no"} (${percent(decision.insulator_confidence)})`,
    Calibrated: decision.calibrated ? "yes" : "no",
    ...moreFacts,
  };
  byId("facts").replaceChildren(...Object.entries(facts).map(factEntry));
  const nothing = element("p", "", decision.state === "blind" ? "Not known" : "Nothing seen");
  byId("obstacles").replaceChildren(...(decision.obstacles.length ? decision.obstacles.map(obstacleEntry) : [nothing]));
}
