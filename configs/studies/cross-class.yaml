title: λ, the factor on similarities across classes
question: Does it help χ-Sim to set λ to 0?
answer: Yes, λ=0 is ahead of λ=1 on every dataset, but mostly by little.
extends: ../common/chisim-rows.yaml
grid:
  methods.*.cross_class: [0, 0.25, 0.5, 0.75, 1]
