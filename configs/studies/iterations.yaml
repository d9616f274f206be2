title: The number of iterations (λ=0); with 0, no word is similar to another
question: Do more iterations help χ-Sim?
answer: Three iterations beat one on every dataset, but on LINGSPAM the nearest class does best with
  none.
extends: ../common/chisim-rows.yaml
grid:
  methods.*.n_iter: [0, 1, 2, 3, 4, 6]
