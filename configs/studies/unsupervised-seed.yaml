title: The unsupervised table on other samples (seed 2), which played no part in picking the recipe
question: Does pruned χ-Sim still beat the cosine on samples that played no part in picking our
  settings?
answer: Yes, it does on all six datasets.
extends: ../common/unsupervised.yaml
protocol: {seed: 2}
grid:
  dataset: [m2, m5, m10, ng1, ng2, ng3]
