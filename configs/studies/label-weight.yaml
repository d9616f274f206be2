title: The weight w of the class columns (λ=0)
question: Is w=2 a good weight for the class word?
answer: No, w=8 is much better on HIERARCHICAL and LINGSPAM, and loses less than a point anywhere.
extends: ../common/chisim-rows.yaml
grid:
  methods.*.label_weight: [0, 1, 2, 4, 8]
