"use strict";
// Nothing here sets innerHTML: whatever comes from a run goes in as text.
const PAGE = 50;
const LEVELS = ["explicit", "mixed", "implicit"];
const HUES = { success: 212, object_omission: 24, execution_error: 296, infrastructure_error: 2 };
const byId = (id) => document.getElementById(id);
const words = (name) => name.replaceAll("_", " ");
const percent = (share) => (100 * share).toFixed(1);

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

async function unpack() {
  const text = atob(byId("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(stream).text()).split("\n").map((line) => JSON.parse(line));
}

function heatMap(verdict, conditions, choose) {
  const contexts = new Set(Object.keys(conditions).map((name) => name.split("-")[0]));
  const cell = (name) => {
    const figures = conditions[name];
    if (!figures) return make("td", "aside", "–");
    const share = figures[verdict] / figures.episodes;
    const button = styled(make("button", "", percent(share)), {
      background: `hsl(${HUES[verdict]} 68% ${96 - 68 * share}%)`,
      color: share > 0.66 ? "#fff" : "#000",
    });
    button.title = `${name}: ${figures[verdict]} of ${figures.episodes}`;
    button.addEventListener("click", () => choose(verdict, name));
    return make("td", "", button);
  };
  return make("table", "map", make("caption", "", words(verdict)),
    make("tr", "", ...["", ...LEVELS].map((level) => make("th", "", level))),
    ...[...contexts].map((context) =>
      make("tr", "", make("th", "", context), ...LEVELS.map((level) => cell(`${context}-${level}`)))));
}

function bars(title, groups) {
  const rows = Object.entries(groups).map(([name, figures]) => {
    const [low, high] = figures.success_interval;
    const share = figures.success / figures.episodes;
    const track = make("td", "track",
      styled(make("div", "bar"), { width: `${percent(share)}%` }),
      styled(make("div", "whisker"), { left: `${percent(low)}%`, width: `${percent(high - low)}%` }));
    return make("tr", "", make("th", "", words(name)), track, make("td", "", `${percent(share)}%`),
      make("td", "aside", `[${percent(low)}, ${percent(high)}]`));
  });
  return make("table", "bars", make("caption", "", title), ...rows);
}

function table([head, rows]) {
  return make("table", "", make("tr", "", ...head.map((text) => make("th", "", text))),
    ...rows.map(([name, ...cells]) =>
      make("tr", "", make("th", "", name), ...cells.map((text) => make("td", "", text)))));
}

function details(episode) {
  const part = (title, ...content) => (content.length ? [make("h3", "", title), ...content] : []);
  const line = (text) => (text ? [make("p", "", text)] : []);
  const step = ([skill, worked, cause]) =>
    make("li", worked ? "" : "failed", worked ? `${skill} ✓` : `${skill} ✗ ${cause}`);
  return [
    make("p", "", make("b", `verdict ${episode.verdict}`, words(episode.verdict)), make("span", "aside", episode.id)),
    ...line(episode.detail),
    ...part("True goal", ...line(episode.goal)),
    ...part("Dialogue", make("div", "", ...episode.turns.map(([who, text]) => make("p", "turn", make("b", "", who), text)))),
    ...part("Taken to mean", ...episode.references.map(([said, meant, sure]) =>
      make("p", "", said ? `“${said}”` : "(unsaid)", " → ", make("b", "", meant), make("small", "", sure)))),
    ...part("Instruction", ...line(episode.instruction)),
    ...part("Plan", episode.steps.length ? make("ol", "", ...episode.steps.map(step)) : "No step was taken."),
  ];
}

function browser(episodes) {
  const filters = ["verdict", "condition", "type"];
  let found = episodes;
  let first = 0;

  function show() {
    const page = found.slice(first, first + PAGE);
    const buttons = page.map((episode) => {
      const button = make("button", "",
        make("span", "", make("b", `verdict ${episode.verdict}`, words(episode.verdict)), make("small", "", episode.condition)),
        make("span", "", episode.goal));
      button.addEventListener("click", () => {
        buttons.forEach((other) => other.removeAttribute("aria-current"));
        button.setAttribute("aria-current", "true");
        byId("episode").replaceChildren(...details(episode));
      });
      return button;
    });
    byId("list").replaceChildren(...buttons.map((button) => make("li", "", button)));
    byId("list").scrollTop = 0;
    byId("episode").replaceChildren();
    buttons[0]?.click();
    byId("count").textContent = found.length ? `${first + 1}–${first + page.length} of ${found.length}` : "none";
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + PAGE >= found.length;
  }

  function filter() {
    const wanted = filters.map((key) => [key, byId(key).value]).filter(([, value]) => value);
    const text = byId("search").value.trim().toLowerCase();
    const haystack = (e) =>
      (e.haystack ??= [e.id, e.goal, e.instruction, e.detail, ...e.turns.map((turn) => turn[1])].join("\n").toLowerCase());
    found = episodes.filter((e) => wanted.every(([key, value]) => e[key] === value) && (!text || haystack(e).includes(text)));
    first = 0;
    show();
  }

  for (const key of filters) {
    const values = key === "verdict" ? Object.keys(HUES) : [...new Set(episodes.map((e) => e[key]))].sort();
    byId(key).append(new Option("any", ""), ...values.map((value) => new Option(words(value), value)));
  }
  byId("filters").addEventListener("input", filter);
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  byId("previous").addEventListener("click", () => { first -= PAGE; show(); });
  byId("next").addEventListener("click", () => { first += PAGE; show(); });
  show();
  return (verdict, condition) => {
    byId("filters").reset();
    byId("verdict").value = verdict;
    byId("condition").value = condition;
    filter();
    byId("episodes").scrollIntoView();
  };
}

unpack().then(([{ summary, setting, title, tables, notes }, ...episodes]) => {
  document.title = `rei report: ${title}`;
  byId("setting").append(...Object.entries(setting).flatMap(([key, value]) => [make("dt", "", key), make("dd", "", value)]));
  byId("notes").append(...notes.map((note) => make("li", "", note)));
  byId("tables").append(...tables.map(table));
  byId("manifest").textContent = JSON.stringify(summary.manifest, null, 2);
  const choose = browser(episodes);
  if (episodes.length) {
    const verdicts = Object.keys(HUES).filter((name) => name !== "infrastructure_error" || summary.total[name]);
    byId("maps").append(...verdicts.map((verdict) => heatMap(verdict, summary.conditions, choose)));
    byId("bars").append(bars("by condition", summary.conditions), bars("by task type", { ...summary.task_types, all: summary.total }));
  }
  document.body.dataset.ready = "true";
});
