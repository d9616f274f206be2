title: The weight w of the class columns (λ=0)
extends: ../common/chisim-rows.yaml
grid:
  methods.*.label_weight: [0, 1, 2, 4, 8]
