// The title page of the PDF, and the cover of the EPUB.
#import "style.typ": *

// A scatter plot with its fitted line and residuals.
#let cover-graphic(foreground) = layout(size => pdf.artifact(box(width: 100%, height: 0.5 * size.width, {
  let to-point(x, y) = (x * size.width, (0.42 - 0.34 * x - y) * size.width)
  for (i, residual) in (3, -4, 6, -2, -6, 2, 8, -3, 4, -8, -2, 5, -5, 2).enumerate() {
    let x = (i + 0.5) / 14
    let (left, top) = to-point(x, residual / 100)
    place(line(start: to-point(x, 0), end: (left, top), stroke: 1pt + foreground.transparentize(55%)))
    place(dx: left - 4pt, dy: top - 4pt, circle(radius: 4pt, fill: foreground))
  }
  place(line(start: to-point(0, 0), end: to-point(1, 0), stroke: 2.2pt + rgb("#e8873f")))
})))

#let title-page(info, foreground, accent) = {
  set text(font: sans, fill: foreground, hyphenate: false)
  set par(justify: false, leading: 0.45em)
  show title: set text(size: if info.title.len() > 60 { 28pt } else { 42pt }, weight: "bold")
  v(1fr)
  title(info.title)
  block(above: 24pt, width: 88%, text(font: serif, style: "italic", size: 15pt, info.description))
  v(1fr)
  cover-graphic(accent)
  v(1fr)
  text(size: 17pt, info.author)
  v(0.3fr)
}

#let cover(info) = page(
  width: 576pt, height: 864pt, margin: 64pt, fill: rgb("#14395c"),
  title-page(info, white, white),
)
