// Block elements: admonitions, code, lists, figures and tables.
#import "style.typ": *

#let sticky-paragraph(body) = block(width: 100%, sticky: true, par(body))
#let indented-block(body) = block(inset: (left: lengths.block-indent), width: 100%, body)
#let attribution(body) = align(right, par(body))
#let thematic-break = block(spacing: 1.6em, width: 100%, align(center, line(length: 20%, stroke: 0.5pt + grey)))
#let rubric(body) = block(above: 1.4em, sticky: true, par(sans-text(weight: "bold", body)))
#let term(body) = block(below: 0.66em, sticky: true, par(strong(body)))
#let bibliography-entry(body) = par(hanging-indent: lengths.block-indent, justify: false, body)
#let bullet-list = list.with(tight: false, spacing: 0.8em, indent: 6pt, body-indent: 8pt)
#let numbered-list = enum.with(tight: false, spacing: 0.8em, indent: 1pt, body-indent: 6pt)

#let signature(body) = block(
  above: 1.5em, below: 0.8em, sticky: true, width: 100%, inset: (top: 6pt), stroke: (top: 0.5pt + rule-color),
  par(justify: false, hanging-indent: lengths.block-indent, mono(fill: blue, body)),
)

// `admonition` sets the title's colour with a show rule on this label.
#let box-title(body) = block(below: 0.8em, sticky: true, [#par(justify: false, body)<box-title>])

#let solution-link(target) = context {
  h(1em) + h(1fr)
  box(link(target, text(size: 8.5pt, weight: "regular", fill: grey)[Solution on p. #page-number(locate(target))]))
}

#let admonition(box-type, is-short, body) = {
  let accents = (definition: blue, goals: blue, result: green, warning: orange, exercise: purple, solution: purple)
  let accent = accents.at(box-type, default: grey)
  show <box-title>: set text(font: sans, weight: "bold", size: 10.5pt, fill: accent)
  let frame = block.with(width: 100%, breakable: not is-short)
  if box-type == "exercise" {
    frame(above: 1.7em, below: 1.4em, body)
  } else if box-type == "solution" {
    set text(size: 10pt)
    block(width: 100%, above: 1.7em, body)
  } else if box-type == "proof" {
    frame(spacing: 1.3em, inset: (left: 12pt, y: 2pt), stroke: (left: 1pt + rule-color), body)
  } else {
    frame(spacing: 1.4em, inset: (x: lengths.admonition-inset, y: 10pt), fill: accent.lighten(94%), stroke: (left: 2pt + accent), body)
  }
}

#let listing(body, line-count, is-output, is-sticky) = block(
  width: 100%,
  sticky: is-sticky and line-count <= 11,
  above: if is-output { 0.6em } else { 1.1em },
  below: if is-sticky { 0.6em } else { 1.25em },
  inset: (x: lengths.code-inset, y: if is-output { 4pt } else { 7pt }),
  radius: if is-output { 0pt } else { 2pt },
  fill: if not is-output { rgb("#f3f5f7") },
  stroke: if is-output { (left: 1pt + rule-color) },
  breakable: line-count > 11,
  mono(size: lengths.code-font-size, ligatures: false, par(justify: false, leading: 5.6pt, body)),
)

// Scales the image to `width`, or by `scale` if that is auto, and limits it to the page.
#let sized-image(source, alt, width, scale) = layout(container => {
  let natural-size = measure(image(source))
  let requested-width = if width == auto { scale * natural-size.width } else if type(width) == ratio { width * container.width } else { width.to-absolute() }
  image(source, alt: alt, width: calc.min(requested-width, container.width, 520pt * (natural-size.width / natural-size.height)))
})

#let image-block(body) = block(width: 100%, spacing: 1.1em, breakable: false, align(center, body))

// A one-line caption is centred; a longer one is left-aligned.
#let caption-style(body) = {
  set text(font: sans, size: 9.5pt)
  set par(justify: false, leading: 0.58em, spacing: 0.8em)
  align(center, block(align(left, body)))
}

#let caption-above(body) = block(width: 100%, above: 1.4em, below: 0.8em, sticky: true, caption-style(body))

#let captioned-figure(body, caption, placement) = {
  show figure.caption: it => block(width: 100%, caption-style(it.body))
  show figure: set block(spacing: 1.6em)
  figure(body, caption: caption, placement: placement, kind: image, numbering: none, outlined: false, gap: 8pt)
}

#let split-table(caption, panels, repeats-header, anchors) = for (index, panel) in panels.enumerate() {
  set text(font: sans, size: lengths.table-font-size, hyphenate: false)
  set par(justify: false, leading: 0.55em)
  let outer-stroke = 0.8pt + luma(40)
  let rows = table(
    columns: panel.columns,
    inset: (x: lengths.cell-inset, y: 4.4pt),
    stroke: (_, y) => (top: if y == 0 { outer-stroke } else if y == panel.head { 0.5pt + luma(40) } else if y > panel.head { 0.3pt + rule-color }),
    ..if panel.head > 0 { (table.header(repeat: repeats-header, ..panel.header, table.hline(y: panel.head, stroke: 0.5pt + luma(40))),) },
    ..panel.cells,
    table.hline(stroke: outer-stroke),
  )
  block(width: 100%, above: 14pt, below: 16pt, breakable: panel.long, {
    if index > 0 {
      caption-above(text(fill: grey, style: "italic")[Further columns])
    } else if caption != none {
      caption-above(anchors + caption)
    } else {
      block(sticky: true, spacing: 0pt, anchors)
    }
    block(above: 0pt, width: 100%, align(center, rows))
  })
}
