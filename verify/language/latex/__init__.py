r"""Reading LaTeX formulas, in two stages. What is unknown, or can be read in two ways, is refused with a `Doubt`.

The first stage knows no names and refuses nothing. `structure` nests TeX's tokens into `items` as they are printed, and
`rows` joins the rows of a display into formulas and links. What it cannot place stays in the tree as a `fault`.

The second gives items a meaning. `formulas`, `products`, `factors` and `ranges` build the syntax trees of the claim
language, `symbols` and `phrases` find the names, and `conventions` and `remarks` say what is too doubtful to read or to
drop. `translation` runs both stages, and checks that the tree accounts for every token.
"""
