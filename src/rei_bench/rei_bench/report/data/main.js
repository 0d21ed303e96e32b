// Starts the page, and redraws it whenever the address changes. page.py joins all the scripts, with this one last.

function start(store) {
  const title = document.title;
  let state, followed;

  function show() {
    state = readAddress(location.hash, store);
    document.body.dataset.view = state.listing ? (state.episode === undefined ? "list" : "episode") : "results";
    byId("to-results").ariaCurrent = state.listing ? null : "page";
    byId("to-episodes").ariaCurrent = state.listing ? "page" : null;
    let subject = state.section?.querySelector("h2").textContent;
    if (state.listing) {
      const entries = store.select(state.filters, state.text);
      state.page = choosePage(state, entries);
      const shown = state.episode ?? entries[(state.page - 1) * PAGE_SIZE]?.episode;
      showFilters(state, store);
      showList(state, entries, shown, store);
      showEpisode(shown, state, entries, store);
      revealOpenEntry();
      subject = state.episode === undefined ? byId("count").textContent : store.get(shown, "id");
    }
    document.title = subject ? `${subject} – ${title}` : title;
    showProblems(state.problems);
  }

  function arrive() {
    const previous = state;
    show();
    if (!restorePlace() && (previous || location.hash)) moveFocus(state, previous, followed);
    followed = undefined;
  }

  buildFilters(store, () => state, (change, continuesSearch) => {
    const address = writeAddress({ filters: state.filters, text: state.text, ...change }, store);
    if (!continuesSearch) rememberPlace(document.activeElement);
    setAddress(address, continuesSearch);
    show();
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    followed = { rel: link.getAttribute("rel"), within: link.closest("[id]")?.id };
    rememberPlace(link);
    const address = link.getAttribute("href");
    setAddress(address, address === (location.hash || "#"));
    arrive();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && state.episode !== undefined && !event.target.closest("input, select")) byId("close").click();
  });
  history.scrollRestoration = "manual";
  addEventListener("popstate", arrive);
  arrive();
  document.body.dataset.ready = "true";
}

function showProblems(problems) {
  const advice = "The link may have been cut short, or made for another report.";
  byId("problems").replaceChildren(...(problems.length ? [...problems.slice(0, 5), advice] : []).map((text) => make("p", {}, text)));
  byId("problems").hidden = !problems.length;
}

loadStore().then(start, (error) => {
  const cause = "DecompressionStream" in globalThis ? "the file is damaged" : "this browser is too old";
  byId("problems").append(make("p", {}, `The episodes cannot be shown, because ${cause} (${error.message}).`));
  byId("problems").hidden = false;
});
