// The look of a paper quiz, in the language of the typesetter Typst. grader/exports/typesetting.py puts the lengths by
// which scans are read above this, such as `radius` and `code-side`. Below it goes a call of `sheet` for each student,
// from grader/exports/sheets.py. Each `metadata` is an invisible mark that tells kmquiz where something has come to lie.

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
// Rings, squares to write in, and labels, each at its place in points from the top left of its box.
#let bubbles(rings, cells, labels) = box({
  for (x, y) in rings { place(dx: x * 1pt - radius, dy: y * 1pt - radius, circle(radius: radius, stroke: 0.7pt)) }
  for (x, y) in cells { place(dx: x * 1pt - cell-side / 2, dy: y * 1pt - cell-side / 2, square(size: cell-side, stroke: 0.4pt)) }
  for (x, y, label, anchor) in labels {
    let shift = if anchor == left { 0pt } else if anchor == center { 60pt } else { 120pt }
    place(dx: x * 1pt - shift, dy: y * 1pt - 5pt, box(width: 120pt, height: 10pt, align(anchor + horizon, text(8pt, label))))
  }
})
#let answer-box(part, name, caption, width, height, drawn) = block(width: width, height: height, stroke: 0.6pt, radius: 2pt, breakable: false, {
  place(top + left, metadata((is: "top left", part: part)))
  place(bottom + right, metadata((is: "bottom right")))
  place(top + left, pad(3.5pt, small[#strong(name) #h(3pt) #caption]))
  place(top + left, drawn)
})
// The last of the prompt stays on the page of its box.
#let answer(prompt, box) = {
  block(sticky: true, width: 100%, prompt)
  box
}
// On one page, unless it needs more. Only what may be so long is measured, which doubles its time.
#let together(is-short, body) = if is-short { block(breakable: false, width: 100%, body) } else {
  layout(room => block(breakable: measure(body, width: room.width).height > room.height, width: 100%, body))
}

// The four QR codes of each page of the document, which are known once it has been laid out. Until then their file is
// empty, and afterwards it has their pixels, one code after another.
#let corner-codes = context {
  metadata((is: "page", width: page.width.pt(), height: page.height.pt()))
  let corners = ((left + top, 1, 1), (right + top, -1, 1), (right + bottom, -1, -1), (left + bottom, 1, -1))
  let (all, size) = (read("codes", encoding: none), code-pixels * code-pixels)
  let format = (encoding: "luma8", width: code-pixels, height: code-pixels)
  for (index, (corner, across, down)) in corners.enumerate() {
    let start = (4 * (here().page() - 1) + index) * size
    if start < all.len() {
      let code = image(all.slice(start, count: size), format: format, scaling: "pixelated", width: code-side)
      place(corner, dx: across * code-inset-x, dy: down * code-inset-y, code)
    }
  }
}

// One student's pages, from a right-hand page to a left-hand one. A `header` is repeated on each of them.
#let sheet(paper, quiz, label, name, variant, marks, header: none, header-height: 0pt, body) = {
  let footer = context {
    let before = query(selector(<sheet>).before(here())).last().location().page()
    let after = query(selector(<sheet>).after(here())).at(0, default: none)
    let pages = if after == none { counter(page).final().first() + 1 } else { after.location().page() } - before
    pad(x: code-side + 12pt, text(9pt)[#strong(label) · #variant #h(1fr) #quiz #h(1fr) Page #(here().page() - before + 1) of #pages])
  }
  let clear = code-inset-y + code-side + 8pt
  let gap = if header == none { 0pt } else { 8pt }
  set page(
    paper, margin: (x: code-inset-x, top: clear + header-height + gap, bottom: clear),
    header: header, header-ascent: gap, footer: footer, footer-descent: 22pt, foreground: corner-codes,
  )
  [#metadata((is: "sheet")) <sheet>]
  grid(
    columns: (1fr, auto), column-gutter: 12pt, align: (left + bottom, right + bottom),
    [#text(17pt, strong(quiz)) \ #marks],
    [#text(12pt, name) \ #text(12pt, strong(label)) · Variant #variant],
  )
  body
  pagebreak(to: "odd", weak: true)
}
