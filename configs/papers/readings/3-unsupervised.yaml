title: Unsupervised χ-Sim
tables: [unsupervised-table]
readings:
  the subject line kept: {studies: [reading-subject-line]}
