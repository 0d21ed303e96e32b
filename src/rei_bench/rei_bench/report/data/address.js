// Reads and writes the page's address, meaning the URL's fragment. It holds the whole state of the page,
// so any view can be sent as a link. It is empty, a section ("#causes") or a list ("#episodes?level=mixed").

const EPISODES = "episodes";

/** Returns the state that an address asks for. Its `problems` has a sentence for each invalid part. */
function readAddress(hash, store) {
  const [, path, query = ""] = hash.match(/^#?([^?]*)(?:\?(.*))?$/s);
  const state = { listing: path === EPISODES, filters: new Map(), text: "", problems: [] };
  if (!state.listing) {
    state.section = [...document.querySelectorAll("[data-section]")].find((one) => one.dataset.section === path);
    if (path && !state.section) state.problems.push(`This report has no part called ${quoted(path)}.`);
    return state;
  }
  const given = new Map();
  for (const [key, value] of new URLSearchParams(query)) {
    if (given.has(key)) state.problems.push(`The address gives ${quoted(key)} twice. The last one counts.`);
    given.set(key, value);
  }
  for (const [key, value] of given) {
    if (!value && store.filters.has(key)) continue;
    const problem = readPart(key, value, given, state, store);
    if (problem) state.problems.push(problem);
  }
  return state;
}

/** Puts one key of the query into `state`, and returns what is wrong with it, if anything. */
function readPart(key, value, given, state, store) {
  if (key === "text") {
    state.text = value;
  } else if (key === "page") {
    if (!/^[1-9]\d{0,8}$/.test(value)) return `${quoted(value)} is not a page number.`;
    state.page = Number(value);
  } else if (key === "episode") {
    const run = given.get("in");
    const wanted = run && store.hasSeveralRuns ? [["id", value], ["run", run]] : [["id", value]];
    const found = store.having(wanted);
    // An address that was cut short may have lost its "in" key. The best guess is then a run that its filters select.
    const listed = (episode) => ["run", "configuration"].every((k) => !given.get(k) || given.get(k) === store.get(episode, k));
    state.episode = found.find(listed) ?? found[0];
    if (!found.length) return `This report has no episode ${quoted(value)}${run ? ` in the run ${quoted(run)}` : ""}.`;
  } else if (key === "change" && !given.get("baseline")) {
    return "The address asks for a change but names no baseline, so that part is ignored.";
  } else if (store.filters.has(key)) {
    // An unknown value still filters. Dropping it would show a longer list, which could be mistaken for the one meant.
    state.filters.set(key, value);
    const { label, choices } = store.filters.get(key);
    if (!choices.has(value)) return `This report has no ${quoted(value)} under “${label}”.`;
  } else if (key !== "in") {
    return `The address has an unknown filter, ${quoted(key)}, which is ignored.`;
  }
  return undefined;
}

function quoted(text) {
  return `“${text.length > 80 ? `${text.slice(0, 80)}…` : text}”`;
}

/** Returns the address of a list with these filters, search text, page number and open episode. */
function writeAddress({ filters = [], text, page, episode }, store) {
  const query = new URLSearchParams([...filters]);
  if (text) query.set("text", text);
  if (page > 1) query.set("page", page);
  if (episode !== undefined) {
    if (store.hasSeveralRuns) query.set("in", store.get(episode, "run"));
    query.set("episode", store.get(episode, "id"));
  }
  return `#${EPISODES}?${query}`.replace(/\?$/, "");
}

/** Adds an entry to the history, or replaces the current one. It passes the full URL, which a notebook's iframe needs. */
function setAddress(address, replacing) {
  history[replacing ? "replaceState" : "pushState"](null, "", location.href.split("#")[0] + address);
}

/** Returns the filters with some keys changed. An empty value removes its key. */
function withFilters(filters, changes) {
  const changed = new Map([...filters, ...Object.entries(changes)].filter(([key]) => changes[key] !== ""));
  if (!changed.has("baseline")) changed.delete("change");
  return changed;
}
