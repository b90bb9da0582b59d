"""The most that the reader accepts. docs/limits.md states each of these."""

FILE_BYTES = 10_000_000
NOTEBOOK_FACTOR = 10  # a notebook may be this much larger, for its images
NESTING = 100  # brackets and operators inside one another, as written
TERM_DEPTH = 150  # the same after definitions are expanded; every other part recurses this deep
TERM_SIZE = 200_000  # operators and operands of one expanded formula
EXPANSION = 100_000  # operators and operands visited while one claim's definitions are expanded
DIMENSION = 1_000  # of a vector or a matrix, where it is a plain number
MATRIX_FACTORS = 24  # of one product, with its small powers written out
MEANS = 12  # means and probabilities inside one another
CALCULUS = 6  # integrals, series, suprema and derivatives inside one another
BLOCK_DEPTH = 20  # proof blocks inside one another
USE_DEPTH = 40  # files that each use or input the next
DIGITS = 100_000  # of a number as written, and of the exact value of an exponent
LATEX_TOKENS = 20_000  # of one formula, with all that its macros expand to
LATEX_NESTING = 30
MACRO_WORK = 200_000  # tokens that one use of a macro gives, with ten more for each expansion
PAPER_WORK = 10_000_000  # the same, for all the macros of a paper
TEX_GROUPS = 255  # groups and environments inside one another, as in TeX
ROOT_FOLDERS = 4  # a chapter's own, and those above it, in which its root is looked for
