// An element that scrolls horizontally must be focusable; one that fits must not be a tab stop.
const observer = new ResizeObserver((entries) => {
  const overflowStates = entries.map(({ target }) => [target, target.scrollWidth > target.clientWidth]);
  for (const [element, isOverflowing] of overflowStates) {
    element.classList.toggle("scrolls", isOverflowing);
    if (isOverflowing) element.tabIndex = 0;
    else element.removeAttribute("tabindex");
  }
});
const SCROLL_CONTAINERS = "main :is(pre, .table-box, div.math, div.math > math, .derivation-steps, .long-maths)";
document.fonts.ready.then(() => document.querySelectorAll(SCROLL_CONTAINERS).forEach((element) => observer.observe(element)));
