// Equations. Each has alt text for screen readers.
#import "style.typ": *

#let min-scale = 0.7 // an equation that needs a smaller scale is an error

#let math-text(body) = math.class("normal", box(text(font: serif, body)))
#let colored(color, body) = text(fill: rgb(color), body)
#let phantom(body) = hide(body)
#let atop(upper, lower) = math.vec(delim: none, gap: 0.45em, upper, lower)
#let artifact-equation(body) = pdf.artifact(math.equation(alt: " ", body))
#let zero-width(body) = box(width: 0pt, artifact-equation(body))
#let zero-height(body) = box(height: 0pt, artifact-equation(body))
#let boxed(body) = box(stroke: 0.5pt, inset: 4pt, {
  set text(top-edge: "bounds", bottom-edge: "bounds")
  artifact-equation(math.display(body))
})

#let inline-equation(formula, alt) = math.equation(alt: alt, formula.body)

// An inline equation in display style, which can break after an operator.
#let breakable-equation(formula, alt) = math.equation(alt: alt, math.display(formula.body))

#let scale-to-fit(body, available-width) = {
  let factor = available-width / calc.max(measure(body).width, 1pt)
  assert(factor >= min-scale, message: "too wide: " + body.alt)
  if factor < 1 { box(text(size: factor * 0.99em, body)) } else { body }
}

#let with-glyph-bounds(body) = {
  set text(top-edge: "bounds", bottom-edge: "bounds")
  set par(justify: false, leading: 0.5em)
  body
}

#let display-equation(formula, alt, number, is-long, anchors) = {
  let block-equation = math.equation(block: true, alt: alt, formula.body)
  let row(columns, body) = grid(columns: columns, align: (left, center + horizon, right + horizon), anchors, body, number)
  block(width: 100%, spacing: 1.15em, breakable: false, if not is-long {
    row((1fr, auto, 1fr), block-equation)
  } else {
    layout(size => {
      let margin = if number == none { 0pt } else { measure(number).width + 10pt }
      let (width, available-width) = (measure(block-equation).width, size.width - margin)
      let children = formula.body.at("children", default: (formula.body,))
      if width <= available-width - margin {
        row((1fr, auto, 1fr), block-equation)
      } else if width * 0.9 <= available-width {
        row((0pt, 1fr, margin), scale-to-fit(block-equation, available-width))
      } else {
        let max-child-width = calc.max(..children.map(it => measure(breakable-equation((body: it), alt)).width))
        let lines = if max-child-width > available-width { scale-to-fit(block-equation, available-width) } else { with-glyph-bounds(par(breakable-equation(formula, alt))) }
        row((0pt, 1fr, margin), lines)
      }
    })
  })
}
