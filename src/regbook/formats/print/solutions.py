"""Moves solutions, and the answers to questions, to a chapter at the back of the book."""

from collections.abc import Iterator, Sequence
from string import ascii_lowercase

from lxml.html import HtmlElement

from regbook.formats.dom import (
    copy_without_links,
    create_element,
    detach_element,
    find_by_class,
    get_child_nodes,
    get_classes,
    get_normalized_text,
)
from regbook.formats.print.model import Chapter


def extract_solutions(chapters: Sequence[Chapter]) -> Chapter | None:
    """Remove the solutions from `chapters`, and return them as a chapter, if there are any."""
    exercises = {
        f"#{element.get('id')}": exercise
        for chapter in chapters
        for exercise in find_by_class(chapter.body, "exercise", "div")
        for element in exercise.iterfind(".//*[@id]")
    } | {
        f"#{exercise.get('id')}": exercise
        for chapter in chapters
        for exercise in find_by_class(chapter.body, "exercise", "div")
    }
    solutions_by_exercise: dict[HtmlElement, list[HtmlElement]] = {}
    for chapter in chapters:
        for solution in find_by_class(chapter.body, "solution", "div"):
            targets = solution.xpath("p[@class='box-title']//a/@href")
            if targets and targets[0] in exercises:
                solution[0].drop_tree()
                solution.attrib.update({"class": "", "data-source": str(chapter.source_path)})
                solutions_by_exercise.setdefault(exercises[targets[0]], []).append(
                    detach_element(solution)
                )

    body = create_element("div", "solutions", create_element("h1", "", "Solutions"), id="solutions")
    for chapter in chapters:
        entries = [
            _create_solution_entry(exercise, parts)
            for exercise in find_by_class(chapter.body, "exercise", "div")
            if (parts := [*_extract_answers(exercise), *solutions_by_exercise.get(exercise, [])])
        ]
        if entries:
            prefix = f"Chapter {chapter.number}. " if chapter.number else ""
            body.extend(
                [
                    create_element(
                        "h2", "", prefix, *get_child_nodes(copy_without_links(chapter.heading))
                    ),
                    *entries,
                ]
            )
        # The answer to a question outside an exercise follows that question directly.
        for question in find_by_class(chapter.body, "question", "div"):
            question.addnext(
                create_element("div", "box note", *_extract_answer(question, "Answer"))
            )
    moved_filenames = set(body.xpath(".//img/@src"))
    images = {
        filename: chapter.images.pop(filename)
        for chapter in chapters
        for filename in sorted(moved_filenames & chapter.images.keys())
    }
    return (
        Chapter("solutions", chapters[0].source_path, body, images=images)
        if len(body) > 1
        else None
    )


def _create_solution_entry(exercise: HtmlElement, parts: list[HtmlElement]) -> HtmlElement:
    """Return the solution of `exercise`, and link the two in both directions."""
    exercise_id = exercise.attrib["id"]
    title = (
        copy_without_links(exercise[0])
        if "box-title" in get_classes(exercise[0])
        else create_element("p", "", "Exercise")
    )
    exercise[0].append(
        create_element("a", "to-solution", "Solution", href=f"#{exercise_id}-solution")
    )
    heading = create_element(
        "p", "box-title", create_element("a", "", *get_child_nodes(title), href=f"#{exercise_id}")
    )
    return create_element("div", "box solution", heading, *parts, id=f"{exercise_id}-solution")


def _extract_answers(exercise: HtmlElement) -> Iterator[HtmlElement]:
    questions = find_by_class(exercise, "question", "div")
    for number, question in enumerate(questions, 1):
        yield from _extract_answer(question, f"Answer {number}" if len(questions) > 1 else "Answer")


def _extract_answer(question: HtmlElement, label: str) -> list[HtmlElement]:
    """Remove and return the answer and feedback of `question`. Its prompt and choices remain."""
    question.set("class", "")
    answer_text = question.get("data-shown", "")
    feedback_items = []
    for choices in question.findall("ol"):
        choices.set("class", "loweralpha")
        for letter, choice in zip(ascii_lowercase, choices, strict=False):
            if "correct" in get_classes(choice):
                answer_text = f"({letter})"
            for feedback in find_by_class(choice, "feedback", "div"):
                if get_normalized_text(detach_element(feedback)):
                    feedback_items.append(
                        create_element(
                            "li", "", *get_child_nodes(feedback), value=str(ord(letter) - 96)
                        )
                    )
    answer = create_element(
        "p", "answer", create_element("strong", "", f"{label}:"), f" {answer_text}"
    )
    return (
        [answer, create_element("ol", "loweralpha", *feedback_items)]
        if feedback_items
        else [answer]
    )
