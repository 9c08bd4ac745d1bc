// Shows the current position in both tables of contents, and expands the ancestors of a link's target.
const contents = document.getElementById("contents");
const currentPageLink = contents.querySelector("[aria-current]");
if (currentPageLink) contents.scrollTop = currentPageLink.offsetTop - contents.clientHeight / 2;
contents.addEventListener("click", (event) => {
  if (event.target.closest("a")) contents.hidePopover();
});

const links = [...document.querySelectorAll(".rail a")];
const getLinkTarget = (link) => document.getElementById(decodeURIComponent(link.hash.slice(1)));
const highlightCurrentSection = () => {
  const currentLink = links.findLast((link) => getLinkTarget(link).getBoundingClientRect().top < innerHeight / 3);
  for (const link of links) link.classList.toggle("here", link === currentLink);
};
addEventListener("scroll", highlightCurrentSection, { passive: true });

const expandTargetAncestors = () => {
  const target = document.querySelector(":target");
  for (let details = target?.closest("details"); details; details = details.parentElement.closest("details")) {
    details.open = true;
  }
};
addEventListener("hashchange", expandTargetAncestors);
addEventListener("load", expandTargetAncestors);
