// Page-level layout: front matter, parts, headings, running heads and the index.
#import "cover.typ": title-page
#import "style.typ": *

#let heading-selector(heading-type) = heading.where(supplement: [#heading-type])
#let get-heading-number(it) = if it.numbering != none { (it.numbering)() }

#let typed-heading(heading-type, level, number, body, ..options) = heading(
  level: level,
  supplement: [#heading-type],
  numbering: if number != "" { (..) => number },
  ..options,
  body,
)

#let is-chapter-start() = query(heading-selector("chapter")).any(it => it.location().page() == here().page())

#let running-head = context if not is-chapter-start() {
  let chapter = query(heading-selector("chapter").before(here())).last()
  let current-heading = chapter
  let is-recto = calc.odd(here().page())
  if is-recto {
    let sections = query(heading-selector("section").after(chapter.location()))
    current-heading = sections.filter(it => it.location().page() <= here().page()).at(-1, default: chapter)
  }
  set text(font: sans, size: 9pt, fill: grey)
  set par(justify: false)
  let title = (get-heading-number(current-heading), current-heading.body).filter(it => it != none).join(h(0.6em))
  let number = text(weight: "bold", fill: black, page-number(here()))
  if is-recto { align(right, title + h(1.5em) + number) } else { number + h(1.5em) + title }
}

#let chapter-footer = context if is-chapter-start() {
  align(center, sans-text(size: 9pt, weight: "bold", page-number(here())))
}

#let recto-break = {
  set page(header: none, footer: none)
  pagebreak(to: "odd", weak: true)
}

#let chapter-title(number, body, extras) = block(width: 100%, below: 30pt, inset: (top: 42pt, bottom: 17pt), stroke: (bottom: 0.7pt + blue), {
  set text(font: sans, weight: "bold", size: 27pt, hyphenate: false)
  set par(justify: false, leading: 0.45em)
  if number != none {
    block(below: 16pt, text(size: 11pt, fill: blue, tracking: 0.12em, upper[Chapter #number]))
  }
  block(above: 0pt, body + extras)
})

// Depth 0 is a chapter, 1 a section. `level` counts the part above it too.
#let book-heading(depth, level, number, body, extras) = if depth == 0 {
  pagebreak(weak: true)
  counter(footnote).update(0)
  show heading: it => chapter-title(get-heading-number(it), it.body, extras)
  typed-heading("chapter", level, number, body)
} else {
  let (size, above, below) = ((15pt, 26pt, 12pt), (12pt, 19pt, 10pt), (11pt, 15pt, 9pt)).at(calc.min(depth, 3) - 1)
  show heading: it => block(above: above, below: below, sticky: true, {
    set text(font: sans, weight: "bold", size: size, hyphenate: false)
    set par(justify: false, leading: 0.5em)
    if number != "" { text(fill: blue, number) + h(0.7em) }
    it.body + extras
  })
  let heading-type = if depth == 1 { "section" } else { "subsection" }
  typed-heading(heading-type, level, number, body, outlined: depth == 1, bookmarked: true)
}

#let part(number, title) = {
  recto-break
  page(header: none, footer: none, {
    show heading: it => block(inset: (top: 190pt, bottom: 22pt), stroke: (bottom: 2pt + blue), width: 100%, {
      set text(font: sans, weight: "bold", size: 34pt, hyphenate: false)
      set par(justify: false, leading: 0.45em)
      if number != "" {
        block(below: 20pt, text(size: 14pt, fill: blue, tracking: 0.12em, upper(get-heading-number(it))))
      }
      block(above: 0pt, it.body)
    })
    typed-heading("part", 1, if number == "" { "" } else { "Part " + number }, title)
    // The chapters of this part.
    context {
      let later-parts = query(heading-selector("part").after(here()))
      let chapters = heading-selector("chapter").after(here())
      if later-parts != () { chapters = chapters.before(later-parts.first().location()) }
      set text(font: sans, size: 13pt)
      v(14pt)
      for it in query(chapters).filter(it => it.level == 2) {
        let number = if it.numbering != none { box(width: 2em, text(fill: blue, get-heading-number(it))) }
        block(spacing: 13pt, link(it.location(), number + it.body))
      }
    }
  })
  recto-break
}

#let outline-entry(it) = {
  let (heading-type, number) = (it.element.supplement, get-heading-number(it.element))
  let row(indent, width, leader) = link(it.element.location(), grid(
    columns: (indent, if number == none { 0pt } else { width }, 1fr, 24pt),
    align: (left, left, left, right + bottom),
    none, number, it.element.body + leader, it.page(),
  ))
  set par(justify: false)
  if heading-type == [part] {
    set text(font: sans, size: 12.5pt, weight: "bold", fill: blue)
    let title = if number != none { number + h(0.8em) } + it.element.body
    block(above: 24pt, below: 12pt, sticky: true, link(it.element.location(), title))
  } else if heading-type == [chapter] {
    set text(font: sans, weight: "bold")
    block(above: 13pt, below: 7pt, sticky: number != none, row(0pt, 22pt, none))
  } else {
    set text(size: 10.3pt)
    let dots = h(0.5em) + box(width: 1fr, text(fill: grey, repeat(gap: 0.45em, justify: false)[.]))
    block(spacing: 6pt, row(22pt, 32pt, dots))
  }
}

#let copyright-page(info) = {
  set text(size: 9pt)
  set par(justify: false)
  v(1fr)
  par(emph(info.title))
  if info.copyright != "" { par[© #info.copyright #info.author] }
  if info.licence != "" { par(info.licence) }
  if info.url != "" { par[The online edition is at #colored-link(info.url, info.url).] }
  par[Set with Typst in STIX Two, with sans-serif and monospaced faces derived from Source Sans 3 and Source Code Pro.]
}

#let book(info, body) = {
  set document(title: info.title, author: info.author, description: info.description)
  let (paper, width) = (a4: ("a4", 210mm), letter: ("us-letter", 8.5in)).at(info.paper)
  set page(
    paper: paper,
    margin: (x: (width - lengths.column-width) / 2, top: 84pt, bottom: 76pt),
    header-ascent: 24pt,
    numbering: "i",
    footer: none,
  )
  set text(font: serif, size: 11pt, lang: info.language.split("-").first())
  set par(justify: true, leading: 0.68em, spacing: paragraph-spacing)
  set terms(separator: h(0.7em), hanging-indent: lengths.block-indent, spacing: 0.95em)
  set place(clearance: 20pt)
  set footnote.entry(separator: line(length: 60pt, stroke: 0.5pt + grey), gap: 0.7em, indent: 0pt)
  show footnote.entry: set text(font: serif, size: 9pt, fill: black, weight: "regular", style: "normal")
  show footnote.entry: set par(leading: 0.6em, spacing: 0.7em)
  show math.equation: set text(font: ("STIX Two Math", "New Computer Modern Math"))
  show outline.entry: outline-entry

  page(title-page(info, black, blue))
  page(copyright-page(info))
  set page(header: running-head, footer: chapter-footer)
  {
    show heading: it => chapter-title(none, it.body, none)
    typed-heading("chapter", 1, "", [Contents], outlined: false, bookmarked: true)
  }
  outline(title: none)
  body
}

#let main-matter(body) = {
  recto-break
  set page(numbering: "1")
  counter(page).update(1)
  body
}

#let index(body) = {
  set text(size: 9.5pt, hyphenate: false)
  set par(justify: false, leading: 0.5em, spacing: 0.55em)
  columns(2, gutter: 22pt, body)
}

#let letter(body) = block(above: 15pt, below: 7pt, sticky: true, sans-text(weight: "bold", size: 11pt, fill: blue, body))

// Each page is listed once, in order, and in bold if it holds the main entry.
#let index-entry(name, is-subentry, targets) = context {
  let locators = targets.map(((target, is-main)) => (location: locate(target), is-main: is-main))
  let pages = locators.sorted(key: it => (it.location.page(), if it.is-main { 0 } else { 1 }))
  let numbers = pages.dedup(key: it => it.location.page()).map(it => {
    link(it.location, text(weight: if it.is-main { "bold" } else { "regular" }, page-number(it.location)))
  })
  par(hanging-indent: 2em, if is-subentry { h(1em) } + (name, ..numbers).join(", "))
}
