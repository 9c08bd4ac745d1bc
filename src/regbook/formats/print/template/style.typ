// Fonts, colours and lengths.

#let serif = ("STIX Two Text", "STIX Two Math")
#let sans = ("Regbook Sans", "STIX Two Math")
// Defined in layout.py, because the writer wraps code and splits tables to the same lengths.
#let lengths = json(bytes(sys.inputs.lengths)).pairs().map(((name, points)) => (name, points * 1pt)).to-dict()
#let paragraph-spacing = 1.15em

#let blue = rgb("#1b65a3")
#let orange = rgb("#ad4714")
#let green = rgb("#217152")
#let purple = rgb("#6d4ea4")
#let grey = rgb("#59626d")
#let rule-color = rgb("#d5dae0")

#let sans-text = text.with(font: sans)
#let mono = text.with(font: ("Regbook Mono", "STIX Two Math"), size: 0.86em, hyphenate: false, overhang: false)
#let caption-number(body) = sans-text(weight: "bold", body) + h(0.35em)
#let token = (
  keyword: text.with(fill: blue),
  string: text.with(fill: green),
  number: text.with(fill: orange),
  comment: text.with(fill: grey),
)

#let break-opportunity = h(0.001pt)
#let anchor(name) = [#metadata(none)#label(name)]
#let labelled-footnote(name, body) = [#footnote(body)#label(name)]
#let colored-link(target, body) = link(target, text(fill: blue, body))
#let page-number(location) = numbering(location.page-numbering(), ..counter(page).at(location))
