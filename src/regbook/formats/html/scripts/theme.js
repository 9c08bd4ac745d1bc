// Toggles the colour scheme. Selecting the system's scheme clears the stored override.
const button = document.querySelector(".switch-theme");
const systemDarkQuery = matchMedia("(prefers-color-scheme: dark)");
const { dataset } = document.documentElement;
const isDark = () => (dataset.theme ? dataset.theme === "dark" : systemDarkQuery.matches);
const updatePressedState = () => button.setAttribute("aria-pressed", isDark());

button.addEventListener("click", () => {
  const selectsDark = !isDark();
  dataset.theme = selectsDark === systemDarkQuery.matches ? "" : selectsDark ? "dark" : "light";
  updatePressedState();
  try {
    localStorage.regbookTheme = dataset.theme;
  } catch {
    // If localStorage is blocked, the selection applies to this page only.
  }
});
systemDarkQuery.addEventListener("change", updatePressedState);
updatePressedState();
