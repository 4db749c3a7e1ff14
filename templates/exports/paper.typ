// The look of a paper quiz. kmquiz appends a call of `sheet` for each student.

#let grey = luma(95)
#let small(body) = text(8pt, fill: grey, body)

#set text(font: ("Libertinus Serif", "New Computer Modern Math"), size: 10pt, hyphenate: false)
#set par(leading: 0.55em, spacing: 0.85em, linebreaks: "simple")
#set list(spacing: 0.6em)
#set enum(spacing: 0.6em)
#show selector.or(list, enum): set text(top-edge: "bounds", bottom-edge: "bounds") // or matrices and fractions would touch
#set math.mat(row-gap: 0.35em, column-gap: 0.8em)

// What formulas and passages call.
#let gap(width) = h(width)
#let phantom(body) = hide($body$)
#let boxed(body) = box(stroke: 0.5pt, inset: 2pt, baseline: 2pt, $body$)
#let lap(body) = box(width: 0pt, $body$)
#let tall(body) = text(top-edge: "bounds", bottom-edge: "bounds", body)
#let quoted(body) = pad(left: 1.2em, body)
#let subheading(body) = block(sticky: true, strong(body))
#let drawing(svg, width) = align(center, image(bytes(svg), format: "svg", width: calc.min(width, 500pt)))
#let shrunk(body, height: 200mm) = layout(room => {
  let size = measure(body)
  let factor = calc.min(1, room.width / calc.max(size.width, 1pt), height / calc.max(size.height, 1pt))
  align(center, if factor < 1 { scale(factor * 100%, reflow: true, box(width: size.width, body)) } else { body })
})
#let picture(path) = shrunk(image(path), height: 90mm)
#let ruled(rows) = align(center, table(
  columns: rows.first().len(), align: center + horizon, inset: (x: 5pt, y: 4pt), stroke: (x: none, y: 0.3pt + luma(190)),
  table.header(table.hline(stroke: 0.7pt), ..rows.first(), table.hline(stroke: 0.4pt)),
  ..rows.slice(1).flatten(), table.hline(stroke: 0.7pt),
))
// A table of words wraps in its cells and runs over pages. Columns that do not fit beside each other go into a
// further table below, which repeats the first column. A cell of over 90pt is taken to be words, which can wrap.
#let words(columns, ..cells) = layout(room => {
  let rows = cells.pos().chunks(columns)
  let widths = range(columns).map(column => 10pt + calc.min(90pt, calc.max(..rows.map(row => measure(row.at(column)).width))))
  let (bands, used) = (((0,),), widths.first())
  for column in range(1, columns) {
    if used + widths.at(column) > room.width and bands.last().len() > 1 {
      bands.push((0,))
      used = widths.first()
    }
    bands.last().push(column)
    used += widths.at(column)
  }
  for band in bands { ruled(rows.map(row => band.map(column => row.at(column)))) }
})
// A table of numbers is one formula, which is set in half the time. It takes about `share` of the width, and is
// measured only if that may be too much.
#let numbers(share, formula) = {
  let gap = if share < 0.7 { 1.3em } else { 0.65em }
  set math.mat(delim: none, augment: (hline: 1, stroke: 0.4pt), row-gap: 0.4em, column-gap: gap)
  set text(9pt)
  let body = box(stroke: (y: 0.7pt), inset: (x: 2pt, y: 4pt), formula)
  if share < 1 { align(center, body) } else { shrunk(body) }
}
#let displayed(formula) = shrunk(box(formula))

// A question.
#let title(name, marks) = block(sticky: true, width: 100%, stroke: (top: 0.8pt), inset: (top: 6pt))[
  #text(12pt, strong(name)) #h(1fr) #marks
]
#let beside(words, figure, width) = grid(columns: (1fr, width), column-gutter: 12pt, words, figure)
// The last of the prompt stays on the page of its box.
#let answer(prompt, name, expected, height) = {
  block(sticky: true, width: 100%, prompt)
  block(width: 100%, height: height, stroke: 0.6pt, radius: 2pt, inset: 3.5pt, breakable: false, {
    small[#strong(name) #h(3pt) #expected]
  })
}
// On one page, unless it needs more. Only what may be so long is measured, which doubles its time.
#let together(is-short, body) = if is-short { block(breakable: false, width: 100%, body) } else {
  layout(room => block(breakable: measure(body, width: room.width).height > room.height, width: 100%, body))
}

// One student's pages, from a right-hand page to a left-hand one.
#let sheet(paper, quiz, student, name, variant, marks, body) = {
  let footer = context {
    let before = query(selector(<sheet>).before(here())).last().location().page()
    let after = query(selector(<sheet>).after(here())).at(0, default: none)
    let pages = if after == none { counter(page).final().first() + 1 } else { after.location().page() } - before
    text(9pt)[#strong(student) · #variant #h(1fr) #quiz #h(1fr) Page #(here().page() - before + 1) of #pages]
  }
  set page(paper, margin: (x: 13mm, top: 13mm, bottom: 17mm), footer: footer)
  [#metadata(none) <sheet>]
  grid(
    columns: (1fr, auto), column-gutter: 12pt, align: (left + bottom, right + bottom),
    [#text(17pt, strong(quiz)) \ #marks],
    [#text(12pt, name) \ #text(12pt, strong(student)) · Variant #variant],
  )
  body
  pagebreak(to: "odd", weak: true)
}
