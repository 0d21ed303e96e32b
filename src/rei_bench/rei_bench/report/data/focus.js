// Decides where the keyboard focus and the scroll position go when the address changes.

/** Returns whether the list and an episode fit side by side. report.css has the same width. */
const isWide = () => matchMedia("(min-width: 50rem)").matches;
const isVisible = (element) => Boolean(element?.getClientRects().length);

/** Saves the focused element and the scroll positions in the current history entry, for the Back button. */
function rememberPlace(element) {
  const parent = element.closest("[id]");
  const link = parent === element ? -1 : [...(parent?.querySelectorAll("a") ?? [])].indexOf(element);
  history.replaceState({ id: parent?.id, link, scroll: scrollY, listScroll: byId("list").scrollTop }, "");
}

/** Restores what `rememberPlace` saved in this history entry, and returns whether it could. */
function restorePlace() {
  const { id, link, scroll, listScroll } = history.state ?? {};
  const element = link < 0 ? byId(id) : byId(id)?.querySelectorAll("a")[link];
  if (!isVisible(element)) return false;
  element.focus({ preventScroll: true });
  byId("list").scrollTop = listScroll;
  scrollTo(0, scroll);
  return true;
}

/** Focuses the new view. `followed` describes the link that was clicked: its `rel`, and the id of its container. */
function moveFocus(state, previous, followed) {
  const opened = state.episode !== undefined;
  const heading = state.listing ? byId(opened ? "episode-heading" : "episodes-heading") : (state.section?.querySelector("h2") ?? byId("title"));
  const wanted = [state.problems.length > 0 && byId("problems")];
  if (state.listing && previous?.listing && followed) {
    // The same link keeps the focus, so that pressing Enter repeatedly steps through the episodes or the pages.
    if (followed.rel) wanted.push(byId(followed.within).querySelector(`a[rel=${followed.rel}]`));
    if (followed.within === "outcomes") wanted.push(byId("outcomes").querySelector("[aria-current]"));
    if (followed.within === "close") wanted.push(entryOf(previous.episode));
  }
  const target = [...wanted, heading].find((element) => element && isVisible(element));
  target.focus({ preventScroll: true });
  if (state.section) state.section.scrollIntoView();
  else if (!state.listing || !previous?.listing || (opened && !isWide())) scrollTo(0, 0);
  target.scrollIntoView({ block: "nearest" });
}

function entryOf(episode) {
  return byId("list").querySelector(`[data-episode="${episode}"]`);
}
