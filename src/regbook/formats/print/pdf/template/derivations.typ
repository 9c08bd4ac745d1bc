// Derivations: aligned steps, braced systems and definitions side by side.
#import "style.typ": *
#import "math.typ": *

#let check-mark = box(pdf.artifact(curve(
  stroke: 0.8pt + green, curve.move((0pt, 3pt)), curve.line((2pt, 5pt)), curve.line((6pt, 0pt)),
)))

#let lead-gap = 12pt
#let definition-gap = 26pt
#let annotation-gap = 18pt
#let measure-width(body) = measure(body).width
#let find-max(lengths) = calc.max(0pt, ..lengths)

#let measure-row(sides) = {
  let (left, right) = sides.map(side => side.map(it => breakable-equation(..it)))
  (left: left, right: right, left-width: measure-width(left.join()), right-width: measure-width(right.join()) + 1pt)
}

// Aligns `rows` at their relations. Returns the `body` and `width` of each, for `width` available.
#let align-rows(rows, width) = {
  // A left side wider than `max-left-width` gets a line of its own.
  let max-left-width = calc.max(width - find-max(rows.map(it => it.right-width)), 0.2 * width)
  let offset = find-max(rows.map(it => if it.left-width <= max-left-width { it.left-width } else { 18pt }))
  // Each segment of a side is boxed, so that lines break only between segments.
  let box-segments(side, width) = side.map(it => box(scale-to-fit(it, width))).join(break-opportunity)
  rows.map(row => {
    let is-left-separate = row.left-width > max-left-width
    let body = {
      if is-left-separate { box-segments(row.left, width - 14pt) + linebreak() } else { h(offset - row.left-width) + row.left.join() }
      if row.right-width <= width - offset { row.right.join() } else { box-segments(row.right, width - offset - 14pt) }
    }
    let hanging-indent = if is-left-separate { offset } else { offset + 14pt }
    let extent = calc.max(offset + row.right-width, row.left-width)
    (body: body, width: calc.min(width, extent), hanging-indent: hanging-indent)
  })
}

// Simultaneous equations behind one brace, which is centred on the line's axis.
#let brace-rows(rows, width) = {
  let brace-width = 14pt
  let lines = align-rows(rows, width - brace-width - 1pt)
  let inner-width = find-max(lines.map(it => it.width))
  let body = with-glyph-bounds(block(width: inner-width, for line in lines {
    block(spacing: 0.75em, par(hanging-indent: line.hanging-indent, line.body))
  }))
  let height = measure(body).height
  let brace = artifact-equation(math.stretch(sym.brace.l, size: height + 4pt))
  let braced = box(baseline: (at: horizon, shift: -0.26em), inset: (left: brace-width), place(horizon, dx: -brace-width, brace) + body)
  (body: braced, width: inner-width + brace-width, hanging-indent: 0pt)
}

// Short definitions in as few lines as fit, in columns that are aligned at their relations.
#let tabulate-rows(rows, width) = {
  for line-count in range(1, rows.len() + 1) {
    let column-count = calc.ceil(rows.len() / line-count)
    let columns = range(column-count).map(index => rows.slice(index).chunks(column-count).map(array.first))
    let widths = columns.map(column => ("left-width", "right-width").map(key => find-max(column.map(it => it.at(key)))))
    let total-width = widths.flatten().sum() + definition-gap * (column-count - 1)
    if column-count == 1 { return align-rows(rows, width) }
    if total-width <= width {
      return rows.chunks(column-count).map(line => {
        let cells = line.zip(widths).map(((row, (left, right))) => (
          h(left - row.left-width) + row.left.join() + row.right.join() + h(right - row.right-width)
        ))
        (body: cells.join(h(definition-gap)), width: total-width, hanging-indent: 0pt)
      })
    }
  }
}

// Returns the lines of a derivation. The first line of a part has its lead, and the last its reason.
#let arrange-lines(parts, width) = {
  let steps = align-rows(parts.filter(it => it.kind == "step").map(it => measure-row(it.rows.first())), width)
  for part in parts {
    if part.kind == "text" { (part,); continue }
    let lines = if part.kind == "step" { (steps.remove(0),) } else if part.kind == "system" {
      (brace-rows(part.rows.map(measure-row), width),)
    } else { tabulate-rows(part.rows.map(measure-row), width) }
    lines.enumerate().map(((index, line)) => line + (
      kind: part.kind,
      lead: if index == 0 { part.lead },
      is-apart: index == 0 and part.is-apart,
      annotation: if part.reason != none { sans-text(size: 9pt, fill: grey, part.reason) },
    ))
  }
}

// An annotation is to the right of its line if it fits, and below it otherwise. A derivation of
// over half a page can break between lines.
#let derivation(parts, number, checked-link, conditions, anchors) = block(width: 100%, spacing: 1.3em, layout(size => {
  let style-lead(lead) = text(style: "italic", lead)
  let leads = parts.map(it => it.at("lead", default: none)).filter(it => it != none)
  let lead-width = find-max(leads.map(it => measure-width(style-lead(it)) + lead-gap))
  let width = size.width - lead-width
  let lines = arrange-lines(parts, width)
  let last-index = lines.len() - 1 - lines.rev().position(it => it.kind != "text")
  let mark = if checked-link != none { box(check-mark + h(3pt) + sans-text(size: 8pt, fill: green, checked-link)) }
  lines.at(last-index).annotation = (lines.at(last-index).annotation, mark, number).filter(it => it != none).join(h(1em))

  // Centre the lines, or indent them less if more annotations then fit beside them.
  let get-spare-width(line) = width - line.width - if line.annotation != none { measure-width(line.annotation) + annotation-gap } else { 0pt }
  let equations = lines.filter(it => it.kind != "text")
  let indent = calc.min((width - find-max(equations.map(it => it.width))) / 2, ..equations.map(get-spare-width).filter(it => it >= 0pt))

  let body = {
    for (index, line) in lines.enumerate() {
      let is-sticky = index < lines.len() - 1 and (index == 0 or index == lines.len() - 2) or index == lines.len() - 1 and conditions != none
      let first-anchors = if index == 0 { anchors }
      if line.kind == "text" {
        block(width: 100%, spacing: 1.1em, sticky: index < last-index, first-anchors + par(line.body))
        continue
      }
      let is-beside = get-spare-width(line) >= 0pt
      let above = if line.is-apart { 1.25em } else { 0.85em }
      block(width: 100%, above: above, below: 0.85em, breakable: false, sticky: is-sticky, inset: (left: indent), with-glyph-bounds({
        first-anchors
        par(hanging-indent: lead-width + line.hanging-indent, {
          let lead = if line.lead != none { style-lead(line.lead) }
          lead + h(lead-width - measure-width(lead)) + line.body
          if is-beside and line.annotation != none { h(1fr) + line.annotation }
        })
        if not is-beside and line.annotation != none {
          block(above: 0.55em, width: 100%, align(right, par(line.annotation)))
        }
      }))
    }
    if conditions != none {
      block(above: 1em, width: 100%, breakable: false, text(size: 9pt, fill: grey, with-glyph-bounds(par(conditions))))
    }
  }
  block(width: 100%, breakable: measure(body, width: size.width).height > size.height / 2, body)
}))
