# A reading is a guess at what the authors' program did. Its studies try each value of its free
# choices, which are all the keys of their grids except `dataset`. A reading that lists `methods`
# affects only those.
title: χ-Sim paper
tables: [chisim-table-1, chisim-table-2]
readings:
  a heavier class word: {studies: [reading-class-word]}
  a heavier class word with λ=0 alone:
    studies: [reading-class-word]
    methods: [chisim-l0-knn, chisim-l0-nc]
  with λ=0, a class word that is a share of its document: {studies: [reading-class-share]}
