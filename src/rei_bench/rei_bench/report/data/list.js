// Shows one page of the list of episodes.

const PAGE_SIZE = 50;

/** Returns the page that an address asks for, or else the one that has the open episode. */
function choosePage(state, entries) {
  const last = Math.max(1, Math.ceil(entries.length / PAGE_SIZE));
  if (state.page > last) state.problems.push(`The list has no page ${state.page}, so this is its last.`);
  const place = entries.findIndex(({ episode }) => episode === state.episode);
  return Math.min(state.page ?? Math.floor(Math.max(place, 0) / PAGE_SIZE) + 1, last);
}

/** Fills the list and its pager. `shown` is the episode whose details are displayed beside the list. */
function showList(state, entries, shown, store) {
  const first = (state.page - 1) * PAGE_SIZE;
  const onPage = entries.slice(first, first + PAGE_SIZE);
  const total = counted(entries.length, state.filters.has("baseline") ? "pair" : "episode");
  const range = entries.length > PAGE_SIZE ? `${numeral(first + 1)}–${numeral(first + onPage.length)} of ` : "";
  byId("count").textContent = entries.length ? range + total : "No episode matches";

  const pageLink = (step, rel, words) => {
    const page = state.page + step;
    if (page < 1 || (page - 1) * PAGE_SIZE >= entries.length) return make("span", {});
    return make("a", { href: writeAddress({ ...state, page, episode: undefined }, store), rel }, words);
  };
  byId("pager").replaceChildren(pageLink(-1, "prev", "Previous page"), pageLink(1, "next", "Next page"));
  byId("pager").hidden = entries.length <= PAGE_SIZE;

  const list = byId("list");
  const key = writeAddress({ ...state, episode: undefined }, store);
  const scrolled = list.dataset.key === key ? list.scrollTop : 0;
  list.replaceChildren(...onPage.map((entry) => listItem(entry, state, shown, store)));
  list.dataset.key = key;
  list.scrollTop = scrolled;
}

/** Scrolls the list, and not the page, until the open episode's entry can be seen. */
function revealOpenEntry() {
  const [frame, entry] = [byId("list"), byId("list").querySelector("[aria-current]")].map((one) => one?.getBoundingClientRect());
  if (entry) byId("list").scrollTop += Math.min(entry.top - frame.top, 0) + Math.max(entry.bottom - frame.bottom, 0);
}

function listItem({ episode, partner }, state, shown, store) {
  const get = (key) => store.get(episode, key);
  const cause = get("cause") && get("verdict") !== "infrastructure_error" && store.filters.get("cause").choices.get(get("cause"));
  const link = {
    href: writeAddress({ ...state, episode }, store),
    class: episode === shown && "shown",
    "data-episode": episode,
    "aria-current": episode === state.episode && "true",
  };
  return make("li", {}, make("a", link,
    make("span", {}, verdictBadge(get("verdict")), " ", cause && make("small", {}, cause)),
    make("span", {}, get("goal")),
    make("small", {}, [get("condition"), store.hasSeveralRuns && get("run"), get("task")].filter(Boolean).join(" · ")),
    partner !== undefined && make("small", {}, "baseline ", verdictBadge(store.get(partner, "verdict")), ` · ${store.get(partner, "run")}`)));
}
