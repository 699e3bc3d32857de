// The reader's place: what they see, have selected, have opened and have in focus.
const NEAR_END_PX = 40;

const topOf = (element) => element.getBoundingClientRect().top;

// A page that grows at its end, as a live transcript does, names the address of that end.
export function followedAddress() {
  const isAtEnd = innerHeight + scrollY >= document.documentElement.scrollHeight - NEAR_END_PX;
  return isAtEnd ? document.querySelector("main [data-end]")?.dataset.end : undefined;
}

export function goToEnd() {
  scrollTo(0, document.documentElement.scrollHeight);
}

// The innermost named elements on the screen, each with its distance from the screen's top.
function landmarks(elements = document.querySelectorAll("main [id]:not(:has([id]))")) {
  return [...elements]
    .map((element) => [element, element.getBoundingClientRect()])
    .filter(([, box]) => box.height && box.bottom > 0 && box.top < innerHeight)
    .map(([element, box]) => ({ id: element.id, within: holderOf(element), top: box.top }));
}

const holderOf = (element) => element.parentElement.closest("[id]")?.id;

// A landmark that went to another lane is not followed. Of the others, the majority decides.
function holdStill(marks) {
  const shifts = marks.flatMap(({ id, within, top }) => {
    const element = document.getElementById(id);
    return element && holderOf(element) === within ? [topOf(element) - top] : [];
  });
  if (shifts.length) scrollBy(0, shifts.sort((a, b) => a - b)[shifts.length >> 1]);
  return shifts.length > 0;
}

export function keepingPlace(change) {
  const selection = getSelection();
  const { anchorNode, anchorOffset, focusNode, focusOffset, isCollapsed } = selection;
  const focused = document.activeElement;
  const used = (isCollapsed ? focused : anchorNode.parentElement)?.closest("main [id]");
  // One who only looks at the top of a page wants to see what arrives there.
  const [inUse, inSight] = [landmarks(used ? [used] : []), scrollY ? landmarks() : []];
  change();
  // A browser drops the focus and the selection of a node that moves.
  if (focused?.isConnected && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
  const fits = (node, offset) =>
    node.isConnected && offset <= (node.length ?? node.childNodes.length);
  if (!isCollapsed && fits(anchorNode, anchorOffset) && fits(focusNode, focusOffset)) {
    selection.setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
  }
  if (!holdStill(inUse)) holdStill(inSight);
}

const folds = () => [...document.querySelectorAll("main details[id]")];
const here = () => `place ${location.pathname}${location.search}`;

// After Back the page is made anew, so the browser's own count of pixels would miss.
export function rememberPlace() {
  const open = Object.fromEntries(folds().map((each) => [each.id, each.open]));
  const marks = scrollY ? landmarks() : [];
  const place = { open, marks, scrollY, follows: Boolean(followedAddress()) };
  sessionStorage.setItem(here(), JSON.stringify(place));
}

export function takePlace() {
  const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  const place = isReturn && JSON.parse(sessionStorage.getItem(here()));
  if (!place) {
    if (!document.getElementById(location.hash.slice(1))) {
      document.querySelector("main [data-start]")?.scrollIntoView({ block: "center" });
    }
    return;
  }
  for (const each of folds()) each.open = place.open[each.id] ?? each.open;
  if (place.follows) goToEnd();
  else if (!holdStill(place.marks)) scrollTo(0, place.scrollY);
}
