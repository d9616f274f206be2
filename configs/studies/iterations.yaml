title: The number of iterations (λ=0); with 0, no word is similar to another
extends: ../common/chisim-rows.yaml
grid:
  methods.*.n_iter: [0, 1, 2, 3, 4, 6]
