// Shows one episode: its verdict and cause, its dialogue and plan, and links to other episodes of its task.

function showEpisode(episode, state, entries, store) {
  byId("episode").hidden = episode === undefined;
  if (episode === undefined) return byId("episode").replaceChildren();
  const get = (key) => store.get(episode, key);
  const part = (title, ...content) => (content.flat().some(Boolean) ? [make("h4", {}, title), ...content.flat()] : []);
  const line = (text) => text !== "" && make("p", {}, text);
  const turn = ([speaker, text]) => make("p", { class: "turn" }, make("b", {}, speaker), " ", make("bdi", {}, text));
  const reference = ([expression, referent, confidence]) =>
    make("p", {}, expression ? `“${expression}”` : "(unsaid)", " → ", make("b", {}, referent), " ", make("small", {}, `confidence ${confidence}`));
  const step = ([skill, worked, reason]) => make("li", { class: !worked && "failed" }, worked ? `${skill} ✓` : `${skill} ✗ ${reason}`);
  const usage = [
    counted(get("steps"), "step"),
    get("calls") > 0 && `${counted(get("calls"), "model call")}, ${counted(get("tokens"), "token")}`,
    `${get("seconds").toFixed(2)} s`,
  ];
  return byId("episode").replaceChildren(make("div", {},
    neighbours(episode, state, entries, store),
    make("h3", { id: "episode-heading", tabindex: -1 }, verdictBadge(get("verdict")), " ", get("id")),
    make("p", { class: "aside" }, store.hasSeveralRuns && `${get("run")} · `, usage.filter(Boolean).join(", ")),
    make("p", { id: "cause" }, get("explanation")),
    !get("explanation").includes(get("detail")) && part("What was reported", line(get("detail"))),
    part("True goal", line(get("goal"))),
    part("Dialogue", get("dialogue").length ? make("div", {}, get("dialogue").map(turn)) : line("None was recorded.")),
    part("Taken to mean", get("references").map(reference)),
    part("Instruction", line(get("instruction"))),
    part("Plan", get("plan").length ? make("ol", { id: "plan" }, get("plan").map(step)) : line("No step was taken.")),
    sameTask(episode, state, store).flatMap(([title, content]) => part(title, content))));
}

/** Returns the links that close the episode, or open the previous or the next one in the list. */
function neighbours(episode, state, entries, store) {
  const place = entries.findIndex((entry) => entry.episode === episode);
  const link = (entry, rel, words) =>
    entry && make("a", { href: writeAddress({ ...state, page: undefined, episode: entry.episode }, store), rel }, words);
  const close = { id: "close", href: writeAddress({ ...state, episode: undefined }, store), "aria-keyshortcuts": "Escape" };
  return make("nav", { "aria-label": "Episode" },
    state.episode !== undefined && make("a", close, "Back to the list"),
    place < 0 ? make("span", { class: "aside" }, "This episode is not in the list.") : [
      link(entries[place - 1], "prev", "Previous episode"),
      link(entries.find((entry, later) => later > place && entry.episode !== episode), "next", "Next episode"),
    ]);
}

/** Returns titles and links for this task in the run's other conditions, and this episode in other runs. */
function sameTask(episode, state, store) {
  const own = (key) => store.get(episode, key);
  // Runs on different data may use one id for different tasks.
  const all = store.having([["task", own("task")], ["goal", own("goal")]]);
  const links = (id, same, differing) => {
    const found = all.filter((other) => store.get(other, same) === own(same));
    const item = (other) => {
      const content = [make("span", {}, store.get(other, differing)), " ", verdictBadge(store.get(other, "verdict"))];
      const href = writeAddress({ ...state, episode: other }, store);
      return make("li", {}, other === episode ? make("span", { "aria-current": "true" }, content) : make("a", { href }, content));
    };
    return found.length > 1 && make("ul", { id, class: "related" }, found.map(item));
  };
  const count = store.having([["task", own("task")]]).length;
  const whole = { href: writeAddress({ filters: [["task", own("task")]] }, store), "data-count": count };
  return [
    ["This task in other conditions", links("other-conditions", "run", "condition")],
    ["This episode in other runs", links("other-runs", "condition", "run")],
    ["The whole task", count > 1 && make("p", {}, make("a", whole, `List all ${counted(count, "episode")} of ${own("task")}`))],
  ];
}
