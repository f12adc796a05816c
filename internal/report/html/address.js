
// The address and the history: which view a link names, and where the reader was in it.

// The address holds the view, as in #test.outcome=failed&at=tests, or #test=ID for one row.
const address = {
  read: () => Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
  of: view => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`.replaceAll("%2F", "/"),
  // change keeps the rest of the view, except the row that the address names.
  change(changes, {step}) {
    const {test, file, requirement, waiver, ...kept} = address.read();
    if (step) place.save();
    history[step ? "pushState" : "replaceState"](place.now(), "", address.of({...kept, ...changes}));
  },
};

// Each step of the history holds the reader's place. That is an element and its height in the window,
// since what stands above it may have grown or shrunk by the time the reader comes back.
const place = {
  now() {
    const heightOf = node => node.getBoundingClientRect().top;
    const anchors = [...document.querySelectorAll("section, .row")].filter(node => node.offsetParent);
    const anchor = anchors.findLast(node => heightOf(node) < innerHeight / 3) ?? $("top");
    return {id: anchor.id, top: heightOf(anchor)};
  },
  save: () => history.replaceState(place.now(), ""),
  restore({id, top}) {
    if ($(id)) scrollBy(0, $(id).getBoundingClientRect().top - top);
  },
};

// followAddress calls show with the view, now and whenever the reader goes to another.
function followAddress(show) {
  const arrive = () => {
    const left = history.state;
    show(address.read());
    if (left) place.restore(left);
    else place.save();
  };

  // Safari allows only a few changes of the history a second, so saving waits until the scrolling rests.
  let saving;
  addEventListener("scroll", () => {
    clearTimeout(saving);
    saving = setTimeout(place.save, 300);
  });
  addEventListener("popstate", () => {
    clearTimeout(saving);
    arrive();
  });
  addEventListener("click", event => {
    const link = event.target.closest("a");
    if (!link || event.defaultPrevented) return;
    place.save();
    const inNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
    if (link.hash === location.hash && !inNewTab) {
      event.preventDefault();
      show(address.read());
    }
  });

  history.scrollRestoration = "manual";
  arrive();
}

// visit also moves the focus, so that Tab goes on from there.
function visit(node) {
  if (!node) return;
  node.tabIndex = -1;
  node.scrollIntoView();
  node.focus({preventScroll: true});
}
