// Adds up a rubric's ticks as grader/scoring/rubric.py does. The server refuses any other total.

const ROUNDING = 1e-6;
const sum = (ticks) => ticks.reduce((total, tick) => total + Number(tick.dataset.share), 0);

function onStep(share, step) {
  const nearest = step ? Math.floor(share / step + 0.5 + ROUNDING) * step : share;
  return nearest > 1 - ROUNDING || 1 - share <= Math.abs(nearest - share) ? 1 : Number(nearest.toFixed(12));
}

function earned(rubric) {
  const step = Number(rubric.dataset.step);
  const mistakes = [...rubric.querySelectorAll("[data-cap]:checked")];
  let credit = onStep(sum([...rubric.querySelectorAll(":checked:not([data-cap])")]), step);
  if (sum(mistakes)) credit = onStep(Math.max(credit - sum(mistakes), 0), step);
  return Math.min(credit, ...mistakes.map((tick) => Number(tick.dataset.cap)));
}

// From the first tick, Enter gives what the ticks earn.
export function showTotal(screen) {
  const rubric = screen.querySelector(".rubric");
  const button = screen.querySelector("#by-rubric");
  screen.querySelector("#accept")?.remove();
  screen.querySelector(".steps .offered")?.classList.remove("offered");
  Object.assign(button, { value: earned(rubric), hidden: false });
  button.dataset.keys = "Enter";
  button.querySelector("span").textContent = `Give ${Number((button.value * rubric.dataset.points).toFixed(2))}`;
}
