// Numeric and multiple-choice questions, checked in the browser.
const PERCENT_UNIT = /^(%|per ?cent)/i;

// Parses `inputText` in common number formats. Returns { value }, or { error } if it is invalid or ambiguous.
function parseNumber(inputText, unit) {
  let text = inputText.trim().toLowerCase().replace(/[−–—]/g, "-");
  if (unit && text.endsWith(unit.toLowerCase())) text = text.slice(0, -unit.length).trim();
  const hasPercent = text.endsWith("%");
  text = text.replace(/\s*%$/, "").replace(/^([-+]?)\s*[$£€]?\s*/, "$1");
  const parts = text.split(/\s*\/\s*/).map(parseDecimal);
  const invalidPart = parts.find((part) => part.error);
  if (invalidPart) return invalidPart;
  const value = parts[0].value / (parts[1]?.value ?? 1);
  if (parts.length > 2 || !Number.isFinite(value)) return parseDecimal("");
  return { value: hasPercent && !PERCENT_UNIT.test(unit) ? value / 100 : value };
}

function parseDecimal(text) {
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    const [asInteger, asDecimal] = [text.replace(",", ""), text.replace(",", ".")];
    return { error: `That could mean ${asInteger} or ${asDecimal}. Please type it without the comma.` };
  }
  let normalized = text.replace(",", ".");
  if (/^[-+]?[1-9]\d{0,2}([,\s]\d{3})+(\.\d*)?$/.test(text) && !/\s.*,/.test(text)) {
    normalized = text.replace(/[,\s]/g, "");
  } else if (/^[-+]?[1-9]\d{0,2}([.\s]\d{3})+,\d+$/.test(text)) {
    normalized = text.replace(/[.\s]/g, "").replace(",", ".");
  }
  if (/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/.test(normalized)) return { value: Number(normalized) };
  return { error: "Please type a number, such as 12.5, −0.3 or 3/4." };
}

function checkAnswer(inputText, { answer, tolerance, unit, shown: formattedAnswer }) {
  const { value, error } = parseNumber(inputText, unit);
  if (error) return ["unread", error];
  // The 1e-11 term accepts a value exactly at the tolerance despite floating-point rounding.
  const isWithinTolerance = (candidate, multiplier = 1) => Math.abs(candidate - answer) <= multiplier * tolerance + 1e-11 * Math.abs(answer);
  if (isWithinTolerance(value)) return ["right", `Correct. The answer is ${formattedAnswer}.`];
  const hints = [
    [isWithinTolerance(-value), "Check the sign."],
    [isWithinTolerance(value, 3), "It is close: check your rounding."],
    [isWithinTolerance(value * 100) || isWithinTolerance(value / 100), "It is out by a factor of 100: check the unit."],
    [true, "Try again."],
  ];
  const formattedValue = String(Number(value.toPrecision(12))).replace("-", "−");
  return ["wrong", `${formattedValue} is not the answer. ${hints.find(([applies]) => applies)[1]}`];
}

function addForm(question, fields) {
  const form = document.createElement("form");
  form.innerHTML = `<div class="reply">${fields}<button>Check</button></div><div class="verdict" role="status"></div>`;
  question.append(form);
  const showVerdict = (kind, ...content) => {
    form.lastChild.dataset.kind = kind;
    form.lastChild.replaceChildren(...content);
  };
  question.addEventListener("input", () => showVerdict(""));
  form.addEventListener("submit", (event) => event.preventDefault());
  return { form, showVerdict };
}

function setUpNumericQuestion(question, id) {
  // No inputmode="decimal": on some phones that keypad has no minus sign.
  const inputHtml = `<input id="${id}" autocomplete="off" autocapitalize="off" spellcheck="false">`;
  const { form, showVerdict } = addForm(question, `<label for="${id}">Your answer</label>${inputHtml}<span id="${id}-unit"></span>`);
  const [input, unit, prompt] = [form[0], form.querySelector("span"), question.querySelector(".question-prompt")];
  unit.textContent = question.dataset.unit;
  if (prompt) prompt.id ||= `${id}-prompt`;
  input.setAttribute("aria-describedby", `${prompt?.id ?? ""} ${unit.id}`.trim());
  form.addEventListener("submit", () => showVerdict(...checkAnswer(input.value, question.dataset)));
}

function setUpChoiceQuestion(question, id) {
  const { form, showVerdict } = addForm(question, "");
  const list = question.querySelector(".choices");
  form.prepend(list);
  for (const [index, item] of [...list.children].entries()) {
    const label = document.createElement("label");
    label.innerHTML = `<input type="radio" name="${id}"><span class="letter">${String.fromCharCode(97 + index)}.</span>`;
    label.append(item.firstElementChild);
    item.prepend(label);
  }
  form.addEventListener("submit", () => {
    const item = list.querySelector(":checked")?.closest("li");
    if (!item) return showVerdict("unread", "Choose an answer first.");
    const isCorrect = item.classList.contains("correct");
    const prefix = Object.assign(document.createElement("b"), { textContent: isCorrect ? "Correct. " : "Not this one. " });
    showVerdict(isCorrect ? "right" : "wrong", prefix, ...item.querySelector(".feedback").cloneNode(true).children);
  });
}

document.querySelectorAll(".question").forEach((question, index) => {
  ("answer" in question.dataset ? setUpNumericQuestion : setUpChoiceQuestion)(question, `question-${index}`);
});
