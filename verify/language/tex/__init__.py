"""Reading a paper as TeX does.

`paper.read_paper` runs the `interpreter`, which is built on `expander` and `state`, over the `tokens` of a file, and
gives the model in `document`. The commands that it obeys are in `definitions`, `control`, `conditionals`, `counters`,
`files`, `environments`, `prose` and `prelude.sty`. `roots` finds the paper that a chapter belongs to, and `marks` the
formula that a claim points at, with the help of `sentences`.
"""
