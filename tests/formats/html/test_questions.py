import random

import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def questions(browser, sample_site):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto((sample_site / "questions.html").as_uri())
        yield page.locator(".question")


def submit_answer(question, input_text):
    question.get_by_role("textbox", name="Your answer").fill(input_text)
    question.get_by_role("textbox").press("Enter")
    return question.get_by_role("status").inner_text()


FEET, SHARE, PERCENT = 0, 1, 2
CORRECT_INPUTS = {
    FEET: ["-1234.5", "−1234.5", " – 1,234.5 ", "-1234,5", "-1.234,5", "-1 234,5 feet", "-1234.4"],
    SHARE: ["0.25", ".25", "0,250", "+0.255", "25%", "25 %", "1/4", "2.5e-1"],
    PERCENT: ["25", "25%", "25.0"],
}


@pytest.mark.parametrize(
    ("question_index", "input_text"),
    [(index, text) for index in CORRECT_INPUTS for text in CORRECT_INPUTS[index]],
)
def test_a_correct_answer_is_accepted_in_every_number_format(questions, question_index, input_text):
    assert submit_answer(questions.nth(question_index), input_text).startswith("Correct.")


@pytest.mark.parametrize(
    ("question_index", "input_text", "expected"),
    [
        (FEET, "-1234.5", "The answer is −1234.5 feet."),
        (FEET, "1234.5", "1234.5 is not the answer. Check the sign."),
        (FEET, "-1234.39", "check your rounding"),
        (FEET, "-1,234", "could mean -1234 or -1.234"),
        (FEET, "-1,234,500", "−1234500 is not the answer"),
        (SHARE, "0.25%", "0.0025 is not the answer"),
        (PERCENT, "0.25", "factor of 100"),
        *((SHARE, text, "type a number") for text in ("", "1/0", "0x10", "1,2,3", "1 2", "1 1/4")),
    ],
)
def test_the_verdict_shows_the_parsed_value(questions, question_index, input_text, expected):
    assert expected in submit_answer(questions.nth(question_index), input_text)


def test_digit_grouping_is_parsed_correctly(questions):
    rng = random.Random(1)
    for _ in range(12):
        number = rng.randrange(10 ** rng.randint(1, 9)) + rng.randint(1, 9) / 10
        separators = str.maketrans(",.", rng.choice([",.", ".,", " ,", " ."]))
        verdict = submit_answer(questions.nth(PERCENT), f"{number:,.1f}".translate(separators))
        assert verdict.startswith(f"{number:.1f} is not")


def test_choices_work_by_keyboard_and_show_feedback(questions):
    question = questions.last
    status = question.get_by_role("status")
    question.get_by_role("button", name="Check").press("Enter")
    expect(status).to_have_text("Choose an answer first.")
    question.get_by_role("radio").first.press("Space")
    question.page.keyboard.press("Enter")
    expect(status).to_have_text("Not this one. That is the error, which nobody sees.")
    question.page.keyboard.press("ArrowDown")
    expect(status).to_be_empty()
    question.page.keyboard.press("Enter")
    expect(status).to_have_text("Correct. Observed minus fitted.")


def test_an_exercise_links_to_a_non_adjacent_solution(questions):
    questions.page.get_by_role("link", name="Solution", exact=True).click()
    expect(questions.page.get_by_text("Print it.")).to_be_visible()


INVALID_QUESTIONS = [
    (":::{answer} 1\n:::", 0, "needs a :tolerance:"),
    (":::{answer} 1\n:tolerance: -1\n:::", 0, "needs a :tolerance:"),
    (":::{answer} 0\n:tolerance: 2%\n:::", 0, "cannot be a percentage"),
    (":::{answer} 'two'\n:tolerance: 1\n:::", 0, "needs a finite number"),
    (":::{answer} float('inf')\n:tolerance: 1\n:::", 0, "is missing or infinite"),
    (":::{choices}\n- [x] Alone\n:::", 0, "at least two choices"),
    (":::{choices}\n- [x] One\n- [x] Two\n:::", 0, "exactly one choice"),
    (":::{choices}\n- [x] One\n- [ ] Two\n:::", 2, "explain the mistake"),
    (":::{choices}\n- [x] One\n- [x] Two\n- Three\n:::", 3, "neither a choice"),
    ("::::{exercise}\n:label: e\n\n:::{choices}\n\n- [ ] A\n- [x] B\n:::\n::::", 5, "the mistake"),
]


def test_each_invalid_question_is_reported_at_its_line(make_book):
    text, expected = "# Invalid\n\n", []
    for markup, offset, message in INVALID_QUESTIONS:
        expected.append((text.count("\n") + 1 + offset, message))
        text += markup + "\n\n"
    book = make_book({"invalid.md": text})
    book.run("accept")
    result = book.run("build", "--format=html")
    assert result.returncode == 1
    for line, message in expected:
        reported = [row for row in result.stdout.splitlines() if f"invalid.md:{line}: " in row]
        assert message in "".join(reported), result.stdout
