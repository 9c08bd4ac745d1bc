"""Join typeset rows into one formula, so that a test can convert them all at once."""


def format_aligned(rows):
    lines = (f"{{}}{' '.join(row.left)} &{' '.join(row.right)}" for row in rows)
    return "\\begin{aligned}" + r" \\ ".join(lines) + "\\end{aligned}"
